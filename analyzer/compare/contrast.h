/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Judges many runs of B against many of A. */
#pragma once

#include "model/contrast.h"

/* Sets the changes and the judgement. */
void tg_contrast_judge(struct tg_contrast *contrast);

/* The times of a run with a timed result. */
struct tg_run_times tg_times_of(const struct tg_side *run);
