/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cursor over text. Each tg_take_*() moves past what it found, and stays put if it fails. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "core/time.h"
#include "parsers/raw/digits.h"
#include "parsers/raw/symbol.h"

struct tg_scan {
	const char *at, *end;
};

static inline struct tg_scan tg_scan_of(struct tg_slice text)
{
	return (struct tg_scan){ text.text, text.text + text.length };
}

static inline struct tg_slice tg_between(const char *start, const char *end)
{
	return (struct tg_slice){ start, (size_t)(end - start) };
}

static inline struct tg_slice tg_rest(struct tg_scan scan)
{
	return tg_between(scan.at, scan.end);
}

/* Where the text first occurs, or NULL. */
static inline const char *tg_slice_find(struct tg_slice slice, const char *text)
{
	return memmem(slice.text, slice.length, text, strlen(text));
}

static inline bool tg_is_space(char byte)
{
	return byte == ' ' || byte == '\t';
}

static inline bool tg_is_digit(char byte)
{
	return byte >= '0' && byte <= '9';
}

static inline bool tg_is_letter(char byte)
{
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline bool tg_is_identifier(char byte)
{
	return tg_byte_classes(byte) & TG_BYTE_IDENTIFIER;
}

static inline bool tg_is_one_of(char byte, const char *set)
{
	return byte && strchr(set, byte);
}

static inline struct tg_slice tg_trim_end(struct tg_slice text)
{
	while (text.length && tg_is_space(text.text[text.length - 1]))
		text.length--;
	return text;
}

/* NUL at the end. */
static inline char tg_peek(const struct tg_scan *scan)
{
	return (char)(scan->at < scan->end ? *scan->at : 0);
}

static inline bool tg_at_word_end(const struct tg_scan *scan)
{
	return scan->at == scan->end || tg_is_space(*scan->at);
}

/* Returns how many there were. */
static inline size_t tg_take_spaces(struct tg_scan *scan)
{
	const char *start = scan->at;

	while (tg_is_space(tg_peek(scan)))
		scan->at++;
	return (size_t)(scan->at - start);
}

static inline bool tg_is_blank(struct tg_scan scan)
{
	tg_take_spaces(&scan);
	return scan.at == scan.end;
}

static inline bool tg_take_text(struct tg_scan *scan, const char *text)
{
	size_t length = strlen(text);

	if (tg_rest(*scan).length < length || memcmp(scan->at, text, length) != 0)
		return false;
	scan->at += length;
	return true;
}

/* The text, after any spaces. */
static inline bool tg_take_token(struct tg_scan *scan, const char *text)
{
	struct tg_scan ahead = *scan;

	tg_take_spaces(&ahead);
	if (!tg_take_text(&ahead, text))
		return false;
	*scan = ahead;
	return true;
}

/* Everything up to and with the byte. */
static inline bool tg_take_through(struct tg_scan *scan, char byte)
{
	const char *found = memchr(scan->at, byte, tg_rest(*scan).length);

	if (found)
		scan->at = found + 1;
	return found;
}

static inline struct tg_slice tg_take_word(struct tg_scan *scan)
{
	const char *start = scan->at;

	while (!tg_at_word_end(scan))
		scan->at++;
	return tg_between(start, scan->at);
}

/* Digits, of a value up to max. */
static inline bool tg_take_decimal(struct tg_scan *scan, int64_t max, int64_t *value)
{
	struct tg_scan ahead = *scan;
	int64_t sum = -1;

	if (tg_rest(ahead).length >= 8)
		sum = tg_decimal_word(tg_load_word(ahead.at) ^ TG_EACH_BYTE('0'));
	if (sum >= 0)
		ahead.at += 8;
	else
		sum = 0;
	for (; tg_is_digit(tg_peek(&ahead)); ahead.at++) {
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *ahead.at - '0', &sum))
			return false;
	}
	if (ahead.at == scan->at || sum > max)
		return false;
	*scan = ahead;
	*value = sum;
	return true;
}

/* Moves past the line's end, and returns the line without it or any carriage returns. */
struct tg_slice tg_take_line(struct tg_scan *scan);

/* A whole hexadecimal number of up to 64 bits, with or without 0x. */
bool tg_take_hex(struct tg_scan *scan, uint64_t *value);

/* Decimal with an optional minus, or hexadecimal after 0x. */
bool tg_take_integer(struct tg_scan *scan, int64_t *value);

/* "1.5", with or without its fraction, in units of scale; up to TG_TIME_MAX. */
bool tg_take_scaled(struct tg_scan *scan, int64_t scale, int64_t *value);

/* "(pte=(STRUCT)[0x67], flags=0)" */
bool tg_take_arguments(struct tg_scan *scan);

/* What stands for a function: "name.part.0+0x4/0x40 [module] <ffffffff81000000>". */
bool tg_take_symbol(struct tg_scan *scan, struct tg_slice *symbol);
