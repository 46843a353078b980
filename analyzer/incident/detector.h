/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the stalls in a stream of events that has no end, in flat memory. */
#pragma once

#include "model/event.h"
#include "model/incident.h"
#include "model/recording.h"

/* A function that has a uprobe. */
struct tg_call_trigger {
	char *function;
	char *call_event, *return_event; /* without the second, each call is a moment */
	int64_t limit;
};

struct tg_detector_options {
	int64_t limit;
	unsigned int triggers; /* a bit for each enum tg_trigger that the limit applies to */
	bool counts_startup; /* what happens in a thread's execve and exit */
	/* How long an incident waits for stalls that overlap it and that the trace cannot show. */
	int64_t patience;
	const struct tg_call_trigger *calls;
	size_t call_count;

	/* Otherwise every user thread on the recording's CPUs is watched. */
	bool has_program;
	/* If set, the program is the first task to exec a file of this name. */
	const char *first_exec;
	/* It and its children are never watched. 0 in a pid namespace, where it is not known. */
	int32_t own_pid;

	void (*on_incident)(void *context, const struct tg_incident *incident);
	/* A stall is over that was handed out while it went on. May be NULL. */
	void (*on_recovery)(void *context, const struct tg_stall *stall);
	void *context;
};

struct tg_detector;

/* The recording says what is traced. The names must last until they are replaced. */
struct tg_detector *tg_detector_create(const struct tg_detector_options *options,
				       const struct tg_recording *recording,
				       struct tg_names *names);
void tg_detector_destroy(struct tg_detector *detector);

/* From now on the program is these tasks, and those that they fork. */
void tg_detector_set_program(struct tg_detector *detector, const int32_t *pids, size_t count);

/* Makes the program's tasks the recording's. */
void tg_detector_describe_program(const struct tg_detector *detector,
				  struct tg_recording *recording);

void tg_detector_feed(struct tg_detector *detector, const struct tg_event *events, size_t count);

/* The kernel's own count of all the records that it has lost. */
void tg_detector_count_lost(struct tg_detector *detector, int64_t total);

/* Nothing is known of any CPU until then. */
void tg_detector_skip(struct tg_detector *detector, int64_t until);

/* A signal, a mark or a region. A region counts if it is over the limit. */
void tg_detector_add(struct tg_detector *detector, enum tg_trigger trigger,
		     const struct tg_region *region);

/*
 * Every event up to now has been fed. Hands out the incidents that no stall can join any more, and
 * those that began before overdue, even if they go on. Returns whether any thread is held up.
 */
bool tg_detector_advance(struct tg_detector *detector, int64_t now, int64_t overdue);

/* Hands out all the rest. */
void tg_detector_finish(struct tg_detector *detector, int64_t now);

/* Starts again with another table of names, and with no knowledge of what each thread is doing. */
void tg_detector_rename(struct tg_detector *detector, struct tg_names *names);

const struct tg_stall_totals *tg_detector_totals(struct tg_detector *detector);
