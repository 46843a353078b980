/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The filter's own state. Only files of this folder include it. */
#pragma once

#include "analyzer/trim/extent.h"
#include "analyzer/trim/filter.h"
#include "core/hash.h"

#define DROPPED (-1)
#define ESSENTIAL (TG_THINNINGS - 1)

/* What is known of a pid in this reading. Records are numbered from 1. */
struct pid {
	UT_hash_handle hh;
	int32_t pid;
	uint32_t thread;
	uint64_t left; /* its last switch out, or its fork */
};

/* A thread as the trace leaves it. */
struct identity {
	const struct tg_name *comm;
	int32_t tgid;
};

struct lane {
	size_t range; /* the first that is not over */
	bool has_entered, has_ended; /* that one; the end by a record of just that time */
	uint64_t previous, loss, before_loss, tick_stop;
	bool is_used;
	/* Who left in the last switch to stay, and the first record of another task after it. */
	int32_t outgoing;
	uint64_t handover;
	/* Of its last record: up to which thinning it stays, and a stack that follows it. */
	int kept, stack_kept;
	int64_t kept_time; /* of the last essential one */
};

struct tg_filter {
	struct tg_sink sink;
	struct tg_filter_options options;
	const struct tg_result *result;
	struct tg_enabled_events enabled;
	struct tg_extent extent;
	struct identity *threads; /* by serial */
	size_t thread_count;
	struct tg_span whole; /* where TG_THIN_MOST_FUNCTIONS leaves all */
	uint64_t first, last; /* the first that is kept, and the last that tells of the window */
	struct tg_trim trim;

	/* Of the current reading. */
	struct tg_engine *engine;
	struct lane *lanes; /* by slot */
	struct pid *pids;
	uint64_t number;
	bool hands_out;
};

/* One record, and what it did to its CPU. */
struct step {
	const struct tg_event *event;
	struct lane *lane;
	int64_t time;
	struct tg_cpu_digest before, after;
};

static inline struct pid *tg_filter_pid(const struct tg_filter *filter, int32_t pid)
{
	struct pid *entry;

	HASH_FIND_BYHASHVALUE(hh, filter->pids, &pid, sizeof(pid), (unsigned int)pid, entry);
	return entry;
}

static inline void tg_mark_record(struct tg_filter *filter, uint64_t number)
{
	if (number)
		tg_extent_mark(&filter->extent, TG_MARK_RECORD, number, 0);
}

static inline bool is_stack(const struct tg_event *event)
{
	return event->type == TG_EVENT_STACK || event->type == TG_EVENT_USER_STACK;
}

/* judge.c: returns up to which thinning the record stays, or DROPPED. */
int tg_judge_record(struct tg_filter *filter, const struct step *step);
/* What a record begins must also end. Older frames would lead back without end. */
void tg_mark_new_frames(struct tg_filter *filter, const struct step *step);

/* terms.c: fills in what the result says of the file, before the first reading. */
void tg_filter_note_terms(struct tg_filter *filter);
