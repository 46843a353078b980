// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/io/merge.h"

#include <string.h>

#define BATCH_SIZE 1024

struct part {
	struct tg_source *source;
	const struct tg_event *next, *end;
	/* The first event from next on that has a time, or end. Only valid if not before next. */
	const struct tg_event *timed;
	double progress;
};

/* When a part's next event is due. */
struct turn {
	int64_t time;
	size_t part;
};

struct merge {
	struct tg_source source;
	struct part *parts;
	size_t part_count;
	/* A binary heap of the parts that have not ended, the earliest on top. */
	struct turn *turns;
	size_t turn_count;
	bool started;
	double progress_sum;
	struct tg_merge_filter filter;
	void *filter_state;
	struct tg_event events[BATCH_SIZE];
};

static inline bool is_before(struct turn a, struct turn b)
{
	return (a.time < b.time) | ((a.time == b.time) & (a.part < b.part));
}

static inline void sift_down(struct merge *merge, size_t at, struct turn turn)
{
	struct turn *turns = merge->turns;

	for (size_t child; (child = 2 * at + 1) < merge->turn_count; at = child) {
		if (child + 1 < merge->turn_count)
			child += is_before(turns[child + 1], turns[child]);
		if (!is_before(turns[child], turn))
			break;
		turns[at] = turns[child];
	}
	turns[at] = turn;
}

/* An event with no time, such as a loss, goes with the record after it or else the one before. */
static inline int64_t due_time(struct part *part, int64_t previous)
{
	if (part->next->time != TG_UNKNOWN)
		return part->next->time;
	if (part->timed < part->next)
		part->timed = part->next;
	while (part->timed < part->end && part->timed->time == TG_UNKNOWN)
		part->timed++;
	return part->timed < part->end ? part->timed->time : previous;
}

/* Reads a batch for the part at this place in the heap, and moves it down or out. */
static struct tg_error *refill(struct merge *merge, size_t at)
{
	struct turn turn = merge->turns[at];
	struct part *part = &merge->parts[turn.part];
	struct tg_batch batch = { 0 };

	TG_TRY(part->source->next(part->source, &batch));
	double progress = batch.count ? batch.progress : 1;

	merge->progress_sum += progress - part->progress;
	part->progress = progress;
	if (batch.count) {
		part->next = part->timed = batch.events;
		part->end = batch.events + batch.count;
		turn.time = due_time(part, turn.time);
	} else {
		turn = merge->turns[--merge->turn_count];
	}
	sift_down(merge, at, turn);
	return NULL;
}

static struct tg_error *start(struct merge *merge)
{
	merge->progress_sum = 0;
	merge->turn_count = merge->part_count;
	memset(merge->filter_state, 0, merge->filter.state_size);
	for (size_t i = merge->part_count; i--;) {
		merge->parts[i].progress = 0;
		merge->turns[i] = (struct turn){ TG_UNKNOWN, i };
		TG_TRY(refill(merge, i));
	}
	merge->started = true;
	return NULL;
}

/* Stops where a part's batch ends, because reading on would end the life of its text. */
static size_t interleave(struct merge *merge)
{
	const struct tg_merge_filter *filter = &merge->filter;
	size_t count = 0;

	while (count < BATCH_SIZE) {
		struct turn turn = merge->turns[0];
		struct part *part = &merge->parts[turn.part];
		const struct tg_event *event = part->next++;

		if (!filter->admit ||
		    filter->admit(filter->context, merge->filter_state, turn.part, event))
			merge->events[count++] = *event;
		if (part->next == part->end)
			break;
		/* With many parts, its next turn comes after the cache has forgotten it. */
		__builtin_prefetch(part->next + 1);
		turn.time = due_time(part, turn.time);
		sift_down(merge, 0, turn);
	}
	return count;
}

/* Whether the rest of the top part's batch can go out as it is, with no copy. */
static bool runs_alone(const struct merge *merge, const struct part *part)
{
	if (merge->filter.admit)
		return false;
	if (merge->turn_count == 1)
		return true;
	int64_t rival = merge->turns[1].time;

	if (merge->turn_count > 2 && merge->turns[2].time < rival)
		rival = merge->turns[2].time;
	return part->end[-1].time != TG_UNKNOWN && part->end[-1].time < rival;
}

static struct tg_error *merge_next(struct tg_source *source, struct tg_batch *batch)
{
	struct merge *merge = (struct merge *)source;

	if (!merge->started)
		TG_TRY(start(merge));
	*batch = (struct tg_batch){ .events = merge->events };
	while (!batch->count && merge->turn_count) {
		struct part *part = &merge->parts[merge->turns[0].part];

		if (part->next == part->end) {
			TG_TRY(refill(merge, 0));
		} else if (runs_alone(merge, part)) {
			batch->events = part->next;
			batch->count = (size_t)(part->end - part->next);
			part->next = part->end;
		} else {
			batch->count = interleave(merge);
		}
	}
	batch->progress = merge->turn_count ? merge->progress_sum / (double)merge->part_count : 1;
	return NULL;
}

static struct tg_error *merge_rewind(struct tg_source *source)
{
	struct merge *merge = (struct merge *)source;

	merge->started = false;
	for (size_t i = 0; i < merge->part_count; i++)
		TG_TRY(merge->parts[i].source->rewind(merge->parts[i].source));
	return NULL;
}

static void merge_destroy(struct tg_source *source)
{
	struct merge *merge = (struct merge *)source;

	for (size_t i = 0; i < merge->part_count; i++)
		tg_source_destroy(merge->parts[i].source);
	free(merge->parts);
	free(merge->turns);
	free(merge->filter_state);
	free(merge);
}

struct tg_source *tg_merge_create(struct tg_source *const *parts, size_t count,
				  const struct tg_merge_filter *filter)
{
	struct merge *merge = tg_alloc(1, sizeof(*merge));

	merge->source = (struct tg_source){ merge_next, merge_rewind, merge_destroy };
	merge->parts = tg_alloc(count, sizeof(*merge->parts));
	merge->turns = tg_alloc(count, sizeof(*merge->turns));
	merge->part_count = count;
	for (size_t i = 0; i < count; i++)
		merge->parts[i].source = parts[i];
	if (filter)
		merge->filter = *filter;
	merge->filter_state = tg_alloc(1, merge->filter.state_size);
	return &merge->source;
}
