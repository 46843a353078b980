// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/judge.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* What the program's other tasks took from the target is the program's doing. */
static int64_t lost_to_others(const struct tg_result *result)
{
	int64_t lost = 0;

	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];

		if (cause->total != TG_UNKNOWN && !cause->in_program &&
		    cause->kind != TG_KIND_HIDDEN &&
		    (tg_is_interruption(cause->kind, cause->name) || cause->kind == TG_KIND_WAKEUP))
			lost += cause->total;
	}
	return lost;
}

/*
 * A disk is as likely to be busy with others as the program is to ask more of it, and a thread
 * that the target waits for may have lost the time in its stead.
 */
static int64_t doubtful_sleep(const struct tg_side *run)
{
	const struct tg_result *result = run->result;
	int64_t doubtful = 0;

	for (size_t i = 0; i < result->wait_count; i++) {
		enum tg_wait_type type = result->waits[i].type;

		if (type == TG_WAIT_IO || type == TG_WAIT_FAULT ||
		    type == TG_WAIT_UNINTERRUPTIBLE || type == TG_WAIT_LOCK)
			doubtful += result->waits[i].total;
	}
	for (size_t i = 0; i < run->analysis->thread_count; i++) {
		const struct tg_result *thread = run->analysis->threads[i];

		if (thread->pid != result->pid && (!run->time || thread->tgid == result->tgid))
			doubtful += lost_to_others(thread);
	}
	return MIN(doubtful, result->time[TG_STATE_SLEEPING]);
}

struct tg_split tg_split_run(const struct tg_side *run)
{
	const struct tg_result *result = run->result;
	int64_t time = tg_side_time(run), window = tg_span_length(result->window);
	struct tg_split split = { .others = lost_to_others(result) };

	/* Such a trace shows what it happens to have events for, and nothing of the rest. */
	if (result->edges != TG_EDGES_NONE && result->disturbed != TG_UNKNOWN)
		split.own = window - result->time[TG_STATE_UNKNOWN] - split.others -
			    doubtful_sleep(run);
	split.undecided = time - split.own - split.others;
	return split;
}

static int64_t booked(const struct tg_comparison *comparison, enum tg_ledger_line account)
{
	return comparison->ledger[account] == TG_UNKNOWN ? 0 : comparison->ledger[account];
}

/* A clock that looks slower in user-mode cycles alone may be more time in the kernel. */
static void set_clock_apart(struct tg_comparison *comparison)
{
	struct tg_split *split = &comparison->split;
	int64_t clock =
		booked(comparison, TG_ACCOUNT_FREQUENCY) + booked(comparison, TG_ACCOUNT_HALTED);

	split->own -= clock;
	if (comparison->doubts & (TG_DOUBT_USER_ONLY | TG_DOUBT_NO_CPU_TIME | TG_DOUBT_PARALLEL))
		split->undecided += clock;
	else
		split->others += clock;
}

static void split_excess(struct tg_comparison *comparison)
{
	struct tg_split *split = &comparison->split;

	if (comparison->runs[0].result && comparison->runs[1].result) {
		struct tg_split a = tg_split_run(&comparison->runs[0]);
		struct tg_split b = tg_split_run(&comparison->runs[1]);

		*split = (struct tg_split){ b.own - a.own, b.others - a.others,
					    b.undecided - a.undecided };
	} else {
		/* Counters cannot tell a sleep from a wait for the CPU. */
		bool has_cpu_time = comparison->ledger[TG_ACCOUNT_OFF_CPU] != TG_UNKNOWN ||
				    comparison->doubts & TG_DOUBT_NO_ELAPSED;

		*split = (struct tg_split){
			.undecided = booked(comparison, has_cpu_time ? TG_ACCOUNT_OFF_CPU :
								       TG_ACCOUNT_UNEXPLAINED)
		};
		split->own = comparison->excess - split->undecided;
	}
	set_clock_apart(comparison);
}

static enum tg_judgement judge_times(const struct tg_comparison *comparison, double limit)
{
	const struct tg_split *split = &comparison->split;
	double excess = (double)comparison->excess, others = (double)split->others;
	double allowed = limit * (double)comparison->time[0];
	/* Undecided time of A may have been its own, and so may that of B. */
	double least_own = (double)(split->own + MIN(split->undecided, 0));
	double most_own = (double)(split->own + MAX(split->undecided, 0));

	if (excess <= allowed && (double)split->own > allowed)
		return TG_JUDGED_UNCLEAR;
	if (excess <= allowed)
		return excess < -allowed && others < excess / 2 ? TG_JUDGED_NOISE : TG_JUDGED_SAME;
	if (comparison->doubts & (TG_DOUBT_WITHIN_ERROR | TG_DOUBT_MIXED_TRACING))
		return TG_JUDGED_UNCLEAR;
	if (least_own > allowed && least_own > others / 2)
		return TG_JUDGED_REGRESSION;
	/* Whoever takes the CPU also cools its caches, which slows the program's own work. */
	return others > excess / 2 && most_own <= fmax(allowed, others / 8) ? TG_JUDGED_NOISE :
									      TG_JUDGED_UNCLEAR;
}

/* Cycles stand in for the time. Without them, more instructions are all that proves anything. */
static enum tg_judgement judge_counters(const struct tg_comparison *comparison, double limit)
{
	enum tg_judgement judgement = TG_JUDGED_UNCLEAR;

	for (size_t i = 0;
	     !(comparison->doubts & TG_DOUBT_MIXED_MODES) && i < comparison->counter_count; i++) {
		const struct tg_counter_change *counter = &comparison->counters[i];
		bool rose = (double)counter->value[1] > (double)counter->value[0] * (1 + limit);
		bool is_cycles = strcmp(counter->name, TG_CYCLES) == 0;

		if (is_cycles)
			return rose ? TG_JUDGED_REGRESSION : TG_JUDGED_SAME;
		if (rose && strcmp(counter->name, TG_INSTRUCTIONS) == 0)
			judgement = TG_JUDGED_REGRESSION;
	}
	return judgement;
}

void tg_judge(struct tg_comparison *comparison, double limit)
{
	if (comparison->excess == TG_UNKNOWN) {
		comparison->split = (struct tg_split){ TG_UNKNOWN, TG_UNKNOWN, TG_UNKNOWN };
		comparison->judgement = judge_counters(comparison, limit);
	} else {
		split_excess(comparison);
		comparison->judgement = judge_times(comparison, limit);
	}
}
