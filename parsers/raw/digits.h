/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Classes of bytes, and digits read eight at a time. In a word, the first byte is the lowest. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TG_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum { TG_BYTE_HEX = 1, TG_BYTE_IDENTIFIER = 2, TG_BYTE_SYMBOL = 4 };

/* Each class is part of the next. */
static inline unsigned int tg_byte_classes(char byte)
{
	static const uint8_t classes[UINT8_MAX + 1] = {
		['0' ... '9'] = 7, ['a' ... 'f'] = 7, ['A' ... 'F'] = 7, ['g' ... 'z'] = 6,
		['G' ... 'Z'] = 6, ['_'] = 6,	      ['.'] = 4,	 ['$'] = 4,
		['+'] = 4,	   ['/'] = 4,
	};

	return classes[(uint8_t)byte];
}

/* The byte must be a hexadecimal digit. */
static inline uint64_t tg_hex_digit(char byte)
{
	return ((uint64_t)byte & 0xf) + 9 * ((uint64_t)byte >> 6);
}

static inline uint64_t tg_load_word(const char *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return le64toh(word);
}

/* The top bit of each byte that is from low to high. */
static inline uint64_t tg_bytes_between(uint64_t word, uint64_t low, uint64_t high)
{
	uint64_t ascii = word & TG_EACH_BYTE(0x7f);

	return (ascii + TG_EACH_BYTE(0x80 - low)) & ~(ascii + TG_EACH_BYTE(0x7f - high)) & ~word &
	       TG_EACH_BYTE(0x80);
}

/* Of eight bytes from 0 to 9, or -1 if they are not. */
static inline int64_t tg_decimal_word(uint64_t digits)
{
	if ((digits | (digits + TG_EACH_BYTE(6))) & TG_EACH_BYTE(0xf0))
		return -1;
	/* Join neighbours: eight digits, four pairs, two fours, one number. */
	digits = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * (100 << 16 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
	return (uint32_t)(digits * (UINT64_C(10000) << 32 | 1) >> 32);
}

/* Of eight hexadecimal digits in lower case, or -1 if they are not. */
static inline int64_t tg_hex_word(uint64_t word)
{
	uint64_t letters = tg_bytes_between(word, 'a', 'f');
	uint64_t digits = (word & TG_EACH_BYTE(0xf)) + 9 * (letters >> 7);

	if ((letters | tg_bytes_between(word, '0', '9')) != TG_EACH_BYTE(0x80))
		return -1;
	digits = (digits * (1 << 12 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
	digits = (digits * (1 << 24 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
	return (uint32_t)(digits * (UINT64_C(1) << 48 | 1) >> 32);
}

/* Reads up to 16 hexadecimal digits, and returns where they end. */
static inline const char *tg_read_hex(const char *at, const char *end, uint64_t *value)
{
	uint64_t sum = 0;
	int64_t eight;

	end = end - at > 16 ? at + 16 : end;
	for (; end - at >= 8 && (eight = tg_hex_word(tg_load_word(at))) >= 0; at += 8)
		sum = sum << 32 | (uint64_t)eight;
	for (; at < end && tg_byte_classes(*at) & TG_BYTE_HEX; at++)
		sum = sum << 4 | tg_hex_digit(*at);
	*value = sum;
	return at;
}
