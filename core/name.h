/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Interned names of tasks, functions and events. Equal text gives the same
 * pointer, so names compare with ==.
 */
#pragma once

#include <stdint.h>

#include "core/memory.h"

struct tg_name {
	/* Dense from 0, for lookup arrays. It depends on thread timing: never sort by it. */
	uint32_t id;
	uint32_t length;
	/* Ends in a NUL. Any other byte may occur: escape it on the way out. */
	char text[];
};

struct tg_names;

struct tg_names *tg_names_create(void);
void tg_names_destroy(struct tg_names *names);
TG_DEFINE_AUTO(tg_names)

/* The name lives as long as the table. Takes a lock, so a hot loop keeps a cache in front. */
const struct tg_name *tg_names_intern(struct tg_names *names, const char *text, size_t length);

/* tg_names_intern() for a C string; NULL gives NULL. */
const struct tg_name *tg_names_get(struct tg_names *names, const char *text);

/* Bytes in use, for readers to hold against their limit. */
size_t tg_names_size(struct tg_names *names);

static inline const char *tg_name_text(const struct tg_name *name)
{
	return name ? name->text : NULL;
}

/* Orders by text, with NULL last. */
int tg_name_compare(const struct tg_name *a, const struct tg_name *b);
