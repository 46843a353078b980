/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process and the cgroup of each task. No scheduler event carries them, and /proc forgets
 * them at the task's exit, so they are taken while it lives or followed along its fork.
 */
#pragma once

#include "model/recording.h"

struct tg_census;

/* Looks at every task. In a pid namespace it learns only what the records say. */
struct tg_census *tg_census_create(void);
void tg_census_destroy(struct tg_census *census);

/* Call it often: now and then it looks at new tasks and at the quotas. It disturbs no CPU. */
void tg_census_poll(struct tg_census *census);

/* The quotas' counts as of now. */
void tg_census_update_quotas(struct tg_census *census);

/* Forgets what ended before the call before this one: tasks, if they are many, and throttling. */
void tg_census_forget(struct tg_census *census);

/* What task_newtask and cgroup_attach_task say, in any order and as often as it comes. */
void tg_census_note_fork(struct tg_census *census, int64_t time, int32_t parent, int32_t child,
			 uint64_t clone_flags);
void tg_census_note_move(struct tg_census *census, int64_t time, int32_t pid, const char *cgroup);

/* Replaces the recording's known tasks and cgroups by those of the pids, which are in order. */
void tg_census_describe(struct tg_census *census, const int32_t *pids, size_t count,
			struct tg_recording *recording);
