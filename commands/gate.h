/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --fail-over: whether the program lost more than a limit allows, or may have. */
#pragma once

#include "model/result.h"

/* All zero never trips. */
struct tg_gate {
	bool is_set, is_share;
	int64_t limit_ns; /* for any one interruption, blocked wait or wake-up */
	double share; /* of the window, for the time lost */
};

/* "50us" or "5%". */
struct tg_error *tg_gate_parse(const char *text, struct tg_gate *gate);

/* Says why, if it does. */
bool tg_gate_trips(const struct tg_gate *gate, const struct tg_analysis *analysis);
