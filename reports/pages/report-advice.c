// SPDX-License-Identifier: GPL-2.0-or-later
/* What to do next, where no cure says it. */
#include <inttypes.h>
#include <string.h>

#include "reports/pages/lead.h"
#include "reports/pages/report-parts.h"

/* Interruptions that took less of the run than this explain no slowdown worth hunting. */
#define NEGLIGIBLE_SHARE 0.001

/* Its syscalls, faults and sleeps, and whatever has no name. */
static int64_t own_time(const struct tg_result *result)
{
	return result->time[TG_STATE_KERNEL] + result->time[TG_STATE_PREEMPTED] +
	       result->time[TG_STATE_SLEEPING] - (result->disturbed > 0 ? result->disturbed : 0);
}

static void add_record_command(const struct tg_report *report, const char *flags)
{
	const struct tg_recording *recording = report->input->recording;
	bool is_short = recording && recording->command && strlen(recording->command) < 100;
	TG_FREE char *run_flags = tg_run_flags(recording);
	TG_FREE char *cpu = report->result->cpu == TG_NO_CPU ? tg_strdup("CPU") :
							       tg_format("%d", report->result->cpu);

	if (recording && !recording->command && !strstr(flags, "--repeat"))
		tg_doc_add(report->doc, TG_BLOCK_COMMAND,
			   "sudo tracegap record -c %s%s -d DURATION", cpu, flags);
	else
		tg_doc_add(report->doc, TG_BLOCK_COMMAND, "sudo tracegap record -c %s%s%s -- %s",
			   cpu, run_flags, flags, is_short ? recording->command : "PROGRAM");
}

static int64_t needed_buffer_kb(const struct tg_report *report)
{
	const struct tg_recording *recording = report->input->recording;

	for (size_t i = 0; recording && i < recording->cpu_count; i++)
		if (recording->cpus[i].cpu == report->result->cpu)
			return recording->cpus[i].needed_kb;
	return 0;
}

/* Whether the report already has a better place to look than the CPU. */
static bool has_suspect(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	const struct tg_measurements *measurements = report->options->measurements;

	return tg_report_size(report, result) == TG_SIZE_SIGNIFICANT ||
	       tg_lead_is_delay(&result->lead) || tg_is_own_call(result->lead.kind) ||
	       result->wakeups.period || tg_has_tolerated_wakeup(result) ||
	       tg_report_worse_thread(report) || report->analysis->victim.pid ||
	       (measurements && measurements->comparison) ||
	       tg_report_own_calls(result) > tg_window_length(result) / 10;
}

/* Whether all that the kernel did, or may have done, is too little to matter. */
static bool clears_kernel(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	int64_t excess = tg_report_excess(report);

	if (result->verdict == TG_VERDICT_INCONCLUSIVE || !tg_has_times(result) ||
	    result->disturbed == TG_UNKNOWN || result->missed_runtime > tg_window_length(result) ||
	    result->waits_until || has_suspect(report))
		return false;

	int64_t not_user = tg_window_length(result) - result->time[TG_STATE_USER];

	if (excess != TG_UNKNOWN)
		return excess > 0 && not_user < excess / 2;
	return tg_window_share(result, result->disturbed + tg_unnamed_time(result) +
					       result->time[TG_STATE_UNKNOWN]) < NEGLIGIBLE_SHARE;
}

static void advise_cpu(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	bool is_sure =
		result->evidence == TG_EVIDENCE_FUNCTIONS ||
		(result->evidence == TG_EVIDENCE_EVENTS && result->edges > TG_EDGES_INFERRED);

	tg_doc_add(report->doc, TG_BLOCK_PARAGRAPH,
		   "%s%s time went in the CPU itself (clock frequency, caches, speculation)%s. "
		   "To catch a slow run and set it against a fast one:",
		   is_sure ? "" : "As far as this trace shows, ",
		   tg_report_excess(report) > 0 ?
			   (is_sure ? "Most of the extra" : "most of the extra") :
			   (is_sure ? "Any extra" : "any extra"),
		   tg_report_excess(report) <= 0 &&
				   tg_window_share(result, own_time(result)) > 0.01 ?
			   " or in the program's own syscalls, faults and sleeps" :
			   "");
	add_record_command(report, " --repeat 20");
}

static bool is_sampled_by(const struct tg_result *result, const char *tracer)
{
	return result->sampler && strncmp(result->sampler->text, tracer, strlen(tracer)) == 0;
}

void tg_report_next_step(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	int64_t buffer_kb = needed_buffer_kb(report);

	if (result->evidence == TG_EVIDENCE_LOSSY && buffer_kb) {
		TG_FREE char *flags =
			tg_format(" --buffer-size %" PRId64 "M", (buffer_kb + 1023) / 1024);

		tg_doc_add(report->doc, TG_BLOCK_PARAGRAPH, "A larger buffer would lose nothing:");
		add_record_command(report, flags);
	} else if (is_sampled_by(result, "osnoise") && result->edges == TG_EDGES_NONE &&
		   result->lead.kind != TG_KIND_HIDDEN) {
		tg_doc_add(report->doc, TG_BLOCK_PARAGRAPH,
			   "osnoise's table counts noise, but does not name it. To add the names:");
		tg_doc_add(report->doc, TG_BLOCK_COMMAND,
			   "echo 1 >/sys/kernel/tracing/events/osnoise/enable");
	} else if (clears_kernel(report)) {
		advise_cpu(report);
	} else if (report->input->time_unit == TG_UNIT_TICKS) {
		tg_doc_add(
			report->doc, TG_BLOCK_PARAGRAPH,
			"The trace is stamped in ticks. Give their rate with --clock-hz to get times.");
	} else if (!report->input->recording && !tg_lead_is_delay(&result->lead) &&
		   result->lead.kind != TG_KIND_SECTION &&
		   (result->verdict == TG_VERDICT_INCONCLUSIVE || !result->timed ||
		    (tg_is_mostly_unknown(result) && result->lead.kind != TG_KIND_HIDDEN) ||
		    result->edges == TG_EDGES_NONE)) {
		tg_doc_add(report->doc, TG_BLOCK_PARAGRAPH, "To record a trace that can tell:");
		add_record_command(report, "");
	} else if (tg_report_size(report, result) == TG_SIZE_SIGNIFICANT &&
		   !tg_lead_is_delay(&result->lead) && !tg_is_own_call(result->lead.kind) &&
		   2 * (result->nested_count - result->startup_count) >
			   result->interruption_count) {
		report->doc->rank = TG_RANK_LOW;
		tg_doc_add(report->doc, TG_BLOCK_PARAGRAPH,
			   "%" PRId64
			   " of the interruptions came in the program's own syscalls and "
			   "faults, as while it sets up. report --runtime DURATION selects just "
			   "the part that it times.",
			   result->nested_count);
	}
}
