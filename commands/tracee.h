/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `record` and `watch` trace: the user's choice of it, and a session that is set up for it. */
#pragma once

#include "capture/ftrace/run.h"

struct tg_tracee {
	/* Without CPUs, it follows the program over all of them. */
	struct tg_session_options session;
	struct tg_run_options run;
	bool no_pin;
	/* As typed. */
	const char *cgroup, *unit;
};

#define TG_TRACEE_DEFAULT \
	((struct tg_tracee){ .session = { .functions = true, .senders = true, .others = true } })

/* Whether it names COMMAND, a process, a cgroup or a unit. */
bool tg_tracee_is_program(const struct tg_tracee *tracee);

/* Finds the program, and completes tracee->run for tg_run(). */
struct tg_error *tg_tracee_find(struct tg_tracee *tracee);

/*
 * Does that, says what the set-up will cost a program that runs already, and makes it. The tracee
 * must stay where it is from then on. Needs tg_signals_hold().
 */
struct tg_error *tg_tracee_open(struct tg_tracee *tracee, struct tg_session **ret);

/* tg_session_destroy(), which tells the user if something stays behind. Accepts NULL. */
void tg_tracee_close(struct tg_session *session);
