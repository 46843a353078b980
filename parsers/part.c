// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/part.h"

#include <string.h>
#include <sys/param.h>

#include "core/escape.h"
#include "parsers/dat/dat.h"
#include "parsers/mail/attachment.h"
#include "parsers/mail/posted.h"
#include "parsers/perfdata/perfdata.h"

#define MIN_TEXT_CHUNK (8 << 10)
#define MAGIC(text) text, sizeof(text) - 1

/* Files that people take for traces, with a command that prints each in a form that can be read. */
static const struct foreign_format {
	const char *magic;
	size_t magic_size;
	const char *what, *command;
} foreign_formats[] = {
	{ MAGIC("BZh91AY&SY"), "compressed with bzip2", "bzip2 -dc" },
	{ MAGIC("\x04\x22\x4d\x18"), "compressed with lz4", "lz4 -dc" },
	{ MAGIC("PK\x03\x04"), "a zip archive", "unzip -p" },
};

static bool is_binary_trace(const void *start, size_t size)
{
	return tg_dat_detect(start, size) || tg_perfdata_detect(start, size);
}

static struct tg_error *open_reader(struct tg_part *part, const struct tg_trace_options *options,
				    struct tg_names *names)
{
	/* Threads and large buffers for each of many files would only cost memory. */
	int jobs = options->path_count > 2 ? 1 : options->jobs;
	size_t chunk_size = MAX(TG_TEXT_CHUNK / options->path_count, MIN_TEXT_CHUNK);
	char start[16] = { 0 };

	TG_TRY(tg_detach(&part->file, is_binary_trace));

	size_t size = (size_t)MIN(part->file->size, sizeof(start));

	TG_TRY(tg_file_read(part->file, 0, start, size));
	if (tg_dat_detect(start, size))
		return tg_dat_open(part->file, names, jobs, tg_text_open, &part->reader);
	if (tg_perfdata_detect(start, size))
		return tg_perfdata_open(part->file, names, jobs, &part->reader);
	for (size_t i = 0; i < ARRAY_SIZE(foreign_formats); i++) {
		const struct foreign_format *format = &foreign_formats[i];

		if (memcmp(start, format->magic, format->magic_size) != 0)
			continue;
		bool is_stdin = !strcmp(part->file->name, TG_STDIN_NAME);
		TG_FREE char *word = tg_escape_shell(is_stdin ? "FILE" : part->file->name);

		return tg_error(TG_ERR_BAD_INPUT,
				"this is %s. To read it:\n  %s %s | tracegap report -",
				format->what, format->command, word);
	}
	return tg_posted_open(part->file, names, (struct tg_text_options){ jobs, chunk_size },
			      &part->reader);
}

/*
 * The kernel measures durations in nanoseconds whatever the trace's clock is.
 * So they need no conversion, and mean nothing beside times that stay in ticks.
 */
static void convert_ticks(struct tg_part *part, struct tg_batch *batch)
{
	if (part->converted_size < batch->count) {
		part->converted_size = batch->count;
		part->converted = tg_realloc(part->converted, batch->count, sizeof(*batch->events));
	}
	for (size_t i = 0; i < batch->count; i++) {
		struct tg_event *event = &part->converted[i];

		*event = batch->events[i];
		if (part->clock_hz && event->time != TG_UNKNOWN)
			event->time = tg_ticks_to_ns(event->time, part->clock_hz);
		else if (event->type == TG_EVENT_FUNCTION)
			event->call.duration = 0;
		else if (event->type == TG_EVENT_PAST)
			event->activity.duration = 0;
	}
	batch->events = part->converted;
}

static struct tg_error *name_file(const struct tg_part *part, struct tg_error *error)
{
	return error ? tg_error_at(error, "%s", part->file->name) : NULL;
}

static struct tg_error *part_next(struct tg_source *source, struct tg_batch *batch)
{
	struct tg_part *part = (struct tg_part *)source;

	*batch = (struct tg_batch){ .progress = 1 };
	if (!part->reader)
		return NULL;
	TG_TRY(name_file(part, part->reader->next(part->reader, batch)));
	if (part->reader->input.time_unit == TG_UNIT_TICKS)
		convert_ticks(part, batch);
	return NULL;
}

static struct tg_error *part_rewind(struct tg_source *source)
{
	struct tg_part *part = (struct tg_part *)source;

	return part->reader ? name_file(part, part->reader->rewind(part->reader)) : NULL;
}

static void part_destroy(struct tg_source *source)
{
	struct tg_part *part = (struct tg_part *)source;

	if (part->reader)
		tg_source_destroy(part->reader);
	tg_file_destroy(part->file);
	free(part->converted);
	free(part);
}

/* If there is none, the reader is left at its end, where its input is complete. */
static struct tg_error *find_first_record(struct tg_part *part)
{
	struct tg_batch batch;

	do {
		TG_TRY(part_next(&part->source, &batch));
		for (size_t i = 0; i < batch.count; i++) {
			if (tg_event_is_record(&batch.events[i])) {
				part->has_records = true;
				part->first_time = batch.events[i].time;
				return part_rewind(&part->source);
			}
		}
	} while (batch.count);
	return NULL;
}

struct tg_error *tg_part_open(struct tg_file *file, const struct tg_trace_options *options,
			      struct tg_names *names, struct tg_part **ret)
{
	struct tg_part *part = tg_alloc(1, sizeof(*part));
	TG_AUTO(tg_source) *source = &part->source;

	*part = (struct tg_part){ .source = { part_next, part_rewind, part_destroy, names },
				  .file = file,
				  .first_time = TG_UNKNOWN,
				  .clock_hz = options->clock_hz };
	if (file->size) {
		TG_TRY(name_file(part, open_reader(part, options, names)));
		TG_TRY(find_first_record(part));
		part->time_unit = part->reader->input.time_unit;
		if (part->time_unit == TG_UNIT_TICKS && part->clock_hz)
			part->time_unit = TG_UNIT_NS;
	}
	*ret = (struct tg_part *)tg_take(source);
	return NULL;
}
