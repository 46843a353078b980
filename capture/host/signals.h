/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Signals as events that we ask for, so that none can end the process while it has
 * something to put back.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tg_signal {
	int number; /* 0 if none came */
	/* It asks us to end, as SIGINT and SIGTERM do. */
	bool stops;
	/* It was meant for COMMAND as much as for us, and the terminal did not send it to both. */
	bool pass_on;
};

/*
 * Blocks the signals that users send, and SIGCHLD. A write to a closed pipe or past the limit
 * on file sizes fails with an errno from then on.
 */
void tg_signals_hold(void);

/* Puts back what tg_signals_hold() found. Does nothing if the signals are not held. */
void tg_signals_release(void);

/* Sleeps until a held signal comes, or for timeout_ns. */
struct tg_signal tg_signals_wait(int64_t timeout_ns);

/* The number of a held signal that stops us and has yet to be waited for, or 0. */
int tg_signals_pending_stop(void);

/* CLOCK_MONOTONIC, which is also the clock of a recording. */
int64_t tg_now(void);
