/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table of cures, looked up by a bare name instead of by a cause in a trace. */
#pragma once

#include "reports/cures/cure.h"

struct tg_entry_of_name {
	char *name; /* without an offset, a module or a compiler's suffix */
	/* A cause's kind as JSON spells it; or "function", "event", "setting" or "counter". */
	const char *kind;
	const char *sent_by; /* or NULL */
	struct tg_cure cure; /* with no command that would need a CPU or a pid */
};

/* A name that the table lacks, with the nearest that it has. */
struct tg_unknown_name {
	char *name;
	char *near; /* separated by spaces, or NULL */
};

/* Start from all zero. Each name is listed once, in the order in which it came. */
struct tg_glossary {
	struct tg_entry_of_name *entries;
	size_t entry_count;
	struct tg_unknown_name *unknown;
	size_t unknown_count;
	struct tg_names *seen;
	size_t seen_count;
};

void tg_glossary_deinit(struct tg_glossary *glossary);

/* Takes anything that someone asks for by itself. */
void tg_glossary_add_name(struct tg_glossary *glossary, const char *name);

/*
 * Takes what looks like a kernel's name, so that prose about "time" and "sleep" adds nothing.
 * False if it gave up, after more different names than any pasted text has.
 */
bool tg_glossary_add_text(struct tg_glossary *glossary, const char *text, size_t length);

/* Whether running text has any name that the table has. */
bool tg_has_known_names(const char *text);

/* Every name and id that is no pattern, each on a line. The caller frees the text. */
char *tg_known_names(void);
