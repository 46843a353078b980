// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/series.h"

#include <math.h>
#include <string.h>

#include "analyzer/compare/contrast.h"
#include "analyzer/compare/statistics.h"

/* How often chance alone may pass each of the two tests. */
#define SIGNIFICANCE 0.01

struct tg_series *tg_series_create(const struct tg_factor *factor)
{
	struct tg_series *series = tg_alloc(1, sizeof(*series));

	series->trial.factor = factor;
	return series;
}

void tg_series_destroy(struct tg_series *series)
{
	for (size_t i = 0; i < series->track_count; i++) {
		free(series->tracks[i].name);
		free(series->tracks[i].values);
	}
	free(series->tracks);
	free(series->times);
	free(series->details);
	free(series->varied);
	free(series);
}

static void extend(struct tg_track *track, size_t run)
{
	track->values = tg_grow(track->values, run, sizeof(*track->values));
	track->values[run] = NAN;
}

/* The first run decides what is tracked. */
static void put(struct tg_series *series, const char *name, bool is_time, int64_t value)
{
	if (series->count == 0) {
		struct tg_track *track = tg_append(series->tracks, series->track_count);

		track->name = tg_strdup(name);
		track->is_time = is_time;
		extend(track, 0);
	}
	for (size_t i = 0; i < series->track_count; i++)
		if (strcmp(series->tracks[i].name, name) == 0)
			series->tracks[i].values[series->count] = (double)value;
}

void tg_series_add(struct tg_series *series, const struct tg_side *run, bool varied)
{
	const struct tg_result *result = run->result;
	double time = (double)tg_side_time(run);
	size_t index = series->count;

	for (size_t i = 0; i < series->track_count; i++)
		extend(&series->tracks[i], index);
	put(series, "kernel", true, result->time[TG_STATE_KERNEL]);
	put(series, "off_cpu", true,
	    result->time[TG_STATE_PREEMPTED] + result->time[TG_STATE_SLEEPING]);
	for (size_t i = 0; run->counters && i < run->counters->count; i++) {
		const struct tg_counter *counter = &run->counters->items[i];

		if (!tg_counter_is_time(counter->name))
			put(series, counter->name, false, counter->value[tg_counter_mode(counter)]);
	}

	series->details = tg_grow(series->details, index, sizeof(*series->details));
	series->details[index] = tg_times_of(run);
	series->varied = tg_grow(series->varied, index, sizeof(*series->varied));
	series->varied[index] = varied;
	*tg_append(series->times, series->count) = time;
	if (time < series->times[series->fastest])
		series->fastest = index;
	if (time > series->times[series->slowest])
		series->slowest = index;
}

static double closeness(const struct tg_track *track)
{
	return isnan(track->correlation) ? -1 : fabs(track->correlation);
}

static int compare_tracks(const void *a, const void *b)
{
	const struct tg_track *x = a, *y = b;

	return TG_COMPARE(closeness(y), closeness(x)) ?: strcmp(x->name, y->name);
}

static void correlate(struct tg_series *series)
{
	for (size_t i = 0; i < series->track_count; i++) {
		struct tg_track *track = &series->tracks[i];

		track->correlation = tg_correlation(track->values, series->times, series->count);
		track->clear = tg_correlation_is_clear(track->correlation, series->count);
	}
	tg_sort(series->tracks, series->track_count, sizeof(*series->tracks), compare_tracks);
}

static void distribute(struct tg_series *series)
{
	TG_FREE double *sorted = tg_alloc(series->count, sizeof(*sorted));

	memcpy(sorted, series->times, series->count * sizeof(*sorted));
	series->spread = tg_spread_of(sorted, series->count);
	series->mode_count = tg_find_modes(sorted, series->count, series->modes);

	double range = series->spread.max - series->spread.min + 1;

	for (size_t i = 0; i < series->count; i++)
		series->histogram[(size_t)((sorted[i] - sorted[0]) / range * TG_SERIES_BUCKETS)]++;
}

static void try_factor(struct tg_series *series)
{
	TG_FREE double *control = NULL, *varied = NULL;
	struct tg_trial *trial = &series->trial;
	size_t controls = 0, varieds = 0;

	for (size_t i = 0; i < series->count; i++) {
		if (series->varied[i])
			*tg_append(varied, varieds) = series->times[i];
		else
			*tg_append(control, controls) = series->times[i];
	}

	/* A series that was cut short may end in half a pair. */
	size_t pairs = controls < varieds ? controls : varieds;

	trial->p_spread = trial->p_shift = 1;
	if (!pairs)
		return;
	trial->p_spread = tg_test_spread(control, varied, pairs);
	trial->p_shift = tg_test_shift(control, varied, pairs);
	trial->halves[0] = tg_spread_of(control, pairs);
	trial->halves[1] = tg_spread_of(varied, pairs);
	if (trial->p_spread < SIGNIFICANCE)
		trial->effect = TG_EFFECT_SPREAD;
	else if (trial->p_shift < SIGNIFICANCE)
		trial->effect = TG_EFFECT_SHIFT;
}

void tg_series_sum_up(struct tg_series *series)
{
	distribute(series);
	correlate(series);
	if (series->trial.factor)
		try_factor(series);
}
