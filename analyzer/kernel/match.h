/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <string.h>

/*
 * Patterns are names with one space between them; a final * matches any rest. Returns what
 * follows the matching part of name, or NULL if no pattern matches.
 */
static inline const char *tg_match(const char *patterns, const char *name)
{
	for (const char *rest = name;; rest = name) {
		while (*rest && *patterns == *rest && *patterns != ' ') {
			patterns++;
			rest++;
		}
		if (*patterns == '*' || (!*rest && (*patterns == ' ' || !*patterns)))
			return rest;
		patterns = strchr(patterns, ' ');
		if (!patterns)
			return NULL;
		patterns++;
	}
}
