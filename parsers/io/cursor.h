/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checked reading of a binary trace's numbers, strings and compressed blocks. */
#pragma once

#include <string.h>

#include "parsers/io/codec.h"
#include "parsers/io/file.h"

/* The most that one section, table or chunk may hold. A whole kallsyms has 7 to 20 MiB. */
#define TG_MAX_BLOCK (128 << 20)

struct tg_binary {
	const struct tg_file *file;
	bool big_endian;
	/* NULL if the file names no compression. */
	struct tg_decoder *decoder;
	/* Bytes that came out of the decoder, to hold against the limit. */
	uint64_t expanded;
};

/*
 * The first fault stays in error. After it, numbers are 0 and pointers NULL,
 * so a parser may read on and ask once, with tg_cursor_check().
 */
struct tg_cursor {
	struct tg_binary *binary;
	uint64_t at, end;
	/* What is being read, for messages: "the event formats". */
	const char *what;
	struct tg_error *error;
	/* If not 0, at and end count in what the block at this byte of the file expanded to. */
	uint64_t block;
	uint8_t *window;
	uint64_t window_start;
	size_t window_size;
};

#define TG_CURSOR __attribute__((cleanup(tg_cursor_deinit))) struct tg_cursor

/* From that byte to the end of the file. */
struct tg_cursor tg_cursor_at(struct tg_binary *binary, uint64_t offset, const char *what);
void tg_cursor_deinit(struct tg_cursor *cursor);

/* Hands over the error, if there is one. */
struct tg_error *tg_cursor_check(struct tg_cursor *cursor);

/* Sets the error, which gives the cursor's place in the file and then the reason. */
void tg_cursor_fail(struct tg_cursor *cursor, const char *format, ...) TG_PRINTF(2, 3);

/* Fails unless that many bytes are left. */
bool tg_cursor_has(struct tg_cursor *cursor, uint64_t size);

/* tg_cursor_peek() for bytes that are not in the window. */
const uint8_t *tg_cursor_fill(struct tg_cursor *cursor, uint64_t size);

/* The bytes last until the cursor's next use. It stays before them. */
static inline const uint8_t *tg_cursor_peek(struct tg_cursor *cursor, uint64_t size)
{
	uint64_t skipped = cursor->at - cursor->window_start;

	if (cursor->window && !cursor->error && skipped <= cursor->window_size &&
	    size <= cursor->window_size - skipped && cursor->at + size <= cursor->end)
		return cursor->window + skipped;
	return tg_cursor_fill(cursor, size);
}

/* The same, and it moves past them. */
static inline const uint8_t *tg_cursor_bytes(struct tg_cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = tg_cursor_peek(cursor, size);

	cursor->at += bytes ? size : 0;
	return bytes;
}

uint64_t tg_cursor_number(struct tg_cursor *cursor, size_t width);

/* A copy with a NUL added, which the caller frees. */
char *tg_cursor_text(struct tg_cursor *cursor, uint64_t size);
/* The same after its size, which has that many bytes. */
char *tg_cursor_sized_text(struct tg_cursor *cursor, size_t width);

/* Text that ends in a NUL, by value. */
struct tg_word {
	char text[256];
};
struct tg_word tg_cursor_word(struct tg_cursor *cursor);

/* Reads two sizes and a compressed block into *buffer, which it resizes. Returns the size. */
size_t tg_cursor_expand(struct tg_cursor *cursor, uint8_t **buffer);

/* Makes the cursor read what the compressed block under it expands to. */
void tg_cursor_enter_block(struct tg_cursor *cursor);

/* width is 1, 2, 4 or 8. */
static inline uint64_t tg_load(const uint8_t *bytes, size_t width, bool big_endian)
{
	bool swap = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;

	switch (width) {
	case 8:
		memcpy(&u64, bytes, 8);
		return swap ? __builtin_bswap64(u64) : u64;
	case 4:
		memcpy(&u32, bytes, 4);
		return swap ? __builtin_bswap32(u32) : u32;
	case 2:
		memcpy(&u16, bytes, 2);
		return swap ? __builtin_bswap16(u16) : u16;
	default:
		return *bytes;
	}
}
