/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A process that makes a change to the machine for us, and takes it back when we dismiss it or
 * die. If the kernel blocks it, we can leave it behind; it finishes when the kernel lets it.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/error.h"

/* Both run in the keeper, on its own copy of the context. */
struct tg_keeper_job {
	/* May set *note to a line for the caller. */
	struct tg_error *(*set_up)(void *context, char **note);
	/* Also after a set_up() that failed. */
	void (*tear_down)(void *context);
	void *context;
};

/* All zero is none. */
struct tg_keeper {
	pid_t pid;
	int socket;
};

/*
 * Returns once the job is set up, with its note or NULL; the caller frees that. The error's errnum
 * is ETIMEDOUT if the keeper is stuck. Dismiss the keeper whether or not this fails.
 */
struct tg_error *tg_keeper_start(struct tg_keeper *keeper, const struct tg_keeper_job *job,
				 char **note);

/* False if it got stuck before it had torn down. */
bool tg_keeper_dismiss(struct tg_keeper *keeper);

/*
 * Waits for a child to write to fd or to close it. Gives up once the child has had no CPU time for
 * some seconds, or for one if a signal that stops us is pending; being slow is no reason.
 */
bool tg_await_child(pid_t child, int fd);
