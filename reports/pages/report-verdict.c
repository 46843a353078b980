// SPDX-License-Identifier: GPL-2.0-or-later
/* The answer in a sentence. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/pattern.h"
#include "reports/pages/lead.h"
#include "reports/pages/report-parts.h"

/* Kernel code whose entry the trace does not show counts as an interruption, but may be none. */
static void say_doubt(const struct tg_result *result, char **text)
{
	int64_t doubtful = 0;
	bool is_all = result->interruption_count && !tg_lead_is_delay(&result->lead);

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

static const char *at_least(const struct tg_result *result)
{
	for (size_t i = 0; i < result->cause_count; i++)
		if (result->causes[i].endless &&
		    tg_is_interruption(result->causes[i].kind, result->causes[i].name))
			return "at least ";
	return "";
}

/* "43.140 ms of 903.921 ms (4.8 %)", or as much of that as makes sense. */
static void say_share(const struct tg_report *report, int64_t time, char **text)
{
	const struct tg_result *result = report->result;

	tg_concat(text, "%s", tg_amount(report->input, time).text);
	if (tg_has_times(result) && time >= 0 && time <= tg_window_length(result))
		tg_concat(text, " of %s (%s)",
			  tg_amount(report->input, tg_window_length(result)).text,
			  tg_percent(tg_window_share(result, time)).text);
}

/* "41 interruptions took ...", without those of start-up and exit. */
static void say_interruptions(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t count = result->interruption_count - result->startup_count;

	if (count)
		tg_concat(text, "%" PRId64 " interruption%s", count, tg_plural(count));
	else
		tg_concat(text, "an interruption that began earlier");
	if (result->disturbed == TG_UNKNOWN) {
		tg_concat(text, ", whose length this trace cannot show.");
		return;
	}
	tg_concat(text, " took %s", at_least(result));
	say_share(report, result->disturbed - result->startup_total, text);
	tg_concat(text, ".");
}

static void say_overruns(const struct tg_report *report, char **text)
{
	const struct tg_wakeups *wakeups = &report->result->wakeups;

	if (wakeups->period && wakeups->overruns)
		tg_concat(text, " missed its %s period %s: it",
			  tg_amount(report->input, wakeups->period).text,
			  tg_times(wakeups->overruns).text);
}

static void say_wait(const struct tg_report *report, char **text)
{
	const struct tg_lead *lead = &report->result->lead;
	const struct tg_link *link = lead->wait->link_count ? lead->wait->chain : NULL;
	TG_FREE char *object = tg_wait_object(lead->wait);
	TG_FREE char *waker = link && link->actor.pid > 0 ?
				      tg_task_words(link->actor.comm, link->actor.pid) :
				      NULL;

	say_overruns(report, text);
	tg_concat(text, " waited %s %s", tg_amount(report->input, lead->total).text, object);
	if (lead->count > 1)
		tg_concat(text, ", in %" PRId64 " waits. The longest took %s", lead->count,
			  tg_amount(report->input, lead->max).text);
	if (waker)
		tg_concat(text, link->held ? ", while %s held it" : ", until %s woke it", waker);
	tg_concat(text, ".");
	if (tg_lead_is_doubtful(lead))
		tg_concat(text,
			  " That may have been by choice, as an idle thread waits like this.");
	else if (tg_lead_may_be_choice(lead))
		tg_concat(text, " That may have been by choice%s.",
			  lead->wait->type == TG_WAIT_FUTEX ?
				  ": a lock and a condition variable look alike" :
				  "");
}

static void say_late(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	const struct tg_wakeups *wakeups = &result->wakeups;
	const struct tg_lead *lead = &result->lead;
	bool is_partial = wakeups->listed && wakeups->longest->is_partial;
	TG_FREE char *culprit = tg_lead_object(report->input, result);

	say_overruns(report, text);
	if (wakeups->late > 1)
		tg_concat(text, " woke late %" PRId64 " of %" PRId64 " times, by up to %s%s.",
			  wakeups->late, wakeups->count,
			  tg_amount(report->input, wakeups->max).text,
			  is_partial ? " or more" : "");
	else
		tg_concat(text, " woke %s%s late%s.", is_partial ? "at least " : "",
			  tg_amount(report->input, wakeups->max).text,
			  wakeups->count > 1 ? ", once" : "");
	if (lead->kind == TG_KIND_WAKEUP)
		tg_concat(text, " For %s%s, the trace shows nothing in the way.",
			  tg_amount(report->input, lead->total).text,
			  wakeups->late > 1 ? " in all" : " of that");
	else
		tg_concat(text, " It lost %s to %s.", tg_amount(report->input, lead->total).text,
			  culprit);
}

static void say_section(const struct tg_report *report, char **text)
{
	const struct tg_lead *lead = &report->result->lead;
	const char *tracer = tg_name_text(report->input->latency.tracer);

	tg_concat(text, " kept %s off for %s",
		  tg_matches("irqsoff", tracer)	   ? "interrupts" :
		  tg_matches("preemptoff", tracer) ? "preemption" :
						     "interrupts or preemption",
		  tg_amount(report->input, lead->max).text);
	if (lead->name)
		tg_concat(text, ", from %s on", lead->name->text);
	tg_concat(text, ". No other task could run there meanwhile.");
}

static void say_own_calls(const struct tg_report *report, char **text)
{
	const struct tg_lead *lead = &report->result->lead;
	TG_FREE char *words = tg_cause_words(lead->kind, lead->name);

	if (lead->total == TG_UNKNOWN) {
		tg_concat(text, " had its own %s %" PRId64 " time%s, which the trace cannot time.",
			  words, lead->count, tg_plural(lead->count));
		return;
	}
	tg_concat(text, " spent ");
	say_share(report, lead->total, text);
	tg_concat(text, " in its own %s, %s.", words, tg_times(lead->count).text);
}

static void say_interrupted(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	const struct tg_lead *lead = &result->lead;
	TG_FREE char *culprit = tg_lead_object(report->input, result);
	bool is_all = lead->count >= result->interruption_count - result->startup_count &&
		      lead->total >= result->disturbed - result->startup_total;

	tg_concat(text, " was disturbed by %s", culprit);
	if (lead->count > 1)
		tg_concat(text, ", %" PRId64 " times", lead->count);
	if (lead->total == TG_UNKNOWN) {
		tg_concat(text, ". This trace cannot show for how long.");
		return;
	}
	tg_concat(text, ", for %s", lead->cause->endless ? "at least " : "");
	if (lead->kind == TG_KIND_HIDDEN && !result->interruption_count) {
		tg_concat(text, "%s. The longest took %s.",
			  tg_amount(report->input, lead->total).text,
			  tg_amount(report->input, lead->max).text);
		return;
	}
	if (is_all) {
		say_share(report, lead->total, text);
		tg_concat(text, ".");
		return;
	}
	tg_concat(text, "%s. In all, ", tg_amount(report->input, lead->total).text);
	say_interruptions(report, text);
}

static void say_lead(const struct tg_report *report, char **text)
{
	const struct tg_lead *lead = &report->result->lead;

	if (lead->wait)
		say_wait(report, text);
	else if (lead->in_wakeups)
		say_late(report, text);
	else if (lead->kind == TG_KIND_SECTION)
		say_section(report, text);
	else if (tg_is_own_call(lead->kind))
		say_own_calls(report, text);
	else
		say_interrupted(report, text);
}

/* Whether what the trace does not show, or does not name, could outweigh a small loss. */
static bool has_blind_spot(const struct tg_result *result)
{
	return !tg_has_times(result) || !result->sees_interrupts || *at_least(result) ||
	       result->waits_until ||
	       tg_window_share(result, result->time[TG_STATE_UNKNOWN] + tg_unnamed_time(result)) >
		       0.01;
}

static void say_loss(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t lost = tg_result_sure_loss(result);
	TG_FREE char *lead = tg_lead_object(report->input, result);

	tg_concat(text, " lost %s", at_least(result));
	if (tg_is_mostly_unknown(result))
		tg_concat(text, "%s", tg_amount(report->input, lost).text);
	else
		say_share(report, lost, text);
	tg_concat(text, ", %s to %s.",
		  result->lead.total >= lost	? "all" :
		  result->lead.total > lost / 2 ? "most" :
						  "the largest part",
		  lead);
}

static void say_negligible(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;

	tg_concat(text, " was barely disturbed%s: it",
		  has_blind_spot(result) ? ", as far as the trace shows" : "");
	say_loss(report, text);
	if (result->wakeups.period)
		tg_concat(text, " Its longest delay was %s, in a period of %s.",
			  tg_amount(report->input, result->worst).text,
			  tg_amount(report->input, result->wakeups.period).text);
}

/* A small loss in a small part of the run is no reason to be calm. */
static void say_little_seen(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;

	tg_concat(text, ": too little is known. ");
	say_share(report, result->time[TG_STATE_UNKNOWN], text);
	tg_concat(text, " is unknown%s.",
		  result->evidence == TG_EVIDENCE_LOSSY ?
			  ", as records were lost" :
		  result->edges == TG_EDGES_NONE ?
			  ", as it does not show when the kernel was entered" :
			  "");
	if (!tg_has_lead(&result->lead))
		return;
	tg_concat(text, " In the rest, the thread");
	say_loss(report, text);
}

static bool is_only_startup(const struct tg_result *result)
{
	return tg_has_times(result) && !result->lost && !tg_has_lead(&result->lead) &&
	       result->startup_count == result->interruption_count;
}

static void say_only_startup(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;

	tg_concat(text, " %s between its start-up and its exit%s, in a run of %s.",
		  tg_has_tolerated_wakeup(result) ? "stayed within the limit" : "was undisturbed",
		  has_blind_spot(result) ? ", as far as the trace shows" : "",
		  tg_amount(report->input, tg_window_length(result)).text);
}

static void say_caveats(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t unnamed = tg_unnamed_time(result);

	if (!tg_has_times(result) || tg_lead_is_delay(&result->lead) ||
	    result->lead.kind == TG_KIND_SECTION)
		return;
	if (result->startup_count && result->startup_total > result->lost / 10)
		tg_concat(text, " In start-up and exit, %" PRId64 " interruption%s took %s.",
			  result->startup_count, tg_plural(result->startup_count),
			  tg_amount(report->input, result->startup_total).text);
	if (result->time[TG_STATE_UNKNOWN] > 0 &&
	    result->time[TG_STATE_UNKNOWN] > tg_result_sure_loss(result) / 10 &&
	    result->lead.kind != TG_KIND_HIDDEN)
		tg_concat(text, " Another %s is unknown.",
			  tg_amount(report->input, result->time[TG_STATE_UNKNOWN]).text);
	if (unnamed && unnamed > result->disturbed)
		tg_concat(text, " A further %s in the kernel has no known cause.",
			  tg_amount(report->input, unnamed).text);
}

static void say_disturbed(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;

	if (is_only_startup(result) && tg_is_mostly_unknown(result)) {
		say_little_seen(report, text);
		return;
	}
	if (is_only_startup(result)) {
		say_only_startup(report, text);
	} else if (!tg_has_lead(&result->lead)) {
		tg_concat(text, " was disturbed: ");
		say_interruptions(report, text);
	} else if (tg_report_size(report, result) == TG_SIZE_SIGNIFICANT ||
		   tg_is_own_call(result->lead.kind) || tg_lead_is_doubtful(&result->lead) ||
		   (result->lead.kind == TG_KIND_HIDDEN && tg_is_mostly_unknown(result))) {
		say_lead(report, text);
	} else if (tg_is_mostly_unknown(result)) {
		say_little_seen(report, text);
		return;
	} else {
		say_negligible(report, text);
	}
	say_caveats(report, text);
}

/* A trace cannot tell a quota from the neighbours that fill the CPU meanwhile, but cpu.stat can. */
static void say_quota(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	const struct tg_recorded_cgroup *cgroup =
		tg_recording_cgroup(report->input->recording, result->pid);
	TG_FREE char *words = tg_quota_words(cgroup);

	if (words && result->time[TG_STATE_PREEMPTED] > result->lost / 10 &&
	    cgroup->throttled_ns > result->lost / 10)
		tg_concat(text, " During the recording, %s.", words);
}

static void say_others(const struct tg_report *report, char **text)
{
	const struct tg_task_share *victim = &report->analysis->victim;
	const struct tg_result *worse = tg_report_worse_thread(report);

	if (worse) {
		TG_FREE char *thread = tg_task_words(worse->comm, worse->pid);
		TG_FREE char *lead = tg_lead_object(report->input, worse);

		tg_concat(text, " But %s lost %s, led by %s; --pid %d reports on it.", thread,
			  tg_amount(report->input, tg_result_sure_loss(worse)).text, lead,
			  worse->pid);
	} else if (victim->pid && !report->options->by_cpu &&
		   tg_report_size(report, report->result) != TG_SIZE_SIGNIFICANT) {
		tg_concat(text, " But %s waited %s for a CPU; --pid %d reports on it.",
			  victim->comm ? victim->comm->text : "another task",
			  tg_amount(report->input, victim->total).text, victim->pid);
	}
}

static void say_undisturbed(const struct tg_report *report, char **text)
{
	const struct tg_result *result = report->result;
	int64_t own = tg_report_own_calls(result);

	tg_concat(text, " %s: the trace shows no interruption",
		  tg_has_tolerated_wakeup(result) ? "stayed within the limit" : "was undisturbed");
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

static void say_tolerated(const struct tg_report *report, char **text)
{
	const struct tg_wakeups *wakeups = &report->result->wakeups;

	if (tg_has_tolerated_wakeup(report->result))
		tg_concat(text, " It woke up to %s late, which the limit of %s allows.",
			  tg_amount(report->input, wakeups->max).text,
			  tg_amount(report->input, wakeups->limit).text);
}

static void say_held_up(const struct tg_report *report, char **text)
{
	const struct tg_holdup *holdup = &report->result->wakeups.longest->holdup;
	TG_FREE char *task = tg_task_words(holdup->comm, holdup->pid);

	tg_concat(text, " may have woken up to %s late, behind %s. The trace cannot prove it.",
		  tg_amount(report->input, holdup->duration).text, task);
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
	else if (!result->sees_interrupts)
		tg_concat(text, ", but it has no event that would show one.");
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

	if (report->result->verdict == TG_VERDICT_DISTURBED) {
		say_disturbed(report, &text);
		say_doubt(report->result, &text);
		say_quota(report, &text);
	} else if (tg_has_lead(&report->result->lead)) {
		say_lead(report, &text);
		say_caveats(report, &text);
	} else if (report->result->verdict == TG_VERDICT_UNDISTURBED) {
		say_undisturbed(report, &text);
	} else if (report->result->wakeups.listed &&
		   report->result->wakeups.longest->holdup.is_before) {
		say_held_up(report, &text);
	} else {
		say_inconclusive(report, &text);
	}
	say_tolerated(report, &text);
	say_others(report, &text);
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

enum tg_tone tg_report_tone(const struct tg_report *report)
{
	const struct tg_result *result = report->result;

	if (tg_report_worse_thread(report))
		return TG_TONE_BAD;
	if (tg_report_size(report, result) == TG_SIZE_SIGNIFICANT &&
	    !tg_lead_is_doubtful(&result->lead))
		return tg_lead_may_be_choice(&result->lead) ? TG_TONE_DOUBT : TG_TONE_BAD;
	if (result->verdict == TG_VERDICT_INCONCLUSIVE || report->analysis->victim.pid ||
	    (result->verdict == TG_VERDICT_DISTURBED && has_blind_spot(result)))
		return TG_TONE_DOUBT;
	return tg_is_own_call(result->lead.kind) || tg_lead_is_doubtful(&result->lead) ?
		       TG_TONE_NEUTRAL :
		       TG_TONE_GOOD;
}
