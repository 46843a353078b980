/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The timing loop of `spikes`. It has a process of its own: in a thread, every munmap()
 * of the recorder would interrupt it with a TLB shootdown.
 */
#pragma once

#include "capture/spikes/ticks.h"

#define TG_LOOP_COMM "tracegap-loop"
#define TG_LOOP_RING (1 << 16)
#define TG_CACHE_LINE __attribute__((aligned(128)))

struct tg_loop_options {
	int cpu;
	enum tg_fence fence;
	int64_t duration_ns, count; /* 0 is no limit */
	int64_t threshold_ns; /* 0 picks one */
};

struct tg_raw_spike {
	uint64_t end, ticks;
};

/* The memory that both processes share. */
struct tg_loop {
	/* Written by the parent. The loop reads stop at each sample, so nothing else is near it. */
	_Atomic bool stop TG_CACHE_LINE;
	_Atomic uint64_t tail TG_CACHE_LINE;

	/* The anchor and the rate are valid once started is set. */
	_Atomic bool started TG_CACHE_LINE;
	struct tg_anchor anchor;
	int64_t hz;
	_Atomic uint64_t head;
	struct tg_raw_spike ring[TG_LOOP_RING];

	/* Valid once the process has ended. The parent adds the spikes that went through the ring.
	 */
	struct tg_timing timing;
	int64_t dropped_ticks;
	char error[256];
};

/* The body of the loop's process. */
struct tg_error *tg_loop_run(struct tg_loop *loop, const struct tg_loop_options *options);
