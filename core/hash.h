/* SPDX-License-Identifier: GPL-2.0-or-later */
/* uthash, set up to run out of memory the way the rest of tracegap does. */
#pragma once

#include <stdint.h>

#include "core/memory.h"

#define uthash_fatal(message) tg_out_of_memory()
#include <uthash.h>

/* A table grows at a chain this long. The usual ten miss the cache; four waste memory. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 6U

/* Empties a table and passes each of its items to release(). */
#define TG_HASH_RELEASE(table, release)                           \
	do {                                                      \
		__typeof__(table) item_ = (table);                \
		HASH_CLEAR(hh, table);                            \
		while (item_) {                                   \
			__typeof__(table) next_ = item_->hh.next; \
			release(item_);                           \
			item_ = next_;                            \
		}                                                 \
	} while (0)

/* Adds a word to a hash. */
static inline uint64_t tg_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}
