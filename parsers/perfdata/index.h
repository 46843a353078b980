/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * perf copies each CPU's buffer in turn, so its file is a series of runs that are in order of time
 * and overlap. One look through the file finds them; merging them then takes a few pages for each
 * CPU, where sorting perf's rounds would hold two whole buffers of each.
 */
#pragma once

#include "parsers/perfdata/record.h"

/* Records of the kernel, one after another and in order of time. */
struct tg_perf_run {
	uint64_t time; /* of the first */
	uint64_t start, end;
	struct tg_binary *binary;
};

/* Start with it zeroed. */
struct tg_perf_index {
	/* By time. */
	struct tg_perf_run *runs;
	size_t run_count;
	uint64_t size; /* of all runs */
	/* What the compressed records hold; its file is NULL if there are none. */
	struct tg_binary expanded;
	/* Records that perf counted as lost, beyond those that a PERF_RECORD_LOST places. */
	int64_t unplaced_losses;
	/* Why the records end early, or NULL. */
	struct tg_error *damage;
	/* By CPU + 1, the time of its last record. */
	uint64_t last_times[TG_MAX_CPUS + 1];
};

/* Also completes the header. Deinitialise the index after even a failure. */
struct tg_error *tg_perf_index_build(struct tg_perf_header *header, struct tg_perf_index *index);
void tg_perf_index_deinit(struct tg_perf_index *index);
