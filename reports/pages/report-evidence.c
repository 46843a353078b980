// SPDX-License-Identifier: GPL-2.0-or-later
/* What a maintainer would ask for next: the lines, the machine, and what the trace cannot show. */
#include <inttypes.h>
#include <string.h>

#include "model/boot.h"
#include "reports/pages/report-parts.h"
#include "reports/render/ftrace.h"

/* Two lines beside a label. */
enum { BRIEF_FACT = 120 };

static const char *const isolation_parameters[] = {
	"nohz", "isolcpus", "rcu", "irqaffinity", "tsc", "idle", "mitigations", "preempt", "nosmt",
};

static void add_quote(const struct tg_report *report, const struct tg_event *event)
{
	struct tg_doc *doc = report->doc;
	TG_FREE char *line = NULL;

	if (report->options->verbose) {
		line = tg_ftrace_quote(event, report->input->time_unit);
	} else {
		TG_FREE char *brief = tg_ftrace_brief(event);

		if (event->time != TG_UNKNOWN)
			line = tg_format("%s ", tg_moment(report->input, event->time).text);
		tg_concat(&line, "%s", brief);
	}
	tg_doc_row(doc);
	tg_doc_cell(doc, "%s", line);
}

void tg_report_quotes(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	struct tg_doc *doc = report->doc;
	bool is_gap = !result->listed_interruptions;

	if (!result->quote_count || (is_gap && !result->listed_gaps))
		return;
	tg_doc_add(doc, TG_BLOCK_QUOTE, "%s",
		   is_gap ? "The trace on both sides of the longest gap:" :
			    "Key lines of the longest interruption, from first to last:");
	doc->rank = TG_RANK_ESSENTIAL;
	for (size_t i = 0; i < result->quote_count; i++) {
		if (is_gap && result->quotes[i].after_break) {
			tg_doc_row(doc);
			tg_doc_cell(doc, "(the gap)");
		}
		add_quote(report, &result->quotes[i].event);
	}
}

static char *brief_boot_line(const char *boot_line)
{
	TG_FREE char *words = tg_strdup(boot_line);
	TG_FREE char *kept = tg_strdup("...");

	if (strlen(boot_line) <= BRIEF_FACT)
		return tg_take(words);
	for (char *rest = words; rest;) {
		const char *word = strsep(&rest, " ");

		for (size_t i = 0; i < ARRAY_SIZE(isolation_parameters); i++)
			if (strncmp(word, isolation_parameters[i],
				    strlen(isolation_parameters[i])) == 0)
				tg_concat(&kept, " %s", word);
	}
	return tg_shortened(kept, BRIEF_FACT);
}

static void add_fact(const struct tg_report *report, const char *label, const char *value)
{
	if (!value)
		return;

	TG_FREE char *shown = tg_shortened(value, report->options->verbose ? SIZE_MAX : BRIEF_FACT);
	tg_doc_fact(report->doc, label, "%s", shown);
}

static void describe_machine(const struct tg_report *report)
{
	const struct tg_recording *recording = report->input->recording;
	const char *release = recording ? recording->kernel_release : report->input->kernel_release;
	TG_FREE char *kernel = tg_strdup(release ? release : "version not in the trace");

	if (report->analysis->arch)
		tg_concat(&kernel, ", %s", report->analysis->arch);
	report->doc->rank = release ? TG_RANK_ESSENTIAL : TG_RANK_SPARE;
	add_fact(report, "Kernel", kernel);
	if (!recording)
		return;

	report->doc->rank = TG_RANK_HIGH;
	if (recording->boot_line) {
		TG_FREE char *brief = brief_boot_line(recording->boot_line);

		add_fact(report, "Boot line",
			 report->options->verbose ? recording->boot_line : brief);
	}
	report->doc->rank = TG_RANK_MEDIUM;
	add_fact(report, "CPU", recording->cpu_model);
	report->doc->rank = TG_RANK_HIGH;
	if (recording->invocation) {
		TG_FREE char *how = tg_strdup(recording->invocation);

		if (recording->exit_status > 0)
			tg_concat(&how, " (exit status %d)", recording->exit_status);
		add_fact(report, "Recorded", how);
	}
}

static void say_what_it_is(const struct tg_report *report, char **text)
{
	static const char *const edges[] = {
		[TG_EDGES_NONE] = "no edges",
		[TG_EDGES_INFERRED] = "inferred edges",
		[TG_EDGES_CONTEXT_TRACKING] = "context-tracking markers",
		[TG_EDGES_VTIME] = "vtime markers",
	};
	const struct tg_analysis *analysis = report->analysis;
	const struct tg_result *result = report->result;

	if (report->input->trim)
		tg_concat(text, "trimmed%s; ",
			  report->input->trim->thinned ? ", inner records left out" : "");
	tg_concat(text, "%s%s, %s", report->input->excerpt ? "an excerpt; " : "",
		  result->functions ? "function tracer" : "events only", edges[result->edges]);
	if (analysis->lost_records)
		tg_concat(text, ", %s%" PRId64 " records lost",
			  analysis->uncounted_loss ? "at least " : "", analysis->lost_records);
	else if (analysis->uncounted_loss)
		tg_concat(text, ", records lost");
	else if (!report->input->excerpt)
		tg_concat(text, ", no records lost");
	if ((analysis->lost_records || analysis->uncounted_loss) &&
	    result->evidence != TG_EVIDENCE_LOSSY)
		tg_concat(text, " (none on this CPU in the window)");
	tg_concat(text, ".");
}

static void say_what_it_misses(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;

	if (result->evidence == TG_EVIDENCE_LOSSY)
		tg_concat(text, " Anything may have run where records were lost.");
	else if (result->evidence == TG_EVIDENCE_EXCERPT)
		tg_concat(text, " Its author may have cut lines.");
	else if (!result->functions && result->edges <= TG_EDGES_INFERRED)
		tg_concat(text, " Kernel activity whose event was off does not show.");
	else if (!result->functions && !report->input->recording)
		tg_concat(text, " SMIs, hypervisor time and untraced NMIs leave no record.");
	else
		tg_concat(text, " SMIs and hypervisor time leave no record.");

	if (result->edges == TG_EDGES_INFERRED && result->cpu != TG_NO_CPU &&
	    !report->input->excerpt) {
		const struct tg_recording *recording = report->input->recording;
		TG_FREE char *wanted = tg_format("nohz_full=%d", result->cpu);
		TG_FREE char *change =
			tg_boot_change(recording ? recording->boot_line : NULL, wanted);

		tg_concat(text, " Exact edges need %s on the boot line.",
			  result->cpu ? change : "another CPU, in nohz_full=");
	}
	if (result->functions && result->disturbed > 0)
		tg_concat(text, " Tracing inflates kernel time; see --no-functions.");
	if (result->ran_guest && result->guest <= 0)
		tg_concat(text, " The task ran a KVM guest, whose time passes for kernel time.");
}

void tg_report_provenance(const struct tg_report *report)
{
	const struct tg_recording *recording = report->input->recording;
	const struct tg_result *result = report->result;
	struct tg_doc *doc = report->doc;
	TG_FREE char *evidence = NULL;

	say_what_it_is(report, &evidence);
	say_what_it_misses(report, &evidence);
	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_fact(doc, "Evidence", "%s", evidence);
	describe_machine(report);

	doc->rank = TG_RANK_MEDIUM;
	if (recording)
		add_fact(report, "Functions", recording->functions_refusal);
	doc->rank = report->input->skipped_lines ? TG_RANK_HIGH : TG_RANK_LOW;
	if (report->input->skipped_lines)
		tg_doc_fact(doc, "Input",
			    "%s, %" PRId64 " record%s, %" PRId64 " other line%s skipped",
			    report->input->format, report->analysis->records,
			    tg_plural(report->analysis->records), report->input->skipped_lines,
			    tg_plural(report->input->skipped_lines));
	else
		tg_doc_fact(doc, "Input", "%s, %" PRId64 " record%s", report->input->format,
			    report->analysis->records, tg_plural(report->analysis->records));
	doc->rank = TG_RANK_LOW;
	if (result->window.start != TG_UNKNOWN)
		tg_doc_fact(doc, "Window", "%s to %s",
			    tg_moment(report->input, result->window.start).text,
			    tg_moment(report->input, result->window.end).text);

	if (report->options->reproduce) {
		doc->rank = strlen(report->options->reproduce) < 2 * BRIEF_FACT ?
				    TG_RANK_ESSENTIAL :
				    TG_RANK_LOW;
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "To get this report again:");
		tg_doc_add(doc, TG_BLOCK_COMMAND, "%s", report->options->reproduce);
	}
}
