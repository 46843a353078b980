/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Goes through the chunks in order, for all that takes more than one line: stack traces,
 * function_graph's nesting, headers, and the account of what was skipped.
 */
#pragma once

#include "model/source.h"
#include "parsers/text/chunk.h"

struct tg_stitch;

/*
 * For one reading. It adds what it finds to input, and borrows that and chunking. Warnings
 * have line numbers if numbered is set.
 */
struct tg_stitch *tg_stitch_create(const struct tg_chunking *chunking, struct tg_input *input,
				   bool numbered);
void tg_stitch_destroy(struct tg_stitch *stitch);

/* Gives the finished events, which may be none. They last until the next call. */
void tg_stitch_chunk(struct tg_stitch *stitch, struct tg_chunk *chunk, struct tg_batch *batch);

/* At the end of the file: gives what was held back. */
void tg_stitch_finish(struct tg_stitch *stitch, struct tg_batch *batch);
