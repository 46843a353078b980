/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a recording's counters and regions add to its report. */
#pragma once

#include "model/comparison.h"
#include "model/spread.h"

/* The ways into the kernel that the trace of a whole recording shows. */
struct tg_transitions {
	/* The target's own, from user mode. */
	int64_t interrupts, faults, syscalls;
	/* On its CPU, whatever ran there and without NMIs: what /proc/interrupts counts too. */
	int64_t cpu_interrupts;
};

/* The regions of one name. Indexes are into the recording's. */
struct tg_region_group {
	const char *name;
	struct tg_spread spread;
	size_t fastest, slowest;
};

/* Borrows from the source and from the analysis that it belongs to. */
struct tg_measurements {
	const struct tg_analysis *analysis;
	/* One for each result; NULL if the window is only part of the recording. */
	struct tg_transitions *transitions;

	struct tg_region_group *groups;
	size_t group_count;
	/* The region that is the window, or NULL. */
	const struct tg_region *selected;
	/* The first group's fastest against its slowest, or NULL; and the two as its sides see
	 * them. */
	struct tg_comparison *comparison;
	struct tg_analysis extremes[2];
};

static inline int64_t tg_region_duration(const struct tg_region *region)
{
	return region->end_ns - region->start_ns;
}
