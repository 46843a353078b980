/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Allocation that cannot fail, and cleanup at the end of a scope.
 *
 * Every size that comes from input is held to a limit first, so a failed
 * allocation means that the machine is out of memory. These helpers then say
 * so and call exit(), which runs the recorder's atexit() handler.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define TG_PRINTF(format_index, first_index) \
	__attribute__((format(printf, format_index, first_index)))

/* TG_AUTO(tg_doc) *doc = NULL; calls tg_doc_destroy() when doc goes out of scope. */
#define TG_AUTO(type) __attribute__((cleanup(type##_cleanup))) struct type
#define TG_DEFINE_AUTO(type)                                    \
	static inline void type##_cleanup(struct type **object) \
	{                                                       \
		if (*object)                                    \
			type##_destroy(*object);                \
	}

/* TG_FREE char *text = ...; calls free() when text goes out of scope. */
#define TG_FREE __attribute__((cleanup(tg_free_cleanup)))

static inline void tg_free_cleanup(void *pointer)
{
	free(*(void **)pointer);
}

/* Moves a pointer out of a variable, so that its cleanup does nothing. */
#define tg_take(variable)                                \
	({                                               \
		__typeof__(variable) taken = (variable); \
		(variable) = NULL;                       \
		taken;                                   \
	})

/* Adds a zeroed element to a heap array and returns it. Only tg_append() may grow the array. */
#define tg_append(array, count) \
	((array) = tg_grow(array, count, sizeof(*(array))), &(array)[(count)++])

_Noreturn void tg_out_of_memory(void);

/* The caller frees what these return. Memory from tg_alloc() is zeroed. */
void *tg_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *tg_realloc(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
void *tg_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *tg_strdup(const char *text) __attribute__((returns_nonnull));
char *tg_strndup(const char *text, size_t length) __attribute__((returns_nonnull));
char *tg_format(const char *format, ...) TG_PRINTF(1, 2) __attribute__((returns_nonnull));
char *tg_vformat(const char *format, va_list args) TG_PRINTF(1, 0) __attribute__((returns_nonnull));

/* Adds to the end of a heap string, which may be NULL. */
void tg_concat(char **text, const char *format, ...) TG_PRINTF(2, 3);

/* qsort() that accepts the NULL of an empty array. */
void tg_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));

/* For comparison functions: negative, zero or positive as a is below, equal to or above b. */
#define TG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
