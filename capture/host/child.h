/* SPDX-License-Identifier: GPL-2.0-or-later */
/* COMMAND as a child that is made ready first, and waits at a gate until it may exec. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/cpuset.h"

struct tg_child_options {
	char *const *argv; /* ends in NULL */
	const struct tg_cpuset *cpus; /* NULL leaves it those that tracegap was started with */
	int rt_priority; /* of SCHED_FIFO; 0 leaves the policy alone */
	bool no_aslr;
	const char *user; /* or NULL */
	/* Runs in the child, after it is pinned and before it gives up root. May be NULL. */
	struct tg_error *(*prepare)(void *context);
	void *context;
};

struct tg_child {
	pid_t pid;
	/* As a shell gives it: 128+N for signal N, 126 or 127 if exec failed. -1 until it ends. */
	int status;
	/* Why exec failed, once the child has ended; otherwise NULL. The child owns it. */
	struct tg_error *exec_error;
	int gate;
};

/* Returns once the child waits at the gate. It starts with no signal of ours held. */
struct tg_error *tg_child_create(const struct tg_child_options *options, struct tg_child **ret);

/* Lets it exec, and does not wait for that. */
void tg_child_release(struct tg_child *child);

/* Does not block. */
bool tg_child_has_ended(struct tg_child *child);

/*
 * Needs tg_signals_hold(). Waits for the end, at most timeout_ns unless that is negative, and
 * passes on the signals that we get meanwhile. Returns whether it has ended.
 */
bool tg_child_wait(struct tg_child *child, int64_t timeout_ns);

/* Sends it the signal, unless that is 0, and waits like that for a moment. */
bool tg_child_dismiss(struct tg_child *child, int signal);

/* A child that is still at the gate ends without running COMMAND; one that runs is left running. */
void tg_child_destroy(struct tg_child *child);
TG_DEFINE_AUTO(tg_child)
