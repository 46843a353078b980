/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to analyse. */
#pragma once

#include "analyzer/account/observer.h"

/* Start from TG_QUERY_DEFAULT. Times are in the input's unit. */
struct tg_query {
	int cpu;
	int32_t pid;
	const char *comm;
	/* One result for each CPU, instead of one in all. */
	bool all;
	int64_t from, to, runtime;
	int64_t late; /* a longer wake-up is late */
	const struct tg_region *region; /* that from and to are those of, or NULL */
	bool compares_regions; /* see extremes in struct tg_analysis */
	const char *arch;
	const char *lead_call; /* the target's syscall or fault that is known to lead, or NULL */
	/* How many of the longest gaps, interruptions and wake-ups to list. */
	size_t top;
	/* How many records nearly always show what was traced. It changes only the speed. */
	int64_t preview;
	const struct tg_observer *observer; /* costs one more reading */
	/* Called after each batch with how much of the current reading is done. */
	void (*progress)(double share);
};

#define TG_QUERY_DEFAULT                           \
	((struct tg_query){ .cpu = TG_NO_CPU,      \
			    .pid = TG_NO_PID,      \
			    .from = TG_UNKNOWN,    \
			    .to = TG_UNKNOWN,      \
			    .runtime = TG_UNKNOWN, \
			    .late = TG_LATE_NS,    \
			    .top = 10,             \
			    .preview = 100000 })
