// SPDX-License-Identifier: GPL-2.0-or-later
/* The distribution of a thread's wake-ups, the longest ones, and what made the late ones late. */
#include "analyzer/account/delays.h"

/* The middle of a step is within 1/64 of all in it. */
#define STEP_BITS 5
#define STEPS (1 << STEP_BITS)

struct tg_wakeup_sums *tg_wakeup_sums_create(int64_t limit, size_t top)
{
	struct tg_wakeup_sums *sums = tg_alloc(1, sizeof(*sums));

	sums->wakeups = (struct tg_wakeups){ .limit = limit, .max = TG_UNKNOWN };
	sums->last_due = TG_UNKNOWN;
	sums->top = top;
	return sums;
}

void tg_wakeup_sums_destroy(struct tg_wakeup_sums *sums)
{
	for (int bucket = 0; bucket < TG_HISTOGRAM_BUCKETS; bucket++)
		free(sums->steps[bucket]);
	tg_wakeups_deinit(&sums->wakeups);
	tg_causes_deinit(&sums->causes);
	free(sums);
}

static int shift_of(int bucket)
{
	return bucket > STEP_BITS ? bucket - STEP_BITS : 0;
}

static void add_to_histogram(struct tg_wakeup_sums *sums, int64_t duration)
{
	int bucket = tg_bucket_of(duration);

	if (!sums->steps[bucket])
		sums->steps[bucket] = tg_alloc(STEPS, sizeof(int64_t));
	sums->steps[bucket][(duration >> shift_of(bucket)) % STEPS]++;
	sums->wakeups.histogram[bucket]++;
}

/* The list stays in order, as a new one seldom gets far. */
static void list(struct tg_wakeup_sums *sums, const struct tg_ended_wakeup *ended)
{
	struct tg_wakeups *wakeups = &sums->wakeups;
	struct tg_wakeup wakeup = ended->wakeup;

	if (wakeups->listed < sums->top)
		(void)tg_append(wakeups->longest, wakeups->listed);
	else if (wakeup.duration <= wakeups->longest[wakeups->listed - 1].duration)
		return;

	size_t at = wakeups->listed - 1;

	free(wakeups->longest[at].parts);
	for (; at && wakeups->longest[at - 1].duration < wakeup.duration; at--)
		wakeups->longest[at] = wakeups->longest[at - 1];
	wakeup.parts = tg_alloc(wakeup.part_count, sizeof(*wakeup.parts));
	for (size_t i = 0; i < wakeup.part_count; i++) {
		wakeup.parts[i] = ended->wakeup.parts[i];
		wakeup.parts[i].thread = tg_frame_namesake(&ended->culprits[i]);
	}
	wakeups->longest[at] = wakeup;
}

void tg_wakeup_sums_add(struct tg_wakeup_sums *sums, const struct tg_ended_wakeup *ended)
{
	const struct tg_wakeup *wakeup = &ended->wakeup;
	struct tg_wakeups *wakeups = &sums->wakeups;

	wakeups->count++;
	if (wakeup->duration > wakeups->max)
		wakeups->max = wakeup->duration;
	add_to_histogram(sums, wakeup->duration);
	list(sums, ended);
	wakeups->overruns += ended->is_overrun;
	if (ended->by_timer && sums->last_due != TG_UNKNOWN)
		tg_rhythm_add(&sums->rhythm, tg_span_length((struct tg_span){
						     sums->last_due, wakeup->span.start }));
	if (ended->by_timer)
		sums->last_due = wakeup->span.start;
	if (wakeup->duration <= wakeups->limit)
		return;

	wakeups->late++;
	for (size_t i = 0; i < wakeup->part_count; i++)
		tg_causes_add(&sums->causes, &ended->culprits[i], wakeup->span,
			      wakeup->parts[i].total, true);
}

/* The smallest duration that percent of them do not exceed. */
static int64_t percentile(const struct tg_wakeup_sums *sums, int64_t percent)
{
	const struct tg_wakeups *wakeups = &sums->wakeups;
	int64_t rank = (wakeups->count * percent + 99) / 100;
	int bucket = 0, step = 0;

	if (wakeups->count - rank < (int64_t)wakeups->listed)
		return wakeups->longest[wakeups->count - rank].duration;
	while (rank > wakeups->histogram[bucket])
		rank -= wakeups->histogram[bucket++];
	while (rank > sums->steps[bucket][step])
		rank -= sums->steps[bucket][step++];

	int64_t width = INT64_C(1) << shift_of(bucket);
	int64_t middle = (bucket >= STEP_BITS ? STEPS + step : step) * width + width / 2;

	return middle < wakeups->max ? middle : wakeups->max;
}

void tg_wakeup_sums_finish(struct tg_wakeup_sums *sums, const struct tg_roster *roster,
			   struct tg_wakeups *wakeups)
{
	sums->wakeups.median = percentile(sums, 50);
	sums->wakeups.p99 = percentile(sums, 99);
	*wakeups = sums->wakeups;
	sums->wakeups = (struct tg_wakeups){};
	wakeups->period = tg_rhythm_loop_period(&sums->rhythm);
	if (wakeups->period && sums->rhythm.skips > wakeups->overruns)
		wakeups->overruns = sums->rhythm.skips;
	wakeups->causes = tg_causes_finish(&sums->causes, roster, &wakeups->cause_count);
	for (size_t i = 0; i < wakeups->listed; i++) {
		struct tg_wakeup *wakeup = &wakeups->longest[i];

		tg_roster_complete(roster, &wakeup->waker);
		for (size_t part = 0; part < wakeup->part_count; part++)
			if (wakeup->parts[part].thread)
				wakeup->parts[part].name =
					tg_roster_label(roster, wakeup->parts[part].thread);
	}
}
