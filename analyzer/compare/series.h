/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Collects the runs of `record --repeat` and sums them up. */
#pragma once

#include "model/series.h"

/* factor may be NULL. */
struct tg_series *tg_series_create(const struct tg_factor *factor);
void tg_series_destroy(struct tg_series *series);
TG_DEFINE_AUTO(tg_series)

/* Copies what it needs from a run with a timed result. */
void tg_series_add(struct tg_series *series, const struct tg_side *run, bool varied);

/* Call it once, after at least one run. */
void tg_series_sum_up(struct tg_series *series);
