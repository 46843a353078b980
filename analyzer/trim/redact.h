/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A source without what tells of the machine and its users; docs/posting.md has the list. */
#pragma once

#include "model/result.h"

/* Which task name stands for which. Sources that share it give a name the same alias. */
struct tg_aliases;

struct tg_aliases *tg_aliases_create(void);
void tg_aliases_destroy(struct tg_aliases *aliases);
TG_DEFINE_AUTO(tg_aliases)

/*
 * Takes over the source. The targets of its analysis keep their names, as kernel threads do.
 * Events have no text, so what quotes them has to print them anew. Borrows the aliases.
 */
struct tg_source *tg_redact(struct tg_source *source, const struct tg_analysis *analysis,
			    struct tg_aliases *aliases);
