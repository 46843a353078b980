// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/chunk.h"

#include <inttypes.h>

/* Read with each chunk, so that its last line seldom needs a second read. */
#define USUAL_LINE 512
/* No real line is shorter, and masks of CPUs must not make events without bound. */
#define BYTES_PER_EVENT 4
#define LONG_LINE_SAMPLE 200

struct tg_chunk_parser {
	const struct tg_chunking *chunking;
	struct tg_memo *memo;
	struct tg_line_reader reader;
};

struct tg_chunk_parser *tg_chunk_parser_create(const struct tg_chunking *chunking)
{
	struct tg_chunk_parser *parser = tg_alloc(1, sizeof(*parser));

	parser->chunking = chunking;
	parser->memo = tg_memo_create(16 * chunking->size);
	parser->reader.cache.names = chunking->names;
	return parser;
}

void tg_chunk_parser_destroy(struct tg_chunk_parser *parser)
{
	tg_memo_destroy(parser->memo);
	free(parser);
}

void tg_chunk_deinit(struct tg_chunk *chunk)
{
	free(chunk->buffer);
	free(chunk->events);
}

/* The part of a chunk's buffer that is in use. Lines start before owned, and end by end. */
struct range {
	const char *at, *owned, *end;
};

static struct tg_error *load(const struct tg_chunking *chunking, uint64_t index,
			     struct tg_chunk *chunk, struct range *range)
{
	/* The byte before the chunk says whether a line starts with it. */
	uint64_t start = index * chunking->size - (index > 0);
	uint64_t left = chunking->file->size - start;
	size_t owned = chunking->size + (index > 0), loaded = 0;
	const size_t reaches[] = { owned + USUAL_LINE, owned + TG_MAX_LINE + 1 };

	if (!chunk->buffer)
		chunk->buffer = tg_alloc(chunking->size + TG_MAX_LINE + 2 + TG_MEMO_OVERREAD, 1);
	owned = owned < left ? owned : (size_t)left;
	for (size_t i = 0; i < ARRAY_SIZE(reaches); i++) {
		size_t reach = reaches[i] < left ? reaches[i] : (size_t)left;

		TG_TRY(tg_file_read(chunking->file, start + loaded, chunk->buffer + loaded,
				    reach - loaded));
		loaded = reach;
		if (memchr(chunk->buffer + owned - 1, '\n', loaded - owned + 1))
			break;
	}
	memset(chunk->buffer + loaded, 0, TG_MEMO_OVERREAD);

	struct tg_scan scan = { chunk->buffer, chunk->buffer + owned };

	if (index && !tg_take_through(&scan, '\n'))
		scan.at = scan.end;
	*range = (struct range){ scan.at, scan.end, chunk->buffer + loaded };
	return NULL;
}

static void add_passage(struct tg_chunk *chunk, struct tg_slice text)
{
	struct tg_event *last = chunk->events + chunk->count - (chunk->count > 0);
	bool fits = text.length <= TG_MAX_LINE;

	chunk->raw = true;
	if (fits && chunk->count && last->type == TG_EVENT_PASSAGE &&
	    text.text + text.length - last->text <= TG_MAX_LINE) {
		last->text_length = (uint16_t)(text.text + text.length - last->text);
		return;
	}
	chunk->events[chunk->count++] = (struct tg_event){
		.type = fits ? TG_EVENT_PASSAGE : TG_EVENT_LONG_LINE,
		.text = text.text,
		.text_length = (uint16_t)(fits ? text.length : LONG_LINE_SAMPLE),
	};
}

static bool is_whole_record(const struct tg_chunk_parser *parser, const struct tg_chunk *chunk,
			    const struct tg_line *line, struct tg_slice text)
{
	return line->kind == TG_LINE_RECORD && !(chunk->unfinished && line->partial) &&
	       (line->unit == parser->chunking->unit || line->unit == TG_UNIT_NONE) &&
	       tg_is_blank((struct tg_scan){ line->end, text.text + text.length });
}

static bool parse_body(struct tg_chunk_parser *parser, struct tg_chunk *chunk, struct tg_slice text)
{
	const char *body = tg_memo_new_body(parser->memo);
	struct tg_line line;

	line.events = chunk->events + chunk->count;
	if (!body || !tg_line_read_body(&parser->reader, text, body, &line) ||
	    !is_whole_record(parser, chunk, &line, text))
		return false;
	tg_memo_learn_body(parser->memo, &line);
	chunk->raw |= line.dependent;
	chunk->count += line.count;
	return true;
}

static void parse_line(struct tg_chunk_parser *parser, struct tg_chunk *chunk, struct tg_slice text)
{
	struct tg_line line = { .events = chunk->events + chunk->count };

	tg_line_read(&parser->reader, text, &line);
	if (is_whole_record(parser, chunk, &line, text)) {
		tg_memo_learn(parser->memo, &line);
		chunk->raw |= line.dependent;
	} else if (line.kind == TG_LINE_FRAME || line.kind == TG_LINE_BANNER) {
		line.events->type = line.kind == TG_LINE_FRAME ? TG_EVENT_FRAME : TG_EVENT_BANNER;
		chunk->raw = true;
	} else if (line.kind != TG_LINE_LOST) {
		add_passage(chunk, text);
		return;
	}
	chunk->count += line.count;
}

static void make_room(struct tg_chunk *chunk)
{
	if (chunk->capacity - chunk->count >= TG_MAX_RECORD_EVENTS)
		return;
	chunk->capacity += chunk->capacity / 2 + 2 * TG_MAX_RECORD_EVENTS;
	chunk->events = tg_realloc(chunk->events, chunk->capacity, sizeof(*chunk->events));
}

struct tg_error *tg_chunk_parse(struct tg_chunk_parser *parser, uint64_t index,
				struct tg_chunk *chunk)
{
	const struct tg_chunking *chunking = parser->chunking;
	struct range range;

	TG_TRY(load(chunking, index, chunk, &range));
	chunk->first_line = range.at;
	chunk->count = 0;
	chunk->line_count = 0;
	chunk->raw = chunk->unfinished = false;
	while (range.at < range.owned) {
		make_room(chunk);

		size_t known =
			tg_memo_read(parser->memo, &range.at, range.owned,
				     chunk->events + chunk->count, chunk->capacity - chunk->count);

		chunk->count += known;
		chunk->line_count += (int64_t)known;
		if (range.at >= range.owned)
			break;

		struct tg_scan scan = { range.at, range.end };
		struct tg_slice text = tg_take_line(&scan);

		chunk->unfinished = scan.at[-1] != '\n' && text.length <= TG_MAX_LINE;
		make_room(chunk);
		if (!parse_body(parser, chunk, text))
			parse_line(parser, chunk, text);
		chunk->line_count++;
		range.at = scan.at;
		if (chunk->count > chunking->size / BYTES_PER_EVENT + 2 * TG_MAX_RECORD_EVENTS)
			return tg_error(TG_ERR_LIMIT,
					"the text near byte %" PRIu64
					" makes more than the limit of "
					"one event for every %d bytes",
					index * chunking->size, BYTES_PER_EVENT);
	}
	return NULL;
}
