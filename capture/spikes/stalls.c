// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/spikes/stalls.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/doctor/check.h"
#include "capture/host/sysroot.h"
#include "capture/perf/perf-event.h"

static const char *const event_names[] = {
	[TG_STALL_SMI] = TG_SMI,
	[TG_STALL_TSC] = TG_TSC,
	[TG_STALL_REF_CYCLES] = TG_REF_CYCLES,
};

void tg_stall_counters_init(struct tg_stall_counters *counters, int cpu)
{
	counters->cpu = cpu;
	for (int i = 0; i < TG_STALL_EVENTS; i++) {
		struct perf_event_attr attr = {};
		TG_AUTO(tg_error) *lacking = tg_encode_event("", event_names[i], &attr);

		/* Never multiplexed: that would take a timer, and miss part of the run. */
		attr.pinned = 1;
		counters->fds[i] = lacking ? -1 :
					     (int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1,
							  PERF_FLAG_FD_CLOEXEC);
	}
}

static void read_events(const struct tg_stall_counters *counters, int64_t values[TG_STALL_EVENTS])
{
	for (int i = 0; i < TG_STALL_EVENTS; i++)
		if (counters->fds[i] < 0 ||
		    read(counters->fds[i], &values[i], sizeof(*values)) != sizeof(*values))
			values[i] = TG_UNKNOWN;
}

/* The eighth number of the CPU's line. */
static int64_t read_steal_ns(int cpu)
{
	TG_FREE char *stat = tg_sysroot_read("", "/proc/stat");
	TG_FREE char *label = tg_format("\ncpu%d ", cpu);
	const char *line = stat ? strstr(stat, label) : NULL;
	long long ticks;

	if (!line || sscanf(line, "%*s %*u %*u %*u %*u %*u %*u %*u %lld", &ticks) != 1)
		return TG_UNKNOWN;
	return tg_ticks_to_ns(ticks, sysconf(_SC_CLK_TCK));
}

void tg_stall_counters_start(struct tg_stall_counters *counters)
{
	counters->steal_before = read_steal_ns(counters->cpu);
	read_events(counters, counters->before);
}

static int64_t difference(int64_t more, int64_t less)
{
	if (more == TG_UNKNOWN || less == TG_UNKNOWN)
		return TG_UNKNOWN;
	return more > less ? more - less : 0;
}

void tg_stall_counters_finish(struct tg_stall_counters *counters, struct tg_timing *timing)
{
	int64_t counts[TG_STALL_EVENTS];
	int flag;

	read_events(counters, counts);
	for (int i = 0; i < TG_STALL_EVENTS; i++) {
		counts[i] = difference(counts[i], counters->before[i]);
		if (counters->fds[i] >= 0)
			close(counters->fds[i]);
	}

	int64_t halted = difference(counts[TG_STALL_TSC], counts[TG_STALL_REF_CYCLES]);

	timing->halted_ns = halted == TG_UNKNOWN ? halted : tg_ticks_to_ns(halted, timing->hz);
	timing->smi_count = counts[TG_STALL_SMI];
	timing->steal_ns = difference(read_steal_ns(counters->cpu), counters->steal_before);
	flag = tg_cpu_flag("", "hypervisor");
	timing->guest = flag < 0 ? TG_UNKNOWN : flag;
}
