// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/compare.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "reports/pages/compare-advice.h"
#include "reports/pages/warnings.h"
#include "reports/pages/wording.h"

enum { SHOWN_ROWS = 3, SPARE_ROWS = 8 };

enum table { LEDGER, COUNTERS, CAUSES };

#define COLUMNS(label, a, b, change)                 \
	{                                            \
		{ label }, { a, true }, { b, true }, \
		{                                    \
			change, true                 \
		}                                    \
	}
#define TABLE(label, change)                                                                   \
	{                                                                                      \
		COLUMNS(label, "A", "B", change), COLUMNS(label, "fastest", "slowest", change) \
	}

static const struct tg_column columns[][2][4] = {
	[LEDGER] = TABLE("account", "adds"),
	[COUNTERS] = TABLE("counter", "change"),
	[CAUSES] = TABLE("count of cause", "adds"),
};

static const struct {
	const char *key, *title;
	/* Completes "the slower run ...". */
	const char *reason;
	/* Of the account's measure; NULL for a time. */
	const char *format;
} accounts[] = {
	[TG_ACCOUNT_KERNEL] = { "kernel", "kernel", "spent more time in the kernel" },
	[TG_ACCOUNT_OFF_CPU] = { "off_cpu", "off the CPU", "spent more time off the CPU" },
	[TG_ACCOUNT_HALTED] = { "halted", "clock halted", "had its clock halted for longer" },
	[TG_ACCOUNT_FREQUENCY] = { "frequency", "frequency", "had a slower clock", "%.3f GHz" },
	[TG_ACCOUNT_INSTRUCTIONS] = { "instructions", "instructions", "executed more instructions",
				      "%.0f" },
	[TG_ACCOUNT_CPI] = { "cpi", "cycles per instruction", "needed more cycles per instruction",
			     "%.3f" },
	[TG_ACCOUNT_UNEXPLAINED] = { "unexplained", "unexplained" },
	[TG_ACCOUNT_NONE] = { "none" },
};

/* "+8.1 %", "5.3 times" or "from 0". The caller frees it. */
static char *describe_change(double a, double b)
{
	if (a == b)
		return tg_strdup("same");
	if (a == 0)
		return tg_strdup("from 0");
	if (b >= 2 * a)
		return tg_format("%.1f times", b / a);
	return fabs(b / a - 1) < 0.0005 ? tg_strdup("<0.1 %") :
					  tg_format("%+.1f %%", (b / a - 1) * 100);
}

static char *describe_cause(const struct tg_cause *cause)
{
	return tg_cause_words(cause->kind, cause->name);
}

static void tell_suspect(char **text, const struct tg_comparison *comparison)
{
	const struct tg_counter_change *counter = comparison->suspect_counter;
	int slow = tg_slower(comparison);

	if (!counter) {
		tg_concat(text, " No counter rose by enough to be a suspect.");
		return;
	}

	TG_FREE char *change =
		describe_change((double)counter->value[!slow], (double)counter->value[slow]);

	tg_concat(text, " The suspect is %s (%s, or %.0f extra cycles for each extra event)%s%s.",
		  counter->name, change, comparison->cycles_per_event,
		  comparison->suspect->meaning ? ": " : "", comparison->suspect->meaning ?: "");
}

static void tell_untimed(char **text, const struct tg_comparison *comparison, const char *slower)
{
	const struct tg_cause_change *change = comparison->untimed;
	TG_FREE char *name = describe_cause(change->cause[tg_slower(comparison)]);

	tg_concat(text,
		  " The likely reason is %s, which %s had %" PRId64
		  " more times and the trace cannot time.",
		  name, slower, (int64_t)llabs(change->extra_count));
}

static void tell_counters(char **text, const struct tg_comparison *comparison)
{
	const struct tg_counter_change *first = comparison->counters;
	TG_FREE char *change = describe_change((double)first->value[0], (double)first->value[1]);

	if (first->value[0] == first->value[1])
		tg_concat(text, "There are no run times to compare, and no counter changed.");
	else
		tg_concat(
			text,
			"There are no run times to compare. Of the counters, %s changed most (%s).",
			first->name, change);
}

const char *tg_judgement_words(enum tg_judgement judgement)
{
	static const char *const words[] = {
		[TG_JUDGED_UNCLEAR] = "It is unclear whether B is a regression.",
		[TG_JUDGED_SAME] = "No regression.",
		[TG_JUDGED_NOISE] = "Noise, not the program's own work.",
		[TG_JUDGED_REGRESSION] = "A regression.",
	};

	return words[judgement];
}

static void tell_reason(char **text, const struct tg_comparison *comparison, const char *slower)
{
	enum tg_ledger_line account = comparison->verdict;
	int64_t time = llabs(comparison->ledger[account]);
	const struct tg_cause *cause = tg_leading_cause(comparison);
	bool is_most = time > llabs(comparison->excess) / 2;

	if (account == TG_ACCOUNT_UNEXPLAINED) {
		tg_concat(text, ", and what was measured leaves %s unexplained.",
			  tg_duration(time).text);
		if (cause)
			tell_untimed(text, comparison, slower);
		else if (comparison->runs[0].result && comparison->runs[1].result && is_most &&
			 !(comparison->doubts &
			   (TG_DOUBT_UNKNOWN_TIME | TG_DOUBT_MIXED_TRACING | TG_DOUBT_OTHER_LIFE)))
			tg_concat(text,
				  " The traces show that time as user mode, not as kernel work.");
		return;
	}
	tg_concat(text, ". %s: %s %s, which accounts for %s",
		  is_most ? "The main reason" : "The largest of several reasons", slower,
		  accounts[account].reason, tg_duration(time).text);
	if (cause) {
		TG_FREE char *name = describe_cause(cause);

		tg_concat(text, ", led by %s", name);
	}
	tg_concat(text, ".");
	if (account == TG_ACCOUNT_CPI)
		tell_suspect(text, comparison);
	if (account == TG_ACCOUNT_FREQUENCY && comparison->doubts & TG_DOUBT_USER_ONLY)
		tg_concat(text, " It could also be kernel time, which was not counted.");
}

char *tg_compare_verdict(const struct tg_comparison *comparison,
			 const struct tg_compare_words *words)
{
	const char *a = words->names[0], *b = words->names[1];
	char *text =
		words->judges ? tg_format("%s ", tg_judgement_words(comparison->judgement)) : NULL;

	if (comparison->excess == TG_UNKNOWN) {
		tell_counters(&text, comparison);
		return text;
	}

	int64_t size = llabs(comparison->excess);
	double share = (double)size / (double)comparison->time[0];

	tg_concat(&text, "%c%s took ", toupper((unsigned char)*b), b + 1);
	if (comparison->verdict == TG_ACCOUNT_NONE) {
		tg_concat(&text, "as long as %s: %s.", a, tg_duration(comparison->time[0]).text);
		return text;
	}
	tg_concat(&text, "%s", tg_duration(size).text);
	if (share < 10)
		tg_concat(&text, " (%s)", tg_percent(share).text);
	tg_concat(&text, " %s than %s", tg_slower(comparison) ? "longer" : "less", a);
	tell_reason(&text, comparison, tg_slower(comparison) ? "it" : a);
	if (comparison->doubts & TG_DOUBT_WITHIN_ERROR)
		tg_concat(
			&text,
			" But the difference is within the error that perf gives, and may be chance.");
	return text;
}

static void add_signed_duration(struct tg_doc *doc, int64_t ns)
{
	tg_doc_number(doc, (double)ns, "%s%s", ns > 0 ? "+" : "", tg_duration(ns).text);
}

static void add_table(struct tg_doc *doc, const struct tg_compare_words *words, enum table table)
{
	tg_doc_table(doc, NULL, columns[table][words->extremes], ARRAY_SIZE(columns[0][0]));
}

static void add_account(struct tg_doc *doc, const struct tg_comparison *comparison,
			enum tg_ledger_line account)
{
	tg_doc_row(doc);
	tg_doc_cell(doc, "%s", accounts[account].title);
	for (int side = 0; side < 2; side++) {
		double measure = comparison->measure[account][side];

		if (isnan(measure))
			tg_doc_cell(doc, "%s", "");
		else if (accounts[account].format)
			tg_doc_number(doc, measure, accounts[account].format, measure);
		else
			tg_doc_duration(doc, (int64_t)measure);
	}
	add_signed_duration(doc, comparison->ledger[account]);
}

static void add_ledger(struct tg_doc *doc, const struct tg_comparison *comparison,
		       const struct tg_compare_words *words)
{
	TG_FREE char *unmeasured = NULL;

	doc->rank = TG_RANK_ESSENTIAL;
	add_table(doc, words, LEDGER);
	for (enum tg_ledger_line i = 0; i < TG_ACCOUNTS; i++) {
		if (comparison->ledger[i] != TG_UNKNOWN)
			add_account(doc, comparison, i);
		else
			tg_concat(&unmeasured, "%s%s", unmeasured ? ", " : "", accounts[i].title);
	}
	doc->rank = TG_RANK_HIGH;
	if (unmeasured)
		tg_doc_note(doc, "not measured apart: %s", unmeasured);
	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_row(doc);
	tg_doc_cell(doc, comparison->doubts & TG_DOUBT_NO_ELAPSED ? "time on the CPU" : "run time");
	tg_doc_duration(doc, comparison->time[0]);
	tg_doc_duration(doc, comparison->time[1]);
	add_signed_duration(doc, comparison->excess);
}

static enum tg_rank rank_of_row(size_t index, enum tg_rank first)
{
	return index < SHOWN_ROWS ? first : index < SPARE_ROWS ? TG_RANK_SPARE : TG_RANK_VERBOSE;
}

static void add_counters(struct tg_doc *doc, const struct tg_comparison *comparison,
			 const struct tg_compare_words *words)
{
	doc->rank = comparison->suspect || comparison->excess == TG_UNKNOWN ? TG_RANK_HIGH :
									      TG_RANK_LOW;
	add_table(doc, words, COUNTERS);
	tg_doc_table_total(doc, comparison->counter_count, "counter");

	enum tg_rank first = doc->rank;

	for (size_t i = 0; i < comparison->counter_count; i++) {
		const struct tg_counter_change *counter = &comparison->counters[i];
		double a = (double)counter->value[0], b = (double)counter->value[1];
		TG_FREE char *change = describe_change(a, b);

		doc->rank = counter == comparison->suspect_counter ? first : rank_of_row(i, first);
		tg_doc_row(doc);
		tg_doc_cell(doc, "%s", counter->name);
		tg_doc_count(doc, counter->value[0]);
		tg_doc_count(doc, counter->value[1]);
		tg_doc_number(doc, (b + 1) / (a + 1), "%s", change);
	}
}

static bool is_untimed(const struct tg_cause *cause)
{
	return cause && cause->total == TG_UNKNOWN;
}

static void add_causes(struct tg_doc *doc, const struct tg_comparison *comparison,
		       const struct tg_compare_words *words)
{
	doc->rank = TG_RANK_MEDIUM;
	add_table(doc, words, CAUSES);
	tg_doc_table_total(doc, comparison->cause_count, "cause");
	for (size_t i = 0; i < comparison->cause_count; i++) {
		const struct tg_cause_change *change = &comparison->causes[i];
		TG_FREE char *name = describe_cause(change->cause[0] ?: change->cause[1]);

		doc->rank = rank_of_row(i, TG_RANK_MEDIUM);
		tg_doc_row(doc);
		tg_doc_cell(doc, "%s", name);
		for (int side = 0; side < 2; side++)
			tg_doc_count(doc, change->cause[side] ? change->cause[side]->count : 0);
		if (is_untimed(change->cause[0]) || is_untimed(change->cause[1]))
			tg_doc_number(doc, 0, "?");
		else
			add_signed_duration(doc, change->extra_time);
	}
}

void tg_compare_add_evidence(struct tg_doc *doc, const struct tg_comparison *comparison,
			     const struct tg_compare_words *words)
{
	struct tg_experiment next = tg_next_experiment(comparison, words);
	json_auto_t *caveats = tg_compare_caveats(comparison);
	TG_FREE char *text = NULL;

	if (comparison->excess != TG_UNKNOWN)
		add_ledger(doc, comparison, words);
	if (comparison->cause_count)
		add_causes(doc, comparison, words);
	if (comparison->counter_count)
		add_counters(doc, comparison, words);

	doc->rank = TG_RANK_HIGH;
	for (size_t i = 0; i < json_array_size(caveats); i++)
		tg_concat(&text, "%s%s", i ? " " : "",
			  json_string_value(json_array_get(caveats, i)));
	if (text) {
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s", text);
		tg_doc_mark_code(doc);
	}

	doc->rank = TG_RANK_ESSENTIAL;
	if (next.text) {
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Next: %s", next.text);
		tg_doc_mark_code(doc);
	}
	tg_doc_commands(doc, next.command, next.risk);
	tg_experiment_deinit(&next);
}

static json_t *cause_side_data(const struct tg_cause *cause)
{
	return TG_JSON_OBJECT({ "count", json_integer((json_int_t)(cause ? cause->count : 0)) },
			      { "total_ns", tg_json_integer(cause ? cause->total : 0) });
}

static json_t *causes_data(const struct tg_comparison *comparison)
{
	json_t *list = json_array();

	for (size_t i = 0; i < comparison->cause_count; i++) {
		const struct tg_cause *const *pair = comparison->causes[i].cause;
		const struct tg_cause *cause = pair[0] ?: pair[1];

		json_array_append_new(
			list, TG_JSON_OBJECT({ "kind", json_string(tg_kind_key(cause->kind)) },
					     { "name", tg_json_name(cause->name) },
					     { "a", cause_side_data(pair[0]) },
					     { "b", cause_side_data(pair[1]) }));
	}
	return list;
}

static json_t *counters_data(const struct tg_comparison *comparison)
{
	json_t *list = json_array();

	for (size_t i = 0; i < comparison->counter_count; i++) {
		const struct tg_counter_change *counter = &comparison->counters[i];

		json_array_append_new(list,
				      TG_JSON_OBJECT({ "name", tg_json_text(counter->name) },
						     { "a", tg_json_integer(counter->value[0]) },
						     { "b", tg_json_integer(counter->value[1]) }));
	}
	return list;
}

static json_t *run_data(const struct tg_comparison *comparison, int side)
{
	const struct tg_analysis *analysis = comparison->runs[side].analysis;

	return TG_JSON_OBJECT({ "name", tg_json_text(comparison->runs[side].name) },
			      { "time_ns", tg_json_integer(comparison->time[side]) },
			      { "warnings", analysis ? tg_warnings_json(analysis) : json_array() });
}

json_t *tg_compare_data(const struct tg_comparison *comparison,
			const struct tg_compare_words *words)
{
	TG_FREE char *verdict = tg_compare_verdict(comparison, words);
	struct tg_experiment next = tg_next_experiment(comparison, words);
	const struct tg_counter_change *suspect = comparison->suspect_counter;
	json_t *data = json_object(), *ledger = json_object();

	for (enum tg_ledger_line i = 0; i < TG_ACCOUNTS; i++)
		json_object_set_new(ledger, accounts[i].key,
				    tg_json_integer(comparison->ledger[i]));
	json_object_set_new(data, "a", run_data(comparison, 0));
	json_object_set_new(data, "b", run_data(comparison, 1));
	json_object_set_new(data, "excess_ns", tg_json_integer(comparison->excess));
	json_object_set_new(
		data, "split_ns",
		TG_JSON_OBJECT({ "own", tg_json_integer(comparison->split.own) },
			       { "others", tg_json_integer(comparison->split.others) },
			       { "undecided", tg_json_integer(comparison->split.undecided) }));
	json_object_set_new(data, "ledger_ns", ledger);
	json_object_set_new(data, "counters", counters_data(comparison));
	json_object_set_new(data, "causes", causes_data(comparison));
	json_object_set_new(
		data, "verdict",
		TG_JSON_OBJECT({ "code", json_string(accounts[comparison->verdict].key) },
			       { "judgement",
				 json_string(tg_judgement_key(comparison->judgement)) },
			       { "text", tg_json_text(verdict) },
			       { "suspect", tg_json_text(suspect ? suspect->name : NULL) }));
	json_object_set_new(data, "caveats", tg_compare_caveats(comparison));
	json_object_set_new(data, "next",
			    TG_JSON_OBJECT({ "text", tg_json_text(next.text) },
					   { "command", tg_json_text(next.command) },
					   { "risk", tg_json_text(next.risk) }));
	tg_experiment_deinit(&next);
	return data;
}

static void add_source(struct tg_doc *doc, const char *title, const struct tg_side *run)
{
	const struct tg_result *result = run->result;
	TG_FREE char *text = tg_strdup(run->name);

	if (result) {
		TG_FREE char *target = tg_target_words(result);

		tg_concat(&text, ", %s, from %s to %s", target,
			  tg_timestamp(result->window.start).text,
			  tg_timestamp(result->window.end).text);
	}
	for (size_t i = 0; !result && i < run->counters->note_count; i++)
		tg_concat(&text, "; %s", run->counters->notes[i]);
	tg_doc_fact(doc, title, "%s", text);
	if (run->analysis)
		tg_warnings_describe(doc, run->analysis);
}

static void add_split(struct tg_doc *doc, const struct tg_comparison *comparison)
{
	const struct tg_split *split = &comparison->split;
	const struct {
		int64_t time;
		const char *words;
	} parts[] = {
		{ split->own, "the program's own" },
		{ split->others, "taken by others or by a slower clock" },
		{ split->undecided, "that could be either" },
	};
	TG_FREE char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i].time && parts[i].time != TG_UNKNOWN)
			tg_concat(&text, "%s%s%s %s", text ? ", " : "",
				  parts[i].time > 0 ? "+" : "", tg_duration(parts[i].time).text,
				  parts[i].words);
	if (text)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Of the difference: %s.", text);
}

enum tg_tone tg_judgement_tone(enum tg_judgement judgement)
{
	static const enum tg_tone tones[] = {
		[TG_JUDGED_UNCLEAR] = TG_TONE_DOUBT,
		[TG_JUDGED_SAME] = TG_TONE_GOOD,
		[TG_JUDGED_NOISE] = TG_TONE_NEUTRAL,
		[TG_JUDGED_REGRESSION] = TG_TONE_BAD,
	};

	return tones[judgement];
}

struct tg_doc *tg_compare_build(const struct tg_comparison *comparison)
{
	const struct tg_compare_words words = { .judges = true, .names = { "A", "B" } };
	const struct tg_side *runs = comparison->runs;
	struct tg_doc *doc = tg_doc_create("%s against %s", runs[1].name, runs[0].name);
	TG_FREE char *verdict = tg_compare_verdict(comparison, &words);

	tg_doc_verdict(doc, tg_judgement_tone(comparison->judgement), verdict);
	add_split(doc, comparison);
	doc->rank = TG_RANK_HIGH;
	for (int side = 0; side < 2; side++)
		add_source(doc, words.names[side], &runs[side]);
	tg_compare_add_evidence(doc, comparison, &words);
	json_object_update_new(doc->data, tg_compare_data(comparison, &words));
	return doc;
}
