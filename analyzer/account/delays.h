/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sums a thread's wake-ups and its waits, in memory that does not grow with their number. */
#pragma once

#include "analyzer/account/causes.h"
#include "analyzer/account/rhythm.h"

/* wakeups.c */
struct tg_wakeup_sums {
	struct tg_wakeups wakeups;
	struct tg_causes causes;
	/* Each bucket of the histogram in finer steps, once it is used. */
	int64_t *steps[TG_HISTOGRAM_BUCKETS];
	struct tg_rhythm rhythm;
	int64_t last_due;
	size_t top;
};

struct tg_wakeup_sums *tg_wakeup_sums_create(int64_t limit, size_t top);
void tg_wakeup_sums_destroy(struct tg_wakeup_sums *sums);
TG_DEFINE_AUTO(tg_wakeup_sums)
void tg_wakeup_sums_add(struct tg_wakeup_sums *sums, const struct tg_ended_wakeup *ended);
void tg_wakeup_sums_finish(struct tg_wakeup_sums *sums, const struct tg_roster *roster,
			   struct tg_wakeups *wakeups);

/* waits.c: span is the part of the wait that lies in the window. */
void tg_waits_add(struct tg_result *result, const struct tg_ended_wait *ended, struct tg_span span);
void tg_waits_finish(struct tg_result *result, const struct tg_roster *roster);

static inline int tg_bucket_of(int64_t duration)
{
	return 63 - __builtin_clzll((uint64_t)duration | 1);
}
