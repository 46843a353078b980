/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Cgroups of version 2. A path is as /proc/PID/cgroup has it. The caller frees each string. */
#pragma once

#include <sys/types.h>

#include "capture/host/sysroot.h"
#include "model/recording.h"

/* Where the hierarchy is mounted: a root for tg_sysroot_read(). */
const char *tg_cgroup_mount(void);

/* NULL if the task has gone. */
char *tg_cgroup_of(pid_t pid);

/* Its systemd unit, container or pod, or NULL if the path names none. */
char *tg_cgroup_words(const char *path);

bool tg_cgroup_contains(const char *ancestor, const char *path);

/* The cgroup and all below it, parents first. */
struct tg_paths *tg_cgroup_tree(const char *path);

/* These take what a user types: a path with or without the mount point, or a unit's name. */
struct tg_error *tg_cgroup_find(const char *typed, char **path);
struct tg_error *tg_cgroup_find_unit(const char *unit, char **path);

bool tg_cgroup_is_populated(const char *path);

/* Adds each thread in or below it to the recording's tasks, and makes the oldest its pid. */
void tg_cgroup_add_tasks(const char *path, struct tg_recording *recording);

/* Whether it is, or lies in, a cpuset partition, whose CPUs nobody outside may use. */
bool tg_cgroup_is_in_partition(const char *path);

/* A cgroup in a partition that has all of the CPUs and takes processes, or NULL. */
char *tg_cgroup_find_partition(const struct tg_cpuset *cpus);

struct tg_error *tg_cgroup_move(pid_t pid, const char *path);
