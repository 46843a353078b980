/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Many runs of A against many of B: how much slower B is, and how sure that is. */
#pragma once

#include "model/comparison.h"

enum tg_run_measure {
	TG_RUN_TIME, /* from start to end */
	TG_RUN_OWN, /* that, less what others took */
	TG_RUN_CPU, /* on a CPU, summed over its tasks */
	TG_RUN_MEASURES,
};

/* The key of its list in JSON. */
static inline const char *tg_measure_list_key(enum tg_run_measure measure)
{
	return (const char *[]){ "times_ns", "own_ns", "cpu_ns" }[measure];
}

/* In nanoseconds, or TG_UNKNOWN. */
struct tg_run_times {
	int64_t ns[TG_RUN_MEASURES];
};

struct tg_run_set {
	struct tg_run_times *runs; /* in the order in which they ran */
	size_t count;
};

/* How much more B takes, as a share of A, with its 95 % confidence interval. */
struct tg_change {
	double median[2]; /* in nanoseconds; NAN, like the rest, if too few runs have the measure */
	double estimate;
	double low, high; /* NAN if the runs are too few for that confidence */
};

struct tg_contrast {
	const char *names[2];
	struct tg_run_set sets[2];
	/* The nth runs of A and B were neighbours, in an order that came from this; or TG_UNKNOWN.
	 */
	int64_t seed;
	double limit; /* the share by which B may be slower */

	struct tg_change changes[TG_RUN_MEASURES];
	enum tg_judgement judgement;
};

static inline bool tg_is_interleaved(const struct tg_contrast *contrast)
{
	return contrast->seed != TG_UNKNOWN;
}
