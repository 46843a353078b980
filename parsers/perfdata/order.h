/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's records in a perf.data, in order of time. */
#pragma once

#include "parsers/perfdata/index.h"

/* Start with all but header and index zeroed. */
struct tg_perf_order {
	const struct tg_perf_header *header;
	const struct tg_perf_index *index;
	/* How many runs have been begun, and how many bytes of them given out. */
	size_t begun;
	uint64_t done;
	/* A binary heap of the runs under way, with the earliest next record on top. */
	struct tg_perf_turn *turns;
	size_t turn_count;
	/* The record on top has been given out. */
	bool given;
};

/* *ret lasts until the next call, and is NULL at the end. */
struct tg_error *tg_perf_order_next(struct tg_perf_order *order, const struct tg_perf_record **ret);

/* Goes back to the start, and frees all that it holds. */
void tg_perf_order_reset(struct tg_perf_order *order);
