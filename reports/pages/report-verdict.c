/* The answer in a sentence, and what to do next. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reports/pages/report-parts.h"

/* Interruptions that took less of the run than this explain no slowdown worth hunting. */
#define NEGLIGIBLE_SHARE 0.001

static int64_t window_length(const struct tg_result *result)
{
	return result->window.start == TG_UNKNOWN ? TG_UNKNOWN : tg_span_length(result->window);
}

static bool has_times(const struct tg_result *result)
{
	return result->time[TG_STATE_USER] != TG_UNKNOWN && window_length(result) > 0;
}

static double share_of(const struct tg_result *result, int64_t time)
{
	return (double)time / (double)window_length(result);
}

static int64_t excess_of(const struct tg_report *report)
{
	if (report->options->expected == TG_UNKNOWN || !report->result->timed)
		return TG_UNKNOWN;
	return window_length(report->result) - report->options->expected;
}

/* Its syscalls, faults and sleeps, and whatever has no name. */
static int64_t own_time(const struct tg_result *result)
{
	return result->time[TG_STATE_KERNEL] + result->time[TG_STATE_PREEMPTED] +
	       result->time[TG_STATE_SLEEPING] - (result->disturbed > 0 ? result->disturbed : 0);
}

int64_t tg_report_own_calls(const struct tg_result *result)
{
	int64_t total = 0;

	for (size_t i = 0; i < result->cause_count; i++)
		if (tg_is_own_call(result->causes[i].kind) && result->causes[i].total > 0)
			total += result->causes[i].total;
	return total;
}

double tg_report_explained_share(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	int64_t excess = excess_of(report);

	if (excess <= 0 || result->disturbed == TG_UNKNOWN ||
	    result->verdict == TG_VERDICT_INCONCLUSIVE)
		return NAN;
	return fmin((double)result->disturbed / (double)excess, 1);
}

/* Kernel code whose entry the trace does not show counts as an interruption, but may be none. */
static void say_doubt(const struct tg_result *result, char **text)
{
	int64_t doubtful = 0;
	bool is_all = true;

	for (const struct tg_cause *cause = result->causes;
	     cause < result->causes + result->cause_count; cause++) {
		if (!tg_is_interruption(cause->kind, cause->name))
			continue;
		if (cause->kind != TG_KIND_OTHER)
			is_all = false;
		else if (cause->total > 0)
			doubtful += cause->total;
	}
	if (is_all)
		tg_concat(text, " The trace does not show what entered the kernel, so this may be "
				"the program's own doing.");
	else if (doubtful && doubtful > result->disturbed / 2)
		tg_concat(text, " Most of the interruptions' time is kernel code whose entry the "
				"trace does not show, and may be the program's own doing.");
}

static int64_t unnamed_time(const struct tg_result *result)
{
	for (size_t i = 0; i < result->cause_count; i++)
		if (result->causes[i].kind == TG_KIND_OTHER && !result->causes[i].name)
			return result->unnamed_visits && result->causes[i].total > 0 ?
				       result->causes[i].total :
				       0;
	return 0;
}

static void say_disturbed(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t count = result->interruption_count, unnamed = unnamed_time(result);

	if (count)
		tg_concat(text, " was disturbed: %" PRId64 " interruption%s", count,
			  tg_plural(count));
	else
		tg_concat(text, " was disturbed: an interruption that began earlier");
	if (result->disturbed == TG_UNKNOWN || !has_times(result))
		tg_concat(text, ", whose length this trace cannot show.");
	else
		tg_concat(text, " took %s of %s (%s).",
			  tg_amount(report->input, result->disturbed).text,
			  tg_amount(report->input, window_length(result)).text,
			  tg_percent(share_of(result, result->disturbed)).text);

	if (has_times(result) && result->time[TG_STATE_UNKNOWN])
		tg_concat(text, " Another %s is unknown.",
			  tg_amount(report->input, result->time[TG_STATE_UNKNOWN]).text);
	if (has_times(result) && unnamed && unnamed > result->disturbed)
		tg_concat(text, " A further %s in the kernel has no known cause.",
			  tg_amount(report->input, unnamed).text);
	say_doubt(result, text);
}

static void say_undisturbed(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t own = tg_report_own_calls(result);

	tg_concat(text, " was undisturbed: the trace shows no interruption");
	if (!has_times(result)) {
		tg_concat(text, ".");
		return;
	}
	tg_concat(text, " in %s.", tg_amount(report->input, window_length(result)).text);
	if (own)
		tg_concat(text, " Its own syscalls and faults took %s (%s).",
			  tg_amount(report->input, own).text,
			  tg_percent(share_of(result, own)).text);
}

static void say_inconclusive(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	struct tg_label window = tg_amount(report->input, window_length(result));

	tg_concat(text, ": inconclusive. The trace shows no interruption");
	if (window_length(result) > 0)
		tg_concat(text, " in %s", window.text);

	if (result->edges == TG_EDGES_NONE)
		tg_concat(text, ", but it does not show when the kernel was entered.");
	else if (result->pid == TG_NO_PID)
		tg_concat(text, ", but it names no program that ran there.");
	else if (has_times(result) && result->time[TG_STATE_UNKNOWN])
		tg_concat(text, ", but %s of that (%s) is unknown%s.",
			  tg_amount(report->input, result->time[TG_STATE_UNKNOWN]).text,
			  tg_percent(share_of(result, result->time[TG_STATE_UNKNOWN])).text,
			  result->evidence == TG_EVIDENCE_LOSSY ? ", as records were lost" : "");
	else if (result->unnamed_visits)
		tg_concat(text,
			  ", but it cannot say what caused %" PRId64 " visit%s to the kernel.",
			  result->unnamed_visits, tg_plural(result->unnamed_visits));
	else if (report->input->time_unit == TG_UNIT_NONE)
		tg_concat(text, ", but it has no clock, and does not cover the whole run.");
	else
		tg_concat(text, ", but too little of the run is in it.");
}

static void say_expected(const struct tg_report *report, char **text)
{
	struct tg_label expected = tg_duration(report->options->expected);
	double share = tg_report_explained_share(report);
	int64_t excess = excess_of(report);

	if (excess == TG_UNKNOWN) {
		tg_concat(text, " Without times it cannot be set against the expected %s.",
			  expected.text);
		return;
	}
	if (excess <= 0) {
		tg_concat(text, " That is within the expected %s.", expected.text);
		return;
	}
	tg_concat(text, " It ran %s over the expected %s", tg_duration(excess).text, expected.text);
	if (isnan(share))
		tg_concat(text, "; the kernel's share of that is unknown.");
	else
		tg_concat(text, "; the kernel's interruptions explain %s of that.",
			  share > 0 ? tg_percent(share).text : "none");
}

/* Where the target or the window is not all that the user asked about. */
static void say_scope(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t command_time = report->analysis->command_time;

	if (result->is_unrelated && result->pid == TG_NO_PID)
		tg_concat(text, " Pid %d, which the recording is of, did not run there.",
			  report->input->recording->pid);
	else if (result->is_unrelated)
		tg_concat(text, " The recording is of pid %d, and this is none of its tasks.",
			  report->input->recording->pid);
	else if (has_times(result) && command_time - window_length(result) > command_time / 5)
		tg_concat(text, " The whole command took %s.", tg_duration(command_time).text);
}

char *tg_report_verdict(const struct tg_report *report)
{
	char *text = tg_target_words(report->result);

	if (report->result->verdict == TG_VERDICT_DISTURBED)
		say_disturbed(report, &text);
	else if (report->result->verdict == TG_VERDICT_UNDISTURBED)
		say_undisturbed(report, &text);
	else
		say_inconclusive(report, &text);
	say_scope(report, &text);
	if (report->result->waits_until && report->result->timed)
		tg_concat(&text, " The trace ends with it preempted; --to %s includes that.",
			  tg_timestamp(report->result->waits_until + 1).text);
	if (report->result->missed_runtime)
		tg_concat(
			&text,
			" No place in the trace fits the run time of %s, so this may not be the timed part.",
			tg_duration(report->result->missed_runtime).text);
	if (report->options->expected != TG_UNKNOWN)
		say_expected(report, &text);
	return text;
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

/* Whether all that the kernel did, or may have done, is too little to matter. */
static bool clears_kernel(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	int64_t excess = excess_of(report);

	if (result->verdict == TG_VERDICT_INCONCLUSIVE || !has_times(result) ||
	    result->disturbed == TG_UNKNOWN || result->missed_runtime > window_length(result) ||
	    result->waits_until)
		return false;

	int64_t not_user = window_length(result) - result->time[TG_STATE_USER];

	if (excess != TG_UNKNOWN)
		return excess > 0 && not_user < excess / 2;
	return share_of(result, result->disturbed + unnamed_time(result) +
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
		   excess_of(report) > 0 ? (is_sure ? "Most of the extra" : "most of the extra") :
					   (is_sure ? "Any extra" : "any extra"),
		   excess_of(report) <= 0 && share_of(result, own_time(result)) > 0.01 ?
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
	} else if (is_sampled_by(result, "timerlat")) {
		tg_doc_add(
			report->doc, TG_BLOCK_PARAGRAPH,
			"This is a timerlat trace, and the report does not explain why timerlat's "
			"own thread woke late. `rtla timerlat top --auto` does.");
	} else if (is_sampled_by(result, "osnoise") && result->edges == TG_EDGES_NONE) {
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
	} else if (!report->input->recording &&
		   (result->verdict == TG_VERDICT_INCONCLUSIVE || !result->timed ||
		    result->edges == TG_EDGES_NONE)) {
		tg_doc_add(report->doc, TG_BLOCK_PARAGRAPH, "To record a trace that can tell:");
		add_record_command(report, "");
	} else if (2 * result->nested_count > result->interruption_count) {
		tg_doc_add(
			report->doc, TG_BLOCK_PARAGRAPH,
			"%" PRId64 " of the interruptions came in the program's own syscalls and "
			"faults, as at start-up and exit. report --runtime DURATION selects just "
			"the part that it times.",
			result->nested_count);
	}
}
