// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/pattern.h"

#include <fnmatch.h>
#include <string.h>

#include "core/memory.h"

bool tg_matches(const char *patterns, const char *text)
{
	TG_FREE char *copy = tg_strdup(patterns);

	for (char *rest = copy; rest && text;) {
		if (fnmatch(strsep(&rest, "|"), text, 0) == 0)
			return true;
	}
	return false;
}

char *tg_expand(const char *template, char *(*value)(const char *key, const void *context),
		const void *context)
{
	TG_FREE char *copy = tg_strdup(template);
	char *text = NULL;

	for (char *rest = copy; rest;) {
		tg_concat(&text, "%s", strsep(&rest, "{"));
		if (rest) {
			TG_FREE char *replacement = value(strsep(&rest, "}"), context);

			tg_concat(&text, "%s", replacement);
		}
	}
	return text;
}

/* Levenshtein's, on one row of the usual table. */
size_t tg_edit_distance(const char *typed, const char *name)
{
	size_t length = strlen(name);
	TG_FREE size_t *row = tg_alloc(length + 1, sizeof(*row));

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *typed; typed++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replaced = diagonal + (*typed != name[j - 1]);
			size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);

			diagonal = row[j];
			row[j] = replaced < skipped ? replaced : skipped;
		}
	}
	return row[length];
}
