// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/gate.h"

#include <string.h>

#include "commands/messages.h"
#include "reports/pages/lead.h"

/* A share is read in millionths of a percent. */
#define PERCENT INT64_C(1000000)

enum { MAX_MESSAGES = 5 };

/* The functions that give a reason give NULL if they have none. The caller frees it. */

static char *longest_words(const struct tg_result *thread)
{
	for (size_t i = 0; i < thread->cause_count; i++) {
		const struct tg_cause *cause = &thread->causes[i];

		if (cause->max == thread->worst && !tg_is_own_call(cause->kind) &&
		    cause->kind != TG_KIND_WAKEUP)
			return tg_cause_words(cause->kind, cause->name);
	}
	for (size_t i = 0; i < thread->wait_count; i++)
		if (thread->waits[i].max == thread->worst)
			return tg_wait_words(&thread->waits[i]);
	return tg_strdup(thread->wakeups.max == thread->worst ? "a wake-up" : "an interruption");
}

static char *why_too_long(const struct tg_gate *gate, const struct tg_result *thread)
{
	if (thread->worst <= gate->limit_ns)
		return NULL;

	TG_FREE char *words = longest_words(thread);
	bool may_be_choice = false;

	for (size_t i = 0; i < thread->wait_count; i++)
		may_be_choice |= thread->waits[i].max == thread->worst &&
				 tg_wait_is_blocked(thread->waits[i].type) == TG_BLOCKED_MAYBE;
	return tg_format("%s took %s%s", words, tg_duration(thread->worst).text,
			 may_be_choice ? ", which may have been by choice" : "");
}

static char *why_too_much(int64_t allowed, int64_t window, const struct tg_result *thread)
{
	if (thread->lost <= allowed || !window)
		return NULL;

	TG_FREE char *lead = tg_lead_words(thread);

	return tg_format("it lost %s (%s)%s%s", tg_duration(thread->lost).text,
			 tg_percent((double)thread->lost / (double)window).text,
			 lead ? ", most to " : "", lead ?: "");
}

/* A gate passes only on proof. room is the most that may go unexplained. */
static char *why_blind(const struct tg_gate *gate, const struct tg_result *thread, int64_t room)
{
	int64_t unknown = thread->time[TG_STATE_UNKNOWN];

	if (!thread->timed || thread->worst == TG_UNKNOWN || thread->lost == TG_UNKNOWN)
		return tg_strdup("the trace does not show how long things took");
	if (thread->evidence == TG_EVIDENCE_LOSSY)
		return tg_strdup("records were lost");
	if (!thread->sees_interrupts)
		return tg_strdup("the trace has no event that would show an interrupt");
	if (unknown > room)
		return tg_format("%s of its time is unknown", tg_duration(unknown).text);

	for (size_t i = 0; i < thread->cause_count; i++) {
		const struct tg_cause *cause = &thread->causes[i];
		TG_FREE char *words = tg_cause_words(cause->kind, cause->name);
		int64_t time = gate->is_share ? cause->total : cause->max;

		if (tg_is_interruption(cause->kind, cause->name) &&
		    (cause->endless || time == TG_UNKNOWN))
			return tg_format("%s has no visible end", words);
		if (cause->kind == TG_KIND_OTHER && !cause->name && thread->unnamed_visits &&
		    time > room - (gate->is_share ? unknown : 0))
			return tg_format("%s in the kernel has no known cause",
					 tg_duration(time).text);
	}
	return NULL;
}

static char *why_it_trips(const struct tg_gate *gate, const struct tg_analysis *analysis,
			  const struct tg_result *thread, bool is_target)
{
	/* A helper that lives for a moment may lose most of that, and cost the program nothing. */
	int64_t own = tg_span_length(thread->window);
	int64_t whole = analysis->target ? tg_span_length(analysis->target->window) : 0;
	int64_t window = own > whole ? own : whole;
	int64_t allowed = (int64_t)(gate->share * (double)window);
	char *excess =
		gate->is_share ? why_too_much(allowed, window, thread) : why_too_long(gate, thread);

	if (excess && analysis->input->time_unit != TG_UNIT_TICKS)
		return excess;
	free(excess);

	int64_t lost = thread->lost > 0 ? thread->lost : 0;
	TG_FREE char *doubt =
		why_blind(gate, thread, gate->is_share ? allowed - lost : gate->limit_ns);

	if (!doubt && is_target && thread->verdict == TG_VERDICT_INCONCLUSIVE)
		doubt = tg_strdup("the verdict is inconclusive");
	return doubt ? tg_format("cannot tell, as %s", doubt) : NULL;
}

static void judge(const struct tg_gate *gate, const struct tg_analysis *analysis,
		  const struct tg_result *thread, bool is_target, size_t *tripped)
{
	TG_FREE char *why = why_it_trips(gate, analysis, thread, is_target);
	TG_FREE char *words = tg_target_words(thread);

	if (why && ++*tripped <= MAX_MESSAGES)
		tg_warn("--fail-over: %s: %s", words, why);
}

static bool is_among_results(const struct tg_analysis *analysis, const struct tg_result *thread)
{
	return thread >= analysis->results && thread < analysis->results + analysis->result_count;
}

bool tg_gate_trips(const struct tg_gate *gate, const struct tg_analysis *analysis)
{
	size_t tripped = 0;

	if (!gate->is_set)
		return false;
	for (size_t i = 0; i < analysis->result_count; i++)
		judge(gate, analysis, &analysis->results[i], true, &tripped);
	for (size_t i = 0; i < analysis->thread_count; i++)
		if (!is_among_results(analysis, analysis->threads[i]))
			judge(gate, analysis, analysis->threads[i], false, &tripped);
	if (tripped > MAX_MESSAGES)
		tg_warn("--fail-over: and %zu more threads", tripped - MAX_MESSAGES);
	if (tripped || !(gate->is_share ? analysis->unlisted_share > gate->share :
					  analysis->unlisted_worst > gate->limit_ns))
		return tripped;
	tg_warn("--fail-over: one of the %zu threads that the report does not list is over the limit",
		analysis->unlisted_threads);
	return true;
}

struct tg_error *tg_gate_parse(const char *text, struct tg_gate *gate)
{
	size_t digits = strcspn(text, " %");
	TG_FREE char *number = tg_strndup(text, digits);
	int64_t share;

	*gate = (struct tg_gate){ .is_set = true,
				  .is_share = strcmp(text + digits + strspn(text + digits, " "),
						     "%") == 0 };
	if (!gate->is_share)
		return tg_parse_duration(text, &gate->limit_ns);
	TG_TRY(tg_parse_scaled(number, PERCENT, &share));
	if (share > 100 * PERCENT)
		return tg_error(TG_ERR_USAGE, "'%s' is more than all of the time", text);
	gate->share = (double)share / (double)(100 * PERCENT);
	return NULL;
}
