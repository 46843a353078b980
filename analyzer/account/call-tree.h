/* The latest function records of a CPU, from which a long interruption gets its call tree. */
#pragma once

#include "model/result.h"

#define TG_KEPT_CALLS 4096

struct tg_call_record {
	int64_t time;
	uint64_t frame;
	const struct tg_name *function, *caller;
};

struct tg_calls {
	struct tg_call_record *ring; /* allocated on first use */
	uint64_t count;
};

static inline void tg_calls_add(struct tg_calls *calls, const struct tg_event *event, int64_t time,
				uint64_t frame)
{
	if (!calls->ring)
		calls->ring = tg_realloc(NULL, TG_KEPT_CALLS, sizeof(*calls->ring));
	calls->ring[calls->count++ % TG_KEPT_CALLS] =
		(struct tg_call_record){ time, frame, event->name, event->call.caller };
}

/* Fills in the calls and hot functions of an interruption, which was that frame. */
void tg_calls_profile(const struct tg_calls *calls, uint64_t frame,
		      struct tg_interruption *interruption);
