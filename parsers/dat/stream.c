// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/dat/stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "parsers/io/input.h"

/* Each stream gets its share of these, within the bounds, so that all stay in the cache. */
#define SHARED_EVENTS 4096
#define MIN_EVENTS 32
#define MAX_EVENTS 512
#define SHARED_BLOCK_SIZE (4 << 20)
#define MAX_BLOCK_SIZE (128 << 10)
#define TEXT_SIZE (4 * TG_RAW_MAX_STACK_TEXT)

/* What a rewind resets. */
struct position {
	/* Of the next block, and of the one in hand. */
	uint64_t offset, block_offset;
	uint64_t chunks_left;
	size_t block_size, next_page;
	struct tg_raw_page page;
	/* The end of the file lies in that page, and the next read_block() says so. */
	bool page_is_cut;
	bool has_records, no_more_blocks, ended;
	/* Records that pages said were lost: before the first record, and after it. */
	int64_t lost_before, lost_since;
};

struct stream {
	struct tg_source source;
	struct tg_dat_pass *pass;
	const struct tg_dat_buffer *buffer;
	const struct tg_dat_cpu *cpu;
	struct tg_word what;
	/* Some pages: a decompressed chunk, or a piece of the file. */
	uint8_t *block;
	size_t block_capacity;
	struct position at;
	struct tg_raw_output output;
	struct tg_event *events;
	char *text;
};

static void lose(struct stream *stream, int64_t count)
{
	*stream->output.next++ = tg_loss_event(stream->output.cpu, count);
}

/* Adopts the error. What the damaged part held is unknown, which is not the same as quiet. */
static void note_fault(struct stream *stream, struct tg_error *error)
{
	if (stream->pass->faults++)
		tg_error_destroy(error);
	else
		stream->pass->first_fault = error;
	lose(stream, TG_UNKNOWN);
}

static struct tg_error *hold_block(struct stream *stream, size_t size)
{
	struct tg_dat_pass *pass = stream->pass;

	pass->page_memory += size - stream->block_capacity;
	stream->block_capacity = size;
	if (pass->page_memory > TG_DAT_MAX_PAGE_MEMORY)
		return tg_error(TG_ERR_LIMIT,
				"byte %" PRIu64 ": one chunk or page of each CPU would take more "
				"than the limit of %d MiB",
				stream->at.offset, TG_DAT_MAX_PAGE_MEMORY >> 20);
	return NULL;
}

static struct tg_error *read_chunk(struct stream *stream, struct tg_cursor *cursor)
{
	struct position *at = &stream->at;

	if (at->offset == stream->cpu->offset)
		at->chunks_left = tg_cursor_number(cursor, 4);
	if (!at->chunks_left) {
		at->no_more_blocks = true;
		return NULL;
	}
	at->chunks_left--;
	at->block_size = tg_cursor_expand(cursor, &stream->block);
	/* The stated size leaves out the count of chunks. */
	if (cursor->at - stream->cpu->offset > stream->cpu->size + 4)
		tg_cursor_fail(cursor, "its chunks are longer than it is");
	if (cursor->error) {
		at->block_size = 0;
		free(tg_take(stream->block));
	}
	return hold_block(stream, at->block_size);
}

static struct tg_error *read_pages(struct stream *stream, struct tg_cursor *cursor)
{
	struct position *at = &stream->at;
	size_t page_size = stream->buffer->page_size;
	size_t share = MIN(SHARED_BLOCK_SIZE / stream->pass->stream_count, MAX_BLOCK_SIZE);
	uint64_t left = stream->cpu->offset + stream->cpu->size - at->offset;

	at->no_more_blocks = !left;
	if (!left || !tg_cursor_has(cursor, 1))
		return NULL;
	left = MIN(left, cursor->end - cursor->at);
	at->block_size = (size_t)MIN(left, MAX(share / page_size, 1) * page_size);
	if (stream->block_capacity < at->block_size) {
		TG_TRY(hold_block(stream, at->block_size));
		stream->block = tg_realloc(stream->block, at->block_size, 1);
	}
	cursor->at += at->block_size;
	return tg_file_read(cursor->binary->file, at->offset, stream->block, at->block_size);
}

static struct tg_error *read_block(struct stream *stream)
{
	struct position *at = &stream->at;
	TG_CURSOR cursor =
		tg_cursor_at(&stream->pass->layout->binary, at->offset, stream->what.text);

	at->block_offset = at->offset;
	at->block_size = at->next_page = 0;
	TG_TRY(stream->buffer->compressed ? read_chunk(stream, &cursor) :
					    read_pages(stream, &cursor));
	at->offset = cursor.at;
	if (cursor.error) {
		at->no_more_blocks = true;
		note_fault(stream, tg_cursor_check(&cursor));
	}
	return NULL;
}

static void note_missed(struct stream *stream, int64_t count)
{
	struct position *at = &stream->at;
	int64_t lost = MAX(count, 0);

	/* A recording covers the time before its first record too. */
	if (!at->has_records && !stream->pass->layout->recording) {
		at->lost_before = MIN(at->lost_before + lost, TG_RAW_MAX_LOST);
		return;
	}
	at->lost_since = MIN(at->lost_since + lost, TG_RAW_MAX_LOST);
	lose(stream, lost ?: TG_UNKNOWN);
}

static void note_damaged_page(struct stream *stream)
{
	const struct position *at = &stream->at;
	size_t page_size = stream->buffer->page_size;
	size_t within =
		stream->buffer->compressed ? 0 : (at->next_page - 1) / page_size * page_size;

	if (!at->page_is_cut)
		note_fault(stream,
			   tg_error(TG_ERR_BAD_INPUT, "byte %" PRIu64 ", in %s: a page is damaged",
				    at->block_offset + within, stream->what.text));
}

static void load_page(struct stream *stream)
{
	struct position *at = &stream->at;
	size_t size = MIN(stream->buffer->page_size, at->block_size - at->next_page);
	int64_t missed;
	bool is_whole = tg_raw_page_open(&at->page, &stream->pass->layout->data,
					 stream->block + at->next_page, size, &missed);

	at->next_page += size;
	at->page_is_cut = size < stream->buffer->page_size && !stream->buffer->compressed &&
			  at->offset - stream->cpu->offset < stream->cpu->size;
	if (!is_whole && !at->page_is_cut) {
		at->page.next = at->page.end;
		note_damaged_page(stream);
	} else if (missed) {
		note_missed(stream, missed);
	}
}

static void decode_page(struct stream *stream)
{
	struct position *at = &stream->at;
	const struct tg_event *first = stream->output.next;
	bool is_sound = tg_raw_decode(stream->pass->decoder, &at->page, &stream->output);

	at->has_records |= stream->output.next != first;
	if (!is_sound) {
		at->page.next = at->page.end;
		note_damaged_page(stream);
	}
}

/* Only the statistics know of records that a full buffer turned away, or that no page counted. */
static void finish(struct stream *stream)
{
	struct position *at = &stream->at;
	int64_t unplaced = stream->cpu->overrun - at->lost_since;

	at->ended = true;
	stream->pass->overwritten += MAX(at->lost_before, unplaced);
	if (stream->cpu->dropped)
		lose(stream, stream->cpu->dropped);
}

static struct tg_error *stream_next(struct tg_source *source, struct tg_batch *batch)
{
	struct stream *stream = (struct stream *)source;
	struct position *at = &stream->at;

	stream->output.next = stream->events;
	stream->output.text = stream->text;
	while (!at->ended && tg_raw_has_room(&stream->output)) {
		if (at->page.next != at->page.end)
			decode_page(stream);
		else if (at->next_page < at->block_size)
			load_page(stream);
		else if (!at->no_more_blocks)
			TG_TRY(read_block(stream));
		else
			finish(stream);
	}
	double done = (double)(at->block_offset - stream->cpu->offset) / (double)stream->cpu->size;

	*batch = (struct tg_batch){ stream->events, (size_t)(stream->output.next - stream->events),
				    MIN(done, 1) };
	return NULL;
}

static struct tg_error *stream_rewind(struct tg_source *source)
{
	struct stream *stream = (struct stream *)source;

	stream->at = (struct position){ .offset = stream->cpu->offset };
	return NULL;
}

static void stream_destroy(struct tg_source *source)
{
	struct stream *stream = (struct stream *)source;

	free(stream->block);
	free(stream->events);
	free(stream->text);
	free(stream);
}

struct tg_source *tg_dat_stream_create(struct tg_dat_pass *pass, const struct tg_dat_buffer *buffer,
				       const struct tg_dat_cpu *cpu)
{
	size_t batch_size = MIN(MAX(SHARED_EVENTS / pass->stream_count, MIN_EVENTS), MAX_EVENTS);
	struct stream *stream = tg_alloc(1, sizeof(*stream));

	*stream = (struct stream){
		.source = { stream_next, stream_rewind, stream_destroy },
		.pass = pass,
		.buffer = buffer,
		.cpu = cpu,
		.at.offset = cpu->offset,
		.output = { .cpu = (int16_t)cpu->cpu, .pid = TG_NO_PID },
		.events = tg_realloc(NULL, batch_size + TG_MAX_RECORD_EVENTS,
				     sizeof(struct tg_event)),
		.text = tg_realloc(NULL, TEXT_SIZE, 1),
	};
	stream->output.full = stream->events + batch_size;
	stream->output.text_full = stream->text + TEXT_SIZE - TG_RAW_MAX_STACK_TEXT;
	snprintf(stream->what.text, sizeof(stream->what.text), "the records of CPU %d", cpu->cpu);
	return &stream->source;
}
