// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/lines.h"

#include <inttypes.h>

#define BLOCK (32 << 10)

void tg_lines_deinit(struct tg_lines *lines)
{
	free(lines->buffer);
}

static struct tg_error *read_more(struct tg_lines *lines)
{
	uint64_t left = lines->file->size - lines->offset;
	size_t kept = lines->end - lines->start, size = left < BLOCK ? (size_t)left : BLOCK;

	if (kept > TG_MAX_FLAT_LINE)
		return tg_error(TG_ERR_LIMIT, "line %" PRId64 " is longer than the limit of %d MiB",
				lines->number + 1, TG_MAX_FLAT_LINE >> 20);
	if (lines->start)
		memmove(lines->buffer, lines->buffer + lines->start, kept);
	if (lines->capacity < kept + size) {
		lines->capacity = 2 * kept + size;
		lines->buffer = tg_realloc(lines->buffer, lines->capacity, 1);
	}
	lines->start = 0;
	lines->end = kept + size;
	lines->offset += size;
	return tg_file_read(lines->file, lines->offset - size, lines->buffer + kept, size);
}

struct tg_error *tg_lines_next(struct tg_lines *lines, struct tg_slice *line)
{
	size_t searched = 0;

	*line = (struct tg_slice){ 0 };
	while (lines->offset < lines->file->size) {
		size_t held = lines->end - lines->start;

		if (held && memchr(lines->buffer + lines->start + searched, '\n', held - searched))
			break;
		searched = held;
		TG_TRY(read_more(lines));
	}
	if (lines->start == lines->end)
		return NULL;

	struct tg_scan scan = { lines->buffer + lines->start, lines->buffer + lines->end };

	*line = tg_take_line(&scan);
	lines->start = (size_t)(scan.at - lines->buffer);
	lines->unfinished = scan.at[-1] != '\n';
	lines->number++;
	return NULL;
}
