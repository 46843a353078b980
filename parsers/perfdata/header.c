// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/header.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/param.h>

#define PIPE_HEADER_SIZE 16
#define SECTION_SIZE 16
/* Every tracepoint of a large kernel, and each on many CPUs. */
#define MAX_ATTRS 8192
#define MAX_IDS (2 << 20)
/* Among the bit fields of struct perf_event_attr. */
#define SAMPLE_ID_ALL_BIT 18
#define MAX_RELEASE 64
#define KERNEL_NAME "[kernel.kallsyms]"

#define HOW_TO_RECORD "  perf sched record -- COMMAND\nor: tracegap record -- COMMAND"

/* Returns the size of all the fields, each of which is a word, in the given order from start. */
static uint8_t place_fields(struct tg_perf_places *places, uint64_t sample_type,
			    const uint64_t *order, uint8_t start)
{
	for (; *order; order++) {
		if (!(sample_type & *order))
			continue;
		if (*order == PERF_SAMPLE_TID)
			places->tid = start;
		else if (*order == PERF_SAMPLE_TIME)
			places->time = start;
		else if (*order == PERF_SAMPLE_CPU)
			places->cpu = start;
		else if (*order & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID) && !places->id)
			places->id = start;
		start += 8;
	}
	return start;
}

/* Reads the start of a struct perf_event_attr, and returns the size that it states. */
static uint64_t add_attr(struct tg_cursor *cursor, struct tg_perf_header *header)
{
	static const uint64_t sample[] = {
		PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,
		PERF_SAMPLE_TID,	PERF_SAMPLE_TIME,
		PERF_SAMPLE_ADDR,	PERF_SAMPLE_ID,
		PERF_SAMPLE_STREAM_ID,	PERF_SAMPLE_CPU,
		PERF_SAMPLE_PERIOD,	0,
	};
	static const uint64_t trailer_backwards[] = {
		PERF_SAMPLE_IDENTIFIER,
		PERF_SAMPLE_CPU,
		PERF_SAMPLE_STREAM_ID,
		PERF_SAMPLE_ID,
		PERF_SAMPLE_TIME,
		PERF_SAMPLE_TID,
		0,
	};

	if (header->attr_count == MAX_ATTRS) {
		tg_cursor_fail(cursor, "there are more than %d events", MAX_ATTRS);
		return 0;
	}
	struct tg_perf_attr *attr = tg_append(header->attrs, header->attr_count);
	uint64_t type = tg_cursor_number(cursor, 4), size = tg_cursor_number(cursor, 4);

	tg_cursor_number(cursor, 8);
	uint64_t period = tg_cursor_number(cursor, 8);

	attr->sample_type = tg_cursor_number(cursor, 8);
	attr->read_format = tg_cursor_number(cursor, 8);
	attr->is_tracepoint = type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW;
	header->thinned |= attr->is_tracepoint && period > 1;
	attr->fixed_size = place_fields(&attr->sample, attr->sample_type, sample, 8);

	int bit = header->binary.big_endian ? 63 - SAMPLE_ID_ALL_BIT : SAMPLE_ID_ALL_BIT;

	if (tg_cursor_number(cursor, 8) >> bit & 1)
		attr->trailer_size =
			place_fields(&attr->trailer, attr->sample_type, trailer_backwards, 8) - 8;
	return size;
}

/* For the last attr. */
static void add_ids(struct tg_cursor *cursor, struct tg_perf_header *header)
{
	while (tg_cursor_has(cursor, 0) && cursor->at < cursor->end) {
		if (header->id_count == MAX_IDS)
			tg_cursor_fail(cursor, "its events have more than %d IDs", MAX_IDS);
		*tg_append(header->ids, header->id_count) =
			(struct tg_perf_id){ tg_cursor_number(cursor, 8), header->attr_count - 1 };
	}
}

void tg_perf_read_attr(struct tg_cursor *cursor, struct tg_perf_header *header)
{
	uint64_t start = cursor->at;

	cursor->at = start + (add_attr(cursor, header) ?: PERF_ATTR_SIZE_VER0);
	add_ids(cursor, header);
}

/* Reads an offset and a size, and gives a cursor over what they stand for. */
static struct tg_cursor open_section(struct tg_cursor *table, const char *what)
{
	struct tg_cursor cursor = tg_cursor_at(table->binary, tg_cursor_number(table, 8), what);
	uint64_t size = tg_cursor_number(table, 8);

	cursor.error = tg_cursor_check(table);
	if (tg_cursor_has(&cursor, size))
		cursor.end = cursor.at + size;
	return cursor;
}

static struct tg_error *read_attrs(struct tg_cursor *cursor, struct tg_perf_header *header)
{
	uint64_t size = tg_cursor_number(cursor, 8);
	TG_CURSOR attrs = open_section(cursor, "the list of events");

	if (size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE)
		tg_cursor_fail(&attrs, "no event is described in %" PRIu64 " bytes", size);
	while (attrs.at != attrs.end && tg_cursor_has(&attrs, size)) {
		uint64_t end = attrs.at + size;

		add_attr(&attrs, header);
		attrs.at = end - SECTION_SIZE;

		TG_CURSOR ids = open_section(&attrs, "the list of events");

		add_ids(&ids, header);
		TG_TRY(tg_cursor_check(&ids));
	}
	return tg_cursor_check(&attrs);
}

/* Version 0.5 ends before the names of tasks, which the records have anyway. */
static void read_tracing_data(struct tg_cursor *cursor, struct tg_perf_header *header)
{
	const uint8_t *magic = tg_cursor_bytes(cursor, strlen(TG_TRACING_MAGIC));
	bool big_endian = header->binary.big_endian;

	if (magic && memcmp(magic, TG_TRACING_MAGIC, strlen(TG_TRACING_MAGIC)) != 0)
		tg_cursor_fail(cursor, "expected tracing data");
	tg_cursor_word(cursor);
	tg_tracing_data_deinit(&header->tracing);
	header->tracing = (struct tg_tracing_data){ 0 };
	tg_tracing_data_read_machine(cursor, &header->tracing);
	if (header->tracing.big_endian != big_endian)
		tg_cursor_fail(cursor, "its byte order is not the file's");
	header->binary.big_endian = big_endian;
	for (size_t i = 0; i + 1 < TG_TRACING_SECTIONS; i++)
		tg_tracing_sections[i].read(cursor, &header->tracing);
}

/* Each is a record's header, a pid, 24 bytes of ID and a file's name. */
static void read_build_ids(struct tg_cursor *cursor, struct tg_perf_header *header)
{
	const size_t id_at = 12, name_at = id_at + 24;

	while (cursor->at < cursor->end && !cursor->error) {
		const uint8_t *bytes = tg_cursor_peek(cursor, 8);
		size_t size = bytes ? tg_load(bytes + 6, 2, header->binary.big_endian) : 0;

		if (size < name_at)
			tg_cursor_fail(cursor, "a build ID is too short");
		bytes = tg_cursor_bytes(cursor, size);
		if (bytes && size >= name_at + sizeof(KERNEL_NAME) &&
		    !memcmp(bytes + name_at, KERNEL_NAME, sizeof(KERNEL_NAME))) {
			memcpy(header->build_id, bytes + id_at, sizeof(header->build_id));
			header->has_build_id = true;
		}
	}
}

static void read_string(struct tg_cursor *cursor, char **string)
{
	TG_FREE char *text = tg_cursor_sized_text(cursor, 4);

	if (text && *text && !*string)
		*string = tg_strndup(text, MAX_RELEASE);
}

void tg_perf_read_feature(struct tg_cursor *cursor, uint64_t id, struct tg_perf_header *header)
{
	if (id == TG_PERF_TRACING_DATA)
		read_tracing_data(cursor, header);
	else if (id == TG_PERF_BUILD_IDS)
		read_build_ids(cursor, header);
	else if (id == TG_PERF_RELEASE)
		read_string(cursor, &header->kernel_release);
	else if (id == TG_PERF_ARCH)
		read_string(cursor, &header->arch);
}

/* They follow the records, so a file that is cut off loses them first. */
static struct tg_error *read_features(struct tg_perf_header *header, uint64_t features)
{
	TG_CURSOR table = tg_cursor_at(&header->binary, header->data_end, "the table of sections");

	/* A big-endian machine with 32-bit words has the halves the other way round. */
	if (header->binary.big_endian && !(features >> TG_PERF_HOSTNAME & 1))
		features = features << 32 | features >> 32;
	if (features >> TG_PERF_DIRECTORY & 1)
		return tg_error(TG_ERR_BAD_INPUT,
				"it is one file of a recording with --threads. To read them all:\n"
				"  perf script --ns -i FOLDER | tracegap report -");
	for (; features && !header->damage; features &= features - 1) {
		uint64_t id = (uint64_t)__builtin_ctzll(features);
		bool is_vital = id == TG_PERF_TRACING_DATA;
		TG_CURSOR section =
			open_section(&table, is_vital ? "the event formats" : "a section");

		tg_perf_read_feature(&section, id, header);
		if (section.error && is_vital)
			return tg_error(
				TG_ERR_BAD_INPUT,
				"%s\nperf writes the event formats last, and no record can be "
				"read without them.",
				section.error->message);
		header->damage = tg_cursor_check(&section);
	}
	return NULL;
}

struct tg_error *tg_perf_header_read(const struct tg_file *file, struct tg_perf_header *header)
{
	header->binary.file = file;
	TG_CURSOR cursor = tg_cursor_at(&header->binary, 0, "the header");
	const uint8_t *magic = tg_cursor_bytes(&cursor, strlen(TG_PERF_MAGIC));

	header->binary.big_endian = magic && *magic == *TG_PERF_SWAPPED_MAGIC;
	if (tg_cursor_number(&cursor, 8) == PIPE_HEADER_SIZE) {
		header->data_start = cursor.at;
		header->data_end = file->size;
		return NULL;
	}
	TG_TRY(read_attrs(&cursor, header));
	header->data_start = tg_cursor_number(&cursor, 8);

	uint64_t size = tg_cursor_number(&cursor, 8);

	tg_cursor_bytes(&cursor, SECTION_SIZE);

	uint64_t features = tg_cursor_number(&cursor, 8);

	if ((header->data_start | size) >> 62)
		tg_cursor_fail(&cursor, "its records lie outside any file");
	TG_TRY(tg_cursor_check(&cursor));
	if (!size)
		return tg_error(TG_ERR_BAD_INPUT,
				"perf has not finished this file: it is still running, or was "
				"killed. Stop it with Ctrl-C or SIGINT");
	header->data_end = header->data_start + size;
	return read_features(header, features);
}

static int compare_ids(const void *a, const void *b)
{
	return TG_COMPARE(((const struct tg_perf_id *)a)->id, ((const struct tg_perf_id *)b)->id);
}

struct tg_error *tg_perf_header_finish(struct tg_perf_header *header)
{
	bool has_tracepoints = false;

	for (size_t i = 0; i < header->attr_count; i++) {
		const struct tg_perf_attr *attr = &header->attrs[i];

		has_tracepoints |= attr->is_tracepoint;
		if (attr->is_tracepoint && !attr->sample.time)
			return tg_error(TG_ERR_BAD_INPUT, "its samples have no times: "
							  "record without --no-timestamp");
	}
	if (!has_tracepoints)
		return tg_error(
			TG_ERR_BAD_INPUT,
			"this perf.data has no tracepoints. Samples of cycles or of a clock show "
			"where a program runs, and not what stopped it. Record that with:\n" HOW_TO_RECORD);
	tg_sort(header->ids, header->id_count, sizeof(*header->ids), compare_ids);
	return NULL;
}

void tg_perf_header_deinit(struct tg_perf_header *header)
{
	if (header->binary.decoder)
		tg_decoder_destroy(header->binary.decoder);
	free(header->attrs);
	free(header->ids);
	tg_tracing_data_deinit(&header->tracing);
	free(header->kernel_release);
	free(header->arch);
	tg_error_destroy(header->damage);
}
