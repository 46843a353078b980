// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/series.h"

#include <math.h>

#include "reports/pages/compare.h"
#include "reports/pages/contrast.h"
#include "reports/pages/measurements.h"

/* Below this many pairs, even a second mode in half of the runs may not pass the test. */
enum { ENOUGH_PAIRS = 20 };

static const char *const effect_keys[] = {
	[TG_EFFECT_NONE] = "none",
	[TG_EFFECT_SHIFT] = "shift",
	[TG_EFFECT_SPREAD] = "spread",
};

static struct tg_label duration(double ns)
{
	return tg_duration(llround(ns));
}

static char *describe_spread(const struct tg_series *series)
{
	const struct tg_spread *spread = &series->spread;

	if (series->count == 1)
		return tg_format("The one run took %s.", duration(spread->min).text);

	char *text = tg_format("%zu runs took from %s to %s", series->count,
			       duration(spread->min).text, duration(spread->max).text);

	if (series->mode_count > 1)
		tg_concat(&text, ", in %zu separate modes", series->mode_count);
	for (size_t i = 0; series->mode_count > 1 && i < series->mode_count; i++)
		tg_concat(&text, "%s %zu near %s", i ? "," : ":", series->modes[i].count,
			  duration(series->modes[i].median).text);
	tg_concat(&text, ".");
	return text;
}

static char *describe_trial(const struct tg_trial *trial)
{
	const char *const *names = trial->factor->halves;
	const struct tg_spread *halves = trial->halves;
	char *text;

	if (trial->effect == TG_EFFECT_SPREAD)
		return tg_format("The spread moved: runs deviate by %s %s and by %s %s (p = %.4f).",
				 duration(halves[0].deviation).text, names[0],
				 duration(halves[1].deviation).text, names[1], trial->p_spread);

	text = tg_format("There is no evidence that %s moves the spread (p = %.2f).",
			 trial->factor->name, trial->p_spread);
	if (trial->effect == TG_EFFECT_SHIFT)
		tg_concat(&text, " The median did move, from %s %s to %s %s (p = %.4f).",
			  duration(halves[0].median).text, names[0],
			  duration(halves[1].median).text, names[1], trial->p_shift);
	if (halves[0].count < ENOUGH_PAIRS)
		tg_concat(&text, " So few runs can miss even a large effect.");
	return text;
}

static const char *advise(const struct tg_trial *trial)
{
	if (!trial->factor)
		return NULL;
	if (trial->effect == TG_EFFECT_SPREAD)
		return trial->factor->advice;
	return "Vary another factor. If slow runs are rare, first repeat more often: the test "
	       "needs about ten of them.";
}

static void add_spread_row(struct tg_doc *doc, const char *label, const struct tg_spread *spread)
{
	const double values[] = { spread->min, spread->median, spread->mean, spread->deviation,
				  spread->max };

	tg_doc_row(doc);
	tg_doc_cell(doc, "%s", label);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		tg_doc_duration(doc, llround(values[i]));
}

static void add_spread(struct tg_doc *doc, const struct tg_series *series)
{
	static const struct tg_column columns[] = {
		{ "runs" },	  { "min", true },	 { "median", true },
		{ "mean", true }, { "deviation", true }, { "max", true }
	};

	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	if (!series->trial.halves[0].count) {
		add_spread_row(doc, "all", &series->spread);
		return;
	}
	add_spread_row(doc, "control", &series->trial.halves[0]);
	add_spread_row(doc, "varied", &series->trial.halves[1]);
}

static double bucket_start(const struct tg_spread *spread, size_t bucket)
{
	return spread->min + (spread->max - spread->min + 1) * (double)bucket / TG_SERIES_BUCKETS;
}

static void add_histogram(struct tg_doc *doc, const struct tg_series *series)
{
	doc->rank = TG_RANK_HIGH;
	tg_doc_add(doc, TG_BLOCK_HISTOGRAM, NULL);
	for (size_t i = 0; i < TG_SERIES_BUCKETS; i++) {
		tg_doc_row(doc);
		tg_doc_duration(doc, llround(bucket_start(&series->spread, i)));
		tg_doc_count(doc, series->histogram[i]);
	}
}

static void add_tracks(struct tg_doc *doc, const struct tg_series *series)
{
	TG_FREE char *list = NULL;
	bool doubtful = false;

	for (size_t i = 0; i < series->track_count; i++) {
		const struct tg_track *track = &series->tracks[i];

		if (isnan(track->correlation))
			continue;
		tg_concat(&list, "%s%s%s %.2f%s", list ? ", " : "", track->name,
			  track->is_time ? " time" : "", track->correlation,
			  track->clear ? "" : "?");
		doubtful |= !track->clear;
	}
	doc->rank = TG_RANK_ESSENTIAL;
	if (list)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Correlation with run time%s: %s.",
			   doubtful ? " (? may be chance)" : "", list);
}

static json_t *values_data(const double *values, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, tg_json_integer(isnan(values[i]) ? TG_UNKNOWN :
									       llround(values[i])));
	return list;
}

static json_t *tracks_data(const struct tg_series *series)
{
	json_t *list = json_array();

	for (size_t i = 0; i < series->track_count; i++) {
		const struct tg_track *track = &series->tracks[i];

		json_array_append_new(
			list,
			TG_JSON_OBJECT({ "name", tg_json_text(track->name) },
				       { "r", tg_json_real(track->correlation) },
				       { "significant", json_boolean(track->clear) },
				       { "values", values_data(track->values, series->count) }));
	}
	return list;
}

static json_t *trial_data(const struct tg_series *series, const char *text)
{
	const struct tg_trial *trial = &series->trial;
	json_t *order = json_array();

	for (size_t i = 0; i < series->count; i++)
		json_array_append_new(order, json_boolean(series->varied[i]));
	return TG_JSON_OBJECT(
		{ "factor", json_string(trial->factor->name) },
		{ "verdict", TG_JSON_OBJECT({ "code", json_string(effect_keys[trial->effect]) },
					    { "text", json_string(text) }) },
		{ "p_spread", json_real(trial->p_spread) },
		{ "p_shift", json_real(trial->p_shift) },
		{ "control",
		  trial->halves[0].count ? tg_spread_data(&trial->halves[0]) : json_null() },
		{ "varied",
		  trial->halves[1].count ? tg_spread_data(&trial->halves[1]) : json_null() },
		{ "seed", json_integer(trial->seed) }, { "is_varied", order });
}

static void add_data(json_t *data, const struct tg_series *series)
{
	json_t *modes = json_array(), *histogram = json_array();

	for (size_t i = 0; i < series->mode_count; i++)
		json_array_append_new(modes, tg_spread_data(&series->modes[i]));
	for (size_t i = 0; i < TG_SERIES_BUCKETS; i++)
		json_array_append_new(
			histogram,
			TG_JSON_OBJECT({ "from_ns",
					 json_integer(llround(bucket_start(&series->spread, i))) },
				       { "count",
					 json_integer((json_int_t)series->histogram[i]) }));
	json_object_update_new(
		data, tg_run_set_data(&(struct tg_run_set){ series->details, series->count }));
	json_object_set_new(data, "fastest", json_integer((json_int_t)series->fastest + 1));
	json_object_set_new(data, "slowest", json_integer((json_int_t)series->slowest + 1));
	json_object_set_new(data, "spread", tg_spread_data(&series->spread));
	json_object_set_new(data, "modes", modes);
	json_object_set_new(data, "histogram", histogram);
	json_object_set_new(data, "correlations", tracks_data(series));
}

static void add_comparison(struct tg_doc *doc, const struct tg_series *series,
			   const struct tg_comparison *comparison, const char *command)
{
	TG_FREE char *slowest = tg_format("the slowest (run %zu)", series->slowest + 1);
	TG_FREE char *fastest = tg_format("the fastest (run %zu)", series->fastest + 1);
	const struct tg_compare_words words = { .extremes = true,
						.names = { fastest, slowest },
						.command = command,
						.advice = advise(&series->trial) };
	TG_FREE char *verdict = tg_compare_verdict(comparison, &words);
	const struct tg_counters *counters = comparison->runs[1].counters;

	json_object_set_new(doc->data, "comparison", tg_compare_data(comparison, &words));
	doc->rank = TG_RANK_ESSENTIAL;
	if (series->count > 1) {
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s", verdict);
		tg_doc_mark_code(doc);
		tg_compare_add_evidence(doc, comparison, &words);
	}
	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_fact(doc, "Kept", "%s, %s", comparison->runs[0].name, comparison->runs[1].name);
	for (size_t i = 0; counters && i < counters->note_count; i++)
		tg_doc_fact(doc, "Note", "%s", counters->notes[i]);
}

struct tg_doc *tg_series_build(const struct tg_series *series,
			       const struct tg_comparison *comparison, const char *command)
{
	const struct tg_trial *trial = &series->trial;
	struct tg_doc *doc = tg_doc_create("%zu runs of %s", series->count, command);
	TG_FREE char *verdict = trial->factor ? describe_trial(trial) : describe_spread(series);

	tg_doc_verdict(doc, trial->effect == TG_EFFECT_SPREAD ? TG_TONE_BAD : TG_TONE_NEUTRAL,
		       verdict);
	tg_doc_mark_code(doc);
	add_data(doc->data, series);
	json_object_set_new(doc->data, "vary",
			    trial->factor ? trial_data(series, verdict) : json_null());
	if (series->count > 1) {
		add_spread(doc, series);
		add_histogram(doc, series);
		add_tracks(doc, series);
	}
	add_comparison(doc, series, comparison, command);
	return doc;
}
