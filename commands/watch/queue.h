/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The incidents that wait to be saved. Those of a storm are only counted. */
#pragma once

#include "commands/watch/save.h"

#define TG_MAX_QUEUED 64

/* Start with per_minute set, and the rest zero. */
struct tg_queue {
	int64_t per_minute; /* which may also come at once */
	int64_t paid_until; /* each incident takes its share of a minute, from here on */
	int64_t longest; /* of those that were let in since the storm began */
	int64_t skipped; /* since the last that was let in */
	struct tg_save_job jobs[TG_MAX_QUEUED];
	size_t first, count;
};

/* Returns whether it was let in. */
bool tg_queue_offer(struct tg_queue *queue, const struct tg_incident *incident);

/* The oldest if it had ended by that time, or NULL. It is valid until the next offer. */
const struct tg_save_job *tg_queue_take(struct tg_queue *queue, int64_t until_ns);
