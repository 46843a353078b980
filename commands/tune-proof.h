/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records COMMAND without and with the tuning. */
#pragma once

#include "commands/tune.h"

/*
 * Needs tg_signals_hold(). Whatever happens, it undoes what it has applied. If COMMAND fails or a
 * signal ends the work, *status says so and the tuning gets no proof.
 */
struct tg_error *tg_tune_prove(const struct tg_tune_options *options, struct tg_tuner *tuner,
			       struct tg_tuning *tuning, int *status);
