/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The regions that a program marked with tracegap.h. */
#pragma once

#include "analyzer/driver/query.h"
#include "model/measurements.h"

/* One group for each name, the one whose slowest is furthest above its median first. */
struct tg_region_group *tg_group_regions(const struct tg_recording *recording, size_t *count);

/* Sets those of the regions in the extremes of struct tg_analysis that the query calls for. */
void tg_find_extremes(const struct tg_recording *recording, const struct tg_query *query,
		      const struct tg_region *extremes[2]);

/*
 * Finds "[NAME:]WHICH" or "NAME", where WHICH is slowest, fastest, or a number from 1 in order of
 * start. A bare NAME means its slowest. recording may be NULL.
 */
struct tg_error *tg_find_region(const struct tg_recording *recording, const char *choice,
				const struct tg_region **ret);

/* Makes the region the window and, unless the query names a task, its thread the target. */
void tg_query_region(struct tg_query *query, const struct tg_region *region);
