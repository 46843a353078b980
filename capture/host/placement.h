/* SPDX-License-Identifier: GPL-2.0-or-later */
/* On which CPUs tracegap and its children run. */
#pragma once

#include <sys/types.h>

#include "core/cpuset.h"

/* Confines the calling thread to the CPUs. Fails unless it may use all of them. */
struct tg_error *tg_pin(const struct tg_cpuset *cpus);

/* The same for a child, whose process joins the cpuset partition of the CPUs if they are in one. */
struct tg_error *tg_pin_child(const struct tg_cpuset *cpus);

/*
 * Moves the calling thread to where it is least in the way of the targets, which may be none.
 * Fails if it may use no other CPU. From inside their partition, it leaves for the root cgroup.
 */
struct tg_error *tg_step_aside(const struct tg_cpuset *targets);

/* Keeps the calling thread off these CPUs too, if that leaves it any. */
void tg_keep_off(const struct tg_cpuset *cpus);

/* Puts the calling thread ahead of other normal tasks, or back among them. */
void tg_hurry(bool on);

/* In a child: undoes those three, so that it runs as it would have without tracegap. */
void tg_step_back(void);

/* Kills a child that gets no turn on its CPU, and brings it to ours: even dying takes a turn. */
void tg_kill_starved(pid_t child);
