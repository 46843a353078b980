// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Who was behind a wait. A wake-up copies the waker's own chain behind a new link, so nothing
 * points into the past, and memory stays flat.
 */
#include "analyzer/engine/waiter.h"

static struct tg_step *add_step(struct tg_chain *chain)
{
	if (chain->count == chain->room)
		chain->steps = tg_realloc(chain->steps, ++chain->room, sizeof(*chain->steps));
	return &chain->steps[chain->count++];
}

static int64_t overlap(struct tg_span a, struct tg_span b)
{
	return tg_span_length(tg_span_clip(a, b));
}

static int64_t later(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* The task ran for as much of the wait as the trace shows that it was not away. */
static void describe_running(struct tg_step *step, const struct tg_task *task)
{
	const struct tg_waiter *waiter = task->waiter;
	const struct tg_frame *call = tg_task_call(task);
	struct tg_span *span = &step->span;

	span->start = later(span->start, task->known_since);
	if (waiter)
		span->start = later(span->start, waiter->forgotten_until);
	step->link.doing = TG_DOING_RUNNING;
	step->link.duration = tg_span_length(*span);
	for (size_t i = 0; waiter && i < ARRAY_SIZE(waiter->past); i++)
		step->link.duration -= overlap(waiter->past[i].span, *span);
	if (call && 2 * (span->end - call->begin) >= step->link.duration)
		step->link.what = call->name;
}

static void copy_steps(struct tg_chain *chain, const struct tg_chain *from, struct tg_span wait)
{
	for (size_t i = 0; i < from->count && chain->count < TG_MAX_LINKS; i++) {
		struct tg_step *step = add_step(chain);

		*step = from->steps[i];
		step->span = tg_span_clip(step->span, wait);
		if (step->link.duration > tg_span_length(step->span))
			step->link.duration = tg_span_length(step->span);
		/* What it did then was over before this wait began. */
		if (!step->link.duration) {
			step->link = (struct tg_link){ step->link.actor, step->link.held,
						       .duration = TG_UNKNOWN };
			return;
		}
	}
}

void tg_chain_follow(struct tg_chain *chain, const struct tg_actor *actor,
		     const struct tg_task *task, struct tg_span wait)
{
	const struct tg_absence *longest = NULL;

	chain->count = 0;

	struct tg_step *step = add_step(chain);

	*step = (struct tg_step){ { *actor, .duration = TG_UNKNOWN }, wait };
	if (actor->pid == TG_NO_PID)
		step->link.doing = TG_DOING_INTERRUPT;
	if (!task || task->state != TG_TASK_RUNNING || !tg_cpu_has(task->on, TG_HAS_SWITCHES))
		return;

	describe_running(step, task);
	for (size_t i = 0; task->waiter && i < ARRAY_SIZE(task->waiter->past); i++) {
		const struct tg_absence *absence = &task->waiter->past[i];

		if (overlap(absence->span, wait) > step->link.duration) {
			longest = absence;
			step->link.duration = overlap(absence->span, wait);
		}
	}
	/* A small part of the wait is no account of it. */
	if (4 * step->link.duration < tg_span_length(wait)) {
		step->link = (struct tg_link){ *actor, .duration = TG_UNKNOWN };
	} else if (longest) {
		step->link.doing = longest->doing;
		step->link.what = longest->what;
		step->span = tg_span_clip(longest->span, wait);
		step->obstacle_prio = longest->obstacle_prio;
		copy_steps(chain, &longest->chain, wait);
	}
}

void tg_chain_cut(struct tg_chain *chain)
{
	struct tg_link *link = &chain->steps->link;

	chain->count = 1;
	if (link->doing != TG_DOING_INTERRUPT)
		*link = (struct tg_link){ link->actor, link->held, .duration = TG_UNKNOWN };
}

void tg_chain_describe(const struct tg_chain *chain, int prio, struct tg_wait *wait)
{
	wait->link_count = chain->count;
	for (size_t i = 0; i < chain->count; i++) {
		const struct tg_step *step = &chain->steps[i];

		wait->chain[i] = step->link;
		wait->inversion = step->link.doing == TG_DOING_PREEMPTED && step->link.what &&
				  prio < TG_FIRST_NORMAL_PRIO && step->obstacle_prio > prio &&
				  tg_wait_is_blocked(wait->type);
	}
}

/* Another task's wait is likely to overlap an absence that is long for its age. */
static double worth(const struct tg_absence *absence, int64_t now)
{
	return (double)tg_span_length(absence->span) /
	       (double)(tg_span_length((struct tg_span){ absence->span.end, now }) + 1);
}

static struct tg_absence *make_room(struct tg_waiter *waiter, int64_t now)
{
	struct tg_absence *absence = waiter->past;

	for (size_t i = 1; i < ARRAY_SIZE(waiter->past); i++)
		if (worth(&waiter->past[i], now) < worth(absence, now))
			absence = &waiter->past[i];
	waiter->forgotten_until = later(waiter->forgotten_until, absence->span.end);
	return absence;
}

void tg_chain_note_wait(struct tg_waiter *waiter, const struct tg_name *name, struct tg_span span)
{
	struct tg_absence *absence = make_room(waiter, span.end);
	struct tg_chain spare = absence->chain;

	*absence = (struct tg_absence){ span, TG_DOING_WAITING, name, .chain = waiter->chain };
	waiter->chain = spare;
	waiter->chain.count = 0;
}

void tg_wait_preempted(struct tg_task *task, struct tg_span span)
{
	const struct tg_frame *period = tg_history_period(task->queue, span);
	struct tg_absence *absence = make_room(tg_waiter_of(task), span.end);

	absence->span = span;
	absence->doing = TG_DOING_PREEMPTED;
	absence->what = period && period->pid ? tg_period_comm(task->queue, period) : NULL;
	absence->obstacle_prio = period ? period->prio : 0;
	absence->chain.count = 0;
}
