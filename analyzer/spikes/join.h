/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One walk through the spikes, in step with the occurrences of a trace. */
#pragma once

#include "model/timing.h"

/* Where the trace was not watching the loop run, in order of time. */
struct tg_blind_spots {
	struct tg_span *spans;
	size_t count;
};

struct tg_join;

/* Fills the findings, which start out zero. Borrows all but the source, which it rewinds. */
struct tg_join *tg_join_create(const struct tg_timing *timing, struct tg_spike_source spikes,
			       const struct tg_blind_spots *blind, size_t top,
			       struct tg_spike_findings *findings);
void tg_join_destroy(struct tg_join *join);
TG_DEFINE_AUTO(tg_join)

/* In the order in which they end. */
void tg_join_occurrence(struct tg_join *join, const struct tg_occurrence *occurrence);

/* Judges the spikes that are left, and hands the causes to the findings. */
void tg_join_finish(struct tg_join *join);
