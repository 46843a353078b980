// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/spikes/ticks.h"

#include <math.h>

#include "capture/host/signals.h"

/* An interrupt can spoil one attempt, but hardly all. */
enum { ATTEMPTS = 8 };

struct tg_anchor tg_anchor_now(void)
{
	struct tg_anchor best = { .error_ns = INT64_MAX };

	for (int i = 0; i < ATTEMPTS; i++) {
		int64_t before = tg_now();
		uint64_t ticks = tg_ticks(TG_FENCE_DEFAULT);
		int64_t half = (tg_now() - before) / 2;

		if (half < best.error_ns)
			best = (struct tg_anchor){ ticks, before + half, half };
	}
	return best;
}

double tg_anchor_rate(struct tg_anchor earlier, struct tg_anchor later)
{
	return (double)(later.ticks - earlier.ticks) * TG_SECOND / (double)(later.ns - earlier.ns);
}

int64_t tg_anchor_time(struct tg_anchor earlier, struct tg_anchor later, uint64_t ticks)
{
	double ahead = (double)(int64_t)(ticks - later.ticks);

	return later.ns + llround(ahead * TG_SECOND / tg_anchor_rate(earlier, later));
}
