/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What any user may know of a run that nobody traced. What could not be read is TG_UNKNOWN. */
#pragma once

#include "model/recording.h"

/* By /proc/PID/schedstat, as of the last look before the thread ended. */
struct tg_thread_usage {
	int32_t pid;
	char comm[16];
	int cpu;
	int64_t running, waiting; /* on a CPU, and for one */
};

struct tg_usage {
	/* The machine, the command, the times, the counters, and the CPUs that it was seen on. */
	struct tg_recording *recording;
	/* By getrusage(), for COMMAND and the children that it waited for. */
	int64_t user, system, minor_faults, major_faults, voluntary, involuntary;
	/* What a hypervisor took from those CPUs. */
	int64_t stolen;
	struct tg_thread_usage *threads; /* the one that waited longest first */
	size_t thread_count;
	/* tracegap's own, which COMMAND starts in. */
	struct tg_recorded_cgroup cgroup;
};
