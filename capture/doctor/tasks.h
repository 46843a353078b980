/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The threads that /proc shows. */
#pragma once

#include "core/cpuset.h"

struct tg_live_task {
	int pid, tgid, parent;
	char name[64];
	bool kernel, running;
	struct tg_cpuset allowed;
	/* A saved machine need not have these. */
	int64_t start; /* in ticks since boot: with the pid, it is unique */
	bool bound; /* the kernel refuses to change its affinity */
	bool real_time;
};

struct tg_live_tasks {
	struct tg_live_task *tasks; /* in the order of their pids */
	size_t count;
	/* Without any kernel thread, this is a container's view. */
	bool sees_kernel;
};

/* Leaves out the dead, and this process. root is as in capture/host/sysroot.h. */
struct tg_live_tasks *tg_live_tasks_read(const char *root);
void tg_live_tasks_destroy(struct tg_live_tasks *all);
TG_DEFINE_AUTO(tg_live_tasks)

/* Reads one again. False if it has gone, even if another now has its pid. */
bool tg_live_task_refresh(struct tg_live_task *task);

/* A thread's process, and a process's parent; or NULL. */
const struct tg_live_task *tg_live_task_parent(const struct tg_live_tasks *all,
					       const struct tg_live_task *task);
