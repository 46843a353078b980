// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/memory.h"

#include <stdio.h>
#include <string.h>

void tg_out_of_memory(void)
{
	fputs("tracegap: out of memory\n", stderr);
	exit(2);
}

static void *checked(void *memory)
{
	if (!memory)
		tg_out_of_memory();
	return memory;
}

void *tg_alloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *tg_realloc(void *array, size_t count, size_t size)
{
	return checked(reallocarray(array, count ? count : 1, size));
}

void *tg_grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so nobody has to store it. */
	if ((count & (count - 1)) == 0)
		array = tg_realloc(array, count * 2, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

char *tg_strdup(const char *text)
{
	return checked(strdup(text));
}

char *tg_strndup(const char *text, size_t length)
{
	return checked(strndup(text, length));
}

char *tg_vformat(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		tg_out_of_memory();
	return text;
}

char *tg_format(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = tg_vformat(format, args);
	va_end(args);
	return text;
}

void tg_concat(char **text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	TG_FREE char *tail = tg_vformat(format, args);
	va_end(args);

	TG_FREE char *head = *text;
	*text = tg_format("%s%s", head ? head : "", tail);
}

void tg_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count)
		qsort(array, count, size, compare);
}
