// SPDX-License-Identifier: GPL-2.0-or-later
/* Built twice: with today's tracegap.h, and with the released one. */
#include "capture/host/regions.h"

#include <tracegap.h>

#include "capture/host/signals.h"
#include "tests/unit/unit.h"

enum { MARKED = 200000, SLOW_COUNT = 5, SLOW_EVERY = 16384, FIRST_SLOW = 70000 };

static void mark(const char *name, int64_t backdated_ns)
{
	struct tracegap_region region = tracegap_begin(name);

	region.begin_ns -= backdated_ns;
	tracegap_end(region);
}

/* Each "step" is far shorter than each "frame", even when it is slow. */
static void mark_all(void)
{
	for (int i = 0; i < MARKED; i++) {
		int late = i - FIRST_SLOW;
		bool slow = late >= 0 && late % SLOW_EVERY == 0 && late / SLOW_EVERY < SLOW_COUNT;

		if (i % 3 == 0 && !slow)
			mark("frame", 8 * TG_SECOND);
		else
			mark("step", slow ? 4 * TG_SECOND : 0);
	}
}

static int count_slow_steps(const struct tg_recording *recording)
{
	int count = 0;

	for (size_t i = 0; i < recording->region_count; i++) {
		const struct tg_region *region = &recording->regions[i];

		count += strcmp(region->name, "step") == 0 &&
			 region->end_ns - region->start_ns >= 4 * TG_SECOND;
	}
	return count;
}

START_TEST(many_regions_are_kept_or_counted)
{
	TG_AUTO(tg_region_log) *log = NULL;
	TG_AUTO(tg_recording) *recording = tg_alloc(1, sizeof(*recording));

	assert_ok(tg_region_log_create(&log));
	assert_ok(tg_region_log_offer(log));
	tracegap_attach();
	mark_all();
	recording->start_ns = INT64_MIN;
	recording->end_ns = tg_now();
	tg_region_log_collect(log, recording);

	ck_assert_uint_ge(recording->region_count, TG_FIRST_REGIONS);
	ck_assert_int_eq((int64_t)recording->region_count + recording->dropped_regions, MARKED);
	ck_assert_int_eq(count_slow_steps(recording), KEEPS_SLOWEST ? SLOW_COUNT : 0);
}

#ifdef TRACEGAP_INCIDENT
struct counts {
	int steps, incidents;
};

static void count(void *context, const struct tg_region *region, bool is_incident)
{
	struct counts *counts = context;

	ck_assert_str_eq(region->name, is_incident ? "missed" : "step");
	ck_assert_int_eq(region->start_ns == region->end_ns, is_incident);
	++*(is_incident ? &counts->incidents : &counts->steps);
}

START_TEST(a_watch_takes_regions_for_ever)
{
	TG_AUTO(tg_region_log) *log = NULL;
	struct counts counts = {};

	assert_ok(tg_region_log_create(&log));
	assert_ok(tg_region_log_offer(log));
	tracegap_attach();
	tracegap_incident("missed");
	tg_region_log_watch(log);
	for (int round = 0; round < 4; round++) {
		for (int i = 0; i < MARKED / 4; i++)
			mark("step", 1);
		tracegap_incident("missed");
		tg_region_log_take(log, count, &counts);
	}
	ck_assert_int_eq(counts.steps, MARKED);
	ck_assert_int_eq(counts.incidents, 4);
}

TG_SUITE(many_regions_are_kept_or_counted, a_watch_takes_regions_for_ever)
#else
TG_SUITE(many_regions_are_kept_or_counted)
#endif
