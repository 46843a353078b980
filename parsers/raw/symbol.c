// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/symbol.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "core/hash.h"
#include "parsers/raw/digits.h"

/* A kernel has 100,000 functions, and a name takes about 100 bytes. */
#define MAX_NAMES_SIZE (32 << 20)

/* A 32-bit address; no function has so long a name made only of hexadecimal digits. */
#define SHORTEST_ADDRESS 8

/* Its first and last bytes: with its length, all there is to a text of up to 16. */
struct ends {
	uint64_t head, tail;
};

static inline struct ends ends_of(const char *text, size_t length)
{
	uint32_t head, tail;

	if (length >= 8)
		return (struct ends){ tg_load_word(text), tg_load_word(text + length - 8) };
	if (length >= 4) {
		memcpy(&head, text, 4);
		memcpy(&tail, text + length - 4, 4);
		return (struct ends){ head, tail };
	}
	if (!length)
		return (struct ends){ 0 };
	return (struct ends){ (uint8_t)text[0] * 256U + (uint8_t)text[length / 2],
			      (uint8_t)text[length - 1] };
}

static inline uint64_t hash_of(struct tg_slice text, struct ends ends)
{
	uint64_t hash = tg_mix(text.length << 56, ends.head);

	for (size_t i = 8; i + 8 < text.length; i += 8)
		hash = tg_mix(hash, tg_load_word(text.text + i));
	return tg_mix(hash, ends.tail);
}

uint64_t tg_hash_text(struct tg_slice text)
{
	return hash_of(text, ends_of(text.text, text.length));
}

static inline bool is_named(const struct tg_name *name, struct tg_slice text, struct ends ends)
{
	if (!name || name->length != text.length)
		return false;

	struct ends own = ends_of(name->text, text.length);

	for (size_t i = 8; i + 8 < text.length; i += 8)
		if (tg_load_word(name->text + i) != tg_load_word(text.text + i))
			return false;
	return own.head == ends.head && own.tail == ends.tail;
}

/* With one slot to a hash, two busy names would take turns at the table's lock. */
static __attribute__((noinline)) const struct tg_name *
replace(struct tg_name_cache *cache, const struct tg_name *pair[2], struct tg_slice text)
{
	const struct tg_name *name = pair[1];

	if (!is_named(name, text, ends_of(text.text, text.length)))
		name = tg_names_intern(cache->names, text.text, text.length);
	pair[1] = pair[0];
	return pair[0] = name;
}

const struct tg_name *tg_cached_name(struct tg_name_cache *cache, struct tg_slice text)
{
	struct ends ends = ends_of(text.text, text.length);
	const struct tg_name **pair =
		cache->pairs[hash_of(text, ends) >> (64 - TG_NAME_CACHE_BITS)];

	return is_named(pair[0], text, ends) ? pair[0] : replace(cache, pair, text);
}

const struct tg_name *tg_function_name(struct tg_name_cache *cache, struct tg_slice symbol)
{
	/* Big-endian PowerPC puts a dot before each function. */
	size_t start = symbol.length && symbol.text[0] == '.', end = start;

	while (end < symbol.length && tg_byte_classes(symbol.text[end]) & TG_BYTE_HEX)
		end++;

	size_t digits_end = end;

	while (end < symbol.length && tg_byte_classes(symbol.text[end]) & TG_BYTE_IDENTIFIER)
		end++;
	if (end == start || isdigit((unsigned char)symbol.text[start]) ||
	    (end == digits_end && end - start >= SHORTEST_ADDRESS))
		return NULL;
	return tg_cached_name(cache, (struct tg_slice){ symbol.text + start, end - start });
}

struct tg_error *tg_check_names(struct tg_names *names)
{
	if (tg_names_size(names) > MAX_NAMES_SIZE)
		return tg_error(TG_ERR_LIMIT,
				"the names of its tasks and functions pass the limit of %d MiB",
				MAX_NAMES_SIZE >> 20);
	return NULL;
}
