// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/usage.h"

#include <inttypes.h>

#include "reports/pages/measurements.h"
#include "reports/pages/wording.h"

enum { BRIEF_THREADS = 4, LISTED_THREADS = 50 };

static int64_t run_time(const struct tg_usage *usage)
{
	return usage->recording->end_ns - usage->recording->start_ns;
}

/* Counters can show that a run was delayed, and never that it was not. */
static bool shows_delay(const struct tg_usage *usage, int64_t expected)
{
	int64_t excess = expected == TG_UNKNOWN ? 0 : run_time(usage) - expected;

	return usage->thread_count &&
	       usage->threads->waiting > (excess > 0 ? excess / 10 : run_time(usage) / 100);
}

static char *verdict_of(const struct tg_usage *usage, int64_t expected)
{
	const struct tg_thread_usage *worst = usage->threads;
	TG_FREE char *quota = tg_quota_words(&usage->cgroup);
	char *text = NULL;

	if (shows_delay(usage, expected))
		tg_concat(&text, "%s (pid %d) waited at least %s for a CPU, in a run of %s. %s%s",
			  worst->comm, worst->pid, tg_duration(worst->waiting).text,
			  tg_duration(run_time(usage)).text,
			  quota ? "Meanwhile " : "Only a trace can say who had it", quota ?: "");
	else
		tg_concat(&text,
			  "Inconclusive: in a run of %s, %s. Only a trace shows interrupts, late "
			  "timers and waits for locks",
			  tg_duration(run_time(usage)).text,
			  worst ? "no thread was seen to wait long for a CPU" :
				  "this kernel does not say how long a thread waits for a CPU");
	tg_concat(&text, ".");
	if (expected != TG_UNKNOWN && run_time(usage) > expected)
		tg_concat(&text, " It ran %s over the expected %s.",
			  tg_duration(run_time(usage) - expected).text, tg_duration(expected).text);
	else if (expected != TG_UNKNOWN)
		tg_concat(&text, " That is within the expected %s.", tg_duration(expected).text);
	return text;
}

static void describe_threads(struct tg_doc *doc, const struct tg_usage *usage)
{
	static const struct tg_column columns[] = {
		{ "thread" }, { "pid", true }, { "ran", true }, { "waited for a CPU", true }
	};

	if (!usage->thread_count)
		return;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < usage->thread_count && i < LISTED_THREADS; i++) {
		doc->rank = i < BRIEF_THREADS ? TG_RANK_ESSENTIAL : TG_RANK_LOW;
		tg_doc_row(doc);
		tg_doc_cell(doc, "%s", usage->threads[i].comm);
		tg_doc_count(doc, usage->threads[i].pid);
		tg_doc_duration(doc, usage->threads[i].running);
		tg_doc_duration(doc, usage->threads[i].waiting);
	}
	tg_doc_table_total(doc, usage->thread_count, "thread");
}

static int64_t count_interrupts(const struct tg_recording *recording)
{
	int64_t count = recording->cpu_count ? 0 : TG_UNKNOWN;

	for (size_t i = 0; i < recording->cpu_count; i++) {
		if (recording->cpus[i].interrupts == TG_UNKNOWN)
			return TG_UNKNOWN;
		count += recording->cpus[i].interrupts;
	}
	return count;
}

static void describe_totals(struct tg_doc *doc, const struct tg_usage *usage)
{
	int64_t interrupts = count_interrupts(usage->recording);
	struct tg_cpuset cpus = {};

	for (size_t i = 0; i < usage->recording->cpu_count; i++)
		tg_cpuset_add(&cpus, usage->recording->cpus[i].cpu);

	TG_FREE char *list = tg_cpuset_format_list(&cpus);

	doc->rank = TG_RANK_ESSENTIAL;
	if (usage->user != TG_UNKNOWN) {
		tg_doc_fact(doc, "CPU time", "%s in user mode, %s in the kernel",
			    tg_duration(usage->user).text, tg_duration(usage->system).text);
		tg_doc_fact(doc, "Switches", "%" PRId64 " preempted, %" PRId64 " to sleep",
			    usage->involuntary, usage->voluntary);
		tg_doc_fact(doc, "Faults", "%" PRId64 " minor, %" PRId64 " major",
			    usage->minor_faults, usage->major_faults);
	}
	if (interrupts != TG_UNKNOWN)
		tg_doc_fact(doc, "Interrupts", "%" PRId64 " on CPU %s, whatever ran there",
			    interrupts, list);
	if (usage->stolen != TG_UNKNOWN)
		tg_doc_fact(doc, "Stolen", "the hypervisor took %s from CPU %s",
			    tg_duration(usage->stolen).text, list);
}

static json_t *usage_json(const struct tg_usage *usage)
{
	json_t *threads = json_array();

	for (const struct tg_thread_usage *thread = usage->threads;
	     thread < usage->threads + usage->thread_count; thread++)
		json_array_append_new(
			threads, TG_JSON_OBJECT({ "pid", json_integer(thread->pid) },
						{ "comm", tg_json_text(thread->comm) },
						{ "running_ns", json_integer(thread->running) },
						{ "waiting_ns", json_integer(thread->waiting) }));
	return TG_JSON_OBJECT({ "user_ns", tg_json_integer(usage->user) },
			      { "system_ns", tg_json_integer(usage->system) },
			      { "minor_faults", tg_json_integer(usage->minor_faults) },
			      { "major_faults", tg_json_integer(usage->major_faults) },
			      { "voluntary_switches", tg_json_integer(usage->voluntary) },
			      { "involuntary_switches", tg_json_integer(usage->involuntary) },
			      { "interrupts", tg_json_integer(count_interrupts(usage->recording)) },
			      { "stolen_ns", tg_json_integer(usage->stolen) },
			      { "quota", tg_quota_json(&usage->cgroup) }, { "threads", threads });
}

static void add_data(struct tg_doc *doc, const struct tg_usage *usage,
		     const struct tg_usage_options *options, const char *text)
{
	const struct tg_recording *recording = usage->recording;
	const struct tg_thread_usage *worst = usage->threads;
	bool delayed = shows_delay(usage, options->expected);
	json_t *target =
		TG_JSON_OBJECT({ "cpu", worst ? json_integer(worst->cpu) : json_null() },
			       { "pid", json_integer(worst ? worst->pid : recording->pid) },
			       { "comm", tg_json_text(worst ? worst->comm : NULL) });
	json_t *verdict = TG_JSON_OBJECT(
		{ "code", json_string(tg_verdict_key(delayed ? TG_VERDICT_DISTURBED :
							       TG_VERDICT_INCONCLUSIVE)) },
		{ "size", json_string(tg_size_key(delayed ? TG_SIZE_SIGNIFICANT : TG_SIZE_NONE)) },
		{ "text", tg_json_text(text) }, { "disturbed_ns", json_null() },
		{ "explained_share", json_null() });

	json_object_update_new(
		doc->data,
		TG_JSON_OBJECT(
			{ "input",
			  TG_JSON_OBJECT({ "warnings",
					   json_pack("[o]", tg_json_text(options->refusal)) }) },
			{ "machine", tg_machine_json(recording, NULL, recording->arch) },
			{ "recording", tg_recording_json(recording) }, { "target", target },
			{ "window",
			  TG_JSON_OBJECT({ "start_ns", json_integer(recording->start_ns) },
					 { "end_ns", json_integer(recording->end_ns) }) },
			{ "evidence", json_string("counters") }, { "verdict", verdict },
			{ "usage", usage_json(usage) },
			{ "next", TG_JSON_OBJECT({ "text", tg_json_text(options->advice) },
						 { "command", tg_json_text(options->command) }) }));
}

struct tg_doc *tg_usage_build(const struct tg_usage *usage, const struct tg_usage_options *options)
{
	struct tg_doc *doc = tg_doc_create("tracegap record: %s", usage->recording->command);
	TG_FREE char *verdict = verdict_of(usage, options->expected);

	tg_doc_verdict(doc, shows_delay(usage, options->expected) ? TG_TONE_BAD : TG_TONE_DOUBT,
		       verdict);
	tg_doc_fact(doc, "Warning", "%s", options->refusal);
	describe_threads(doc, usage);
	add_data(doc, usage, options, verdict);
	describe_totals(doc, usage);
	tg_report_bare_counters(doc, &usage->recording->counters);
	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s", options->advice);
	tg_doc_mark_code(doc);
	tg_doc_commands(doc, options->command, NULL);
	return doc;
}
