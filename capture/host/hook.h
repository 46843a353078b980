/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shell commands that run beside us, and that we never wait for. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/time.h"

#define TG_MAX_HOOKS 8
#define TG_HOOK_TIME (60 * TG_SECOND)

/* Start from all zero. */
struct tg_hooks {
	struct tg_hook {
		pid_t pid;
		int64_t deadline_ns;
	} running[TG_MAX_HOOKS];
	size_t count;
};

/* It reads input, writes to our stderr and has the variable set. Fails if too many run already. */
struct tg_error *tg_hooks_start(struct tg_hooks *hooks, const char *command, int input,
				const char *variable, const char *value);

/* Collects those that have ended, and kills those that are out of time. Stops at a failed one. */
struct tg_error *tg_hooks_reap(struct tg_hooks *hooks);
