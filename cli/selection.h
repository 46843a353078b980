/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The flags that pick files, a target and a window. */
#pragma once

#include "cli/command.h"
#include "commands/study.h"

/* Child parsers whose input is a struct tg_selection: --redact and -j; all flags and FILEs. */
extern const struct argp tg_jobs_argp;
extern const struct argp tg_selection_argp;
