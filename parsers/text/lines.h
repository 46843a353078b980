/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A file's lines one after another, for passes that need no speed. */
#pragma once

#include "parsers/io/file.h"
#include "parsers/text/scan.h"

/* A whole trace may have been flattened into one line. */
#define TG_MAX_FLAT_LINE (16 << 20)

/* Start with everything but file zeroed. */
struct tg_lines {
	const struct tg_file *file;
	/* Of the first byte that is not in the buffer yet. */
	uint64_t offset;
	char *buffer;
	size_t start, end, capacity;
	int64_t number;
	/* The line that was given last ended the file, without a line end. */
	bool unfinished;
};

void tg_lines_deinit(struct tg_lines *lines);

#define TG_LINES __attribute__((cleanup(tg_lines_deinit))) struct tg_lines

/* line->text is NULL at the end, and lasts until the next call. */
struct tg_error *tg_lines_next(struct tg_lines *lines, struct tg_slice *line);
