// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "config.h"
#include "parsers/io/file.h"
#include "tests/unit/reading.h"
#include "tests/unit/unit.h"

#define LINE(cpu, time, function) "a.out-196 [00" #cpu "] d..1. " time ": " function " <-f\n"
#define READ_TEXTS(...) read_texts((const char *[]){ __VA_ARGS__, NULL })

static struct reading read_texts(const char *const *texts)
{
	struct tg_file *files[4];
	char *paths[4];
	size_t count = 0;

	for (; texts[count]; count++) {
		assert_ok(
			tg_file_from_bytes("", texts[count], strlen(texts[count]), &files[count]));
		paths[count] = tg_format("/proc/self/fd/%d", files[count]->fd);
	}
	struct reading reading = read_trace((struct tg_trace_options){ paths, count });

	while (count--) {
		tg_file_destroy(files[count]);
		free(paths[count]);
	}
	return reading;
}

static struct reading read_path(char *path)
{
	return read_trace((struct tg_trace_options){ &path, 1 });
}

START_TEST(files_merge_by_time_and_keep_their_own_order)
{
	READING reading = READ_TEXTS(
		LINE(3, "0.000002", "b") LINE(3, "0.000005", "d") LINE(3, "0.000004", "e"), "",
		LINE(0, "0.000001", "a") LINE(0, "0.000003", "c") LINE(0, "0.000006", "g"));

	ck_assert_str_eq(reading.events, "0 1000 a<-f; 3 2000 b<-f; 0 3000 c<-f; 3 5000 d<-f; "
					 "3 4000 e<-f; 0 6000 g<-f; ");
	ck_assert_str_eq(reading.messages, "");
}

START_TEST(consecutive_parts_work_in_either_order)
{
	const char *one = LINE(3, "0.000001", "a") LINE(3, "0.000002", "b");
	const char *two = "CPU:3 [LOST 5 EVENTS]\n" LINE(3, "0.000002", "c");
	READING forward = READ_TEXTS(one, two);
	READING backward = READ_TEXTS(two, one);

	ck_assert_str_eq(forward.events, "3 1000 a<-f; 3 2000 b<-f; 3 lost 5; 3 2000 c<-f; ");
	ck_assert_str_eq(backward.events, forward.events);
	ck_assert_str_eq(backward.messages, "");
}

START_TEST(long_files_interleave_across_batches)
{
	TG_FREE char *even = NULL;
	TG_FREE char *odd = NULL;
	TG_FREE char *both = NULL;

	for (int us = 0; us < 3000; us++) {
		int cpu = us < 2000 ? us % 2 : us / 300 % 2;
		TG_FREE char *line = tg_format("a-1 [00%d] 1.%06d: g <-f\n", cpu, us);

		tg_concat(cpu ? &odd : &even, "%s", line);
		tg_concat(&both, "%s", line);
	}
	READING merged = READ_TEXTS(odd, even);
	READING whole = READ_TEXTS(both);

	ck_assert_int_eq(merged.records, 3000);
	ck_assert(!strcmp(merged.events, whole.events));
}

START_TEST(files_that_do_not_belong_together_are_named)
{
	const char *text = LINE(3, "0.000001", "a") LINE(3, "0.000002", "b");
	READING twice = READ_TEXTS(text, text);
	READING mixed = READ_TEXTS(text, LINE(0, "1234", "a"));
	READING stray = READ_TEXTS(text, "Hello\n");

	assert_has(twice.messages, "cover the same time on CPU 3");
	ck_assert_ptr_null(mixed.events);
	assert_has(mixed.messages, "has times in ticks");
	ck_assert_int_eq(stray.records, 2);
	assert_has(stray.messages, "It holds no records");
}

START_TEST(a_clock_rate_converts_times_and_leaves_nanoseconds_alone)
{
	static const char nmi[] =
		"a-1 [003] d.Z1. 6000: nmi_handler: perf_event_nmi_handler() delta_ns: 90 handled: 1\n";
	static const char seconds[] = LINE(3, "0.000001", "a");
	READING converted = read_bytes(nmi, strlen(nmi), 2000000000);
	READING ticks = read_bytes(nmi, strlen(nmi), 0);
	READING needless = read_bytes(seconds, strlen(seconds), 2000000000);

	ck_assert_str_eq(converted.events, "3 3000 nmi_handler 90; ");
	ck_assert_str_eq(ticks.events, "3 6000 nmi_handler 0; ");
	ck_assert_str_eq(needless.events, "3 1000 a<-f; ");
	assert_has(needless.messages, "--clock-hz has no effect");
}

START_TEST(what_is_no_trace_gets_a_way_forward)
{
	READING missing = read_path("no/such");
	READING folder = read_path("tests");
	READING device = read_path("/dev/zero");
	READING empty = READ_TEXTS("");
	READING prose = READ_TEXTS("Hello\n");
	READING bzip2 = READ_TEXTS("BZh91AY&SY");

	assert_has(missing.messages, "cannot open no/such: No such file");
	assert_has(folder.messages, "tests: this is a directory");
	assert_has(device.messages, "this is a device");
	assert_has(empty.messages, "it is empty");
	assert_has(prose.messages, "Expected a trace.dat");
	assert_has(bzip2.messages, "bzip2 -dc /proc/self/fd/");
}

START_TEST(a_summary_is_named)
{
	static const char *const cases[][2] = {
		{ "## CPU 2 hit stop tracing, analyzing it ##\n", "timerlat_trace.txt" },
		{ "> time    cpu  task name   wait time  sch delay   run time\n",
		  "perf sched timehist" },
		{ "time\u00a0cpu\u00a0sch\u00a0delay\n", "perf sched timehist" },
		{ "  Task  |   Runtime ms  | Switches |\n", "perf sched latency" },
		{ "T: 0 (  187) P: 0 I:1000 C: 885 Min: 97 Act:  183 Avg:  379 Max: 26185\n",
		  "-- cyclictest" },
		{ "     Max-Min:\t 472 (us)\n", "-- oslat" },
		{ " Performance counter stats for 'job':\n", "tracegap compare" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		READING reading = READ_TEXTS(cases[i][0]);

		ck_assert(!reading.events);
		assert_has(reading.messages, cases[i][1]);
	}
}

START_TEST(files_of_separate_runs_get_a_warning)
{
	READING apart =
		READ_TEXTS("a-9 [001] ..... 1.000000: x:\n", "a-7 [001] ..... 9.000000: x:\n");
	READING split =
		READ_TEXTS("a-9 [001] ..... 1.000000: x:\n", "a-9 [001] ..... 1.100000: x:\n");
	READING by_cpu =
		READ_TEXTS("a-9 [001] ..... 1.000000: x:\n", "a-7 [002] ..... 9.000000: x:\n");
	READING kernels = READ_TEXTS("# os release : 6.1\na 9 [001] 1.000000: a:x:\n",
				     "# os release : 6.2\na 9 [002] 1.000000: a:x:\n");

	assert_has(apart.messages, "look like separate runs: 8.0 s lie between them");
	assert_has(kernels.messages, "their kernels differ");
	ck_assert_str_eq(split.messages, "");
	ck_assert_str_eq(by_cpu.messages, "");
}

START_TEST(more_files_than_the_soft_limit_are_opened)
{
	static char *paths[100];
	struct rlimit limit;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		paths[i] = "testdata/threads/hwlat.txt";
	ck_assert(!getrlimit(RLIMIT_NOFILE, &limit));
	limit.rlim_cur = ARRAY_SIZE(paths) / 2;
	ck_assert(!setrlimit(RLIMIT_NOFILE, &limit));

	READING reading = read_trace((struct tg_trace_options){ paths, ARRAY_SIZE(paths) });

	ck_assert_int_eq(reading.records, 2 * ARRAY_SIZE(paths));
}

/* Reads what the shell command prints, as stdin. */
static struct reading read_output(const char *command)
{
	FILE *pipe = popen(command, "r");

	ck_assert(pipe && dup2(fileno(pipe), STDIN_FILENO) == STDIN_FILENO);
	struct reading reading = read_path("-");

	pclose(pipe);
	return reading;
}

#define MANY_LINES "seq -f 'a-1 [003] 1.%%06.0f: g <-f' 20000"

static void check_codec(const char *program, bool built_in, const char *library)
{
	TG_FREE char *twice = tg_format("for n in 1 2; do " MANY_LINES " | %s; done", program);
	TG_FREE char *cut = tg_format(MANY_LINES " | %s | head -c -100", program);
	TG_FREE char *stub = tg_format("echo a | %s | head -c 8", program);
	READING whole = read_output(twice);
	READING part = read_output(cut);
	READING nothing = read_output(stub);

	if (!built_in) {
		assert_has(whole.messages, library);
		return;
	}
	ck_assert_str_eq(whole.messages, "");
	ck_assert_int_eq(whole.records, 40000);
	assert_has(part.messages, "data is cut off at byte");
	ck_assert(part.records > 10000 && part.records < 20000);
	assert_has(nothing.messages, "standard input: the");
	assert_has(nothing.messages, "cut off at byte 8");
}

START_TEST(compressed_pipes_give_what_is_whole)
{
	check_codec("gzip", TG_HAVE_ZLIB, "without zlib");
	check_codec("xz -0", TG_HAVE_LZMA, "without liblzma");
	check_codec("zstd", TG_HAVE_ZSTD, "without libzstd");
}

#define MAIL_WITH_DAT                                                                 \
	"printf 'From a\\nSubject: slow\\nContent-Transfer-Encoding: base64\\n\\n'; " \
	"base64 testdata/dat/instances.dat; echo; "

START_TEST(an_attached_trace_dat_is_read)
{
	READING direct = read_path("testdata/dat/instances.dat");
	READING attached = read_output(MAIL_WITH_DAT);
	READING two = read_output(MAIL_WITH_DAT MAIL_WITH_DAT);
	const char *missing = !TG_HAVE_GMIME ? "GMime" : !TG_HAVE_ZSTD ? "zstd" : NULL;

	if (missing) {
		assert_has(attached.messages, missing);
		return;
	}
	ck_assert_int_gt(direct.records, 0);
	ck_assert(!strcmp(attached.events, direct.events));
	assert_has(attached.messages, "The attached trace was read");
	assert_has(two.messages, "several binary traces");
}

START_TEST(expansion_has_a_limit)
{
	READING wide = read_output("echo a | zstd --long=30");

	assert_has(wide.messages, TG_HAVE_ZSTD ? "window passes the limit" : "without libzstd");
	assert_ok(tg_check_expansion(100, TG_FREE_EXPANSION));
	assert_ok(tg_check_expansion(1 << 20, UINT64_C(1) << 30));
	assert_fails(tg_check_expansion(100, TG_FREE_EXPANSION + 1), "5000 times");
	assert_fails(tg_check_expansion(UINT64_C(1) << 40, TG_MAX_EXPANDED_SIZE + 1), "256 GiB");
}

TG_SUITE(a_summary_is_named, files_of_separate_runs_get_a_warning,
	 more_files_than_the_soft_limit_are_opened, files_merge_by_time_and_keep_their_own_order,
	 consecutive_parts_work_in_either_order, long_files_interleave_across_batches,
	 files_that_do_not_belong_together_are_named,
	 a_clock_rate_converts_times_and_leaves_nanoseconds_alone,
	 what_is_no_trace_gets_a_way_forward, compressed_pipes_give_what_is_whole,
	 an_attached_trace_dat_is_read, expansion_has_a_limit)
