/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The flags that say where a command's documents go and in which format. */
#pragma once

#include "cli/command.h"
#include "commands/output.h"

/* Child parsers whose input is a struct tg_output: --format and -v; those and -o. */
extern const struct argp tg_format_argp;
extern const struct argp tg_output_argp;
