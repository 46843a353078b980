/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether something recurs regularly. */
#pragma once

#include <stdint.h>

#define TG_SAMPLED_INTERVALS 16

/* The median of the first intervals is the candidate, and all of them then vote on it. */
struct tg_rhythm {
	int64_t sample[TG_SAMPLED_INTERVALS];
	int64_t intervals, sum, candidate, matches, matching_sum;
	int64_t skips; /* intervals of at least one and a half times the candidate */
};

void tg_rhythm_add(struct tg_rhythm *rhythm, int64_t interval);
/* These end the vote, and give 0 if there is no period. A loop keeps its period when it skips. */
int64_t tg_rhythm_period(struct tg_rhythm *rhythm);
int64_t tg_rhythm_loop_period(struct tg_rhythm *rhythm);
