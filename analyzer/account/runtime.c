// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/runtime.h"

#include <string.h>

/* With more gaps than this in one run, every other start is forgotten: an error of microseconds. */
#define MAX_STARTS (1 << 19)

void tg_runtime_search_deinit(struct tg_runtime_search *search)
{
	free(search->starts);
}

static int64_t misfit(const struct tg_runtime_search *search, struct tg_span span)
{
	return llabs(span.end - span.start - search->wanted);
}

static bool overlap(struct tg_span a, struct tg_span b)
{
	return a.start < b.end && b.start < a.end;
}

static void offer(struct tg_runtime_search *search, struct tg_span span)
{
	struct tg_span *places = search->places;
	size_t rank = 0, kept;

	for (; rank < search->place_count && misfit(search, places[rank]) <= misfit(search, span);
	     rank++)
		if (overlap(places[rank], span))
			return;

	kept = rank;
	for (size_t i = rank; i < search->place_count; i++)
		if (!overlap(places[i], span))
			places[kept++] = places[i];
	memmove(places + rank + 1, places + rank, (kept - rank) * sizeof(*places));
	places[rank] = span;
	search->place_count = kept < TG_RUNTIME_PLACES ? kept + 1 : TG_RUNTIME_PLACES;
}

static void make_room(struct tg_runtime_search *search)
{
	size_t live = search->count - search->first;
	size_t step = live > MAX_STARTS / 2 ? 2 : 1;

	search->count = 0;
	for (size_t i = 0; i < live; i += step)
		search->starts[search->count++] = search->starts[search->first + i];
	search->first = 0;
	if (search->count >= search->capacity / 2 && search->capacity < MAX_STARTS) {
		search->capacity = search->capacity ? 2 * search->capacity : 64;
		search->starts = tg_realloc(search->starts, search->capacity, sizeof(int64_t));
	}
}

void tg_runtime_search_add(struct tg_runtime_search *search, struct tg_span gap)
{
	if (search->count == search->capacity)
		make_room(search);
	search->starts[search->count++] = gap.start;

	/* Ends only move on, so a start that the next one beats now will never be best again. */
	struct tg_span best = { search->starts[search->first], gap.end };

	while (search->first + 1 < search->count) {
		struct tg_span next = { search->starts[search->first + 1], gap.end };

		if (misfit(search, next) > misfit(search, best))
			break;
		best = next;
		search->first++;
	}
	offer(search, best);
}

size_t tg_runtime_search_ties(const struct tg_runtime_search *search)
{
	/* A program's own clock and the trace's differ by less than this. */
	int64_t tolerance = search->wanted / 100;
	size_t count = 0;

	while (count < search->place_count && misfit(search, search->places[count]) <=
						      misfit(search, search->places[0]) + tolerance)
		count++;
	return count;
}
