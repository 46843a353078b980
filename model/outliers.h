/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runs of a launcher's child that took clearly longer than the rest, and what each had. */
#pragma once

#include "model/result.h"
#include "model/spread.h"

#define TG_MAX_EXTRAS 3

/* Something of which a run had more than the typical one. */
struct tg_extra {
	enum tg_extra_type {
		TG_EXTRA_CAUSE,
		TG_EXTRA_WAIT,
		TG_EXTRA_USER, /* time in user mode */
		TG_EXTRA_UNKNOWN, /* also the time before and after its busiest thread */
	} type;
	const struct tg_cause *cause;
	const struct tg_wait *wait;
	/* How much more. TG_UNKNOWN for what has no count, and for a cause that cannot be timed. */
	int64_t count, time;
};

struct tg_outlier {
	const struct tg_child_run *run;
	int64_t excess; /* over the median */
	/* Most time first. None if it, or every typical run, lacks a result. */
	struct tg_extra extras[TG_MAX_EXTRAS];
	size_t extra_count;
};

/* Borrows from the analysis. */
struct tg_outliers {
	struct tg_spread spread; /* of all runs */
	int64_t limit; /* a longer run is an outlier */
	const struct tg_child_run
		*typical; /* nearest to the median of those with a result; or NULL */
	struct tg_outlier *items; /* slowest first */
	size_t count;
};
