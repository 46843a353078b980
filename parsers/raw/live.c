// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/live.h"

#include <sys/param.h>

#include "parsers/io/merge.h"
#include "parsers/raw/record.h"

/* Each buffer gets its share of these, within the bounds, so that all stay in the cache. */
enum { SHARED_EVENTS = 2048, MIN_EVENTS = 32, MAX_EVENTS = 256 };
enum { SHARED_BYTES = 1 << 20, MAX_PAGES = 16 };

/* One buffer, as a source that ends at the limit and goes on after a rewind. */
struct stream {
	struct tg_source source;
	struct tg_live *live;
	size_t buffer;
	uint8_t *pages;
	size_t size, next_page;
	struct tg_raw_page page;
	struct tg_raw_output output;
	struct tg_event *events;
	char text[2 * TG_RAW_MAX_STACK_TEXT];
};

struct tg_live {
	const struct tg_live_buffers *buffers;
	struct tg_raw_decoder *decoder;
	struct stream *streams;
	struct tg_source *merge;
	size_t block_size;
	int64_t until_ns;
};

static void lose(struct stream *stream, int64_t count)
{
	*stream->output.next++ = (struct tg_event){ .time = TG_UNKNOWN,
						    .pid = TG_NO_PID,
						    .cpu = stream->output.cpu,
						    .type = TG_EVENT_LOST,
						    .lost = count };
}

static void open_page(struct stream *stream)
{
	const struct tg_tracing_data *data = stream->live->buffers->data;
	size_t size = MIN(data->page_size, stream->size - stream->next_page);
	int64_t missed;

	if (!tg_raw_page_open(&stream->page, data, stream->pages + stream->next_page, size,
			      &missed)) {
		stream->page.next = stream->page.end;
		missed = TG_UNKNOWN;
	}
	if (missed)
		lose(stream, missed);
	stream->next_page += size;
}

/* Where the page's records that are later than the limit begin. */
static const uint8_t *find_limit(const struct stream *stream)
{
	const struct tg_tracing_data *data = stream->live->buffers->data;
	const uint64_t until = (uint64_t)stream->live->until_ns;
	struct tg_raw_page page = stream->page;

	/* A page begins with the time of its first record. */
	if (stream->next_page < stream->size &&
	    tg_load(stream->pages + stream->next_page, 8, data->big_endian) <= until)
		return page.end;
	for (const uint8_t *next = page.next; tg_raw_page_step(&page, data->big_endian);
	     next = page.next)
		if (page.stamp > until)
			return next;
	return page.end;
}

/* Records past the limit stay in their page, so no event waits with a name in it. */
static bool decode_page(struct stream *stream)
{
	const uint8_t *end = stream->page.end, *limit = find_limit(stream);

	if (limit == stream->page.next)
		return false;
	stream->page.end = limit;
	if (!tg_raw_decode(stream->live->decoder, &stream->page, &stream->output)) {
		stream->page.next = end;
		lose(stream, TG_UNKNOWN);
	}
	stream->page.end = end;
	return true;
}

static struct tg_error *stream_next(struct tg_source *source, struct tg_batch *batch)
{
	struct stream *stream = (struct stream *)source;
	const struct tg_live *live = stream->live;

	stream->output.next = stream->events;
	stream->output.text = stream->text;
	for (bool more = true; more && tg_raw_has_room(&stream->output);) {
		if (stream->page.next != stream->page.end) {
			more = decode_page(stream);
		} else if (stream->next_page < stream->size) {
			open_page(stream);
		} else {
			stream->next_page = 0;
			stream->size = live->block_size;
			TG_TRY(live->buffers->read(live->buffers->context, stream->buffer,
						   live->until_ns, stream->pages, &stream->size));
			more = stream->size;
		}
	}
	*batch =
		(struct tg_batch){ stream->events, (size_t)(stream->output.next - stream->events) };
	return NULL;
}

static struct tg_error *stream_resume(struct tg_source *source)
{
	return NULL;
}

static void stream_destroy(struct tg_source *source)
{
	struct stream *stream = (struct stream *)source;

	free(stream->pages);
	free(stream->events);
}

struct tg_live *tg_live_create(const struct tg_live_buffers *buffers, struct tg_names *names)
{
	size_t page_size = buffers->data->page_size, count = buffers->count;
	size_t batch_size = MIN(MAX(SHARED_EVENTS / count, MIN_EVENTS), MAX_EVENTS);
	struct tg_live *live = tg_alloc(1, sizeof(*live));
	TG_FREE struct tg_source **parts = tg_alloc(count, sizeof(*parts));

	live->buffers = buffers;
	live->decoder = tg_raw_decoder_create(buffers->data, names);
	live->block_size = page_size * MIN(MAX(SHARED_BYTES / count / page_size, 1), MAX_PAGES);
	live->streams = tg_alloc(count, sizeof(*live->streams));
	for (size_t i = 0; i < count; i++) {
		struct stream *stream = &live->streams[i];

		stream->source = (struct tg_source){ stream_next, stream_resume, stream_destroy };
		stream->live = live;
		stream->buffer = i;
		stream->pages = tg_alloc(1, live->block_size);
		stream->events =
			tg_alloc(batch_size + TG_MAX_RECORD_EVENTS, sizeof(*stream->events));
		stream->output = (struct tg_raw_output){
			.full = stream->events + batch_size,
			.text_full = stream->text + TG_RAW_MAX_STACK_TEXT,
			.cpu = (int16_t)buffers->cpus[i],
			.pid = TG_NO_PID,
		};
		parts[i] = &stream->source;
	}
	live->merge = tg_merge_create(parts, count, NULL);
	return live;
}

void tg_live_destroy(struct tg_live *live)
{
	tg_source_destroy(live->merge);
	tg_raw_decoder_destroy(live->decoder);
	free(live->streams);
	free(live);
}

struct tg_error *tg_live_advance(struct tg_live *live, int64_t until_ns)
{
	live->until_ns = until_ns;
	return live->merge->rewind(live->merge);
}

struct tg_error *tg_live_next(struct tg_live *live, struct tg_batch *batch)
{
	return live->merge->next(live->merge, batch);
}

void tg_live_rename(struct tg_live *live, struct tg_names *names)
{
	tg_raw_decoder_destroy(live->decoder);
	live->decoder = tg_raw_decoder_create(live->buffers->data, names);
	for (size_t i = 0; i < live->buffers->count; i++) {
		live->streams[i].output.pid = TG_NO_PID;
		live->streams[i].output.comm = NULL;
	}
}
