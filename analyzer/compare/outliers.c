// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/outliers.h"

#include <math.h>

#include "analyzer/compare/compare.h"
#include "analyzer/compare/statistics.h"

/* Iglewicz and Hoaglin's 3.5 deviations, each 1.4826 median absolute deviations. */
#define OUTLYING_MADS 5.19
/* Runs that agree very closely would make an outlier of any trifle. */
#define LEAST_SHARE 0.1

static int64_t length_of(const struct tg_child_run *run)
{
	return tg_span_length(run->span);
}

static void find_limit(const struct tg_analysis *analysis, struct tg_outliers *outliers)
{
	size_t count = analysis->run_count;
	TG_FREE double *values = tg_alloc(count, sizeof(*values));

	for (size_t i = 0; i < count; i++)
		values[i] = (double)length_of(&analysis->runs[i]);
	outliers->spread = tg_spread_of(values, count);

	double median = outliers->spread.median;

	for (size_t i = 0; i < count; i++)
		values[i] = fabs(values[i] - median);
	outliers->limit = llround(median + fmax(OUTLYING_MADS * tg_spread_of(values, count).median,
						LEAST_SHARE * median));
}

static const struct tg_child_run *find_typical(const struct tg_analysis *analysis,
					       const struct tg_outliers *outliers)
{
	const struct tg_child_run *best = NULL;
	int64_t median = llround(outliers->spread.median);

	for (const struct tg_child_run *run = analysis->runs;
	     run < analysis->runs + analysis->run_count; run++)
		if (run->result && length_of(run) <= outliers->limit &&
		    (!best || llabs(length_of(run) - median) < llabs(length_of(best) - median)))
			best = run;
	return best;
}

/* What cannot be timed hides in the time in user mode, and so comes first. */
static int64_t weight_of(const struct tg_extra *extra)
{
	return extra->time == TG_UNKNOWN ? INT64_MAX : extra->time;
}

/* Keeps the largest, of those that are a tenth of the excess or more. */
static void offer(struct tg_outlier *outlier, struct tg_extra extra)
{
	size_t at = outlier->extra_count;

	if (weight_of(&extra) <= outlier->excess / 10)
		return;
	outlier->extra_count += at < TG_MAX_EXTRAS;
	for (; at > 0 && weight_of(&outlier->extras[at - 1]) < weight_of(&extra); at--)
		if (at < TG_MAX_EXTRAS)
			outlier->extras[at] = outlier->extras[at - 1];
	if (at < TG_MAX_EXTRAS)
		outlier->extras[at] = extra;
}

static void offer_causes(struct tg_outlier *outlier, const struct tg_analysis *analysis,
			 const struct tg_child_run *typical)
{
	const struct tg_side a = { "", analysis, typical->result, .time = length_of(typical) };
	const struct tg_side b = { "", analysis, outlier->run->result,
				   .time = length_of(outlier->run) };
	TG_AUTO(tg_comparison) *comparison = NULL;
	TG_AUTO(tg_error) *untimed = tg_compare(a, b, &comparison);

	for (size_t i = 0; !untimed && i < comparison->cause_count; i++) {
		const struct tg_cause_change *change = &comparison->causes[i];

		if (change->cause[1])
			offer(outlier, (struct tg_extra){ TG_EXTRA_CAUSE, change->cause[1], NULL,
							  change->extra_count,
							  change == comparison->untimed ?
								  TG_UNKNOWN :
								  change->extra_time });
	}
}

static void offer_waits(struct tg_outlier *outlier, const struct tg_result *typical)
{
	const struct tg_result *result = outlier->run->result;

	for (const struct tg_wait *wait = result->waits; wait < result->waits + result->wait_count;
	     wait++) {
		struct tg_extra extra = { TG_EXTRA_WAIT, NULL, wait, wait->count, wait->total };

		for (size_t i = 0; i < typical->wait_count; i++) {
			if (typical->waits[i].name == wait->name &&
			    typical->waits[i].type == wait->type) {
				extra.count -= typical->waits[i].count;
				extra.time -= typical->waits[i].total;
			}
		}
		offer(outlier, extra);
	}
}

static int64_t unknown_time(const struct tg_child_run *run)
{
	return length_of(run) - tg_span_length(run->result->window) +
	       run->result->time[TG_STATE_UNKNOWN];
}

static void explain(struct tg_outlier *outlier, const struct tg_analysis *analysis,
		    const struct tg_child_run *typical)
{
	const struct tg_result *result = outlier->run->result;

	offer_causes(outlier, analysis, typical);
	offer_waits(outlier, typical->result);
	offer(outlier, (struct tg_extra){ TG_EXTRA_USER, .count = TG_UNKNOWN,
					  .time = result->time[TG_STATE_USER] -
						  typical->result->time[TG_STATE_USER] });
	offer(outlier,
	      (struct tg_extra){ TG_EXTRA_UNKNOWN, .count = TG_UNKNOWN,
				 .time = unknown_time(outlier->run) - unknown_time(typical) });
}

static int slowest_first(const void *left, const void *right)
{
	const struct tg_outlier *a = left, *b = right;

	return TG_COMPARE(b->excess, a->excess) ?: TG_COMPARE(a->run, b->run);
}

struct tg_outliers *tg_outliers_find(const struct tg_analysis *analysis)
{
	if (!analysis->run_count || analysis->input->time_unit != TG_UNIT_NS)
		return NULL;

	struct tg_outliers *outliers = tg_alloc(1, sizeof(*outliers));

	find_limit(analysis, outliers);
	outliers->typical = find_typical(analysis, outliers);
	for (const struct tg_child_run *run = analysis->runs;
	     run < analysis->runs + analysis->run_count; run++) {
		if (length_of(run) <= outliers->limit)
			continue;

		struct tg_outlier *outlier = tg_append(outliers->items, outliers->count);

		*outlier = (struct tg_outlier){ run,
						length_of(run) - llround(outliers->spread.median) };
		if (run->result && outliers->typical)
			explain(outlier, analysis, outliers->typical);
	}
	tg_sort(outliers->items, outliers->count, sizeof(*outliers->items), slowest_first);
	return outliers;
}

void tg_outliers_destroy(struct tg_outliers *outliers)
{
	free(outliers->items);
	free(outliers);
}
