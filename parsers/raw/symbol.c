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

uint64_t tg_hash_text(struct tg_slice text)
{
	uint64_t hash = text.length, word = 0;

	if (text.length < sizeof(word)) {
		for (size_t i = 0; i < text.length; i++)
			word = word << 8 | (unsigned char)text.text[i];
		return tg_mix(hash, word);
	}
	for (size_t i = 0; i + sizeof(word) < text.length; i += sizeof(word)) {
		memcpy(&word, text.text + i, sizeof(word));
		hash = tg_mix(hash, word);
	}
	memcpy(&word, text.text + text.length - sizeof(word), sizeof(word));
	return tg_mix(hash, word);
}

const struct tg_name *tg_cached_name(struct tg_name_cache *cache, struct tg_slice text)
{
	const struct tg_name **slot = &cache->slots[tg_hash_text(text) % ARRAY_SIZE(cache->slots)];

	if (!*slot || (*slot)->length != text.length ||
	    memcmp((*slot)->text, text.text, text.length) != 0)
		*slot = tg_names_intern(cache->names, text.text, text.length);
	return *slot;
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
