/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Matching and filling in the texts of table rows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether text, which may be NULL, matches one of a shell's patterns: "kswapd*|khugepaged". */
bool tg_matches(const char *patterns, const char *text);

/* Replaces each {key} with the heap string that value() gives. The caller frees the result. */
char *tg_expand(const char *template, char *(*value)(const char *key, const void *context),
		const void *context);

/* How many characters have to be added, dropped or replaced to make one of the other. */
size_t tg_edit_distance(const char *typed, const char *name);
