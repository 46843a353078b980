/* SPDX-License-Identifier: GPL-2.0-or-later */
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

/* The first of the events is at time, and the others at their own. */
void tg_calls_add(struct tg_calls *calls, const struct tg_event *events, size_t count, int64_t time,
		  uint64_t frame);

/* Fills in the calls and hot functions of an interruption, which was that frame. */
void tg_calls_profile(const struct tg_calls *calls, uint64_t frame,
		      struct tg_interruption *interruption);
