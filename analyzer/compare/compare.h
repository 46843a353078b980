/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets two runs against each other. */
#pragma once

#include "model/comparison.h"

/* Fails if the runs have no measure in common. The comparison borrows what they do. */
struct tg_error *tg_compare(struct tg_side a, struct tg_side b, struct tg_comparison **ret);

/*
 * The run of an analysis: that of its target. whole says that the window was
 * not narrowed, so that a recording's counters belong to it.
 */
struct tg_side tg_side_of(const char *name, const struct tg_analysis *analysis, bool whole);

/* Makes the run the life of its target, instead of that of the recorded command. */
void tg_side_narrow_to_task(struct tg_side *run);
