// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/recording.h"
#include "tests/unit/unit.h"

#define TIMES "\"start_ns\":5,\"end_ns\":9"

static struct tg_error *decode(const char *text, struct tg_recording **ret)
{
	return tg_recording_decode(text, strlen(text), ret);
}

START_TEST(a_recording_survives_encoding)
{
	const struct tg_recording original = {
		.command = "./a.out 'two\nlines'",
		.exit_status = 130,
		.start_ns = 1,
		.end_ns = INT64_C(1) << 60,
		.tasks = (int32_t[]){ 7, 8, 9 },
		.task_count = 3,
		.functions = true,
		.cpus = &(struct tg_recorded_cpu){ .cpu = 3, .comm = "a\xff", .needed_kb = 64 },
		.cpu_count = 1,
		.mappings = &(struct tg_mapping){ .end = 0x7f0000001000, .path = "/a.out" },
		.mapping_count = 1,
		.counters = { &(struct tg_counter){ "cycles", { 9, TG_UNKNOWN, 0 }, 0.5 }, 1 },
		.regions = &(struct tg_region){ "loop", 2, 4, -1 },
		.region_count = 1,
	};
	TG_FREE char *text = tg_recording_encode(&original);
	TG_AUTO(tg_recording) *copy = NULL;

	ck_assert_ptr_null(strchr(text, '\n'));
	assert_ok(decode(text, &copy));
	ck_assert_str_eq(copy->command, original.command);
	ck_assert_int_eq(copy->end_ns, original.end_ns);
	ck_assert_int_eq(copy->tasks[2], 9);
	ck_assert_str_eq(copy->cpus[0].comm, "a\\xff");
	ck_assert_int_eq(copy->mappings[0].end, 0x7f0000001000);
	ck_assert_int_eq(tg_counters_get(&copy->counters, "cycles", TG_MODE_USER), TG_UNKNOWN);
	ck_assert_double_eq(copy->counters.items[0].coverage, 0.5);
	ck_assert_int_eq(copy->regions[0].end_ns, 4);

	TG_FREE char *again = tg_recording_encode(copy);

	ck_assert_str_eq(again, text);
}
END_TEST

START_TEST(missing_and_unknown_keys_are_no_error)
{
	TG_AUTO(tg_recording) *recording = NULL;

	assert_ok(decode("{\"version\":1,\"later\":[{}],\"cpus\":[{\"cpu\":2}]," TIMES "}",
			 &recording));
	ck_assert_int_eq(recording->pid, -1);
	ck_assert_int_eq(recording->exit_status, -1);
	ck_assert_int_eq(recording->cpus[0].pid, -1);
	ck_assert_ptr_null(recording->command);
}
END_TEST

START_TEST(a_task_has_its_process_and_cgroup)
{
	TG_AUTO(tg_recording) *recording = NULL;

	assert_ok(decode("{\"version\":1,\"cgroups\":[{\"path\":\"/a\"}],\"known_tasks\":["
			 "{\"pid\":3},{\"pid\":8,\"tgid\":7,\"cgroup\":0}]," TIMES "}",
			 &recording));
	ck_assert_int_eq(tg_recording_tgid(recording, 8), 7);
	ck_assert_int_eq(tg_recording_tgid(recording, 5), 0);
	ck_assert_str_eq(tg_recording_cgroup(recording, 8)->path, "/a");
	ck_assert_int_eq(tg_recording_cgroup(recording, 8)->quota_ns, TG_UNKNOWN);
	ck_assert_ptr_null(tg_recording_cgroup(recording, 3));
	ck_assert_ptr_null(tg_recording_cgroup(NULL, 8));
}
END_TEST

START_TEST(bad_descriptions_are_refused)
{
	static const char *const cases[][2] = {
		{ "{\"version\":2}", "use a newer tracegap" },
		{ "[]", "'version'" },
		{ "{\"version\":1", "damaged" },
		{ "{\"version\":1}", "'start_ns'" },
		{ "{\"version\":1,\"start_ns\":2,\"end_ns\":1}", "ends before" },
		{ "{\"version\":1,\"host\":3," TIMES "}", "'host'" },
		{ "{\"version\":1,\"tasks\":[1,null]," TIMES "}", "'tasks'" },
		{ "{\"version\":1,\"cpus\":[{\"cpu\":8192}]," TIMES "}", "'cpu'" },
		{ "{\"version\":1,\"cpus\":[{\"cpu\":1},{\"cpu\":1}]," TIMES "}", "twice" },
		{ "{\"version\":1,\"known_tasks\":[{\"pid\":1,\"cgroup\":0}]," TIMES "}",
		  "'known" },
		{ "{\"version\":1,\"known_tasks\":[{\"pid\":2},{\"pid\":1}]," TIMES "}", "'known" },
		{ "{\"version\":1,\"pauses\":[{\"start_ns\":2,\"end_ns\":1}]," TIMES "}",
		  "'pauses'" },
	};
	struct tg_recording *recording;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_fails(decode(cases[i][0], &recording), cases[i][1]);
}
END_TEST

TG_SUITE(a_recording_survives_encoding, missing_and_unknown_keys_are_no_error,
	 a_task_has_its_process_and_cgroup, bad_descriptions_are_refused)
