/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds the run of consecutive gaps whose span is nearest to a duration. It may span unknown time:
 * that is often where the program was slowed, and a place beside it would pass for undisturbed.
 */
#pragma once

#include "model/result.h"

#define TG_RUNTIME_PLACES 8

struct tg_runtime_search {
	int64_t wanted;
	/* The starts of the gaps at which a run may yet begin are starts[first] to starts[count -
	 * 1]. */
	int64_t *starts;
	size_t first, count, capacity;
	/* Places that do not overlap, best first. */
	struct tg_span places[TG_RUNTIME_PLACES + 1];
	size_t place_count;
};

void tg_runtime_search_deinit(struct tg_runtime_search *search);
void tg_runtime_search_add(struct tg_runtime_search *search, struct tg_span gap);

/* How many places, the best included, fit about equally well. */
size_t tg_runtime_search_ties(const struct tg_runtime_search *search);
