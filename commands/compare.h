/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap compare`: why run B took longer than run A. */
#pragma once

#include "commands/output.h"
#include "commands/study.h"
#include "model/series.h"

struct tg_compare_options {
	char *paths[2]; /* or, with rounds, command lines. A second of NULL is the first. */
	struct tg_selection selections[2]; /* their files are not used */
	struct tg_output output;
	bool redact;
	double limit; /* the share by which B may be slower */
	/* How often to run each command, after the warm-up runs; 0 compares files. */
	int64_t rounds, warmup;
};

struct tg_error *tg_compare_command(const struct tg_compare_options *options,
				    enum tg_judgement *judgement);
