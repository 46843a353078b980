// SPDX-License-Identifier: GPL-2.0-or-later
/* Files that trace-cmd wrote; testdata/dat/README.md describes them. */
#include "tests/unit/reading.h"
#include "tests/unit/unit.h"

static struct reading read_capture(const char *name, int jobs)
{
	TG_FREE char *path = tg_format("testdata/dat/%s", name);
	struct reading reading = read_trace((struct tg_trace_options){ &path, 1, jobs });

	ck_assert_str_eq(reading.messages, "");
	return reading;
}

static int count(const char *text, const char *words)
{
	int found = 0;

	for (; (text = strstr(text, words)); text++)
		found++;
	return found;
}

/* Text has times to the microsecond. */
static void assert_same_but_for_rounding(char *binary, char *text)
{
	while (*binary && *text) {
		ck_assert(strtol(binary, &binary, 10) == strtol(text, &text, 10));
		ck_assert(llabs(strtoll(binary, &binary, 10) - strtoll(text, &text, 10)) <= 500);
		size_t length = (size_t)(strchrnul(binary, ';') - binary) + strlen("; ");

		ck_assert_msg(!memcmp(binary, text, length), "%.60s is not %.60s", binary, text);
		binary += length;
		text += length;
	}
	ck_assert(!*binary && !*text);
}

START_TEST(a_run_is_the_same_in_binary_as_in_text_and_with_any_threads)
{
	READING threaded = read_capture("shootdown.dat.xz", 2);
	READING alone = read_capture("shootdown.dat.xz", 1);
	READING text = read_capture("shootdown.txt.xz", 1);

	ck_assert_int_eq(threaded.records, 16830);
	ck_assert(!strcmp(threaded.events, alone.events));
	assert_same_but_for_rounding(alone.events, text.events);
}

START_TEST(ticks_and_overwritten_records_are_those_of_the_text)
{
	READING binary = read_capture("ticks.dat.xz", 0);
	READING text = read_capture("ticks.txt.xz", 0);

	ck_assert(!strcmp(binary.events, text.events));
	ck_assert_int_eq(binary.time_unit, TG_UNIT_TICKS);
	ck_assert_int_eq(binary.overwritten, 1445 - 408);
}

/* CPU 1 made 26 syscalls. CPU 3 made 35, which both buffers hold. */
START_TEST(instances_add_their_records_once)
{
	READING reading = read_capture("instances.dat", 0);

	ck_assert_int_eq(count(reading.events, " sys_enter "), 26 + 35);
	assert_has(reading.events, " __smp_call_single_queue ttwu_queue_wakelist try_to_wake_up ");
}

TG_SUITE(a_run_is_the_same_in_binary_as_in_text_and_with_any_threads,
	 ticks_and_overwritten_records_are_those_of_the_text, instances_add_their_records_once)
