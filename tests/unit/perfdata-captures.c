// SPDX-License-Identifier: GPL-2.0-or-later
/* Files that perf wrote; testdata/perfdata/README.md describes them. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/reading.h"
#include "tests/unit/unit.h"

#define BUILD_ID "35d36a7bea0d1ea4fa856c440e93c3c7c965432f"

static struct reading read_capture(const char *name, int jobs)
{
	TG_FREE char *path = tg_format("testdata/perfdata/%s.xz", name);

	return read_trace((struct tg_trace_options){ &path, 1, jobs });
}

/* As on the machine that recorded it, after a reboot. */
static struct reading read_with_cache(const char *name)
{
	static const char *const folders[] = { ".debug", "[kernel.kallsyms]", BUILD_ID };
	TG_FREE char *table = realpath("testdata/perfdata/kallsyms", NULL);
	TG_FREE char *path = tg_strdup("/tmp/tracegap-home-XXXXXX");

	ck_assert(table && mkdtemp(path) && !setenv("HOME", path, 1));
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		tg_concat(&path, "/%s", folders[i]);
		ck_assert(!mkdir(path, 0700));
	}
	tg_concat(&path, "/kallsyms");
	ck_assert(!symlink(table, path));

	struct reading reading = read_capture(name, 1);

	for (size_t i = 0; i < ARRAY_SIZE(folders) + 2; i++) {
		ck_assert(!remove(path));
		*strrchr(path, '/') = '\0';
	}
	return reading;
}

/* perf script printed no stacks and no records of tasks. Moves past the next event that is left. */
static const char *next_record(char **rest)
{
	static const char *last = "";
	const char *event;

	while ((event = strsep(rest, ";")) && strchr(event + 1, ' ')) {
		size_t place = (size_t)(strchr(strchr(event + 1, ' ') + 1, ' ') - event);

		if (!strstr(event, " task_") && !strstr(event, " sched_process_") &&
		    strncmp(event + (*event == ' '), last, place - 1) != 0)
			return last = event + (*event == ' ');
	}
	return NULL;
}

START_TEST(the_events_are_those_of_perf_script)
{
	READING binary = read_with_cache("stacks.data");
	READING text = read_capture("stacks.txt", 1);
	char *rest = binary.events, *wanted = text.events;

	ck_assert_str_eq(binary.messages, "");
	ck_assert_int_eq(binary.records, 961);
	assert_has(binary.events, " sched_switch __schedule schedule ");
	for (const char *event; (event = next_record(&rest));) {
		char *line = strsep(&wanted, ";");

		line += *line == ' ';
		/* perf has names of its own for the idle task and one that has exited. */
		if (!strstr(event, "<idle>-") && !strstr(event, " ?-"))
			ck_assert_str_eq(event, line);
	}
	ck_assert_str_eq(wanted, " ");
}

START_TEST(without_symbols_it_says_so_and_threads_change_nothing)
{
	ck_assert(!unsetenv("HOME"));

	READING alone = read_capture("stacks.data", 1);
	READING threaded = read_capture("stacks.data", 2);

	assert_has(alone.messages, "holds no kernel symbols");
	ck_assert(!strcmp(alone.events, threaded.events));
}

START_TEST(a_compressed_pipe_has_tracepoints_among_other_samples)
{
	READING reading = read_capture("pipe.data", 0);

	ck_assert_str_eq(reading.messages, "");
	ck_assert_int_eq(reading.records, 144);
	assert_has(reading.events, " sched_switch hog-");
	assert_has(reading.events, " perf_sample; ");
}

/* perf states them twice: where they happened, and as a total at the end. */
START_TEST(losses_count_once)
{
	READING reading = read_capture("lost.data", 0);
	long long lost = reading.overwritten;

	for (char *at = reading.events; (at = strstr(at, " lost "));)
		lost += strtoll(at + strlen(" lost "), &at, 10);
	ck_assert_int_eq(lost, 4632);
	assert_has(reading.messages, "Record with -a");
}

START_TEST(samples_alone_get_a_way_forward)
{
	READING reading = read_capture("cycles.data", 0);

	ck_assert(!reading.events);
	assert_has(reading.messages, "perf sched record -- COMMAND");
}

TG_SUITE(the_events_are_those_of_perf_script, without_symbols_it_says_so_and_threads_change_nothing,
	 a_compressed_pipe_has_tracepoints_among_other_samples, losses_count_once,
	 samples_alone_get_a_way_forward)
