/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts what can stop a CPU behind the kernel's back. For a thread that is pinned to that CPU. */
#pragma once

#include "model/timing.h"

enum { TG_STALL_SMI, TG_STALL_TSC, TG_STALL_REF_CYCLES, TG_STALL_EVENTS };

struct tg_stall_counters {
	int cpu;
	int fds[TG_STALL_EVENTS];
	int64_t before[TG_STALL_EVENTS], steal_before;
};

/* What the machine lacks or refuses ends up as TG_UNKNOWN. Opening interrupts every CPU. */
void tg_stall_counters_init(struct tg_stall_counters *counters, int cpu);
void tg_stall_counters_start(struct tg_stall_counters *counters);

/* Needs the timing's rate, fills in its counts, and closes the counters. */
void tg_stall_counters_finish(struct tg_stall_counters *counters, struct tg_timing *timing);
