/* Sets two runs against each other. */
#pragma once

#include "model/comparison.h"

/* Fails if the runs have no measure of time in common. The comparison borrows what they do. */
struct tg_error *tg_compare(struct tg_side a, struct tg_side b, struct tg_comparison **ret);

/*
 * The run of an analysis: its target with the most user time. whole says that the window was
 * not narrowed, so that a recording's counters belong to it.
 */
struct tg_side tg_side_of(const char *name, const struct tg_analysis *analysis, bool whole);
