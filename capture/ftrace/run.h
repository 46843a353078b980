/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One window of a session, from its opening to its end: a run of COMMAND, or a watch. */
#pragma once

#include <limits.h>

#include "capture/ftrace/session.h"
#include "capture/host/child.h"

/* Any of them may be NULL. */
struct tg_run_hooks {
	void *context;
	/* Just before the window opens. COMMAND, if there is one, waits at its gate. */
	struct tg_error *(*before)(void *context, struct tg_child *child);
	/* Takes the place of tg_session_drain(), and may end the run. */
	struct tg_error *(*drain)(void *context, struct tg_session *session, bool *enough);
	/* The window is closed, and COMMAND has ended or been given time to. */
	struct tg_error *(*after)(void *context, struct tg_recording *recording);
	/* Returns whether it took a signal, which COMMAND then does not get. */
	bool (*signal)(void *context, int number);
};

struct tg_run_options {
	struct tg_child_options command; /* with a NULL argv for a watch */
	pid_t pid; /* the process to watch until it ends, or 0 */
	char cgroup[PATH_MAX]; /* the cgroup to watch until it is empty, or "" */
	bool outlasts_cgroup; /* or also while it is empty: a unit may be restarted */
	int64_t duration_ns; /* 0 for no limit */
	struct tg_run_hooks hooks;
};

/* Start from all zero. */
struct tg_run {
	/* NULL for a watch. It may still be running: see tg_run_finish(). */
	struct tg_child *child;
	int stop_signal; /* the one that ended the run, or 0 */
	bool target_ended; /* by itself */
	/* There is a window to save. Not so if exec failed, or a signal came before the start. */
	bool recorded;
};

/* Fails if the process or cgroup is not there to be watched. tg_run() checks again. */
struct tg_error *tg_run_check(const struct tg_run_options *options);

/*
 * Needs tg_signals_hold(). If anything but a signal ends the run before COMMAND has ended, an
 * error included, COMMAND gets SIGTERM. Call tg_run_finish() whether or not this fails.
 */
struct tg_error *tg_run(struct tg_session *session, const struct tg_run_options *options,
			struct tg_run *run);

/*
 * Waits for COMMAND however long it takes, unless one more signal fails to stop it, and frees it.
 * Returns the status to exit with.
 */
int tg_run_finish(struct tg_run *run);
