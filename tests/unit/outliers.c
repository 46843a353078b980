// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/outliers.h"

#include "tests/unit/unit.h"

enum { RUNS = 9 };

static struct scene {
	struct tg_child_run runs[RUNS];
	struct tg_result results[RUNS];
	struct tg_input input;
	struct tg_analysis analysis;
} scene;

/* They take 100 to 108 ms, all in user mode. */
static void begin(void)
{
	scene = (struct scene){ .analysis = { &scene.input, .runs = scene.runs,
					      .run_count = RUNS } };
	for (int i = 0; i < RUNS; i++) {
		struct tg_span span = { i * TG_SECOND, i * TG_SECOND + (100 + i) * TG_MS };

		scene.runs[i] = (struct tg_child_run){ 100 + i, NULL, span, &scene.results[i] };
		scene.results[i] = (struct tg_result){ .window = span,
						       .timed = true,
						       .edges = TG_EDGES_VTIME };
		scene.results[i].time[TG_STATE_USER] = tg_span_length(span);
	}
}

static struct tg_result *lengthen(int index, enum tg_state state, int64_t ms)
{
	scene.runs[index].span.end += ms * TG_MS;
	scene.results[index].window.end += ms * TG_MS;
	scene.results[index].time[state] += ms * TG_MS;
	return &scene.results[index];
}

START_TEST(steady_runs_have_no_outlier)
{
	begin();

	TG_AUTO(tg_outliers) *outliers = tg_outliers_find(&scene.analysis);

	ck_assert_uint_eq(outliers->count, 0);
	ck_assert_ptr_eq(outliers->typical, &scene.runs[4]);
}

static void assert_had(const struct tg_outlier *outlier, int index, enum tg_extra_type type)
{
	ck_assert_ptr_eq(outlier->run, &scene.runs[index]);
	ck_assert_uint_eq(outlier->extra_count, 1);
	ck_assert_int_eq(outlier->extras[0].type, type);
}

START_TEST(each_outlier_has_its_own_reason)
{
	struct tg_cause hog = { .kind = TG_KIND_TASK, .count = 2, .total = 300 * TG_MS };
	struct tg_wait disk = { .type = TG_WAIT_IO, .count = 1, .total = 200 * TG_MS };

	begin();
	lengthen(1, TG_STATE_USER, 100);
	lengthen(3, TG_STATE_SLEEPING, 200)->waits = &disk;
	lengthen(5, TG_STATE_PREEMPTED, 300)->causes = &hog;
	scene.results[3].wait_count = scene.results[5].cause_count = 1;

	TG_AUTO(tg_outliers) *outliers = tg_outliers_find(&scene.analysis);

	ck_assert_uint_eq(outliers->count, 3);
	assert_had(&outliers->items[0], 5, TG_EXTRA_CAUSE);
	assert_had(&outliers->items[1], 3, TG_EXTRA_WAIT);
	assert_had(&outliers->items[2], 1, TG_EXTRA_USER);
}

START_TEST(what_every_run_has_is_no_reason)
{
	struct tg_cause tick = { .kind = TG_KIND_TICK, .count = 25, .total = 500 * TG_MS };

	begin();
	for (int i = 0; i < RUNS; i++) {
		lengthen(i, TG_STATE_KERNEL, 500)->causes = &tick;
		scene.results[i].cause_count = 1;
	}
	scene.runs[2].span.end += 200 * TG_MS;

	TG_AUTO(tg_outliers) *outliers = tg_outliers_find(&scene.analysis);

	ck_assert_uint_eq(outliers->count, 1);
	assert_had(outliers->items, 2, TG_EXTRA_UNKNOWN);
}

TG_SUITE(steady_runs_have_no_outlier, each_outlier_has_its_own_reason,
	 what_every_run_has_is_no_reason)
