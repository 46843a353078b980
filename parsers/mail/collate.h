/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts the pieces of a discussion together as one trace, in which what was quoted again is once. */
#pragma once

#include "parsers/io/file.h"
#include "parsers/mail/unwrap.h"

struct tg_collator;

struct tg_error *tg_collator_create(const char *name, struct tg_collator **ret);
void tg_collator_destroy(struct tg_collator *collator);
TG_DEFINE_AUTO(tg_collator)

/* A tg_piece_sink for a collator. It fails if the text goes on too long without a record. */
struct tg_error *tg_collator_add(void *context, const struct tg_piece *piece);

/* What follows is another message or attachment. */
void tg_collator_next_part(struct tg_collator *collator);

/* Gives the text, with or without a last line end, and how many repeated lines it left out. */
struct tg_error *tg_collator_finish(struct tg_collator *collator, bool unfinished,
				    struct tg_file **ret, int64_t *repeats);
