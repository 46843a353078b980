// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/incident.h"

const int64_t tg_bounds[TG_BOUNDS] = {
	TG_US,	     3 * TG_US,	  10 * TG_US, 30 * TG_US,    100 * TG_US,
	300 * TG_US, TG_MS,	  3 * TG_MS,  10 * TG_MS,    30 * TG_MS,
	100 * TG_MS, 300 * TG_MS, TG_SECOND,  3 * TG_SECOND, 10 * TG_SECOND,
};

const char *tg_trigger_key(enum tg_trigger trigger)
{
	static const char *const keys[TG_TRIGGERS] = {
		[TG_TRIGGER_INTERRUPTION] = "interruption",
		[TG_TRIGGER_PREEMPTION] = "preemption",
		[TG_TRIGGER_WAIT] = "wait",
		[TG_TRIGGER_WAKEUP] = "wakeup",
		[TG_TRIGGER_REGION] = "region",
		[TG_TRIGGER_CALL] = "call",
		[TG_TRIGGER_MARK] = "mark",
		[TG_TRIGGER_SIGNAL] = "signal",
	};

	return keys[trigger];
}

void tg_buckets_add(struct tg_buckets *buckets, int64_t duration)
{
	int bucket = 0;

	while (bucket < TG_BOUNDS && duration > tg_bounds[bucket])
		bucket++;
	buckets->counts[bucket]++;
	buckets->total += duration;
}
