/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the formats that draw a timeline say about it. */
#pragma once

#include "model/timeline.h"

/* Why there is none, or NULL if there is. */
const char *tg_timeline_absence(const struct tg_timeline *timeline);

/* "2 interruptions and 9 other slices, ...", or NULL if it is whole. The caller frees it. */
char *tg_timeline_omissions(const struct tg_timeline *timeline);

/* Whether each lane is in one state throughout, with nothing to draw on it. */
bool tg_timeline_is_blank(const struct tg_timeline *timeline);

/* The lane of the thread that ended a sleep, or -1. */
int tg_timeline_waker(const struct tg_timeline *timeline, const struct tg_interval *slice);
