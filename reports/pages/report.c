// SPDX-License-Identifier: GPL-2.0-or-later
/* The answer first, then the evidence, then the next step. */
#include <inttypes.h>

#include "reports/pages/lead.h"
#include "reports/pages/measurements.h"
#include "reports/pages/report-parts.h"
#include "reports/pages/runs.h"
#include "reports/pages/waits.h"
#include "reports/pages/wakeups.h"
#include "reports/pages/warnings.h"

enum { MAX_LISTED_TASKS = 50, BRIEF_CPUS = 8 };

/* Without switch events it is no cause, but it is the first thing to look into. */
static char *remark_on_stranger(const struct tg_report *report)
{
	const struct tg_analysis *analysis = report->analysis;

	for (size_t i = 0; i < analysis->task_count; i++) {
		const struct tg_task_summary *task = &analysis->tasks[i];

		if (task->pid == report->result->stranger) {
			TG_FREE char *words = tg_task_words(task->comm, task->pid);

			return tg_format("%s ran meanwhile", words);
		}
	}
	return tg_strdup("");
}

static char *remark_on(const struct tg_report *report, enum tg_state state)
{
	const struct tg_result *result = report->result;

	if (state == TG_STATE_USER && result->guest > 0)
		return tg_format("%s of it in the guest",
				 tg_amount(report->input, result->guest).text);
	if (state == TG_STATE_USER && result->listed_gaps)
		return tg_format("%" PRId64 " gap%s%s", result->gap_count,
				 result->gap_count == 1 ? " of " : "s, the longest ",
				 tg_amount(report->input, tg_span_length(result->gaps[0])).text);
	if (state == TG_STATE_KERNEL && result->verdict == TG_VERDICT_DISTURBED &&
	    tg_report_own_calls(result))
		return tg_format("%s in own syscalls, faults",
				 tg_amount(report->input, tg_report_own_calls(result)).text);
	if (state != TG_STATE_UNKNOWN)
		return tg_strdup("");
	if (!result->migrations || result->cpu_count > 1)
		return remark_on_stranger(report);

	char *remark = tg_format("it left this CPU %" PRId64 " time%s", result->migrations,
				 tg_plural(result->migrations));

	if (result->migrated_to != TG_NO_CPU)
		tg_concat(&remark, ", last for CPU %d", result->migrated_to);
	return remark;
}

static void describe_time(const struct tg_report *report)
{
	static const struct tg_column columns[] = {
		{}, { .numeric = true }, { .numeric = true }, {}
	};
	const struct tg_result *result = report->result;
	struct tg_doc *doc = report->doc;

	if (result->time[TG_STATE_USER] == TG_UNKNOWN || !tg_span_length(result->window))
		return;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	/* The parts sum to the window, so they give way only together. */
	doc->rank = TG_RANK_ESSENTIAL;
	for (enum tg_state state = 0; state < TG_STATES; state++) {
		double share = (double)result->time[state] / (double)tg_span_length(result->window);
		TG_FREE char *remark = remark_on(report, state);

		if (!result->time[state] &&
		    (state != TG_STATE_KERNEL || !result->time[TG_STATE_USER]))
			continue;
		tg_doc_row(doc);
		tg_doc_cell(doc, "%s", tg_state_key(state));
		tg_doc_amount(report->doc, report->input, result->time[state]);
		tg_doc_number(doc, share, "%s", tg_percent(share).text);
		tg_doc_cell(doc, "%s", remark);
	}
}

static void describe_alternatives(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	struct tg_doc *doc = report->doc;

	if (!result->alternative_count)
		return;
	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_add(doc, TG_BLOCK_QUOTE,
		   "This window, from %s, is not the only place that fits the run time. Others:",
		   tg_timestamp(result->window.start).text);
	for (size_t i = 0; i < result->alternative_count; i++) {
		struct tg_span span = result->alternatives[i];

		doc->rank = i < 2 ? TG_RANK_ESSENTIAL : TG_RANK_MEDIUM;
		tg_doc_row(doc);
		tg_doc_cell(doc, "--from %s --to %s  (%s)", tg_timestamp(span.start).text,
			    tg_timestamp(span.end).text, tg_duration(tg_span_length(span)).text);
	}
}

static void note_hot_functions(const struct tg_report *report, const struct tg_interruption *entry)
{
	int count = report->options->verbose ? TG_HOT_FUNCTIONS : 2;
	TG_FREE char *list = NULL;

	for (int i = 0; i < count && entry->hot[i].function; i++)
		tg_concat(&list, "%s%s %s", i ? ", " : "", entry->hot[i].function->text,
			  tg_amount(report->input, entry->hot[i].time).text);
	if (list)
		tg_doc_note(report->doc, "in %s", list);
}

static void describe_interruptions(const struct tg_report *report, size_t demotion)
{
	static const struct tg_column columns[] = { { "at", true, .moment = true },
						    { "took", true },
						    { "longest interruptions" } };
	static const enum tg_rank ranks[] = { TG_RANK_MEDIUM, TG_RANK_LOW, TG_RANK_SPARE };
	const struct tg_result *result = report->result;
	struct tg_doc *doc = report->doc;

	if (!result->listed_interruptions)
		return;
	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < result->listed_interruptions; i++) {
		const struct tg_occurrence *occurrence = &result->interruptions[i].occurrence;
		TG_FREE char *words = tg_cause_words(occurrence->kind, occurrence->name);
		enum tg_rank rank =
			i < ARRAY_SIZE(ranks) ? tg_rank_below(ranks[i], demotion) : TG_RANK_VERBOSE;

		doc->rank = report->options->lists_top ? TG_RANK_ESSENTIAL : rank;
		tg_doc_row(doc);
		tg_doc_moment(report->doc, report->input, occurrence->span.start);
		tg_doc_amount(report->doc, report->input, occurrence->duration);
		tg_doc_cell(doc, "%s%s", words,
			    result->interruptions[i].in_startup ? ", in start-up or exit" : "");
		doc->rank = rank;
		note_hot_functions(report, &result->interruptions[i]);
	}
}

static void describe_gaps(const struct tg_report *report)
{
	static const struct tg_column columns[] = { { "from", true },
						    { "to", true },
						    { "length", true } };
	const struct tg_result *result = report->result;

	if (!result->listed_gaps)
		return;
	tg_doc_table(report->doc, "The longest gaps:", columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < result->listed_gaps; i++) {
		tg_doc_row(report->doc);
		tg_doc_moment(report->doc, report->input, result->gaps[i].start);
		tg_doc_moment(report->doc, report->input, result->gaps[i].end);
		tg_doc_amount(report->doc, report->input, tg_span_length(result->gaps[i]));
	}
}

static void add_cpu(struct tg_doc *doc, int cpu)
{
	tg_doc_count(doc, cpu == TG_NO_CPU ? TG_UNKNOWN : cpu);
}

static bool is_listed(const struct tg_report *report, int cpu)
{
	return !report->options->by_cpu || cpu == report->result->cpu;
}

static void describe_cpus(const struct tg_report *report, enum tg_rank rank)
{
	static const struct tg_column columns[] = {
		{ "CPU", true }, { "records", true },	 { "span", true },
		{ "edges" },	 { "commonest events" },
	};
	const struct tg_analysis *analysis = report->analysis;
	struct tg_doc *doc = report->doc;

	doc->rank = rank;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < analysis->cpu_count; i++) {
		const struct tg_cpu_summary *cpu = &analysis->cpus[i];
		int shown = report->options->verbose ? TG_COMMON_EVENTS : 1;
		TG_FREE char *common = NULL;

		if (!is_listed(report, cpu->cpu))
			continue;
		for (int j = 0; j < shown && cpu->common[j].name; j++)
			tg_concat(&common, "%s%" PRId64 " %s", j ? ", " : "", cpu->common[j].count,
				  cpu->common[j].name->text);
		doc->rank = i < BRIEF_CPUS || report->options->by_cpu ? rank : TG_RANK_VERBOSE;
		tg_doc_row(doc);
		add_cpu(doc, cpu->cpu);
		tg_doc_count(doc, cpu->records);
		tg_doc_amount(report->doc, report->input,
			      cpu->span.start == TG_UNKNOWN ? TG_UNKNOWN :
							      tg_span_length(cpu->span));
		tg_doc_cell(doc, "%s", tg_edges_key(cpu->edges));
		tg_doc_cell(doc, "%s", common ? common : "");
	}
	if (!report->options->by_cpu)
		tg_doc_table_total(doc, analysis->cpu_count, "CPU");
}

static void describe_tasks(const struct tg_report *report)
{
	static const struct tg_column columns[] = {
		{ "CPU", true },	   { "pid", true }, { "user", true },
		{ "interruptions", true }, { "task" },
	};
	const struct tg_analysis *analysis = report->analysis;
	struct tg_doc *doc = report->doc;
	size_t count = 0;

	if (!analysis->task_count)
		return;
	tg_doc_table(doc, "Tasks; --cpu, --pid or --comm selects another:", columns,
		     ARRAY_SIZE(columns));
	for (size_t i = 0; i < analysis->task_count; i++) {
		const struct tg_task_summary *task = &analysis->tasks[i];

		if (!is_listed(report, task->cpu) || count++ >= MAX_LISTED_TASKS)
			continue;
		tg_doc_row(doc);
		add_cpu(doc, task->cpu);
		tg_doc_count(doc, task->pid);
		tg_doc_amount(report->doc, report->input, task->user);
		tg_doc_count(doc, task->interruptions);
		tg_doc_cell(doc, "%s", task->comm ? task->comm->text : "?");
	}
	tg_doc_table_total(doc, count, "task");
}

static void describe_causes(const struct tg_report *report, size_t demotion)
{
	report->doc->rank = tg_rank_below(TG_RANK_ESSENTIAL, demotion);
	tg_causes_describe(report->doc, report->analysis, report->result);
}

/* What the first sentence blames stands right under it, with its cure. The rest comes second. */
static void describe_findings(const struct tg_report *report, size_t demotion)
{
	const struct tg_analysis *analysis = report->analysis;
	const struct tg_result *result = report->result;
	const struct tg_lead *lead = &result->lead;
	bool causes_lead = lead->cause && !lead->in_wakeups;
	bool wakeups_lead = lead->in_wakeups || (!tg_has_lead(lead) && result->wakeups.listed);
	struct tg_doc *doc = report->doc;

	if (lead->wait)
		tg_wait_explain(doc, analysis, result, lead->wait);
	if (wakeups_lead)
		tg_wakeups_describe(doc, analysis, result);
	if (causes_lead)
		describe_causes(report, demotion);
	tg_report_threads(report);

	doc->rank = demotion ? TG_RANK_MEDIUM : causes_lead ? TG_RANK_HIGH : TG_RANK_ESSENTIAL;
	describe_time(report);
	if (!causes_lead)
		describe_causes(report, demotion);
	tg_waits_describe(doc, analysis, result);
	if (!wakeups_lead)
		tg_wakeups_describe(doc, analysis, result);
	describe_alternatives(report);
	describe_interruptions(report, demotion);
	doc->rank = report->options->lists_top ? TG_RANK_ESSENTIAL : TG_RANK_VERBOSE;
	tg_wakeups_list(doc, analysis->input, &result->wakeups);
}

/* By how many ranks the interruptions give way to a delay or another thread that is the answer. */
static size_t demotion_of(const struct tg_report *report)
{
	const struct tg_lead *lead = &report->result->lead;

	if (tg_lead_is_delay(lead) && !tg_lead_is_doubtful(lead) &&
	    tg_report_size(report, report->result) == TG_SIZE_SIGNIFICANT)
		return 3;
	return tg_lead_is_delay(lead) || tg_report_worse_thread(report);
}

struct tg_doc *tg_report_build(const struct tg_analysis *analysis, const struct tg_result *target,
			       const struct tg_report_options *options)
{
	struct tg_report report = { NULL, analysis->input, analysis, target, target, options };
	const struct tg_result *result = report.result = tg_report_subject(&report);
	TG_FREE char *title = tg_target_words(result);
	struct tg_doc *doc = report.doc = tg_doc_create("tracegap report: %s", title);
	TG_FREE char *verdict = tg_report_verdict(&report);
	bool cannot_answer = (result->edges == TG_EDGES_NONE && !tg_has_lead(&result->lead)) ||
			     result->pid == TG_NO_PID;
	size_t demotion = demotion_of(&report);

	doc->result = result;
	tg_doc_verdict(doc, tg_report_tone(&report), verdict);
	tg_warnings_describe(doc, analysis);
	/* Runs belong to no one CPU, so of several documents the first has them. */
	if (target == analysis->target || target == analysis->results)
		tg_runs_describe(doc, analysis, options->outliers);
	describe_findings(&report, demotion);
	if (options->measurements)
		tg_report_measurements(doc, options->measurements, target);
	if (cannot_answer)
		describe_cpus(&report, TG_RANK_HIGH);
	doc->rank = TG_RANK_HIGH;
	tg_report_next_step(&report);

	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_add(doc, TG_BLOCK_FOLD, "Evidence");
	doc->rank = demotion		       ? TG_RANK_VERBOSE :
		    tg_has_lead(&result->lead) ? TG_RANK_MEDIUM :
						 TG_RANK_HIGH;
	tg_report_quotes(&report);
	tg_report_provenance(&report);

	doc->rank = TG_RANK_VERBOSE;
	tg_doc_add(doc, TG_BLOCK_FOLD, "Gaps, CPUs and tasks");
	describe_gaps(&report);
	if (!cannot_answer)
		describe_cpus(&report, TG_RANK_VERBOSE);
	describe_tasks(&report);

	tg_report_data(&report, verdict);
	return doc;
}
