// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/name.h"

#include <pthread.h>

#include "core/hash.h"

struct entry {
	UT_hash_handle hh;
	/* The name follows. */
};

struct tg_names {
	pthread_mutex_t lock;
	struct entry *entries;
	size_t size;
};

struct tg_names *tg_names_create(void)
{
	struct tg_names *names = tg_alloc(1, sizeof(*names));

	pthread_mutex_init(&names->lock, NULL);
	return names;
}

void tg_names_destroy(struct tg_names *names)
{
	TG_HASH_RELEASE(names->entries, free);
	pthread_mutex_destroy(&names->lock);
	free(names);
}

static struct entry *add_entry(struct tg_names *names, const char *text, uint32_t length)
{
	size_t size = sizeof(struct entry) + sizeof(struct tg_name) + length + 1;
	struct entry *entry = tg_alloc(1, size);
	struct tg_name *name = (struct tg_name *)(entry + 1);

	name->id = HASH_COUNT(names->entries);
	name->length = length;
	memcpy(name->text, text, length);
	HASH_ADD_KEYPTR(hh, names->entries, name->text, length, entry);
	names->size += size;
	return entry;
}

const struct tg_name *tg_names_intern(struct tg_names *names, const char *text, size_t length)
{
	struct entry *entry;

	pthread_mutex_lock(&names->lock);
	HASH_FIND(hh, names->entries, text, (uint32_t)length, entry);
	if (!entry)
		entry = add_entry(names, text, (uint32_t)length);
	pthread_mutex_unlock(&names->lock);
	return (const struct tg_name *)(entry + 1);
}

const struct tg_name *tg_names_get(struct tg_names *names, const char *text)
{
	return text ? tg_names_intern(names, text, strlen(text)) : NULL;
}

size_t tg_names_size(struct tg_names *names)
{
	pthread_mutex_lock(&names->lock);
	size_t size = names->size;
	pthread_mutex_unlock(&names->lock);
	return size;
}

int tg_name_compare(const struct tg_name *a, const struct tg_name *b)
{
	if (!a || !b)
		return !a - !b;
	return strcmp(a->text, b->text);
}
