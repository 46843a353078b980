// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/perfdata.h"

#include <inttypes.h>

#include "parsers/io/ahead.h"
#include "parsers/io/input.h"
#include "parsers/perfdata/convert.h"
#include "parsers/perfdata/order.h"
#include "parsers/perfdata/symbols.h"

#define BATCH_SIZE 1024
#define TEXT_SIZE (32 * TG_RAW_MAX_STACK_TEXT)

/* The events. It may run on a thread of its own. */
struct stream {
	struct tg_source source;
	struct tg_perf_order order;
	struct tg_perf_converter converter;
	/* The last place is for a loss. */
	struct tg_event events[BATCH_SIZE + TG_MAX_RECORD_EVENTS + TG_PERF_EXTRA_EVENTS + 1];
	char text[TEXT_SIZE];
};

struct perfdata {
	struct tg_source source;
	struct tg_perf_header header;
	struct tg_perf_index index;
	/* events owns the stream, or is it. */
	struct stream *stream;
	struct tg_source *events;
};

/* Where the file breaks off, other CPUs may go on: this one's silence then means nothing. */
static bool is_last_before_damage(const struct tg_perf_index *index,
				  const struct tg_perf_record *record)
{
	return index->damage && record->type == PERF_RECORD_SAMPLE &&
	       record->time == index->last_times[record->cpu + 1];
}

static struct tg_error *stream_next(struct tg_source *source, struct tg_batch *batch)
{
	struct stream *stream = (struct stream *)source;
	const struct tg_perf_index *index = stream->order.index;
	struct tg_raw_output output = { stream->events, stream->events + BATCH_SIZE, stream->text,
					stream->text + TEXT_SIZE - TG_RAW_MAX_STACK_TEXT };
	const struct tg_perf_record *record;

	while (tg_raw_has_room(&output)) {
		TG_TRY(tg_perf_order_next(&stream->order, &record));
		if (!record)
			break;
		tg_perf_convert(&stream->converter, record, &output);
		if (is_last_before_damage(index, record))
			*output.next++ = tg_loss_event(record->cpu, TG_UNKNOWN);
	}
	*batch = (struct tg_batch){ stream->events, (size_t)(output.next - stream->events),
				    index->size ? (double)stream->order.done / (double)index->size :
						  1 };
	return NULL;
}

static struct tg_error *stream_rewind(struct tg_source *source)
{
	struct stream *stream = (struct stream *)source;

	tg_perf_order_reset(&stream->order);
	tg_perf_converter_reset(&stream->converter);
	return NULL;
}

static void stream_destroy(struct tg_source *source)
{
	struct stream *stream = (struct stream *)source;

	tg_perf_order_reset(&stream->order);
	tg_perf_converter_reset(&stream->converter);
	tg_raw_decoder_destroy(stream->converter.decoder);
	free(stream);
}

static void gather_warnings(struct perfdata *perf)
{
	const struct tg_perf_converter *converter = &perf->stream->converter;
	const struct tg_error *damage = perf->index.damage ?: perf->header.damage;
	struct tg_input *input = &perf->source.input;

	tg_input_clear_warnings(input);
	if (damage)
		tg_input_warn(input, "Only what is whole was read: %s.", damage->message);
	if (converter->damaged_samples)
		tg_input_warn(input, "Damaged samples count as lost: %" PRId64 ".",
			      converter->damaged_samples);
	if (perf->header.per_task)
		tg_input_warn(input,
			      "perf recorded only while the program itself ran, so the trace "
			      "lacks what others did meanwhile. Record with -a.");
	if (perf->header.thinned)
		tg_input_warn(input,
			      "perf kept only some records of each tracepoint, so counts and "
			      "times are wrong. Record without -F and -c.");
	if (converter->decoder->names.missed_function && !converter->decoder->names.functions.count)
		tg_input_warn(
			input,
			"A perf.data holds no kernel symbols, so its functions have no "
			"names. Read it as root on the machine that recorded it, before that reboots.");
	if (converter->decoder->missed_format)
		tg_input_warn(input, TG_MISSED_FORMAT_WARNING);
}

static struct tg_error *perfdata_next(struct tg_source *source, struct tg_batch *batch)
{
	struct perfdata *perf = (struct perfdata *)source;

	TG_TRY(perf->events->next(perf->events, batch));
	if (!batch->count)
		gather_warnings(perf);
	return tg_check_names(source->names);
}

static struct tg_error *perfdata_rewind(struct tg_source *source)
{
	struct perfdata *perf = (struct perfdata *)source;

	return perf->events->rewind(perf->events);
}

static void perfdata_destroy(struct tg_source *source)
{
	struct perfdata *perf = (struct perfdata *)source;

	if (perf->events)
		tg_source_destroy(perf->events);
	tg_input_clear_warnings(&source->input);
	tg_perf_index_deinit(&perf->index);
	tg_perf_header_deinit(&perf->header);
	free(perf);
}

/* The kernel takes a tenth of a second to list its symbols. */
static bool needs_symbols(const struct tg_perf_header *header)
{
	for (size_t i = 0; i < header->attr_count; i++)
		if (header->attrs[i].sample_type & PERF_SAMPLE_CALLCHAIN)
			return true;
	for (size_t i = 0; i < header->tracing.format_count; i++)
		if (strstr(header->tracing.formats[i], "%p"))
			return true;
	return false;
}

bool tg_perfdata_detect(const void *start, size_t size)
{
	size_t length = strlen(TG_PERF_MAGIC);

	return size >= length && (!memcmp(start, TG_PERF_MAGIC, length) ||
				  !memcmp(start, TG_PERF_SWAPPED_MAGIC, length));
}

struct tg_error *tg_perfdata_open(const struct tg_file *file, struct tg_names *names, int jobs,
				  struct tg_source **ret)
{
	struct perfdata *perf = tg_alloc(1, sizeof(*perf));
	TG_AUTO(tg_source) *source = &perf->source;
	struct tg_perf_header *header = &perf->header;

	*source = (struct tg_source){ perfdata_next, perfdata_rewind, perfdata_destroy, names };
	TG_TRY(tg_perf_header_read(file, header));
	TG_TRY(tg_perf_index_build(header, &perf->index));
	if (needs_symbols(header))
		tg_perf_find_symbols(header);

	struct stream *stream = perf->stream = tg_alloc(1, sizeof(*stream));

	stream->source = (struct tg_source){ stream_next, stream_rewind, stream_destroy };
	stream->order = (struct tg_perf_order){ header, &perf->index };
	stream->converter.decoder = tg_raw_decoder_create(&header->tracing, names);
	perf->events = jobs == 1 ? &stream->source : tg_ahead_create(&stream->source);
	source->input = (struct tg_input){ .format = "perf.data",
					   .overwritten = perf->index.unplaced_losses,
					   .kernel_release = header->kernel_release,
					   .arch = header->arch };
	*ret = tg_take(source);
	return NULL;
}
