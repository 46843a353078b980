/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What `spikes` hands from layer to layer. A sample is the distance between two
 * consecutive reads of the cycle counter, so the samples cover the run without a hole.
 */
#pragma once

#include "model/result.h"

enum tg_fence {
	TG_FENCE_LFENCE,
	TG_FENCE_CPUID,
	TG_FENCE_ISB,
	TG_FENCES,
};

/* As --fence and JSON spell it. */
static inline const char *tg_fence_key(enum tg_fence fence)
{
	return (const char *[]){ "lfence", "cpuid", "isb" }[fence];
}

/* Each short sample has a bin of its own. Above that, a bin is a thousandth of its value wide. */
enum {
	TG_BIN_BITS = 10,
	TG_EXACT_TICKS = 2 << TG_BIN_BITS,
	TG_BINS = (64 - TG_BIN_BITS) << TG_BIN_BITS
};

static inline size_t tg_bin_of(uint64_t ticks)
{
	int shift = 63 - __builtin_clzll(ticks | TG_EXACT_TICKS / 2) - TG_BIN_BITS;

	return ((size_t)shift << TG_BIN_BITS) + (size_t)(ticks >> shift);
}

/* The least value in a bin. */
static inline int64_t tg_bin_floor(size_t bin)
{
	size_t shift = bin < TG_EXACT_TICKS ? 0 : (bin >> TG_BIN_BITS) - 1;

	return (int64_t)((bin - (shift << TG_BIN_BITS)) << shift);
}

/* One run of the timing loop. */
struct tg_timing {
	int cpu;
	int32_t pid;
	enum tg_fence fence;
	int64_t hz, threshold_ns;
	/* On the trace's clock, to within clock_error, as are the spikes. */
	struct tg_span window;
	int64_t clock_error;

	/* In ticks. The bins hold neither extreme exactly, unless it is short. */
	int64_t bins[TG_BINS];
	int64_t sum, long_min, long_max;

	int64_t spike_count, spike_ns;
	/* Those of them that came too fast to be kept. */
	int64_t dropped_count, dropped_ns;

	/* What the machine counted meanwhile, or TG_UNKNOWN. */
	int64_t smi_count, halted_ns, steal_ns, guest;
	/* There was no other CPU for the rest of tracegap. */
	bool crowded;
};

/* A sample that reached the threshold. */
struct tg_spike {
	struct tg_span span;
	int64_t ticks;
};

/* The spikes in order of time. There may be more than fit in memory. */
struct tg_spike_source {
	bool (*next)(void *context, struct tg_spike *spike);
	void (*rewind)(void *context);
	void *context;
};

/* In ticks. */
struct tg_distribution {
	int64_t count, min, median, max;
	double mean, deviation;
	int64_t histogram[TG_HISTOGRAM_BUCKETS]; /* with the buckets of a result's */
};

struct tg_judged_spike {
	struct tg_spike spike;
	/* If so, these name the cause with the largest part of it, which may be hidden. */
	bool explained;
	enum tg_kind kind;
	const struct tg_name *name;
	struct tg_sender sender;
};

enum tg_suspect {
	TG_SUSPECT_HYPERVISOR,
	TG_SUSPECT_SMI,
	TG_SUSPECT_FREQUENCY,
	TG_SUSPECTS,
};

enum tg_suspicion {
	TG_SUSPICION_UNKNOWN,
	TG_SUSPICION_SEEN,
	TG_SUSPICION_RULED_OUT,
};

struct tg_spike_findings {
	/* Both NULL without a trace. The result is the loop's, and covers more than its spikes. */
	struct tg_analysis *analysis;
	const struct tg_result *result;
	/* What ran in the spikes, most time first. With unexplained_ns they sum to the spikes'
	 * time. */
	struct tg_cause *causes;
	size_t cause_count;
	/* Spikes, by the cause of their largest part. */
	int64_t traced_count, hidden_count, unexplained_count;
	int64_t hidden_ns, unexplained_ns;
	/* Interruptions in the trace that made no spike. */
	int64_t brief_count;
	struct tg_judged_spike *longest; /* longest first */
	size_t listed;
	/* Of what may lie behind the hidden time. */
	enum tg_suspicion suspicions[TG_SUSPECTS];
	struct tg_distribution samples;
};
