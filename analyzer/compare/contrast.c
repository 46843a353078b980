// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/contrast.h"

#include <math.h>

#include "analyzer/compare/judge.h"
#include "analyzer/compare/statistics.h"

struct tg_run_times tg_times_of(const struct tg_side *run)
{
	int64_t time = tg_side_time(run);
	struct tg_split split = tg_split_run(run);

	return (struct tg_run_times){ {
		[TG_RUN_TIME] = time,
		[TG_RUN_OWN] = split.undecided <= time / 20 ? split.own : TG_UNKNOWN,
		[TG_RUN_CPU] = tg_counters_get(run->counters, TG_TASK_CLOCK, TG_MODE_ALL),
	} };
}

/* In logarithms a ratio is a shift. The caller frees them. */
static double *logarithms(const struct tg_run_set *set, enum tg_run_measure measure, size_t *count)
{
	double *values = NULL;

	for (size_t i = 0; i < set->count; i++)
		if (set->runs[i].ns[measure] > 0)
			*tg_append(values, *count) = log((double)set->runs[i].ns[measure]);
	return values;
}

/* Within a pair, whatever drifts slowly cancels. */
static struct tg_estimate estimate_in_pairs(const double *a, const double *b, size_t count)
{
	TG_FREE double *differences = tg_alloc(count, sizeof(*differences));

	for (size_t i = 0; i < count; i++)
		differences[i] = b[i] - a[i];
	return tg_estimate_median(differences, count);
}

static struct tg_change find_change(const struct tg_contrast *contrast, enum tg_run_measure measure)
{
	const struct tg_run_set *sets = contrast->sets;
	size_t a_count = 0, b_count = 0;
	TG_FREE double *a = logarithms(&sets[0], measure, &a_count);
	TG_FREE double *b = logarithms(&sets[1], measure, &b_count);

	/* The runs that lack it may be the very ones that differ. */
	if (!a || !b || 4 * a_count < 3 * sets[0].count || 4 * b_count < 3 * sets[1].count)
		return (struct tg_change){ { NAN, NAN }, NAN, NAN, NAN };

	bool in_pairs =
		tg_is_interleaved(contrast) && a_count == sets[0].count && b_count == a_count;
	struct tg_estimate shift = in_pairs ? estimate_in_pairs(a, b, a_count) :
					      tg_estimate_shift(a, a_count, b, b_count);

	return (struct tg_change){ { exp(tg_spread_of(a, a_count).median),
				     exp(tg_spread_of(b, b_count).median) },
				   expm1(shift.value),
				   expm1(shift.low),
				   expm1(shift.high) };
}

/* With the interval merely above zero, one try in forty would accuse an unchanged program. */
static bool is_over(const struct tg_change *change, double limit)
{
	return change->estimate > limit && change->low > limit / 2;
}

static enum tg_judgement judge(const struct tg_contrast *contrast)
{
	const struct tg_change *time = &contrast->changes[TG_RUN_TIME];
	const struct tg_change *own = &contrast->changes[TG_RUN_OWN];
	const struct tg_change *cpu = &contrast->changes[TG_RUN_CPU];
	double limit = contrast->limit;

	if (is_over(own, limit))
		return time->high <= limit ? TG_JUDGED_UNCLEAR : TG_JUDGED_REGRESSION;
	if (time->high <= limit)
		return TG_JUDGED_SAME;
	/* Others cannot know the order of interleaved runs, so what only B meets is B's doing. */
	if (is_over(time, limit) && tg_is_interleaved(contrast))
		return TG_JUDGED_REGRESSION;
	if (own->high <= limit)
		return time->estimate > limit ? TG_JUDGED_NOISE : TG_JUDGED_SAME;
	return isnan(own->estimate) && is_over(time, limit) && is_over(cpu, limit) ?
		       TG_JUDGED_REGRESSION :
		       TG_JUDGED_UNCLEAR;
}

void tg_contrast_judge(struct tg_contrast *contrast)
{
	for (enum tg_run_measure measure = 0; measure < TG_RUN_MEASURES; measure++)
		contrast->changes[measure] = find_change(contrast, measure);
	contrast->judgement = judge(contrast);
}
