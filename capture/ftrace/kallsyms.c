// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/kallsyms.h"

#include <stdio.h>
#include <string.h>

#include "core/memory.h"

#define CACHE_SIZE 16384

struct symbol {
	unsigned long address;
	char *line;
	size_t order;
	bool marked;
};

struct tg_kallsyms {
	struct symbol *symbols; /* by address */
	size_t count;
	/* Addresses that are marked already: a trace repeats a few thousand. */
	unsigned long recent[CACHE_SIZE];
};

/* A line is "ffffffff81000000 T _stext". False for data, and for the padding before a function. */
static bool parse_function(const char *line, unsigned long *address)
{
	char *rest;

	*address = strtoul(line, &rest, 16);
	return rest[0] == ' ' && rest[1] && strchr("tTwW", rest[1]) &&
	       strncmp(rest + 2, " __pfx_", strlen(" __pfx_")) != 0;
}

bool tg_kallsyms_are_hidden(void)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	TG_FREE char *line = NULL;
	unsigned long address = 0;
	size_t size;

	if (!file)
		return true;
	while (getline(&line, &size, file) > 0 && !parse_function(line, &address))
		;
	fclose(file);
	return !address;
}

/* Readers choose among the names of one address by their order, so that must stay. */
static int by_address(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return x->address != y->address ? TG_COMPARE(x->address, y->address) :
					  TG_COMPARE(x->order, y->order);
}

/* The kernel's own come first and in order, and are nearly all; those of modules follow. */
static void sort_symbols(struct symbol *symbols, size_t count)
{
	size_t sorted = count ? 1 : 0;

	while (sorted < count && symbols[sorted - 1].address <= symbols[sorted].address)
		sorted++;
	for (size_t i = sorted; i < count; i++)
		while (sorted && symbols[sorted - 1].address > symbols[i].address)
			sorted--;
	if (sorted < count)
		tg_sort(symbols + sorted, count - sorted, sizeof(*symbols), by_address);
}

struct tg_kallsyms *tg_kallsyms_create(const char *path)
{
	struct tg_kallsyms *kallsyms = tg_alloc(1, sizeof(*kallsyms));
	FILE *file = fopen(path, "re");
	TG_FREE char *line = NULL;
	size_t size;

	if (!file)
		return kallsyms;
	while (getline(&line, &size, file) > 0) {
		struct symbol symbol = { .order = kallsyms->count };

		if (!parse_function(line, &symbol.address) || !symbol.address)
			continue;
		symbol.line = tg_strdup(line);
		*tg_append(kallsyms->symbols, kallsyms->count) = symbol;
	}
	fclose(file);
	sort_symbols(kallsyms->symbols, kallsyms->count);
	return kallsyms;
}

void tg_kallsyms_destroy(struct tg_kallsyms *kallsyms)
{
	for (size_t i = 0; i < kallsyms->count; i++)
		free(kallsyms->symbols[i].line);
	free(kallsyms->symbols);
	free(kallsyms);
}

static void mark(struct tg_kallsyms *kallsyms, unsigned long address)
{
	struct symbol *symbols = kallsyms->symbols;
	size_t low = 0, high = kallsyms->count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		*(symbols[middle].address <= address ? &low : &high) = middle;
	}
	for (size_t i = high; i-- && symbols[i].address == symbols[low].address;)
		symbols[i].marked = true;
}

void tg_kallsyms_mark(struct tg_kallsyms *kallsyms, const char *data, size_t size)
{
	unsigned long word;

	for (size_t at = 0; kallsyms->count && at + sizeof(word) <= size; at += 4) {
		memcpy(&word, data + at, sizeof(word));
		if (word < kallsyms->symbols[0].address)
			continue;

		unsigned long *recent = &kallsyms->recent[(word ^ word >> 14) % CACHE_SIZE];

		if (*recent != word)
			mark(kallsyms, word);
		*recent = word;
	}
}

void tg_kallsyms_mark_all(struct tg_kallsyms *kallsyms)
{
	for (size_t i = 0; i < kallsyms->count; i++)
		kallsyms->symbols[i].marked = true;
}

char *tg_kallsyms_take_marked(struct tg_kallsyms *kallsyms)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		tg_out_of_memory();
	for (size_t i = 0; i < kallsyms->count; i++) {
		/* To libtraceevent a function ends where the next begins, so the last needs one. */
		if (kallsyms->symbols[i].marked || i == kallsyms->count - 1)
			fputs(kallsyms->symbols[i].line, out);
		kallsyms->symbols[i].marked = false;
	}
	memset(kallsyms->recent, 0, sizeof(kallsyms->recent));
	if (fclose(out) != 0)
		tg_out_of_memory();
	return text;
}
