/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The child parsers of `record`, which other commands that trace can share. */
#pragma once

#include "cli/command.h"

/* Its input is a struct tg_tracee. It takes COMMAND, so parse with ARGP_IN_ORDER. */
extern const struct argp tg_tracee_argp;

/* Its input is a struct tg_instrument_options: -e and --no-counters. */
extern const struct argp tg_instrument_argp;

/* Its input is a struct tg_repeat_options. */
extern const struct argp tg_repeat_argp;
