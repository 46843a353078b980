/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saves, explains and prints one incident. A process of its own does that, so the watch goes on. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "commands/watch/flight.h"
#include "commands/watch/folder.h"

struct tg_save_options {
	struct tg_folder folder; /* it has no path if no file is kept */
	int64_t before_ns;
	bool json;
};

/* Start from all zero. */
struct tg_saver {
	pid_t pid; /* 0 while it is idle */
	int json; /* a file that gets the incident's line */
	int end; /* a pipe that is closed when the process ends */
	char *path; /* or NULL */
};

enum tg_save_failure {
	TG_SAVE_NO_FILE = 1 << 0,
	TG_SAVE_NO_OUTPUT = 1 << 1, /* stdout failed */
	TG_SAVE_CRASHED = 1 << 2,
};

struct tg_save_job {
	struct tg_incident incident;
	int64_t skipped; /* incidents before it that get no line */
};

struct tg_error *tg_saver_start(struct tg_saver *saver, const struct tg_save_options *options,
				struct tg_session *session, const struct tg_flight *flight,
				const struct tg_save_job *job);

/*
 * Returns whether it has ended, and then sets *failures. If it is to wait, it kills a process that
 * is stuck. The file and the path are valid until tg_saver_reset().
 */
bool tg_saver_has_ended(struct tg_saver *saver, bool wait, int *failures);
void tg_saver_reset(struct tg_saver *saver, struct tg_session *session);

/* The wall clock's time for one of tg_now(). */
int64_t tg_epoch_ns(int64_t time);
