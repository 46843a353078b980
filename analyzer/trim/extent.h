/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where in a trace the records lie that a result rests on. A sink finds that out. What it finds
 * may lie behind it and lead further back, so the trace is read until nothing is added.
 */
#pragma once

#include "analyzer/engine/engine.h"

enum tg_mark_type {
	TG_MARK_FRAME, /* by tg_frame_id(): the records that begin, name and end it */
	TG_MARK_SENDER, /* by CPU and time: the record that queued or woke something */
	TG_MARK_RECORD, /* by its number */
};

/* The times at which all that happened on a CPU counts, in order. Both ends belong to each. */
struct tg_ranges {
	struct tg_span *spans;
	size_t count;
};

/* The target, or a link of a chain: a thread whose switches and wake-ups count. */
struct tg_followed {
	int32_t pid;
	/* A link ended a wait of this thread, at some time of the target's wait. */
	int32_t waiter;
	struct tg_span during;
	bool was_preempted;
	/* When its state matters, and from when to when the states last that it had then. */
	struct tg_span wanted, reach;
};

struct tg_extent {
	struct tg_sink sink;
	const struct tg_result *result;
	bool on_all_cpus, open_end;
	size_t limit; /* on marks, and on ranges */

	struct tg_span window; /* the result's, with the whole of its first wake-up */
	struct tg_followed *followed; /* the target comes first */
	size_t followed_count;
	struct tg_mark *marks;
	struct tg_ranges *ranges, *new_ranges; /* by slot; those of the last reading, and of this */
	size_t range_count;

	/* Where the target left a CPU with no switch, and has not been seen since. */
	int vanished_from;
	int64_t vanished_at;

	/* The reader clears these. The first says that the sink has just heard of the window. */
	bool was_told, has_grown;
	bool is_full;
};

void tg_extent_init(struct tg_extent *extent, const struct tg_result *result, bool has_chains);
void tg_extent_deinit(struct tg_extent *extent);
void tg_extent_end_reading(struct tg_extent *extent);

/* links is how many senders lie between this and the target. */
void tg_extent_mark(struct tg_extent *extent, enum tg_mark_type type, uint64_t key, int links);
void tg_extent_mark_sender(struct tg_extent *extent, const struct tg_frame *frame, int links);
/* Returns the mark's links, or -1 if there is none. */
int tg_extent_find(const struct tg_extent *extent, enum tg_mark_type type, uint64_t key);
int tg_extent_find_sender(const struct tg_extent *extent, int cpu, int64_t time);
bool tg_extent_follows(const struct tg_extent *extent, int32_t pid, int64_t time);

/* How long before its wake-up a holdup may have begun. */
static inline int64_t tg_holdup_reach(const struct tg_holdup *holdup)
{
	return holdup->function ? 2 * holdup->duration : 0;
}
