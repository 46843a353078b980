// SPDX-License-Identifier: GPL-2.0-or-later
/* The report for programs. docs/json.md describes it. */
#include <math.h>

#include "reports/pages/lead.h"
#include "reports/pages/report-parts.h"
#include "reports/pages/waits.h"
#include "reports/pages/wakeups.h"
#include "reports/pages/warnings.h"

void tg_report_shared_deinit(struct tg_report_shared *shared)
{
	json_decref(shared->cpus);
	free(shared->tasks);
}

static json_t *cpus_json(const struct tg_report *report)
{
	const struct tg_analysis *analysis = report->analysis;
	struct tg_report_shared *shared = report->options->shared;

	if (shared && shared->cpus)
		return json_incref(shared->cpus);

	json_t *cpus = json_array();

	for (size_t i = 0; i < analysis->cpu_count; i++)
		if (analysis->cpus[i].cpu != TG_NO_CPU)
			json_array_append_new(cpus, json_integer(analysis->cpus[i].cpu));
	if (shared)
		shared->cpus = json_incref(cpus);
	return cpus;
}

static json_t *input_json(const struct tg_report *report)
{
	static const char *const units[] = {
		[TG_UNIT_NS] = "ns", [TG_UNIT_TICKS] = "ticks", [TG_UNIT_NONE] = "none"
	};
	const struct tg_analysis *analysis = report->analysis;
	const struct tg_input *input = report->input;
	bool knows_loss = analysis->lost_records || !analysis->uncounted_loss;

	return TG_JSON_OBJECT({ "format", tg_json_text(input->format) },
			      { "records", json_integer(analysis->records) },
			      { "skipped_lines", json_integer(input->skipped_lines) },
			      { "lost_records",
				tg_json_integer(knows_loss ? analysis->lost_records : TG_UNKNOWN) },
			      { "cpus", cpus_json(report) },
			      { "time_unit", json_string(units[input->time_unit]) },
			      { "functions", json_boolean(analysis->functions) },
			      { "excerpt", json_boolean(input->excerpt) },
			      { "trimmed", json_boolean(input->trim) },
			      { "warnings", tg_warnings_json(analysis) });
}

static json_t *span_json(const struct tg_input *input, struct tg_span span)
{
	return TG_JSON_OBJECT({ "start_ns", tg_json_ns(input, span.start) },
			      { "end_ns", tg_json_ns(input, span.end) });
}

static json_t *spans_json(const struct tg_input *input, const struct tg_span *spans, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++) {
		json_t *span = span_json(input, spans[i]);

		json_object_set_new(span, "duration_ns",
				    tg_json_ns(input, tg_span_length(spans[i])));
		json_array_append_new(list, span);
	}
	return list;
}

static json_t *window_json(const struct tg_report *report)
{
	const struct tg_result *result = report->target;
	json_t *window = span_json(report->input, result->window);

	json_object_set_new(window, "alternatives",
			    spans_json(report->input, result->alternatives,
				       result->alternative_count));
	return window;
}

static json_t *verdict_json(const struct tg_report *report, const char *text)
{
	const struct tg_result *result = report->target;
	double share = tg_report_explained_share(report);

	return TG_JSON_OBJECT({ "code", json_string(tg_verdict_key(result->verdict)) },
			      { "size", json_string(tg_size_key(tg_report_size(report, result))) },
			      { "text", tg_json_text(text) },
			      { "pid", tg_json_id(report->result->pid) },
			      { "disturbed_ns", tg_json_ns(report->input, result->disturbed) },
			      { "explained_share", isnan(share) ? json_null() : json_real(share) });
}

static json_t *time_json(const struct tg_result *result)
{
	json_t *time = result->timed ? json_object() : json_null();

	for (int state = 0; result->timed && state < TG_STATES; state++)
		json_object_set_new(time, tg_state_key((enum tg_state)state),
				    json_integer(result->time[state]));
	return time;
}

static json_t *interruption_json(const struct tg_input *input, const struct tg_interruption *entry)
{
	const struct tg_occurrence *occurrence = &entry->occurrence;
	json_t *functions = json_array();

	for (int i = 0; i < TG_HOT_FUNCTIONS && entry->hot[i].function; i++)
		json_array_append_new(
			functions,
			TG_JSON_OBJECT({ "name", tg_json_name(entry->hot[i].function) },
				       { "self_ns", tg_json_ns(input, entry->hot[i].time) }));
	return TG_JSON_OBJECT({ "start_ns", tg_json_ns(input, occurrence->span.start) },
			      { "end_ns", tg_json_ns(input, occurrence->span.end) },
			      { "duration_ns", tg_json_ns(input, occurrence->duration) },
			      { "kind", json_string(tg_kind_key(occurrence->kind)) },
			      { "name", tg_json_name(occurrence->name) },
			      { "sender", tg_sender_json(&occurrence->sender) },
			      { "in_startup", json_boolean(entry->in_startup) },
			      { "functions", functions });
}

static json_t *interruptions_json(const struct tg_report *report)
{
	const struct tg_result *result = report->target;
	json_t *longest = json_array();

	for (size_t i = 0; i < result->listed_interruptions; i++)
		json_array_append_new(longest,
				      interruption_json(report->input, &result->interruptions[i]));
	return TG_JSON_OBJECT({ "count", json_integer(result->interruption_count) },
			      { "longest", longest });
}

static json_t *tick_json(const struct tg_result *result)
{
	json_t *list = json_array();

	for (size_t i = 0; i < result->tick_dependency_count; i++)
		json_array_append_new(
			list,
			TG_JSON_OBJECT({ "name", tg_json_name(result->tick_dependencies[i].name) },
				       { "count",
					 json_integer(result->tick_dependencies[i].count) }));
	return list;
}

static json_t *cause_item(const struct tg_long_list *list, size_t index)
{
	const struct tg_result *result = list->detail;

	return tg_cause_json(list->context, result, &result->causes[index]);
}

static struct tg_long_list causes_of(const struct tg_analysis *analysis,
				     const struct tg_result *result)
{
	return (struct tg_long_list){ "causes", result->cause_count, cause_item, analysis, result };
}

/* What the target and each thread have alike, but for the causes. */
static json_t *losses_json(const struct tg_analysis *analysis, const struct tg_result *result)
{
	const struct tg_input *input = analysis->input;

	return TG_JSON_OBJECT(
		{ "time_ns", time_json(result) }, { "guest_ns", tg_json_ns(input, result->guest) },
		{ "lost_ns", tg_json_duration(input, result->lost) },
		{ "worst_ns", tg_json_duration(input, result->worst) },
		{ "startup", tg_startup_json(input, result->startup_count, result->startup_total) },
		{ "lead", tg_lead_json(input, &result->lead) },
		{ "wakeups", tg_wakeups_json(analysis, result) },
		{ "waits", tg_waits_json(analysis, result) });
}

static json_t *thread_item(const struct tg_long_list *list, size_t index)
{
	const struct tg_analysis *analysis = list->context;
	const struct tg_result *thread = analysis->threads[index], *only = list->detail;

	if (only && !tg_ran_on(thread, only->cpu))
		return NULL;

	json_t *cpus = json_array();
	json_t *object = tg_task_json(analysis->input, thread->comm, thread->pid);

	for (size_t i = 0; i < thread->cpu_count; i++)
		json_array_append_new(cpus, json_integer(thread->cpus[i]));
	json_object_update_new(
		object, TG_JSON_OBJECT({ "tgid", tg_json_integer(thread->tgid ?: TG_UNKNOWN) },
				       { "cpus", cpus },
				       { "window", span_json(analysis->input, thread->window) }));
	json_object_update_new(object, losses_json(analysis, thread));
	return object;
}

static struct tg_long_list thread_causes(const struct tg_long_list *list, size_t index)
{
	const struct tg_analysis *analysis = list->context;

	return causes_of(analysis, analysis->threads[index]);
}

static json_t *victim_json(const struct tg_analysis *analysis)
{
	return analysis->victim.pid ? tg_share_json(analysis->input, &analysis->victim) :
				      json_null();
}

static json_t *task_item(const struct tg_long_list *list, size_t index)
{
	const struct tg_analysis *analysis = list->context;
	const struct tg_task_summary *task = &analysis->tasks[index];

	return TG_JSON_OBJECT({ "cpu", tg_json_id(task->cpu) }, { "pid", json_integer(task->pid) },
			      { "comm", tg_json_name(task->comm) },
			      { "user_ns", tg_json_ns(analysis->input, task->user) },
			      { "interruptions", json_integer(task->interruptions) });
}

void tg_report_data(const struct tg_report *report, const char *verdict)
{
	const struct tg_result *result = report->target;
	const struct tg_analysis *analysis = report->analysis;
	struct tg_report_shared *shared = report->options->shared;
	const struct tg_input *input = report->input;
	struct tg_doc *doc = report->doc;
	json_t *target = TG_JSON_OBJECT({ "cpu", tg_json_id(result->cpu) },
					{ "pid", tg_json_id(result->pid) },
					{ "comm", tg_json_name(result->comm) });
	json_t *gaps = TG_JSON_OBJECT(
		{ "count", tg_json_integer(result->edges ? result->gap_count : TG_UNKNOWN) },
		{ "longest", spans_json(report->input, result->gaps, result->listed_gaps) });

	json_object_update_new(
		doc->data,
		TG_JSON_OBJECT({ "input", input_json(report) },
			       { "machine", tg_machine_json(input->recording, input->kernel_release,
							    analysis->arch) },
			       { "recording", tg_recording_json(input->recording) },
			       { "target", target }, { "window", window_json(report) },
			       { "edges", json_string(tg_edges_key(result->edges)) },
			       { "evidence", json_string(tg_evidence_key(result->evidence)) },
			       { "verdict", verdict_json(report, verdict) }, { "gaps", gaps },
			       { "interruptions", interruptions_json(report) },
			       { "tick_dependencies", tick_json(result) },
			       { "migrations", json_integer(result->migrations) },
			       { "quota", tg_quota_json(tg_recording_cgroup(input->recording,
									    result->pid)) },
			       { "victim", victim_json(analysis) },
			       { "program_known", json_boolean(analysis->knows_program) },
			       { "unlisted_threads",
				 json_integer((json_int_t)analysis->unlisted_threads) }));
	json_object_update_new(doc->data, losses_json(analysis, result));
	*tg_append(doc->long_lists, doc->long_list_count) = causes_of(analysis, result);
	*tg_append(doc->long_lists, doc->long_list_count) =
		(struct tg_long_list){ "threads",
				       analysis->thread_count,
				       thread_item,
				       analysis,
				       report->options->by_cpu ? result : NULL,
				       .inner = thread_causes };
	*tg_append(doc->long_lists, doc->long_list_count) =
		(struct tg_long_list){ "tasks", analysis->task_count, task_item, analysis,
				       .encoded = shared ? &shared->tasks : NULL };
}
