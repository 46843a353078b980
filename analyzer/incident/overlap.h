/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Joins stalls that overlap into incidents. A stall is known at its end, so they come in any order.
 */
#pragma once

#include "model/incident.h"

/* Start with the first three members set, and the rest zero. */
struct tg_overlaps {
	/* A stall that overlaps an incident already handed out must outlast that by more. */
	int64_t limit;
	void (*on_incident)(void *context, const struct tg_incident *incident);
	void *context;

	struct tg_incident *pending; /* in order of time */
	size_t count;
	struct tg_span last; /* of the last one handed out */
	int64_t handed_out;
};

void tg_overlaps_add(struct tg_overlaps *overlaps, const struct tg_stall *stall);

/* Of the incidents up to now, hands out those that ended before settled or began before overdue. */
void tg_overlaps_release(struct tg_overlaps *overlaps, int64_t now, int64_t settled,
			 int64_t overdue);

void tg_overlaps_deinit(struct tg_overlaps *overlaps);
