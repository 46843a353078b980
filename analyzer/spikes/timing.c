// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/spikes/timing.h"

#include <math.h>

/* The TSC and the reference cycles are read one after the other. */
#define HALT_NOISE (5 * TG_US)

/* A bin's floor, but the lowest and the highest long sample are known exactly. */
static int64_t value_of(const struct tg_timing *timing, size_t bin)
{
	if (bin >= TG_EXACT_TICKS && bin == tg_bin_of((uint64_t)timing->long_max))
		return timing->long_max;
	if (bin >= TG_EXACT_TICKS && bin == tg_bin_of((uint64_t)timing->long_min))
		return timing->long_min;
	return tg_bin_floor(bin);
}

struct tg_distribution tg_timing_distribution(const struct tg_timing *timing)
{
	struct tg_distribution samples = {};
	double squares = 0;
	int64_t seen = 0;

	for (size_t bin = 0; bin < TG_BINS; bin++)
		samples.count += timing->bins[bin];
	samples.mean = (double)timing->sum / (double)samples.count;

	for (size_t bin = 0; seen < samples.count; bin++) {
		int64_t count = timing->bins[bin], value = value_of(timing, bin);

		if (!count)
			continue;
		if (!seen)
			samples.min = bin < TG_EXACT_TICKS ? value : timing->long_min;
		if (2 * seen < samples.count)
			samples.median = value;
		samples.max = value;
		samples.histogram[63 - __builtin_clzll((uint64_t)value | 1)] += count;
		squares += (double)count * pow((double)value - samples.mean, 2);
		seen += count;
	}
	samples.deviation = sqrt(squares / (double)samples.count);
	return samples;
}

enum tg_suspicion tg_timing_suspicion(const struct tg_timing *timing, enum tg_suspect suspect,
				      int64_t hidden_ns)
{
	if (suspect == TG_SUSPECT_HYPERVISOR) {
		if (timing->steal_ns > 0)
			return TG_SUSPICION_SEEN;
		/* Steal comes in hundredths of a second, if at all: none proves nothing. */
		return timing->guest == 0 ? TG_SUSPICION_RULED_OUT : TG_SUSPICION_UNKNOWN;
	}
	/* A guest does not see the host's SMIs, and its cycles stop whenever the host runs. */
	if (timing->guest != 0)
		return TG_SUSPICION_UNKNOWN;
	if (suspect == TG_SUSPECT_SMI) {
		if (timing->smi_count == TG_UNKNOWN)
			return TG_SUSPICION_UNKNOWN;
		return timing->smi_count ? TG_SUSPICION_SEEN : TG_SUSPICION_RULED_OUT;
	}
	/* Far more than the spikes could hold means that the two count at different rates. */
	if (timing->halted_ns == TG_UNKNOWN ||
	    timing->halted_ns > 2 * timing->spike_ns + HALT_NOISE)
		return TG_SUSPICION_UNKNOWN;
	if (timing->halted_ns > HALT_NOISE)
		return TG_SUSPICION_SEEN;
	return hidden_ns > 2 * HALT_NOISE ? TG_SUSPICION_RULED_OUT : TG_SUSPICION_UNKNOWN;
}
