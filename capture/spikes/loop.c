// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/spikes/loop.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "capture/host/placement.h"
#include "capture/host/signals.h"
#include "capture/spikes/stalls.h"

#define DEFAULT_THRESHOLD (5 * TG_US)
/* Also lets the tick stop, and the frequency settle. */
#define CALIBRATION (50 * TG_MS)

enum { REHEARSALS = 256 };

struct limits {
	uint64_t count, duration, threshold;
};

/* A sanitizer's shadow memory would fault. */
#define IN_THE_LOOP __attribute__((no_sanitize("address", "undefined")))

static IN_THE_LOOP void note_long_sample(struct tg_loop *loop, struct tg_raw_spike sample,
					 uint64_t threshold)
{
	struct tg_timing *timing = &loop->timing;
	int64_t ticks = (int64_t)sample.ticks;

	/* The counter of a migrated guest can step back. */
	if (ticks < 0) {
		timing->bins[0]++;
		return;
	}
	timing->bins[tg_bin_of(sample.ticks)]++;
	if (!timing->long_min || ticks < timing->long_min)
		timing->long_min = ticks;
	if (ticks > timing->long_max)
		timing->long_max = ticks;
	if (sample.ticks < threshold)
		return;

	uint64_t head = atomic_load_explicit(&loop->head, memory_order_relaxed);

	if (head - atomic_load_explicit(&loop->tail, memory_order_acquire) < TG_LOOP_RING) {
		loop->ring[head % TG_LOOP_RING] = sample;
		atomic_store_explicit(&loop->head, head + 1, memory_order_release);
	} else {
		timing->dropped_count++;
		loop->dropped_ticks += ticks;
	}
}

/* Each read ends one sample and starts the next. Returns the last. */
static IN_THE_LOOP __attribute__((noinline)) uint64_t
spin(struct tg_loop *loop, enum tg_fence fence, struct limits limits)
{
	uint64_t usual = limits.threshold < TG_EXACT_TICKS ? limits.threshold : TG_EXACT_TICKS;
	uint64_t first = tg_ticks(fence), last = first;

	do {
		uint64_t now = tg_ticks(fence), ticks = now - last;

		last = now;
		if (__builtin_expect(ticks < usual, true))
			loop->timing.bins[ticks]++;
		else
			note_long_sample(loop, (struct tg_raw_spike){ now, ticks },
					 limits.threshold);
	} while (--limits.count && last - first < limits.duration &&
		 !atomic_load_explicit(&loop->stop, memory_order_relaxed));
	loop->timing.sum = (int64_t)(last - first);
	return last;
}

/* Runs every instruction and writes every page, so that none can fault. Returns the least sample.
 */
static int64_t rehearse(struct tg_loop *loop, enum tg_fence fence)
{
	size_t bin = 0;

	mlockall(MCL_CURRENT);
	memset(loop->ring, 0, sizeof(loop->ring));
	spin(loop, fence, (struct limits){ REHEARSALS, UINT64_MAX, 0 });
	loop->head = 0;
	while (!loop->timing.bins[bin])
		bin++;
	memset(&loop->timing, 0, sizeof(loop->timing));
	loop->dropped_ticks = 0;
	return tg_bin_floor(bin);
}

static uint64_t to_ticks(const struct tg_loop *loop, int64_t ns)
{
	return (uint64_t)fmin(ceil((double)ns * (double)loop->hz / TG_SECOND), (double)TG_TIME_MAX);
}

/* Near the time of an ordinary sample, spikes would mean nothing and fill a disk. */
static struct tg_error *choose_threshold(int64_t wanted, int64_t least_ns, int64_t *threshold)
{
	*threshold = wanted ? wanted : DEFAULT_THRESHOLD;
	while (!wanted && *threshold < 4 * least_ns)
		*threshold *= 2;
	if (*threshold < 2 * least_ns)
		return tg_error(TG_ERR_HOST,
				"even the quickest sample takes about %s here, so --threshold must "
				"be at least %s",
				tg_duration(least_ns).text, tg_duration(2 * least_ns).text);
	return NULL;
}

struct tg_error *tg_loop_run(struct tg_loop *loop, const struct tg_loop_options *options)
{
	struct tg_timing *timing = &loop->timing;
	struct tg_cpuset cpus = {};
	struct tg_stall_counters counters;

	tg_cpuset_add(&cpus, options->cpu);
	TG_TRY(tg_pin_child(&cpus));
	tg_stall_counters_init(&counters, options->cpu);

	int64_t least = rehearse(loop, options->fence);
	struct tg_anchor origin = tg_anchor_now();

	while (tg_now() < origin.ns + CALIBRATION)
		;
	tg_stall_counters_start(&counters);
	loop->anchor = tg_anchor_now();
	loop->hz = llround(tg_anchor_rate(origin, loop->anchor));
	TG_TRY(choose_threshold(options->threshold_ns, tg_ticks_to_ns(least + 1, loop->hz),
				&timing->threshold_ns));

	struct limits limits = {
		.count = options->count ? (uint64_t)options->count : UINT64_MAX,
		.duration =
			to_ticks(loop, options->duration_ns ? options->duration_ns : TG_TIME_MAX),
		.threshold = to_ticks(loop, timing->threshold_ns),
	};

	loop->started = true;

	uint64_t last = spin(loop, options->fence, limits);
	struct tg_anchor end = tg_anchor_now();

	timing->hz = llround(tg_anchor_rate(origin, end));
	tg_stall_counters_finish(&counters, timing);
	timing->window = (struct tg_span){
		tg_anchor_time(origin, loop->anchor, last - (uint64_t)timing->sum),
		tg_anchor_time(origin, end, last),
	};
	return NULL;
}
