/* SPDX-License-Identifier: GPL-2.0-or-later */
/* record --stop-over: a watch that ends at its first incident. */
#pragma once

#include "commands/watch/flight.h"

/* Start with the first two members set, and the rest zero. */
struct tg_stop_over {
	int64_t limit_ns;
	struct tg_session *session;
	struct tg_flight *flight;
	struct tg_stall found; /* its duration is 0 until there is one */
	bool has_stopped, has_losses;
};

/* Just before the window opens. */
void tg_stop_over_begin(struct tg_stop_over *stop, const struct tg_run_options *run);

/* Call it in place of tg_session_drain(). */
struct tg_error *tg_stop_over_drain(struct tg_stop_over *stop, bool *enough);

/* Once the window is closed, and before it is saved. */
struct tg_error *tg_stop_over_finish(struct tg_stop_over *stop, struct tg_recording *recording);

/* Says on stderr whether there was such an interruption. */
void tg_stop_over_conclude(const struct tg_stop_over *stop);
