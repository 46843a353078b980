/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Many runs of one command, and what their times show. */
#pragma once

#include "model/contrast.h"
#include "model/spread.h"

#define TG_MAX_RUNS 100000
#define TG_SERIES_BUCKETS 8

/* One thing that --vary changes in half of the runs. */
struct tg_factor {
	const char *name;
	/* Each completes "the runs ...": the control half, then the varied one. */
	const char *halves[2];
	/* What to do if it proves to matter. */
	const char *advice;
	/* Fails if this machine does not let it vary. */
	struct tg_error *(*check)(void);
	/* In the child. round counts the pairs of runs from 0. */
	struct tg_error *(*apply)(bool varied, size_t round);
};

/* Something that every run measured. */
struct tg_track {
	char *name;
	bool is_time;
	double *values; /* one for each run; NAN where it is missing */
	/* With the run time; NAN if it cannot be said. */
	double correlation;
	bool clear; /* the correlation is unlikely to be chance */
};

enum tg_effect {
	TG_EFFECT_NONE,
	TG_EFFECT_SHIFT, /* the typical time moved, and the spread did not */
	TG_EFFECT_SPREAD,
};

struct tg_trial {
	const struct tg_factor *factor; /* NULL if nothing was varied */
	int64_t seed; /* of the order within each pair */
	struct tg_spread halves[2];
	double p_spread, p_shift;
	enum tg_effect effect;
};

struct tg_series {
	size_t count;
	double *times; /* in the order of the runs */
	struct tg_run_times *details;
	bool *varied;
	size_t fastest, slowest;
	struct tg_track *tracks; /* after summing up, the closest first */
	size_t track_count;

	/* The rest is set by summing up. */
	struct tg_spread spread, modes[TG_MAX_MODES];
	size_t mode_count;
	/* Of equal width, from the least time to the greatest. */
	int64_t histogram[TG_SERIES_BUCKETS];
	struct tg_trial trial;
};
