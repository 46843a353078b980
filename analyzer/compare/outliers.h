/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which runs under hyperfine, make or a shell loop were slow, and what set each apart. */
#pragma once

#include "model/outliers.h"

/* NULL if the analysis has no runs, or cannot time them. */
struct tg_outliers *tg_outliers_find(const struct tg_analysis *analysis);
void tg_outliers_destroy(struct tg_outliers *outliers);
TG_DEFINE_AUTO(tg_outliers)
