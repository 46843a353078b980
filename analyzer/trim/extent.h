/* Where in a trace the records lie that a result rests on. Events are numbered from 1. */
#pragma once

#include "analyzer/account/watch.h"

struct tg_mark {
	UT_hash_handle hh;
	int64_t key[2];
};

struct tg_extent {
	/* On the target's CPU: from first to last, but for those between pause and resume. */
	uint64_t first, pause, resume, last;
	/* Earlier records that still hold: why the tick runs, and that the target is real-time. */
	uint64_t tick_stop, departure;
	/* Senders by CPU and time, and by serial the episodes that they sent from. */
	struct tg_mark *senders, *episodes;
	/* The tasks at the end of the trace. */
	struct tg_tasks tasks;
};

/* A reading under a settled plan, one event at a time. */
struct tg_replay {
	struct tg_source *source;
	const struct tg_plan *plan;
	const struct tg_result *result;
	struct tg_roles roles;
	/* These three are valid during a reading. */
	struct tg_pass *pass;
	struct tg_watch *watch;
	uint64_t number;
};

/* step() passes each event to tg_pass_feed(), and returns whether to go on. The end is NULL. */
struct tg_error *tg_replay_run(struct tg_replay *replay, const struct tg_observer *observer,
			       bool (*step)(void *context, const struct tg_event *event),
			       void *context);

struct tg_error *tg_extent_find(struct tg_extent *extent, struct tg_replay *replay,
				size_t max_senders);
void tg_extent_deinit(struct tg_extent *extent);

/* Whether the event, which the CPU has just been fed, is one of the senders. */
bool tg_extent_has_sender(const struct tg_extent *extent, const struct tg_cpu *cpu,
			  const struct tg_event *event);
bool tg_extent_has_episode(const struct tg_extent *extent, const struct tg_episode *episode);
