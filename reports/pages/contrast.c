// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/contrast.h"

#include <math.h>
#include <stdio.h>

#include "reports/pages/compare.h"
#include "reports/pages/measurements.h"

static const struct {
	const char *key, *title;
} measures[] = {
	[TG_RUN_TIME] = { "time", "run time" },
	[TG_RUN_OWN] = { "own", "without others" },
	[TG_RUN_CPU] = { "cpu", "on the CPU" },
};

static struct tg_label signed_percent(double share)
{
	struct tg_label label;

	snprintf(label.text, sizeof(label.text), "%+.*f %%", share < 10 ? 1 : 0,
		 fmin(share, 1e9) * 100);
	return label;
}

static void tell_change(char **text, const char *subject, const struct tg_change *change)
{
	tg_concat(text, " %s %s", subject, signed_percent(change->estimate).text);
	if (!isnan(change->low))
		tg_concat(text, " (%s to %s)", signed_percent(change->low).text,
			  signed_percent(change->high).text);
	tg_concat(text, ".");
}

static char *word_verdict(const struct tg_contrast *contrast)
{
	const struct tg_change *time = &contrast->changes[TG_RUN_TIME];
	const struct tg_change *own = &contrast->changes[TG_RUN_OWN];
	char *text = tg_strdup(tg_judgement_words(contrast->judgement));

	if (time->high < 0)
		tg_concat(&text, " B is faster.");
	tell_change(&text, "From A to B, the run time changed by", time);
	if (isnan(time->low))
		tg_concat(&text, " So few runs give no confidence interval.");
	else if (!isnan(own->estimate) &&
		 fabs(own->estimate - time->estimate) > contrast->limit / 2)
		tell_change(&text, "Without what others took, it changed by", own);
	return text;
}

static const char *next_step(const struct tg_contrast *contrast)
{
	const struct tg_change *cpu = &contrast->changes[TG_RUN_CPU];

	switch (contrast->judgement) {
	case TG_JUDGED_REGRESSION:
		return cpu->estimate > contrast->limit ?
			       "B uses more CPU time; `tracegap skid` on each shows in which code." :
			       "Record one run of each, and `tracegap compare` them to see where the time goes.";
	case TG_JUDGED_NOISE:
		return "`tracegap record` on B names who took the time.";
	case TG_JUDGED_UNCLEAR:
		return tg_is_interleaved(contrast) ?
			       "Four times the runs (--repeat) halve the interval; `tracegap doctor` says how to quieten the machine." :
			       "`tracegap compare --run` interleaves the commands, so that the machine treats both alike.";
	default:
		return NULL;
	}
}

static void add_changes(struct tg_doc *doc, const struct tg_contrast *contrast)
{
	static const struct tg_column columns[] = { { "median" },     { "A", true },
						    { "B", true },    { "change", true },
						    { "from", true }, { "to", true } };

	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (enum tg_run_measure measure = 0; measure < TG_RUN_MEASURES; measure++) {
		const struct tg_change *change = &contrast->changes[measure];
		const double shares[] = { change->estimate, change->low, change->high };

		if (isnan(change->estimate))
			continue;
		tg_doc_row(doc);
		tg_doc_cell(doc, "%s", measures[measure].title);
		for (int side = 0; side < 2; side++)
			tg_doc_duration(doc, llround(change->median[side]));
		for (size_t i = 0; i < ARRAY_SIZE(shares); i++)
			tg_doc_number(doc, isnan(shares[i]) ? 0 : shares[i], "%s",
				      isnan(shares[i]) ? "?" : signed_percent(shares[i]).text);
	}
}

json_t *tg_run_set_data(const struct tg_run_set *set)
{
	json_t *data = json_object();

	for (enum tg_run_measure measure = 0; measure < TG_RUN_MEASURES; measure++) {
		json_t *list = json_array();

		for (size_t i = 0; i < set->count; i++)
			json_array_append_new(list, tg_json_integer(set->runs[i].ns[measure]));
		json_object_set_new(data, tg_measure_list_key(measure), list);
	}
	return data;
}

static json_t *side_data(const struct tg_contrast *contrast, int side)
{
	json_t *data = TG_JSON_OBJECT(
		{ "name", tg_json_text(contrast->names[side]) },
		{ "time_ns", json_integer(llround(contrast->changes[TG_RUN_TIME].median[side])) });

	json_object_update_new(data, tg_run_set_data(&contrast->sets[side]));
	return data;
}

static json_t *change_data(const struct tg_change *change)
{
	if (isnan(change->estimate))
		return json_null();
	return TG_JSON_OBJECT({ "estimate", json_real(change->estimate) },
			      { "low", tg_json_real(change->low) },
			      { "high", tg_json_real(change->high) });
}

static void add_data(struct tg_doc *doc, const struct tg_contrast *contrast, const char *verdict)
{
	const double *medians = contrast->changes[TG_RUN_TIME].median;
	json_t *changes = json_object();

	for (enum tg_run_measure measure = 0; measure < TG_RUN_MEASURES; measure++)
		json_object_set_new(changes, measures[measure].key,
				    change_data(&contrast->changes[measure]));
	json_object_update_new(
		doc->data,
		TG_JSON_OBJECT(
			{ "a", side_data(contrast, 0) }, { "b", side_data(contrast, 1) },
			{ "excess_ns", json_integer(llround(medians[1]) - llround(medians[0])) },
			{ "change", changes }, { "limit", json_real(contrast->limit) },
			{ "seed", tg_json_integer(contrast->seed) },
			{ "verdict", TG_JSON_OBJECT({ "judgement", json_string(tg_judgement_key(
									   contrast->judgement)) },
						    { "text", json_string(verdict) }) }));
}

struct tg_doc *tg_contrast_build(const struct tg_contrast *contrast)
{
	struct tg_doc *doc = tg_doc_create("%s against %s", contrast->names[1], contrast->names[0]);
	TG_FREE char *verdict = word_verdict(contrast);

	tg_doc_verdict(doc, tg_judgement_tone(contrast->judgement), verdict);
	add_changes(doc, contrast);
	for (int side = 0; side < 2; side++)
		tg_doc_fact(doc, side ? "B" : "A", "%s, %zu run%s", contrast->names[side],
			    contrast->sets[side].count,
			    tg_plural((int64_t)contrast->sets[side].count));
	tg_doc_fact(doc, "Limit", "%g %%; intervals are at 95 %% confidence",
		    contrast->limit * 100);
	tg_doc_fact(
		doc, "Order", "%s",
		tg_is_interleaved(contrast) ?
			"in pairs, at random within each" :
			"one series after the other, so a machine that changed its speed in between looks like a change in B");
	if (next_step(contrast)) {
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Next: %s", next_step(contrast));
		tg_doc_mark_code(doc);
	}
	add_data(doc, contrast, verdict);
	return doc;
}
