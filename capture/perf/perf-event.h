/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the name of an event to what perf_event_open() takes, on the PMUs of this machine. */
#pragma once

#include <linux/perf_event.h>

#include "core/cpuset.h"
#include "model/counters.h"

#define TG_MACHINE_CLEARS "machine_clears.memory_ordering"
#define TG_MAX_CORE_PMUS 4

/* A hybrid CPU has a PMU for each kind of core, and an event must be opened on each. */
struct tg_core_pmus {
	uint32_t types[TG_MAX_CORE_PMUS];
	size_t count; /* 0 unless the CPU is hybrid */
};

/* Finds those that serve any of the CPUs. root is as in capture/host/sysroot.h. */
struct tg_core_pmus tg_find_core_pmus(const char *root, const struct tg_cpuset *cpus);

/*
 * Fills in the type, configuration and modes. Fails with ENOENT for an event that tracegap
 * knows and this CPU lacks, and with no errno for a name that means nothing.
 */
struct tg_error *tg_encode_event(const char *root, const char *spelling,
				 struct perf_event_attr *attr);

/* Aims an event at one PMU of a hybrid CPU. False if it is of a type that names its own PMU. */
bool tg_aim_event(struct perf_event_attr *attr, uint32_t pmu_type);
