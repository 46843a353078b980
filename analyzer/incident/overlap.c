// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/incident/overlap.h"

#include <string.h>
#include <sys/param.h>

#define MAX_PENDING 1024

static void hand_out(struct tg_overlaps *overlaps, size_t count)
{
	if (!count)
		return;
	for (size_t i = 0; i < count; i++)
		overlaps->on_incident(overlaps->context, &overlaps->pending[i]);
	overlaps->last = overlaps->pending[count - 1].span;
	overlaps->handed_out += (int64_t)count;
	overlaps->count -= count;
	memmove(overlaps->pending, overlaps->pending + count,
		overlaps->count * sizeof(*overlaps->pending));
}

/* Of two that are as long, the later trigger says more: a late wake-up is also a preemption. */
static bool outweighs(const struct tg_stall *a, const struct tg_stall *b)
{
	return a->duration != b->duration ? a->duration > b->duration : a->trigger > b->trigger;
}

/* One thread's wake-up ends just after another's wait for that CPU began, yet they are two things.
 */
static bool overlap(const struct tg_incident *a, const struct tg_incident *b)
{
	struct tg_span shared = tg_span_clip(a->span, b->span);

	return shared.start <= shared.end &&
	       (a->longest.pid == b->longest.pid ||
		tg_span_length(shared) >=
			MIN(tg_span_length(a->span), tg_span_length(b->span)) / 10);
}

static void join(struct tg_incident *incident, const struct tg_incident *other)
{
	if (outweighs(&other->longest, &incident->longest))
		incident->longest = other->longest;
	incident->span.start = MIN(incident->span.start, other->span.start);
	incident->span.end = MAX(incident->span.end, other->span.end);
	incident->since = MIN(incident->since, other->since);
	incident->has_signal |= other->has_signal;
}

void tg_overlaps_add(struct tg_overlaps *overlaps, const struct tg_stall *stall)
{
	struct tg_incident incident = { *stall, stall->span, stall->since,
					stall->trigger == TG_TRIGGER_SIGNAL };

	if (stall->span.start <= overlaps->last.end && stall->span.end >= overlaps->last.start &&
	    stall->span.end - overlaps->last.end <= overlaps->limit && overlaps->last.end)
		return;
	if (!overlaps->pending)
		overlaps->pending = tg_alloc(MAX_PENDING, sizeof(*overlaps->pending));
	if (overlaps->count == MAX_PENDING)
		hand_out(overlaps, MAX_PENDING / 2);

	struct tg_incident *pending = overlaps->pending;
	size_t later = overlaps->count;

	while (later && pending[later - 1].span.start > incident.span.start &&
	       !overlap(&pending[later - 1], &incident))
		later--;

	size_t place = later;

	while (place && overlap(&pending[place - 1], &incident))
		join(&incident, &pending[--place]);
	memmove(pending + place + 1, pending + later, (overlaps->count - later) * sizeof(*pending));
	pending[place] = incident;
	overlaps->count = overlaps->count - later + place + 1;
}

void tg_overlaps_release(struct tg_overlaps *overlaps, int64_t now, int64_t settled,
			 int64_t overdue)
{
	size_t count = 0;

	for (; count < overlaps->count; count++) {
		struct tg_span span = overlaps->pending[count].span;

		if (span.end > now || (span.end >= settled && span.start >= overdue))
			break;
	}
	hand_out(overlaps, count);
}

void tg_overlaps_deinit(struct tg_overlaps *overlaps)
{
	free(overlaps->pending);
}
