// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/runs.h"

#include <inttypes.h>
#include <math.h>

#include "reports/pages/lead.h"
#include "reports/pages/measurements.h"

enum { SHOWN_OUTLIERS = 3, LISTED_RUNS = 200 };

static int64_t number_of(const struct tg_analysis *analysis, const struct tg_child_run *run)
{
	return run - analysis->runs + 1;
}

static char *extra_words(const struct tg_extra *extra)
{
	if (extra->type == TG_EXTRA_USER)
		return tg_format("%s more in user mode", tg_duration(extra->time).text);
	if (extra->type == TG_EXTRA_UNKNOWN)
		return tg_format("%s more that the trace of its busiest thread does not show",
				 tg_duration(extra->time).text);

	TG_FREE char *what =
		extra->wait ? tg_wait_object(extra->wait) : tg_culprit_words(extra->cause);

	if (extra->time == TG_UNKNOWN)
		return tg_format("%s %" PRId64 " more times, which the trace cannot time", what,
				 extra->count);
	return tg_format("%s more %s %s", tg_duration(extra->time).text,
			 extra->wait ? "waiting" : "of", what);
}

static void add_summary(struct tg_doc *doc, const struct tg_analysis *analysis,
			const struct tg_outliers *outliers)
{
	const struct tg_spread *spread = &outliers->spread;
	const struct tg_outlier *worst = outliers->items;
	TG_FREE char *text =
		tg_format("%zu runs of %s took from %s to %s, the median %s.", analysis->run_count,
			  tg_name_text(analysis->runs->comm) ?: "a command",
			  tg_duration(llround(spread->min)).text,
			  tg_duration(llround(spread->max)).text,
			  tg_duration(llround(spread->median)).text);

	if (!outliers->count)
		tg_concat(&text, " None stands out.");
	else if (outliers->count == 1)
		tg_concat(&text, " Run %" PRId64 " stands out.", number_of(analysis, worst->run));
	else
		tg_concat(&text, " %zu stand out.", outliers->count);
	doc->rank = outliers->count ? TG_RANK_ESSENTIAL : TG_RANK_HIGH;
	tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s", text);
}

static void add_outlier(struct tg_doc *doc, const struct tg_analysis *analysis,
			const struct tg_outlier *outlier)
{
	TG_FREE char *text = NULL;

	for (size_t i = 0; i < outlier->extra_count; i++) {
		TG_FREE char *words = extra_words(&outlier->extras[i]);

		tg_concat(&text, "%s%s", i ? "; " : "", words);
	}
	tg_doc_row(doc);
	tg_doc_count(doc, number_of(analysis, outlier->run));
	tg_doc_count(doc, outlier->run->pid);
	tg_doc_duration(doc, tg_span_length(outlier->run->span));
	tg_doc_cell(doc, "%s",
		    text			 ?:
			    outlier->run->result ? "no one thing" :
						   "--pid reports on it");
}

static void add_outliers(struct tg_doc *doc, const struct tg_analysis *analysis,
			 const struct tg_outliers *outliers)
{
	static const struct tg_column columns[] = { { "run", true },
						    { "pid", true },
						    { "took", true },
						    { "unlike a typical run, it had" } };

	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	tg_doc_table_total(doc, outliers->count, "slow run");
	for (size_t i = 0; i < outliers->count && i < LISTED_RUNS; i++) {
		doc->rank = !i		       ? TG_RANK_ESSENTIAL :
			    i < SHOWN_OUTLIERS ? TG_RANK_HIGH :
						 TG_RANK_VERBOSE;
		add_outlier(doc, analysis, &outliers->items[i]);
	}
}

static void add_all(struct tg_doc *doc, const struct tg_analysis *analysis)
{
	static const struct tg_column columns[] = {
		{ "run", true }, { "pid", true }, { "start", true, true }, { "took", true }
	};

	doc->rank = TG_RANK_VERBOSE;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	tg_doc_table_total(doc, analysis->run_count, "run");
	for (size_t i = 0; i < analysis->run_count && i < LISTED_RUNS; i++) {
		const struct tg_child_run *run = &analysis->runs[i];

		tg_doc_row(doc);
		tg_doc_count(doc, number_of(analysis, run));
		tg_doc_count(doc, run->pid);
		tg_doc_moment(doc, analysis->input, run->span.start);
		tg_doc_duration(doc, tg_span_length(run->span));
	}
}

static json_t *extra_data(const struct tg_extra *extra)
{
	static const char *const kinds[] = {
		[TG_EXTRA_WAIT] = "wait", [TG_EXTRA_USER] = "user", [TG_EXTRA_UNKNOWN] = "unknown"
	};
	const struct tg_name *name = extra->cause ? extra->cause->name :
				     extra->wait  ? extra->wait->name :
						    NULL;

	return TG_JSON_OBJECT({ "kind", json_string(extra->cause ? tg_kind_key(extra->cause->kind) :
								   kinds[extra->type]) },
			      { "name", tg_json_name(name) },
			      { "count", tg_json_integer(extra->count) },
			      { "total_ns", tg_json_integer(extra->time) });
}

static json_t *outlier_data(const struct tg_analysis *analysis, const struct tg_outlier *outlier)
{
	json_t *had = json_array();

	for (size_t i = 0; i < outlier->extra_count; i++)
		json_array_append_new(had, extra_data(&outlier->extras[i]));
	return TG_JSON_OBJECT({ "number", json_integer(number_of(analysis, outlier->run)) },
			      { "pid", tg_json_id(outlier->run->pid) },
			      { "excess_ns", json_integer(outlier->excess) }, { "had", had });
}

static json_t *run_item(const struct tg_long_list *list, size_t index)
{
	const struct tg_child_run *run = &((const struct tg_analysis *)list->context)->runs[index];

	return TG_JSON_OBJECT({ "number", json_integer((json_int_t)index + 1) },
			      { "pid", tg_json_id(run->pid) }, { "comm", tg_json_name(run->comm) },
			      { "start_ns", json_integer(run->span.start) },
			      { "end_ns", json_integer(run->span.end) },
			      { "duration_ns", json_integer(tg_span_length(run->span)) });
}

static void add_data(struct tg_doc *doc, const struct tg_analysis *analysis,
		     const struct tg_outliers *outliers)
{
	json_t *list = json_array();

	for (size_t i = 0; i < outliers->count; i++)
		json_array_append_new(list, outlier_data(analysis, &outliers->items[i]));
	json_object_set_new(
		doc->data, "run_summary",
		TG_JSON_OBJECT({ "spread", tg_spread_data(&outliers->spread) },
			       { "typical",
				 outliers->typical ?
					 json_integer(number_of(analysis, outliers->typical)) :
					 json_null() },
			       { "outliers", list }));
	*tg_append(doc->long_lists, doc->long_list_count) =
		(struct tg_long_list){ "runs", analysis->run_count, run_item, analysis };
}

void tg_runs_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
		      const struct tg_outliers *outliers)
{
	enum tg_rank rank = doc->rank;

	if (!outliers)
		return;
	add_summary(doc, analysis, outliers);
	if (outliers->count)
		add_outliers(doc, analysis, outliers);
	add_all(doc, analysis);
	add_data(doc, analysis, outliers);
	doc->rank = rank;
}
