/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Several sources as one, by time. Nothing is sorted: each keeps the order of its own events. */
#pragma once

#include "model/source.h"

/* Sees each event, in merged order, with the index of its part. */
struct tg_merge_filter {
	/* False leaves the event out. */
	bool (*admit)(void *context, void *state, size_t part, const struct tg_event *event);
	void *context;
	/* The merge keeps this much state for admit(), and zeroes it for each reading. */
	size_t state_size;
};

/*
 * Adopts the parts, but not the array. At equal times an earlier part goes first, and
 * parts with no times follow one another. The filter may be NULL. The result's input is empty.
 */
struct tg_source *tg_merge_create(struct tg_source *const *parts, size_t count,
				  const struct tg_merge_filter *filter);
