/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A piece of a text file and its events. Chunks can be parsed in any order, by any thread. */
#pragma once

#include "parsers/io/file.h"
#include "parsers/text/memo.h"

/* Event types that only stand in a chunk, until stitch.h has been through it. */
enum {
	/* text spans one or more lines that made no event. */
	TG_EVENT_PASSAGE = TG_EVENT_CUT + 1,
	/* text is the start of a line that is longer than TG_MAX_LINE. */
	TG_EVENT_LONG_LINE,
	/* See enum tg_line_kind. */
	TG_EVENT_FRAME,
	TG_EVENT_BANNER,
};

/* What is the same for all of a file's chunks. Chunk n has the lines that start in its bytes. */
struct tg_chunking {
	const struct tg_file *file;
	struct tg_names *names;
	size_t size;
	/* A record with a time in another unit is no part of this trace. */
	enum tg_time_unit unit;
};

/* Start with it zeroed. */
struct tg_chunk {
	char *buffer;
	const char *first_line;
	int64_t line_count;
	struct tg_event *events;
	size_t count, capacity;
	/* The events need stitch.h. */
	bool raw;
	/* The file ends in this chunk, in a line without a line end. */
	bool unfinished;
};

void tg_chunk_deinit(struct tg_chunk *chunk);

/* For one thread. */
struct tg_chunk_parser;

struct tg_chunk_parser *tg_chunk_parser_create(const struct tg_chunking *chunking);
void tg_chunk_parser_destroy(struct tg_chunk_parser *parser);

/* Replaces what the chunk held. */
struct tg_error *tg_chunk_parse(struct tg_chunk_parser *parser, uint64_t index,
				struct tg_chunk *chunk);
