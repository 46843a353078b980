// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/index.h"

#include <sys/param.h>

#include "parsers/raw/page.h"

/* perf's own records. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_AUXTRACE = 71,
	RECORD_THREAD_MAP = 73,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_ALIGNED = 83,
};

#define MISC_BUILD_ID (1 << 14)
/* Such samples were dropped on purpose. */
#define MISC_FILTERED (1 << 15)
#define MAX_RUNS (4 << 20)
#define EXPANSION_BLOCK (256 << 10)
#define KERNEL_NAME "[kernel.kallsyms]"

struct walk {
	struct tg_perf_header *header;
	struct tg_perf_index *index;
	struct tg_file *expanded;
	uint8_t *block;
	/* The last record's, or UINT64_MAX if the next starts a run in any case. */
	uint64_t time;
	bool header_finished;
	int64_t lost, lost_samples;
};

static void add_count(int64_t *sum, uint64_t count)
{
	*sum = MIN(*sum + (int64_t)MIN(count, (uint64_t)TG_RAW_MAX_LOST), TG_RAW_MAX_LOST);
}

/* Its name is "[kernel.kallsyms]_text", and its offset that symbol's address. */
static void note_mapping(struct tg_perf_header *header, const struct tg_perf_record *record)
{
	size_t name_at = record->type == PERF_RECORD_MMAP ? 40 : 72;
	size_t anchor_at = name_at + strlen(KERNEL_NAME);

	if (record->size <= anchor_at ||
	    memcmp(record->bytes + name_at, KERNEL_NAME, strlen(KERNEL_NAME)) != 0)
		return;
	memcpy(header->anchor, record->bytes + anchor_at,
	       MIN(record->size - anchor_at, sizeof(header->anchor) - 1));
	header->anchor_address = tg_perf_number(record, 32, 8);
	if (record->type == PERF_RECORD_MMAP2 && tg_perf_number(record, 4, 2) & MISC_BUILD_ID) {
		memcpy(header->build_id, record->bytes + 44, sizeof(header->build_id));
		header->has_build_id = true;
	}
}

static struct tg_error *add_kernel_record(struct walk *walk, struct tg_cursor *cursor,
					  struct tg_perf_record *record)
{
	struct tg_perf_index *index = walk->index;

	if (!walk->header_finished)
		TG_TRY(tg_perf_header_finish(walk->header));
	walk->header_finished = true;
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		note_mapping(walk->header, record);
	else if (record->type == PERF_RECORD_LOST)
		add_count(&walk->lost, tg_perf_number(record, 16, 8));
	else if (record->type == PERF_RECORD_LOST_SAMPLES &&
		 !(tg_perf_number(record, 4, 2) & MISC_FILTERED))
		add_count(&walk->lost_samples, tg_perf_number(record, 8, 8));
	if (!tg_perf_record_identify(walk->header, record)) {
		if (record->type == PERF_RECORD_SAMPLE)
			tg_cursor_fail(cursor, "a sample fits none of the file's events");
		walk->time = UINT64_MAX;
		return NULL;
	}
	if (record->time < walk->time || walk->time == UINT64_MAX) {
		if (index->run_count == MAX_RUNS)
			return tg_error(TG_ERR_LIMIT,
					"its time steps back more than the limit of %d times",
					MAX_RUNS);
		*tg_append(index->runs, index->run_count) =
			(struct tg_perf_run){ record->time, cursor->at - record->size,
					      .binary = cursor->binary };
	}
	index->runs[index->run_count - 1].end = cursor->at;
	index->size += record->size;
	walk->time = record->time;
	if (record->type == PERF_RECORD_SAMPLE) {
		uint64_t *last = &index->last_times[record->cpu + 1];

		*last = MAX(*last, record->time);
	}
	return NULL;
}

/* All such records are one zstd stream, and a record within may span two of them. */
static struct tg_error *expand(struct walk *walk, struct tg_cursor *cursor,
			       const struct tg_perf_record *record)
{
	struct tg_binary *binary = &walk->header->binary;
	size_t start = record->type == RECORD_COMPRESSED ? 8 : MIN(16, record->size);
	struct tg_flow flow = { record->bytes + start, record->size - start };

	if (record->type == RECORD_COMPRESSED_ALIGNED)
		flow.in_size = (size_t)MIN(flow.in_size, tg_perf_number(record, 8, 8));
	if (!walk->expanded) {
		TG_TRY(tg_decoder_create("zstd", &binary->decoder));
		TG_TRY(tg_file_create(binary->file->name, &walk->expanded));
		walk->index->expanded = (struct tg_binary){ walk->expanded, binary->big_endian };
		walk->block = tg_realloc(NULL, EXPANSION_BLOCK, 1);
	}
	while ((flow.in_size || !flow.out_size) && !cursor->error) {
		flow.out = walk->block;
		flow.out_size = EXPANSION_BLOCK;
		if (tg_decoder_step(binary->decoder, &flow) >= TG_DECODER_DAMAGED)
			tg_cursor_fail(cursor, "the compressed data is damaged");
		TG_TRY(tg_file_append(walk->expanded, walk->block,
				      EXPANSION_BLOCK - flow.out_size));
		TG_TRY(tg_check_expansion(cursor->at, walk->expanded->size));
	}
	return NULL;
}

/* What a file has in its header, a pipe has in records. */
static void add_description(struct walk *walk, struct tg_cursor *cursor,
			    const struct tg_perf_record *record)
{
	TG_CURSOR body = tg_cursor_at(cursor->binary, cursor->at - record->size, "the header");
	uint64_t feature = TG_PERF_BUILD_IDS;

	body.end = cursor->at;
	if (record->type == RECORD_TRACING_DATA) {
		uint64_t size = tg_perf_number(record, 8, 4);

		if (!tg_cursor_has(cursor, size))
			return;
		feature = TG_PERF_TRACING_DATA;
		body.at = cursor->at;
		body.end = cursor->at += size;
	} else if (record->type == RECORD_FEATURE) {
		feature = tg_perf_number(record, 8, 8);
		body.at += 16;
	}
	if (record->type != RECORD_ATTR) {
		tg_perf_read_feature(&body, feature, walk->header);
	} else if (walk->header_finished) {
		tg_cursor_fail(&body, "an event is described after the first record");
	} else {
		body.at += TG_PERF_HEADER_SIZE;
		tg_perf_read_attr(&body, walk->header);
	}
	cursor->error = tg_cursor_check(&body);
}

static struct tg_error *add_user_record(struct walk *walk, struct tg_cursor *cursor,
					const struct tg_perf_record *record)
{
	walk->time = UINT64_MAX;
	if (cursor->binary == &walk->index->expanded)
		return NULL;
	switch (record->type) {
	case RECORD_ATTR:
	case RECORD_TRACING_DATA:
	case RECORD_BUILD_ID:
	case RECORD_FEATURE:
		add_description(walk, cursor, record);
		return NULL;
	case RECORD_AUXTRACE:
		if (tg_cursor_has(cursor, tg_perf_number(record, 8, 8)))
			cursor->at += tg_perf_number(record, 8, 8);
		return NULL;
	case RECORD_THREAD_MAP:
		walk->header->per_task = (int32_t)tg_perf_number(record, 16, 8) > 0;
		return NULL;
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED_ALIGNED:
		return expand(walk, cursor, record);
	default:
		return NULL;
	}
}

static struct tg_error *add_records(struct walk *walk, struct tg_binary *binary, uint64_t start,
				    uint64_t end, const char *what)
{
	TG_CURSOR cursor = tg_cursor_at(binary, start, what);
	struct tg_perf_record record;

	cursor.end = MIN(cursor.end, end);
	walk->time = UINT64_MAX;
	while (cursor.at < end && tg_perf_record_read(&cursor, &record))
		TG_TRY(record.type < TG_PERF_FIRST_USER_TYPE ?
			       add_kernel_record(walk, &cursor, &record) :
			       add_user_record(walk, &cursor, &record));
	if (!walk->index->damage)
		walk->index->damage = tg_cursor_check(&cursor);
	return NULL;
}

static int compare_runs(const void *a, const void *b)
{
	const struct tg_perf_run *left = a, *right = b;

	return TG_COMPARE(left->time, right->time) ?: TG_COMPARE(left->start, right->start);
}

static struct tg_error *walk_file(struct walk *walk)
{
	struct tg_perf_header *header = walk->header;
	struct tg_perf_index *index = walk->index;

	TG_TRY(add_records(walk, &header->binary, header->data_start, header->data_end,
			   "the records"));
	if (walk->expanded)
		TG_TRY(add_records(walk, &index->expanded, 0, walk->expanded->size,
				   "what its compressed records hold"));
	if (index->damage && (!index->run_count || !header->tracing.format_count))
		return tg_take(index->damage);
	TG_TRY(tg_perf_header_finish(header));
	if (!header->tracing.format_count)
		return tg_error(
			TG_ERR_BAD_INPUT,
			"it has no event formats: the perf that wrote it lacks libtraceevent");
	return NULL;
}

struct tg_error *tg_perf_index_build(struct tg_perf_header *header, struct tg_perf_index *index)
{
	struct walk walk = { header, index };
	struct tg_error *error = walk_file(&walk);

	free(walk.block);
	index->unplaced_losses = MAX(walk.lost_samples - walk.lost, 0);
	tg_sort(index->runs, index->run_count, sizeof(*index->runs), compare_runs);
	return error;
}

void tg_perf_index_deinit(struct tg_perf_index *index)
{
	if (index->expanded.file)
		tg_file_destroy((struct tg_file *)index->expanded.file);
	free(index->runs);
	tg_error_destroy(index->damage);
}
