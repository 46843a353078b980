/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for a reader's hot loop: a cache in front of the shared table, and bare function names. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "core/error.h"
#include "core/name.h"

/* Bytes that belong to someone else, with no final NUL. */
struct tg_slice {
	const char *text;
	size_t length;
};

#define TG_SLICE(literal) ((struct tg_slice){ "" literal, sizeof(literal) - 1 })

static inline bool tg_slice_is(struct tg_slice slice, const char *text)
{
	return slice.length == strlen(text) && memcmp(slice.text, text, slice.length) == 0;
}

#define TG_NAME_CACHE_BITS 11

/* For one thread. Start with everything but names zeroed; there is nothing to release. */
struct tg_name_cache {
	struct tg_names *names;
	const struct tg_name *pairs[1 << TG_NAME_CACHE_BITS][2];
};

const struct tg_name *tg_cached_name(struct tg_name_cache *cache, struct tg_slice text);

/*
 * The function in "vmstat_update.part.0+0x4/0x40 [module] <ffffffff81000000>". NULL if there is
 * only an address, which must never become a name.
 */
const struct tg_name *tg_function_name(struct tg_name_cache *cache, struct tg_slice symbol);

/* Fails once the table has grown past what any real trace needs. */
struct tg_error *tg_check_names(struct tg_names *names);

/* A hash for tables of short texts. */
uint64_t tg_hash_text(struct tg_slice text);
