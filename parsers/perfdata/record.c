// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/record.h"

/* Not in the headers of Linux before 6.0. */
#define FORMAT_LOST (1U << 4)

static const struct tg_perf_attr *find_attr(const struct tg_perf_header *header, uint64_t id)
{
	const struct tg_perf_id *ids = header->ids;
	size_t low = 0, high = header->id_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ids[middle].id == id)
			return &header->attrs[ids[middle].attr];
		if (ids[middle].id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return NULL;
}

static bool fits(const struct tg_perf_record *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return record->size >= record->attr->fixed_size;
	return record->size >= (size_t)TG_PERF_HEADER_SIZE + record->attr->trailer_size;
}

/* perf sees to it that all events have their ID in one place. What it makes up has the ID 0. */
bool tg_perf_record_look_up(const struct tg_perf_header *header, struct tg_perf_record *record)
{
	record->attr = header->attrs;

	size_t at = tg_perf_place(record, id);
	uint64_t id = at && at < record->size ? tg_perf_number(record, at, 8) : 0;

	if (id && header->id_count && header->attr_count > 1)
		record->attr = find_attr(header, id);
	if (!record->attr || !fits(record))
		return false;
	at = tg_perf_place(record, time);
	record->time = at ? tg_perf_number(record, at, 8) : 0;
	at = tg_perf_place(record, cpu);
	record->cpu = tg_perf_cpu(at ? tg_perf_number(record, at, 4) : UINT64_MAX);
	return true;
}

static size_t counts_size(const struct tg_perf_record *record, size_t at)
{
	uint64_t format = record->attr->read_format;
	size_t times = (size_t)__builtin_popcountll(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	size_t each = 1 + (size_t)__builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST));

	if (!(format & PERF_FORMAT_GROUP))
		return 8 * (times + each);
	return 8 * (1 + times + each * (uint16_t)tg_perf_number(record, at, 8));
}

bool tg_perf_sample_split(const struct tg_perf_record *record, struct tg_perf_sample *sample)
{
	uint64_t type = record->attr->sample_type;
	size_t at = record->attr->fixed_size;

	*sample = (struct tg_perf_sample){ 0 };
	if (type & PERF_SAMPLE_READ)
		at += counts_size(record, at);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		uint64_t count = tg_perf_number(record, at, 8);

		if (count > record->size || at + 8 + 8 * count > record->size)
			return false;
		sample->frames = record->bytes + at + 8;
		sample->frame_count = (size_t)count;
		at += 8 + 8 * sample->frame_count;
	}
	if (type & PERF_SAMPLE_RAW) {
		uint64_t size = tg_perf_number(record, at, 4);

		if (at + 4 + size > record->size)
			return false;
		sample->raw = record->bytes + at + 4;
		sample->raw_size = (size_t)size;
	}
	return true;
}
