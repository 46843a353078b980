/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When each thing happened, in bounded memory. A trace that has too many keeps
 * the longest of each cause and state, and merges the others into bins.
 */
#pragma once

#include "model/result.h"

/* A slice of a lane: a stretch of one state, or an occurrence of a cause. */
struct tg_interval {
	struct tg_span span;
	/* TG_STATES for an occurrence. A sleep has its wait's name, and its waker as sender. */
	enum tg_state state;
	enum tg_kind kind;
	const struct tg_name *name;
	const struct tg_cause *cause; /* its row in the result, or NULL */
	int64_t duration; /* as in struct tg_occurrence */
	struct tg_sender *sender; /* NULL if unknown */
	int64_t sent_time;
};

static inline bool tg_is_stretch(const struct tg_interval *slice)
{
	return slice->state != TG_STATES;
}

/* What was merged within one of the equal parts of a window. */
struct tg_bin {
	int64_t time[TG_STATES];
	int64_t interruptions;
	struct tg_interval longest; /* of those, without its sender */
};

/* One result. Its stretches and its bins together cover the window. */
struct tg_lane {
	const struct tg_result *result;
	struct tg_interval *slices; /* by start, an outer one first */
	size_t slice_count;
	struct tg_bin *bins; /* NULL if nothing was merged */
	int64_t bin_width;
};

struct tg_timeline {
	const struct tg_analysis *analysis;
	struct tg_lane *lanes; /* the target, then the other threads; by CPU for --all */
	size_t lane_count;
	size_t bins_per_lane;
	size_t slice_count;
	int64_t merged_interruptions, merged_others;
};

/* For all lanes together. All zero asks for no timeline. */
struct tg_timeline_limits {
	size_t lanes, slices, bins;
	bool by_cpu;
};
