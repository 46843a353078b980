/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines that a terminal broke at its last column, in the middle of a word or not. */
#pragma once

#include "parsers/text/lines.h"

/* The column, if these whole lines show that they were broken so; otherwise 0. */
size_t tg_wrap_column(struct tg_scan sample);

/* A file's lines, with those that were broken at the column joined. Start with the rest zeroed. */
struct tg_joined_lines {
	struct tg_lines lines;
	size_t column;
	int64_t joins;
	struct tg_wrap_trial *trial;
	/* Read, and found not to continue the line before. */
	struct tg_slice ahead;
};

void tg_joined_lines_deinit(struct tg_joined_lines *joined);

/* As tg_lines_next(). */
struct tg_error *tg_joined_lines_next(struct tg_joined_lines *joined, struct tg_slice *line);
