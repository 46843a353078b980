// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/spikes/join.h"

#include <string.h>

#include "analyzer/account/causes.h"
#include "core/hash.h"

/*
 * No record covers the way into and out of the kernel, which in a guest includes the host's part.
 * Up to this much of a spike, or as much again as was traced, is taken for that. Any more is
 * a stall of its own: a tick that fell due in it, and ran at its end, did not cause it.
 */
#define ENTRY_ALLOWANCE (50 * TG_US)
#define CLOCK_SLACK TG_US

struct row {
	struct row_key {
		const struct tg_name *name;
		uintptr_t kind;
	} key;
	struct tg_cause cause;
	UT_hash_handle hh;
};

/* A spike, and what has been found in it so far. */
struct account {
	bool exists;
	struct tg_spike spike;
	int64_t occurrences, traced;
	/* The first is held back, as it may get the time that no record covers. */
	struct tg_occurrence first, largest;
	bool open_ended;
	/* An occurrence that was given to a neighbour may reach into it. */
	bool brushed;
};

struct tg_join {
	const struct tg_timing *timing;
	struct tg_spike_source spikes;
	const struct tg_blind_spots *blind;
	size_t next_blind, top;
	struct tg_spike_findings *findings;
	struct account current, next;
	struct row *rows;
};

static struct account read_spike(struct tg_join *join)
{
	struct account account = {};

	account.exists = join->spikes.next(join->spikes.context, &account.spike);
	return account;
}

struct tg_join *tg_join_create(const struct tg_timing *timing, struct tg_spike_source spikes,
			       const struct tg_blind_spots *blind, size_t top,
			       struct tg_spike_findings *findings)
{
	struct tg_join *join = tg_alloc(1, sizeof(*join));

	*join = (struct tg_join){ timing, spikes, blind, .top = top, .findings = findings };
	spikes.rewind(spikes.context);
	join->current = read_spike(join);
	join->next = read_spike(join);
	findings->unexplained_count = timing->dropped_count;
	findings->unexplained_ns = timing->dropped_ns;
	return join;
}

static void release_row(struct row *row)
{
	free(row->cause.senders);
	free(row);
}

void tg_join_destroy(struct tg_join *join)
{
	TG_HASH_RELEASE(join->rows, release_row);
	free(join);
}

static void charge(struct tg_join *join, const struct tg_occurrence *occurrence)
{
	struct row_key key;
	struct row *row;

	memset(&key, 0, sizeof(key));
	key.name = occurrence->name;
	key.kind = occurrence->kind;
	HASH_FIND(hh, join->rows, &key, sizeof(key), row);
	if (!row) {
		row = tg_alloc(1, sizeof(*row));
		row->key = key;
		row->cause = (struct tg_cause){ occurrence->kind, .name = occurrence->name };
		HASH_ADD(hh, join->rows, key, sizeof(key), row);
	}
	tg_cause_add_occurrence(&row->cause, occurrence);
}

/* Keeps the list in order; a new spike seldom gets far. */
static void list(struct tg_join *join, struct tg_judged_spike judged)
{
	struct tg_spike_findings *findings = join->findings;

	if (findings->listed < join->top)
		(void)tg_append(findings->longest, findings->listed);
	else if (!findings->listed ||
		 judged.spike.ticks <= findings->longest[findings->listed - 1].spike.ticks)
		return;

	size_t i = findings->listed - 1;

	for (; i && findings->longest[i - 1].spike.ticks < judged.spike.ticks; i--)
		findings->longest[i] = findings->longest[i - 1];
	findings->longest[i] = judged;
}

static bool was_watched(struct tg_join *join, struct tg_span span)
{
	const struct tg_blind_spots *blind = join->blind;

	while (join->next_blind < blind->count && blind->spans[join->next_blind].end <= span.start)
		join->next_blind++;
	return join->next_blind == blind->count || blind->spans[join->next_blind].start >= span.end;
}

/* Gives out the part of the spike that no record covers. Returns what nobody took. */
static int64_t charge_first(struct tg_join *join, struct account *account)
{
	int64_t rest = tg_span_length(account->spike.span) - account->traced;

	if (!account->occurrences)
		return rest;
	if (account->open_ended || rest <= ENTRY_ALLOWANCE || rest <= account->traced) {
		account->first.duration += rest;
		rest = 0;
	}
	charge(join, &account->first);
	if (account->first.duration > account->largest.duration)
		account->largest = account->first;
	return rest;
}

static void settle(struct tg_join *join)
{
	struct tg_spike_findings *findings = join->findings;
	struct account *account = &join->current;
	int64_t rest = charge_first(join, account);
	bool silent = was_watched(join, account->spike.span) &&
		      (account->occurrences || !account->brushed);
	struct tg_occurrence stall = { TG_KIND_HIDDEN, .duration = rest };
	const struct tg_occurrence *main = rest ? &stall : &account->largest;

	if (rest && silent)
		charge(join, &stall);
	*(silent ? &findings->hidden_ns : &findings->unexplained_ns) += rest;
	++*(!rest  ? &findings->traced_count :
	    silent ? &findings->hidden_count :
		     &findings->unexplained_count);
	list(join, (struct tg_judged_spike){ account->spike, !rest || silent, main->kind,
					     main->name, main->sender });
	join->current = join->next;
	join->next = read_spike(join);
}

/* How far apart they are, or if they overlap, minus by how much. */
static int64_t distance(const struct account *account, struct tg_span span)
{
	struct tg_span spike = account->spike.span;

	return (spike.start > span.start ? spike.start : span.start) -
	       (spike.end < span.end ? spike.end : span.end);
}

static void enter(struct tg_join *join, struct account *account, struct tg_occurrence occurrence)
{
	int64_t room = tg_span_length(account->spike.span) - account->traced;

	if (occurrence.duration == TG_UNKNOWN) {
		account->open_ended = true;
		occurrence.duration = 0;
	}
	if (occurrence.duration > room)
		occurrence.duration = room;
	account->traced += occurrence.duration;
	if (!account->occurrences || occurrence.duration > account->largest.duration)
		account->largest = occurrence;

	if (!account->occurrences++) {
		account->first = occurrence;
	} else if (occurrence.span.start <= account->first.span.start) {
		charge(join, &account->first);
		account->first = occurrence;
	} else {
		charge(join, &occurrence);
	}
}

void tg_join_occurrence(struct tg_join *join, const struct tg_occurrence *occurrence)
{
	int64_t slack = join->timing->clock_error + CLOCK_SLACK;
	struct tg_span span = occurrence->span;

	while (join->next.exists && distance(&join->next, span) < distance(&join->current, span)) {
		join->current.brushed |= distance(&join->current, span) <= slack;
		settle(join);
	}
	if (join->next.exists && distance(&join->next, span) <= slack)
		join->next.brushed = true;
	if (join->current.exists && distance(&join->current, span) <= slack)
		enter(join, &join->current, *occurrence);
	else if (tg_is_interruption(occurrence->kind, occurrence->name))
		join->findings->brief_count++;
}

void tg_join_finish(struct tg_join *join)
{
	struct tg_spike_findings *findings = join->findings;

	while (join->current.exists)
		settle(join);
	for (struct row *row = join->rows; row; row = row->hh.next) {
		*tg_append(findings->causes, findings->cause_count) = row->cause;
		row->cause.senders = NULL;
	}
	tg_causes_sort(findings->causes, findings->cause_count);
}
