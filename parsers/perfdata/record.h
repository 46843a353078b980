/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One record of a perf.data, with the layouts of linux/perf_event.h. */
#pragma once

#include <linux/perf_event.h>

#include "model/event.h"
#include "parsers/perfdata/header.h"

#define TG_PERF_HEADER_SIZE 8
/* Records of this type and above are perf's own. */
#define TG_PERF_FIRST_USER_TYPE 64

struct tg_perf_record {
	/* With its header. They last until the cursor's next use. */
	const uint8_t *bytes;
	size_t size;
	uint32_t type;
	bool big_endian;
	/* Only for the kernel's records. The time is 0 if the record has none. */
	const struct tg_perf_attr *attr;
	uint64_t time;
	int16_t cpu;
};

/* 0 if the record is too short. */
static inline uint64_t tg_perf_number(const struct tg_perf_record *record, size_t at, size_t width)
{
	return at + width <= record->size ? tg_load(record->bytes + at, width, record->big_endian) :
					    0;
}

/* Where one of the shared fields lies in a record of the kernel; 0 if it has none. */
#define tg_perf_place(record, field)                                                             \
	((record)->type == PERF_RECORD_SAMPLE ? (size_t)(record)->attr->sample.field :           \
	 (record)->attr->trailer.field	      ? (record)->size - (record)->attr->trailer.field : \
						0)

/* Sets bytes, size and type. False, with an error in the cursor, if the record is not whole. */
static inline bool tg_perf_record_read(struct tg_cursor *cursor, struct tg_perf_record *record)
{
	bool big_endian = record->big_endian = cursor->binary->big_endian;
	const uint8_t *header = tg_cursor_peek(cursor, TG_PERF_HEADER_SIZE);

	if (!header)
		return false;
	record->type = (uint32_t)tg_load(header, 4, big_endian);
	record->size = (size_t)tg_load(header + 6, 2, big_endian);
	if (record->size < TG_PERF_HEADER_SIZE || !record->type || record->type > UINT8_MAX)
		tg_cursor_fail(cursor, "a record is damaged");
	record->bytes = tg_cursor_bytes(cursor, record->size);
	return record->bytes;
}

/* tg_perf_record_identify() for any record. */
bool tg_perf_record_look_up(const struct tg_perf_header *header, struct tg_perf_record *record);

static inline int16_t tg_perf_cpu(uint64_t number)
{
	return (int16_t)(number < TG_MAX_CPUS ? (int)number : TG_NO_CPU);
}

/* Sets attr, time and cpu. False if the record belongs to no event, or is too short for its event.
 */
static inline bool tg_perf_record_identify(const struct tg_perf_header *header,
					   struct tg_perf_record *record)
{
	const uint8_t *bytes = record->bytes;
	size_t id_at = header->attrs->sample.id;

	/* Nearly all are samples of several events, whose IDs the kernel gave out in a row. */
	if (record->type == PERF_RECORD_SAMPLE && !record->big_endian && id_at &&
	    id_at + 8 <= record->size && header->id_count) {
		uint64_t id = tg_load(bytes + id_at, 8, false), index = id - header->ids->id;
		const struct tg_perf_attr *attr =
			id && index < header->id_count && header->ids[index].id == id ?
				&header->attrs[header->ids[index].attr] :
				NULL;

		if (attr && attr->sample.time && attr->sample.cpu &&
		    record->size >= attr->fixed_size) {
			record->attr = attr;
			record->time = tg_load(bytes + attr->sample.time, 8, false);
			record->cpu = tg_perf_cpu(tg_load(bytes + attr->sample.cpu, 4, false));
			return true;
		}
	}
	return tg_perf_record_look_up(header, record);
}

/* The parts of a sample whose size varies. */
struct tg_perf_sample {
	const uint8_t *frames, *raw;
	size_t frame_count, raw_size;
};

/* False if they do not fit into the record. */
bool tg_perf_sample_split(const struct tg_perf_record *record, struct tg_perf_sample *sample);
