/* What the formats that draw a timeline say about it. */
#pragma once

#include "model/timeline.h"

/* Why there is none, or NULL if there is. */
const char *tg_timeline_absence(const struct tg_timeline *timeline);

/* "2 interruptions and 9 other slices, ...", or NULL if it is whole. The caller frees it. */
char *tg_timeline_omissions(const struct tg_timeline *timeline);
