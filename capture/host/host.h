/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a recording needs to know of the machine and its tasks. None of it disturbs a CPU. */
#pragma once

#include "core/cpuset.h"
#include "model/recording.h"

/* A list under /sys/devices/system/cpu, such as "online". Empty if it cannot be read. */
struct tg_cpuset tg_host_cpus(const char *name);

/* Fills in the kernel, the machine and the CPUs, whose tasks are not known yet. */
void tg_host_describe(struct tg_recording *recording, const struct tg_cpuset *targets);

/* Sets the pid of each of the recording's CPUs to what runs there now, if that is clear. */
void tg_host_find_running(struct tg_recording *recording);

/* Adds the threads and descendants of a process to the recording's tasks. */
void tg_host_add_family(struct tg_recording *recording, int32_t pid);

/* False in a container whose pids are not those that the kernel writes into a trace. */
bool tg_host_has_kernel_pids(void);
