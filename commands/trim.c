// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/trim.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/trim/filter.h"
#include "analyzer/trim/window.h"
#include "commands/messages.h"
#include "commands/writable.h"
#include "parsers/text/text.h"
#include "reports/pages/trimmed.h"
#include "reports/pages/wording.h"
#include "reports/render/ftrace.h"

enum { SHORTEST_LINE = 32, USUAL_LINE = 100 };
/* If this many windows fit but give another report, a still shorter one will not help. */
enum { MAX_DIFFERENCES = 4 };

/* What a file must have. Each is tried on all windows before the next. */
enum demand {
	WITH_CHAIN, /* the lead is a wait, and what its wakers did is there too */
	SAME_REPORT, /* on its window, in which the same thing leads */
	SAME_LEAD,
	ANY_LEAD,
};

/* The records at each thinning. Past the limit only the thinnest goes on, and only with its size.
 */
struct drafts {
	enum tg_time_unit unit;
	size_t limit;
	struct tg_tokens *tokens;
	struct {
		FILE *stream;
		char *text;
		size_t written, size;
	} at[TG_THINNINGS];
};

struct trimming {
	const struct tg_trim_options *options;
	const struct tg_study *study;
	enum demand demand;
	/* Of the last attempt. */
	size_t needed;
	const char *difference;
	/* The file, once one fits. */
	char *text, *left_out;
};

static const char *const left_out[TG_THINNINGS] = {
	[TG_THIN_MOST_FUNCTIONS] = "inner function records, except in the longest delay",
	[TG_THIN_FUNCTIONS] = "inner function records",
	[TG_THIN_EVENTS] = "inner function records, and events that change nothing",
	[TG_THIN_STACKS] = "inner function records, events that change nothing, and stacks",
};

static void add_record(void *context, const struct tg_event *event, enum tg_thinning thinning)
{
	struct drafts *drafts = context;
	bool fits = drafts->at[thinning].size <= drafts->limit;

	if (!fits && thinning != TG_THINNINGS - 1)
		return;

	TG_FREE char *line = tg_ftrace_line(event, drafts->unit, fits ? &drafts->tokens : NULL);

	for (enum tg_thinning i = 0; i <= thinning; i++) {
		if (drafts->at[i].size <= drafts->limit)
			fprintf(drafts->at[i].stream, "%s\n", line);
		drafts->at[i].size += strlen(line) + 1;
	}
}

static void drafts_deinit(struct drafts *drafts)
{
	tg_tokens_destroy(drafts->tokens);
	for (int i = 0; i < TG_THINNINGS; i++)
		free(drafts->at[i].text);
}

static struct tg_error *make_drafts(struct tg_filter_options *options, struct drafts *drafts,
				    struct tg_filter **filter)
{
	for (int i = 0; i < TG_THINNINGS; i++) {
		drafts->at[i].stream = open_memstream(&drafts->at[i].text, &drafts->at[i].written);
		if (!drafts->at[i].stream)
			tg_out_of_memory();
	}
	options->take = add_record;
	options->context = drafts;

	struct tg_error *error = tg_filter_run(options, filter);

	for (int i = 0; i < TG_THINNINGS; i++)
		if (fclose(drafts->at[i].stream) != 0)
			tg_out_of_memory();
	return error;
}

/* Reads the draft as report will, and notes what differs. Returns whether it will do. */
static bool check_draft(struct trimming *trimming, const struct tg_result *result, const char *text,
			bool has_chains)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_file) *file = NULL;
	TG_AUTO(tg_source) *source = NULL;
	TG_AUTO(tg_analysis) *analysis = NULL;
	TG_AUTO(tg_error) *error =
		tg_file_from_bytes("the trimmed file", text, strlen(text), &file);

	error = error ?: tg_text_open(file, names, 1, &source);
	error = error ?: tg_analyze(source, &TG_QUERY_DEFAULT, &analysis);
	if (error) {
		trimming->difference = "target";
		return false;
	}
	trimming->difference = tg_trimmed_difference(result, analysis->results, has_chains);
	return !trimming->difference ||
	       (trimming->demand >= SAME_LEAD && tg_is_same_lead(result, analysis->results));
}

static char *describe_thinning(enum tg_thinning thinning, bool has_chains)
{
	if (has_chains)
		return left_out[thinning] ? tg_strdup(left_out[thinning]) : NULL;
	return tg_format("what the target's wakers were doing%s%s", thinning ? "; " : "",
			 left_out[thinning] ?: "");
}

/* Takes the fullest draft that fits and gives the same report, if there is one. */
static struct tg_error *try_drafts(struct trimming *trimming, struct tg_filter_options options)
{
	size_t limit = trimming->options->limit;
	__attribute__((cleanup(
		drafts_deinit))) struct drafts drafts = { options.source->input.time_unit, limit };
	TG_AUTO(tg_filter) *filter = NULL;

	options.max_records = (limit + (1 << 22)) / SHORTEST_LINE;
	TG_TRY(make_drafts(&options, &drafts, &filter));
	for (enum tg_thinning thinning = 0; thinning < TG_THINNINGS && !trimming->text;
	     thinning++) {
		struct tg_trim trim = tg_filter_describe(filter, thinning);
		TG_FREE char *dropped = describe_thinning(thinning, options.has_chains);
		TG_FREE char *text = tg_trimmed_header(options.analysis, &trim, dropped);

		if (trimming->demand >= SAME_LEAD)
			tg_concat(&text, "# Its report may differ in details from the trace's.\n");
		trimming->needed = strlen(text) + drafts.at[thinning].size;
		if (trimming->needed > limit)
			continue;
		tg_concat(&text, "%s", drafts.at[thinning].text);
		if (check_draft(trimming, options.analysis->results, text, trim.has_chains)) {
			trimming->text = tg_take(text);
			trimming->left_out = tg_take(dropped);
		}
	}
	return NULL;
}

static bool has_chains(const struct tg_result *result)
{
	for (size_t i = 0; i < result->wait_count; i++)
		if (result->waits[i].link_count && result->waits[i].chain->actor.pid > 0)
			return true;
	return false;
}

static struct tg_error *try_window(struct trimming *trimming, struct tg_source *source,
				   const struct tg_query *query, const struct tg_analysis *analysis)
{
	struct tg_filter_options options = { source, query, analysis, true };

	trimming->difference = NULL;
	TG_TRY(try_drafts(trimming, options));
	if (trimming->text || trimming->demand == WITH_CHAIN || !has_chains(analysis->results))
		return NULL;
	options.has_chains = false;
	return try_drafts(trimming, options);
}

static double share_that_fits(const struct trimming *trimming, size_t needed)
{
	double share = 0.8 * (double)trimming->options->limit / (double)needed;

	return share < 0.5 ? share : 0.5;
}

static struct tg_error *narrow(struct trimming *trimming, size_t needed)
{
	const struct tg_study *study = trimming->study;
	const struct tg_result *whole = study->analysis->results;
	struct tg_query query = study->query;
	struct tg_span window = whole->window;
	int differences = 0;
	bool is_same_lead = true;

	query.pid = whole->pid;
	query.lead_call = tg_lead_call(&whole->lead);
	if (whole->pid == TG_NO_PID)
		query.cpu = whole->cpu;
	while (!trimming->text && differences < MAX_DIFFERENCES &&
	       tg_narrow_window(whole, share_that_fits(trimming, needed), &window)) {
		TG_AUTO(tg_analysis) *analysis = NULL;

		query.from = window.start;
		query.to = window.end;
		/* Where something else leads, the next is half as long. */
		needed = trimming->options->limit;
		TG_TRY(tg_analyze(study->source, &query, &analysis));
		is_same_lead = tg_is_same_lead(whole, analysis->results);
		if (!is_same_lead && trimming->demand != ANY_LEAD)
			continue;
		TG_TRY(try_window(trimming, study->source, &query, analysis));
		needed = trimming->needed;
		differences += trimming->difference != NULL;
	}
	if (!trimming->text)
		return NULL;
	tg_warn("kept only the %s from %s to %s%s",
		tg_has_lead(&whole->lead) ? "part around the lead," : "part",
		tg_moment(&study->source->input, window.start).text,
		tg_moment(&study->source->input, window.end).text,
		is_same_lead ? "" : ", in which something else leads");
	return NULL;
}

static struct tg_error *shorten(struct trimming *trimming, size_t needed)
{
	const struct tg_study *study = trimming->study;
	size_t count = (size_t)study->analysis->records;
	bool is_same_lead = true;

	while (!trimming->text &&
	       (count = (size_t)((double)count * share_that_fits(trimming, needed)))) {
		TG_AUTO(tg_analysis) *analysis = NULL;
		struct tg_head head;

		tg_head_init(&head, study->source, count);

		/* The target may have yet to appear. */
		TG_AUTO(tg_error) *error = tg_analyze(&head.source, &study->query, &analysis);

		if (error)
			return NULL;
		is_same_lead = tg_is_same_lead(study->analysis->results, analysis->results);
		if (!is_same_lead && trimming->demand != ANY_LEAD)
			return NULL;
		TG_TRY(try_window(trimming, &head.source, &study->query, analysis));
		needed = trimming->needed;
	}
	if (trimming->text)
		tg_warn("kept only what lies in the first %zu records%s", count,
			is_same_lead ? "" : ", in which something else leads");
	return NULL;
}

static struct tg_error *refuse(const struct trimming *trimming)
{
	size_t needed = trimming->needed;
	const char *difference = trimming->difference;
	const struct tg_result *result = trimming->study->analysis->results;
	const char *advice =
		trimming->study->source->input.time_unit == TG_UNIT_NONE ?
			"Give" :
			"Narrow the window with --runtime, --region or --from and --to, "
			"or give";

	if (difference && result->time[TG_STATE_UNKNOWN] == tg_span_length(result->window))
		return tg_error(TG_ERR_NO_MATCH, "the window holds nothing of the target");
	if (difference)
		return tg_error(TG_ERR_USAGE,
				"no file written, as its report would differ in the %s.\n"
				"Try another window with --from and --to, or none.",
				difference);
	return tg_error(TG_ERR_USAGE,
			"the records that the report rests on take about %zuK, and the limit is "
			"%zuK.\n%s --max-size %zuK.",
			(needed >> 10) + 1, trimming->options->limit >> 10, advice,
			(needed >> 10) + 1);
}

/* Each gap and each cause needs a record of its own. */
static size_t least_records(const struct tg_result *result)
{
	int64_t count = 0;

	for (size_t i = 0; i < result->cause_count; i++)
		count += result->causes[i].count;
	return (size_t)(count > result->gap_count ? count : result->gap_count);
}

static struct tg_error *find_file(struct trimming *trimming)
{
	const struct tg_study *study = trimming->study;
	const struct tg_result *whole = study->analysis->results;
	bool may_narrow = !tg_selection_is_narrowed(&trimming->options->selection);
	bool is_hopeless =
		may_narrow && least_records(whole) > trimming->options->limit / SHORTEST_LINE;

	trimming->demand = may_narrow && whole->lead.wait ? WITH_CHAIN : SAME_REPORT;
	trimming->needed = 2 * least_records(whole) * USUAL_LINE;
	if (!is_hopeless)
		TG_TRY(try_window(trimming, study->source, &study->query, study->analysis));

	size_t needed = trimming->needed;

	for (; may_narrow && trimming->demand <= ANY_LEAD && !trimming->text; trimming->demand++)
		TG_TRY(whole->window.start == TG_UNKNOWN ? shorten(trimming, needed) :
							   narrow(trimming, needed));
	/* Without flags there is always a file, if any fits. A refusal is about the whole. */
	if (may_narrow && !trimming->text) {
		trimming->demand = SAME_LEAD;
		TG_TRY(try_window(trimming, study->source, &study->query, study->analysis));
	}
	return trimming->text ? NULL : refuse(trimming);
}

/* The report on the trace tells of that thread too, and the file will not. */
static void mention_worse_thread(const struct tg_analysis *analysis)
{
	const struct tg_result *target = analysis->results;

	if (!analysis->thread_count || !analysis->knows_program ||
	    analysis->choice <= TG_CHOSEN_BY_TRACE)
		return;

	const struct tg_result *worst = analysis->threads[0];
	int64_t lost = tg_result_sure_loss(worst);

	/* Beside a launcher's runs, its other children are of no interest. */
	if (analysis->run_count && worst->comm != target->comm)
		return;
	if (worst->pid != target->pid && lost / 2 > tg_result_sure_loss(target) &&
	    lost > tg_span_length(target->window) / 100)
		tg_warn("the file is about pid %d alone. Pid %d lost more; --pid %d trims for it",
			target->pid, worst->pid, worst->pid);
}

static void trimming_deinit(struct trimming *trimming)
{
	free(trimming->text);
	free(trimming->left_out);
}

struct tg_error *tg_trim_command(const struct tg_trim_options *options)
{
	TG_AUTO(tg_study) *study = NULL;

	TG_TRY(tg_check_output(options->path, options->selection.trace.paths,
			       options->selection.trace.path_count));
	TG_TRY(tg_study_create(&options->selection, &study));

	__attribute__((cleanup(trimming_deinit))) struct trimming trimming = { options, study };

	TG_TRY(find_file(&trimming));
	TG_TRY(tg_replace_file(options->path, trimming.text, strlen(trimming.text)));
	if (trimming.difference)
		tg_warn("warning: the file's report differs from the trace's in the %s",
			trimming.difference);
	if (trimming.left_out)
		tg_warn("to fit %zuK (--max-size), left out %s", options->limit >> 10,
			trimming.left_out);
	mention_worse_thread(study->analysis);
	if (options->path)
		tg_warn("wrote %s (%zu bytes)", options->path, strlen(trimming.text));
	return NULL;
}
