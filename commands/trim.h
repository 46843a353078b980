/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap trim`: a small text file that tells the same story as the trace. */
#pragma once

#include "commands/study.h"

struct tg_trim_options {
	struct tg_selection selection;
	const char *path; /* NULL for stdout */
	size_t limit; /* in bytes */
};

struct tg_error *tg_trim_command(const struct tg_trim_options *options);
