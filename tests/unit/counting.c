// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/driver/regions.h"
#include "capture/host/interrupts.h"
#include "capture/perf/perf-event.h"
#include "reports/pages/measurements.h"
#include "tests/unit/unit.h"

#define HYBRID "testdata/counters/hybrid"

static struct tg_core_pmus pmus_of(const char *list)
{
	struct tg_cpuset cpus;

	assert_ok(tg_cpuset_parse_list(list, &cpus));
	return tg_find_core_pmus(HYBRID, &cpus);
}

START_TEST(a_hybrid_cpu_counts_on_the_targets_pmu)
{
	struct perf_event_attr attr;

	ck_assert(pmus_of("3").count == 1 && pmus_of("3").types[0] == 4);
	ck_assert(pmus_of("9").count == 1 && pmus_of("9").types[0] == 10);
	ck_assert_uint_eq(pmus_of("3,9").count, 2);

	assert_ok(tg_encode_event(HYBRID, "instructions:u", &attr));
	ck_assert(tg_aim_event(&attr, 10) && attr.exclude_kernel && !attr.exclude_user);
	ck_assert(attr.type == PERF_TYPE_HARDWARE && attr.config == 0xa00000001);
	assert_ok(tg_encode_event(HYBRID, "r02c3", &attr));
	ck_assert(tg_aim_event(&attr, 10) && attr.type == 10 && attr.config == 0x2c3);
	assert_ok(tg_encode_event(HYBRID, "smi", &attr));
	ck_assert(!tg_aim_event(&attr, 10) && attr.type == 12 && attr.config == 4);
	assert_fails(tg_encode_event(HYBRID, "tsc", &attr), "has no tsc");
	assert_fails(tg_encode_event(HYBRID, "no_such.event", &attr), "libpfm4");
}
END_TEST

START_TEST(interrupts_are_counted_once_and_across_a_wrap)
{
	TG_AUTO(tg_interrupt_counts) *before =
		tg_interrupt_counts_read("testdata/counters/interrupts.before");
	TG_AUTO(tg_interrupt_counts) *after =
		tg_interrupt_counts_read("testdata/counters/interrupts.after");

	ck_assert_int_eq(tg_interrupts_between(before, after, 0), 1000);
	ck_assert_int_eq(tg_interrupts_between(before, after, 3), 1 + 10 + 5);
	ck_assert_int_eq(tg_interrupts_between(before, after, 1), TG_UNKNOWN);
	ck_assert_int_eq(tg_interrupts_between(NULL, after, 0), TG_UNKNOWN);
}
END_TEST

static int64_t figure(const struct tg_doc *doc, const char *key)
{
	const json_t *value = json_object_get(json_object_get(doc->data, "counters"), key);

	return json_is_null(value) ? TG_UNKNOWN : llround(json_number_value(value) * 1000);
}

START_TEST(figures_follow_from_the_counts)
{
	TG_AUTO(tg_recording) *recording = tg_alloc(1, sizeof(*recording));
	const struct tg_result result = { .timed = true,
					  .evidence = TG_EVIDENCE_EVENTS,
					  .time = { 100 * TG_MS } };
	const struct tg_transitions transitions = { .interrupts = 25 };
	TG_AUTO(tg_doc) *doc = tg_doc_create("test");

	tg_counters_set(&recording->counters, TG_TASK_CLOCK, TG_MODE_ALL, 100 * TG_MS, 1);
	tg_counters_set(&recording->counters, TG_TSC, TG_MODE_ALL, 200000000, 1);
	tg_counters_set(&recording->counters, TG_REF_CYCLES, TG_MODE_ALL, 180000000, 1);
	tg_counters_set(&recording->counters, TG_CYCLES, TG_MODE_ALL, 270000000, 1);
	tg_counters_set(&recording->counters, TG_CYCLES, TG_MODE_USER, 250000000, 1);
	tg_counters_set(&recording->counters, TG_INSTRUCTIONS, TG_MODE_USER, 500000075, 1);
	tg_counters_set(&recording->counters, TG_FAULTS, TG_MODE_USER, 50, 1);
	tg_report_counters(doc, recording, &result, &transitions);
	ck_assert_int_eq(figure(doc, "frequency_ghz"), 3000);
	ck_assert_int_eq(figure(doc, "ipc"), 2000);
	ck_assert_int_eq(figure(doc, "halted_ns"), 10 * TG_MS * 1000);
	ck_assert_int_eq(figure(doc, "smis"), TG_UNKNOWN);
	ck_assert_int_eq(figure(doc, "corrected_instructions"), TG_UNKNOWN);

	recording->arch = tg_strdup("x86_64");
	tg_report_counters(doc, recording, &result, &transitions);
	ck_assert_int_eq(figure(doc, "corrected_instructions"), INT64_C(500000000) * 1000);
}
END_TEST

static int64_t start_of(const struct tg_recording *recording, const char *choice)
{
	const struct tg_region *region = NULL;

	assert_ok(tg_find_region(recording, choice, &region));
	return region->start_ns;
}

START_TEST(regions_are_chosen_by_name_number_and_speed)
{
	struct tg_region regions[] = { { "set-up", 0, 90 },
				       { "a::b", 100, 103 },
				       { "a::b", 110, 119 },
				       { "a::b", 120, 122 },
				       { "v:2", 130, 135 } };
	const struct tg_recording recording = { .regions = regions,
						.region_count = ARRAY_SIZE(regions) };
	const struct tg_region *region = NULL;
	size_t count;
	TG_FREE struct tg_region_group *groups = tg_group_regions(&recording, &count);

	ck_assert(count == 3 && groups[0].fastest == 3 && groups[0].slowest == 2);
	ck_assert_int_eq(start_of(&recording, "slowest"), 0);
	ck_assert_int_eq(start_of(&recording, "2"), 100);
	ck_assert_int_eq(start_of(&recording, "a::b"), 110);
	ck_assert_int_eq(start_of(&recording, "a::b:fastest"), 120);
	ck_assert_int_eq(start_of(&recording, "a::b:1"), 100);
	ck_assert_int_eq(start_of(&recording, "v:2"), 130);
	assert_fails(tg_find_region(&recording, "6", &region), "from 1 to 5");
	assert_fails(tg_find_region(&recording, "c:1", &region), "named 'c'");
	assert_fails(tg_find_region(NULL, "1", &region), "no regions");
}
END_TEST

TG_SUITE(a_hybrid_cpu_counts_on_the_targets_pmu, interrupts_are_counted_once_and_across_a_wrap,
	 figures_follow_from_the_counts, regions_are_chosen_by_name_number_and_speed)
