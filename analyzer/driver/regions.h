/* The regions that a program marked with tracegap.h. */
#pragma once

#include "analyzer/driver/analyze.h"
#include "model/measurements.h"

/* One group for each name, the one whose slowest is furthest above its median first. */
struct tg_region_group *tg_group_regions(const struct tg_recording *recording, size_t *count);

/*
 * Finds "[NAME:]WHICH" or "NAME", where WHICH is slowest, fastest, or a number from 1 in order of
 * start. A bare NAME means its slowest. recording may be NULL.
 */
struct tg_error *tg_find_region(const struct tg_recording *recording, const char *choice,
				const struct tg_region **ret);

/* Makes the region the window and, unless the query names a task, its thread the target. */
void tg_query_region(struct tg_query *query, const struct tg_region *region);
