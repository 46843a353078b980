/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Regression or noise: whether the program or its surroundings made B slower than A. */
#pragma once

#include "model/comparison.h"

/* The parts sum to the run's time. It must have a timed result. */
struct tg_split tg_split_run(const struct tg_side *run);

/* Sets the split and the judgement. limit is the share by which B may be slower. */
void tg_judge(struct tg_comparison *comparison, double limit);
