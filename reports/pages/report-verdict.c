/* The answer in a sentence. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reports/pages/report-parts.h"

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

static void say_disturbed(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t count = result->interruption_count, unnamed = tg_unnamed_time(result);

	if (count)
		tg_concat(text, " was disturbed: %" PRId64 " interruption%s", count,
			  tg_plural(count));
	else
		tg_concat(text, " was disturbed: an interruption that began earlier");
	if (result->disturbed == TG_UNKNOWN || !tg_has_times(result))
		tg_concat(text, ", whose length this trace cannot show.");
	else
		tg_concat(text, " took %s of %s (%s).",
			  tg_amount(report->input, result->disturbed).text,
			  tg_amount(report->input, tg_window_length(result)).text,
			  tg_percent(tg_window_share(result, result->disturbed)).text);

	if (tg_has_times(result) && result->time[TG_STATE_UNKNOWN])
		tg_concat(text, " Another %s is unknown.",
			  tg_amount(report->input, result->time[TG_STATE_UNKNOWN]).text);
	if (tg_has_times(result) && unnamed && unnamed > result->disturbed)
		tg_concat(text, " A further %s in the kernel has no known cause.",
			  tg_amount(report->input, unnamed).text);
	say_doubt(result, text);
}

static void say_undisturbed(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t own = tg_report_own_calls(result);

	tg_concat(text, " was undisturbed: the trace shows no interruption");
	if (!tg_has_times(result)) {
		tg_concat(text, ".");
		return;
	}
	tg_concat(text, " in %s.", tg_amount(report->input, tg_window_length(result)).text);
	if (own)
		tg_concat(text, " Its own syscalls and faults took %s (%s).",
			  tg_amount(report->input, own).text,
			  tg_percent(tg_window_share(result, own)).text);
}

static void say_inconclusive(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	struct tg_label window = tg_amount(report->input, tg_window_length(result));

	tg_concat(text, ": inconclusive. The trace shows no interruption");
	if (tg_window_length(result) > 0)
		tg_concat(text, " in %s", window.text);

	if (result->edges == TG_EDGES_NONE)
		tg_concat(text, ", but it does not show when the kernel was entered.");
	else if (result->pid == TG_NO_PID)
		tg_concat(text, ", but it names no program that ran there.");
	else if (tg_has_times(result) && result->time[TG_STATE_UNKNOWN])
		tg_concat(text, ", but %s of that (%s) is unknown%s.",
			  tg_amount(report->input, result->time[TG_STATE_UNKNOWN]).text,
			  tg_percent(tg_window_share(result, result->time[TG_STATE_UNKNOWN])).text,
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
	int64_t excess = tg_report_excess(report);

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
	else if (tg_has_times(result) && command_time - tg_window_length(result) > command_time / 5)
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
