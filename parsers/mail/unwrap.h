/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the records in lines that were quoted, prefixed, folded or run together. */
#pragma once

#include "parsers/text/line.h"

/* One line of the repaired text. */
struct tg_piece {
	struct tg_slice text;
	enum tg_line_kind kind;
	/* What the line says, or NULL if it is no record, loss, frame or banner. */
	const struct tg_event *event;
	/* How often it was quoted. */
	int depth;
	/* As in struct tg_line. */
	bool is_relative;
};

typedef struct tg_error *tg_piece_sink(void *context, const struct tg_piece *piece);

struct tg_unwrapper;

struct tg_unwrapper *tg_unwrapper_create(tg_piece_sink *sink, void *context);
void tg_unwrapper_destroy(struct tg_unwrapper *unwrapper);
TG_DEFINE_AUTO(tg_unwrapper)

/* A piece reaches the sink once it is clear that the next line does not continue it. */
struct tg_error *tg_unwrap_line(struct tg_unwrapper *unwrapper, struct tg_slice text);
struct tg_error *tg_unwrap_flush(struct tg_unwrapper *unwrapper);

/* How many lines of the trace came out differently from how they went in. */
int64_t tg_unwrapper_repairs(const struct tg_unwrapper *unwrapper);
