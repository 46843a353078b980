/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts events over a run without interrupting it: nothing samples, nothing is read until
 * the window has closed, and nothing is multiplexed, for which the kernel would run a timer
 * on the target. An event for which the PMU has no room goes uncounted, with a note.
 */
#pragma once

#include <sys/types.h>

#include "core/cpuset.h"
#include "model/counters.h"

#define TG_MAX_EXTRA_EVENTS 32

struct tg_meter;

/*
 * Sets up the default events and the extra ones, which are NULL or a list with commas, for any
 * number of runs on the CPUs. Fails only for a bad list. Creating and destroying it interrupt every
 * CPU.
 */
struct tg_error *tg_meter_create(const char *extra_events, const struct tg_cpuset *cpus,
				 struct tg_meter **ret);
void tg_meter_destroy(struct tg_meter *meter);
TG_DEFINE_AUTO(tg_meter)

/* Counts a waiting child from its exec, with all that it starts. */
void tg_meter_start_task(struct tg_meter *meter, pid_t pid);

/* Counts whatever runs on the CPU from now on. */
void tg_meter_start_cpu(struct tg_meter *meter, int cpu);

/* Adds the values, and notes on those that are missing, to empty counters. */
void tg_meter_stop(struct tg_meter *meter, struct tg_counters *counters);
