// SPDX-License-Identifier: GPL-2.0-or-later
/* One row for each thing that a thread waited for, with the chain behind the longest wait. */
#include "analyzer/account/delays.h"

/* Names are syscalls, so only a made-up trace has more. The rest go into the last row. */
#define MAX_WAITS 256

static struct tg_wait *get_row(struct tg_result *result, const struct tg_wait *wait)
{
	for (size_t i = 0; i < result->wait_count; i++) {
		struct tg_wait *row = &result->waits[i];

		if ((row->name == wait->name && row->type == wait->type) || i + 1 == MAX_WAITS)
			return row;
	}

	struct tg_wait *row = tg_append(result->waits, result->wait_count);

	row->name = wait->name;
	row->type = wait->type;
	row->steady_max = TG_UNKNOWN;
	row->is_doubtful = true;
	return row;
}

static void keep_longest(struct tg_wait *row, const struct tg_ended_wait *ended,
			 struct tg_span span)
{
	const struct tg_wait *wait = &ended->wait;

	row->caller_count = 0;
	/* The top half is the kernel's, and a stack without frame pointers may hold anything. */
	for (size_t i = 0; i < TG_MAX_CALLERS && (int64_t)ended->callers[i] > 0; i++)
		row->callers[row->caller_count++] = (struct tg_site){ ended->callers[i], 1 };
	row->longest = span;
	row->cpu = wait->cpu;
	row->call = wait->call;
	row->stack = wait->stack;
	row->spun = wait->spun;
	row->inversion = wait->inversion;
	row->link_count = wait->link_count;
	for (size_t i = 0; i < wait->link_count; i++) {
		row->chain[i] = wait->chain[i];
		if (row->chain[i].duration > tg_span_length(span))
			row->chain[i].duration = tg_span_length(span);
	}
}

void tg_waits_add(struct tg_result *result, const struct tg_ended_wait *ended, struct tg_span span)
{
	const struct tg_wait *wait = &ended->wait;
	const struct tg_actor *waker = &wait->chain->actor;
	struct tg_wait *row = get_row(result, wait);
	int64_t duration = tg_span_length(span);

	if (ended->in_startup ? row->steady_max == TG_UNKNOWN && duration >= row->max :
				duration > row->steady_max)
		keep_longest(row, ended, span);
	row->count++;
	row->total += duration;
	row->is_doubtful &= ended->is_doubtful;
	if (duration > row->max)
		row->max = duration;
	if (ended->in_startup) {
		row->startup_count++;
		row->startup_total += duration;
	} else if (duration > row->steady_max) {
		row->steady_max = duration;
	}
	if (ended->site)
		tg_sites_add(&row->sites, &row->site_count, ended->site);
	if (wait->link_count)
		tg_shares_add(&row->wakers, &row->waker_count,
			      (struct tg_task_share){ waker->pid, waker->thread,
						      waker->thread ? waker->comm : waker->within,
						      .count = 1, .total = duration });
}

static int by_count(const void *left, const void *right)
{
	const struct tg_task_share *a = left, *b = right;

	return TG_COMPARE(b->count, a->count)	      ?:
		       TG_COMPARE(b->total, a->total) ?:
							TG_COMPARE(a->pid, b->pid);
}

static int by_weight(const void *left, const void *right)
{
	const struct tg_wait *a = left, *b = right;
	int order = TG_COMPARE(!tg_wait_is_blocked(a->type), !tg_wait_is_blocked(b->type));

	if (!order)
		order = TG_COMPARE(b->total, a->total);
	if (!order)
		order = TG_COMPARE(a->type, b->type);
	return order ?: tg_name_compare(a->name, b->name);
}

void tg_waits_finish(struct tg_result *result, const struct tg_roster *roster)
{
	for (size_t i = 0; i < result->wait_count; i++) {
		struct tg_wait *wait = &result->waits[i];

		tg_shares_complete(wait->wakers, wait->waker_count, roster);
		tg_sort(wait->wakers, wait->waker_count, sizeof(*wait->wakers), by_count);
		tg_sites_sort(wait->sites, wait->site_count);
		for (size_t link = 0; link < wait->link_count; link++)
			tg_roster_complete_actor(roster, &wait->chain[link].actor);
	}
	tg_sort(result->waits, result->wait_count, sizeof(*result->waits), by_weight);
}
