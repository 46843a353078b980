// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/io/cursor.h"

#include <inttypes.h>
#include <sys/param.h>

#define WINDOW_SIZE (16 << 10)

struct tg_cursor tg_cursor_at(struct tg_binary *binary, uint64_t offset, const char *what)
{
	return (struct tg_cursor){ binary, offset, binary->file->size, what };
}

void tg_cursor_deinit(struct tg_cursor *cursor)
{
	tg_error_destroy(cursor->error);
	free(cursor->window);
}

struct tg_error *tg_cursor_check(struct tg_cursor *cursor)
{
	return tg_take(cursor->error);
}

void tg_cursor_fail(struct tg_cursor *cursor, const char *format, ...)
{
	va_list args;

	if (cursor->error)
		return;
	va_start(args, format);
	TG_FREE char *reason = tg_vformat(format, args);
	va_end(args);
	cursor->error = tg_error(TG_ERR_BAD_INPUT, "byte %" PRIu64 ", in %s: %s",
				 cursor->block ?: cursor->at, cursor->what, reason);
}

bool tg_cursor_has(struct tg_cursor *cursor, uint64_t size)
{
	if (cursor->at > cursor->end || size > cursor->end - cursor->at) {
		if (!cursor->block && cursor->end == cursor->binary->file->size)
			tg_cursor_fail(cursor, "the file is cut off at byte %" PRIu64, cursor->end);
		else
			tg_cursor_fail(cursor, "%" PRIu64 " bytes do not fit in what holds them",
				       size);
	}
	return !cursor->error;
}

static bool is_within_limit(struct tg_cursor *cursor, uint64_t size)
{
	if (size > TG_MAX_BLOCK)
		tg_cursor_fail(cursor, "a size of %" PRIu64 " bytes is over the limit of %d MiB",
			       size, TG_MAX_BLOCK >> 20);
	return !cursor->error;
}

const uint8_t *tg_cursor_fill(struct tg_cursor *cursor, uint64_t size)
{
	if (!is_within_limit(cursor, size) || !tg_cursor_has(cursor, size))
		return NULL;
	cursor->window_start = cursor->at;
	cursor->window_size = (size_t)MIN(MAX(size, WINDOW_SIZE), cursor->end - cursor->at);
	cursor->window = tg_realloc(cursor->window, cursor->window_size, 1);
	cursor->error =
		tg_file_read(cursor->binary->file, cursor->at, cursor->window, cursor->window_size);
	return cursor->error ? NULL : cursor->window;
}

uint64_t tg_cursor_number(struct tg_cursor *cursor, size_t width)
{
	const uint8_t *bytes = tg_cursor_bytes(cursor, width);

	return bytes ? tg_load(bytes, width, cursor->binary->big_endian) : 0;
}

char *tg_cursor_text(struct tg_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = tg_cursor_bytes(cursor, size);

	return bytes ? memcpy(tg_alloc((size_t)size + 1, 1), bytes, (size_t)size) : NULL;
}

char *tg_cursor_sized_text(struct tg_cursor *cursor, size_t width)
{
	return tg_cursor_text(cursor, tg_cursor_number(cursor, width));
}

struct tg_word tg_cursor_word(struct tg_cursor *cursor)
{
	struct tg_word word;

	for (size_t i = 0; i < sizeof(word.text); i++) {
		word.text[i] = (char)tg_cursor_number(cursor, 1);
		if (!word.text[i])
			return word;
	}
	tg_cursor_fail(cursor, "a name has more than %zu bytes", sizeof(word.text) - 1);
	return (struct tg_word){ "" };
}

size_t tg_cursor_expand(struct tg_cursor *cursor, uint8_t **buffer)
{
	struct tg_binary *binary = cursor->binary;
	uint64_t start = cursor->at;
	size_t packed_size = (size_t)tg_cursor_number(cursor, 4);
	size_t size = (size_t)tg_cursor_number(cursor, 4);

	if (!binary->decoder)
		tg_cursor_fail(cursor, "it is compressed, but the file does not say how");
	if (!is_within_limit(cursor, size))
		return 0;
	binary->expanded += size;
	cursor->error = tg_check_expansion(binary->file->size, binary->expanded);
	const uint8_t *packed = tg_cursor_bytes(cursor, packed_size);

	if (!packed)
		return 0;
	*buffer = tg_realloc(*buffer, size, 1);
	if (tg_decoder_expand(binary->decoder,
			      (struct tg_flow){ packed, packed_size, *buffer, size }))
		return size;
	cursor->at = start;
	tg_cursor_fail(cursor, "the compressed data is damaged");
	return 0;
}

void tg_cursor_enter_block(struct tg_cursor *cursor)
{
	uint64_t start = cursor->at;
	uint8_t *plain = NULL;
	size_t size = tg_cursor_expand(cursor, &plain);

	free(cursor->window);
	*cursor = (struct tg_cursor){ cursor->binary,	      .end = size,    .what = cursor->what,
				      .error = cursor->error, .block = start, .window = plain,
				      .window_size = size };
}
