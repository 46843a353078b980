// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A trace may hold equal records, so only a repeat in another block counts as a quote. A block is
 * a run of records that reads on: a new one starts with a new message, or where time goes back
 * after a sentence or a change of quoting. Of the blocks that hold a record, the fullest keeps it.
 * Posters show a bad run before an earlier good one, so what is left is put in order of time.
 */
#include "parsers/mail/collate.h"

#include <sys/param.h>

#include "parsers/text/cut.h"
#include "parsers/text/lines.h"

/* Lines past this many are taken as they come. */
#define MAX_ENTRIES (1 << 19)
#define MAX_LINES_WITHOUT_RECORD 1000000
#define MAX_BYTES_WITHOUT_RECORD (64 << 20)
/* Prose between two records mostly remarks on a stall, but after so long it brings in another look.
 */
#define LONGEST_REMARKED_GAP (10 * TG_SECOND)
#define CUT_BLOCK UINT32_MAX

/* A line of the trace, or a cut. */
struct entry {
	uint64_t key;
	uint32_t line;
	uint32_t block;
	int64_t time;
};

/* What is left of a block, and the text after it. */
struct passage {
	uint64_t start, end;
	int64_t time;
};

struct writer {
	struct tg_file *file;
	size_t used;
	char buffer[32 << 10];
};

struct tg_collator {
	struct writer writer;
	uint64_t line_count;
	struct entry *entries;
	size_t entry_count;
	uint32_t *block_sizes;
	size_t block_count;
	struct passage *passages;
	size_t passage_count;

	/* Of the last line of the trace, and what came since. */
	uint64_t key;
	int64_t time;
	int depth;
	bool new_part, prose;
};

static struct tg_error *flush(struct writer *writer)
{
	size_t used = writer->used;

	writer->used = 0;
	return tg_file_append(writer->file, writer->buffer, used);
}

static struct tg_error *put(struct writer *writer, struct tg_slice text)
{
	if (text.length > sizeof(writer->buffer) - writer->used)
		TG_TRY(flush(writer));
	if (text.length > sizeof(writer->buffer))
		return tg_file_append(writer->file, text.text, text.length);
	memcpy(writer->buffer + writer->used, text.text, text.length);
	writer->used += text.length;
	return NULL;
}

/* A line's end is written with the next line, so that the last can go without. */
static struct tg_error *put_line(struct tg_collator *collator, struct tg_slice text)
{
	if (collator->line_count++)
		TG_TRY(put(&collator->writer, TG_SLICE("\n")));
	return put(&collator->writer, text);
}

struct tg_error *tg_collator_create(const char *name, struct tg_collator **ret)
{
	TG_AUTO(tg_collator) *collator = tg_alloc(1, sizeof(*collator));

	TG_TRY(tg_file_create(name, &collator->writer.file));
	collator->new_part = true;
	*ret = tg_take(collator);
	return NULL;
}

void tg_collator_destroy(struct tg_collator *collator)
{
	if (collator->writer.file)
		tg_file_destroy(collator->writer.file);
	free(collator->entries);
	free(collator->block_sizes);
	free(collator->passages);
	free(collator);
}

void tg_collator_next_part(struct tg_collator *collator)
{
	collator->new_part = true;
}

static void add_entry(struct tg_collator *collator, uint64_t key, uint32_t block, int64_t time)
{
	if (collator->entry_count < MAX_ENTRIES && collator->line_count < UINT32_MAX)
		*tg_append(collator->entries, collator->entry_count) =
			(struct entry){ key, (uint32_t)collator->line_count, block, time };
}

/* A line without a time is only known by the lines before it. */
static uint64_t key_of(const struct tg_event *event, uint64_t previous)
{
	const struct tg_name *name = event->name;
	const uint64_t words[] = {
		event->time == TG_UNKNOWN ? previous : (uint64_t)event->time,
		(uint64_t)event->cpu,
		(uint64_t)event->pid,
		name ? tg_hash_text((struct tg_slice){ name->text, name->length }) : 0,
		event->type == TG_EVENT_FUNCTION ? (uint64_t)event->call.duration : event->type,
	};

	return tg_hash_text((struct tg_slice){ (const char *)words, sizeof(words) });
}

static bool starts_block(const struct tg_collator *collator, const struct tg_piece *piece)
{
	int64_t time = piece->event->time;

	if (collator->new_part)
		return true;
	if (piece->depth != collator->depth)
		return time == TG_UNKNOWN || time <= collator->time;
	return collator->prose && time != TG_UNKNOWN &&
	       (time < collator->time || time - collator->time > LONGEST_REMARKED_GAP);
}

static struct tg_error *add_trace_line(struct tg_collator *collator, const struct tg_piece *piece)
{
	if (starts_block(collator, piece) && collator->entry_count < MAX_ENTRIES) {
		/* If the block is no repeat, what lies between it and the last is unknown. */
		if (collator->block_count) {
			add_entry(collator, 0, CUT_BLOCK, TG_UNKNOWN);
			TG_TRY(put_line(collator, TG_SLICE("...")));
		}
		tg_append(collator->block_sizes, collator->block_count);
		collator->key = 0;
	}
	collator->key = key_of(piece->event, collator->key);
	if (collator->block_count) {
		collator->block_sizes[collator->block_count - 1]++;
		add_entry(collator, collator->key, (uint32_t)collator->block_count - 1,
			  piece->event->time);
	}
	if (piece->event->time != TG_UNKNOWN)
		collator->time = piece->event->time;
	collator->depth = piece->depth;
	collator->new_part = collator->prose = false;
	return NULL;
}

struct tg_error *tg_collator_add(void *context, const struct tg_piece *piece)
{
	struct tg_collator *collator = context;

	if (piece->event) {
		TG_TRY(add_trace_line(collator, piece));
	} else if (!collator->block_count) {
		if (collator->line_count >= MAX_LINES_WITHOUT_RECORD ||
		    collator->writer.file->size > MAX_BYTES_WITHOUT_RECORD)
			return tg_error(
				TG_ERR_BAD_INPUT,
				"no records in its first million lines or %d MiB, which is as "
				"far as tracegap looks for a trace",
				MAX_BYTES_WITHOUT_RECORD >> 20);
	} else if (piece->kind == TG_LINE_TEXT) {
		collator->prose = true;
		if (tg_marks_cut(piece->text))
			add_entry(collator, 0, CUT_BLOCK, TG_UNKNOWN);
	}
	return put_line(collator, piece->text);
}

static int compare_keys(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	return TG_COMPARE(left->key, right->key) ?: TG_COMPARE(left->line, right->line);
}

static int compare_lines(const void *a, const void *b)
{
	return TG_COMPARE(((const struct entry *)a)->line, ((const struct entry *)b)->line);
}

/* Sets the key of each entry to whether its line stays. Returns how many do not. */
static int64_t choose_lines(struct tg_collator *collator)
{
	struct entry *end = collator->entries + collator->entry_count;
	const uint32_t *sizes = collator->block_sizes;
	int64_t repeats = 0;

	tg_sort(collator->entries, collator->entry_count, sizeof(*end), compare_keys);
	for (struct entry *first = collator->entries, *next; first < end; first = next) {
		uint32_t keeper = CUT_BLOCK;

		for (next = first; next < end && next->key == first->key; next++) {
			if (next->block != CUT_BLOCK &&
			    (keeper == CUT_BLOCK || sizes[next->block] > sizes[keeper]))
				keeper = next->block;
		}
		for (; first < next; first++) {
			first->key = first->block == keeper;
			repeats += !first->key;
		}
	}
	tg_sort(collator->entries, collator->entry_count, sizeof(*end), compare_lines);
	return repeats;
}

/* The passage begins with the line end that put_line() is about to write. */
static void start_passage(struct tg_collator *collator, int64_t time)
{
	*tg_append(collator->passages, collator->passage_count) =
		(struct passage){ collator->writer.file->size + collator->writer.used,
				  .time = time };
}

/* A cut goes with the line of the trace below it: one in a repeat only shortened the quote. */
static struct tg_error *drop_repeats(struct tg_collator *collator)
{
	TG_AUTO(tg_file) *draft = tg_take(collator->writer.file);
	TG_LINES lines = { draft };
	const struct entry *entry = collator->entries, *end = entry + collator->entry_count;
	struct tg_slice line;
	uint32_t block = CUT_BLOCK;
	bool cut = false;

	TG_TRY(tg_file_create(draft->name, &collator->writer.file));
	collator->line_count = 0;
	for (;;) {
		TG_TRY(tg_lines_next(&lines, &line));
		if (!line.text)
			return NULL;
		if (entry == end || entry->line + 1 != lines.number) {
			TG_TRY(put_line(collator, line));
			continue;
		}
		if (entry->block != CUT_BLOCK && entry->key) {
			if (entry->block != block && entry->time != TG_UNKNOWN) {
				start_passage(collator, entry->time);
				block = entry->block;
			}
			if (cut)
				TG_TRY(put_line(collator, TG_SLICE("...")));
			TG_TRY(put_line(collator, line));
		}
		cut = entry++->block == CUT_BLOCK;
	}
}

static int compare_passages(const void *a, const void *b)
{
	const struct passage *left = a, *right = b;

	return TG_COMPARE(left->time, right->time) ?: TG_COMPARE(left->start, right->start);
}

static struct tg_error *copy_passage(struct writer *writer, const struct tg_file *draft,
				     struct passage passage)
{
	TG_TRY(flush(writer));
	for (uint64_t at = passage.start; at < passage.end; at += sizeof(writer->buffer)) {
		writer->used = (size_t)MIN(passage.end - at, sizeof(writer->buffer));
		TG_TRY(tg_file_read(draft, at, writer->buffer, writer->used));
		TG_TRY(flush(writer));
	}
	return NULL;
}

static struct tg_error *sort_passages(struct tg_collator *collator)
{
	struct passage *passages = collator->passages;
	size_t count = collator->passage_count;
	struct writer *writer = &collator->writer;
	bool is_sorted = true;

	TG_TRY(flush(writer));
	for (size_t i = 0; i < count; i++) {
		passages[i].end = i + 1 < count ? passages[i + 1].start : writer->file->size;
		is_sorted &= !i || passages[i - 1].time <= passages[i].time;
	}
	if (is_sorted)
		return NULL;

	TG_AUTO(tg_file) *draft = tg_take(writer->file);

	TG_TRY(tg_file_create(draft->name, &writer->file));
	TG_TRY(copy_passage(writer, draft, (struct passage){ 0, passages->start }));
	tg_sort(passages, count, sizeof(*passages), compare_passages);
	for (size_t i = 0; i < count; i++) {
		if (i)
			TG_TRY(put(writer,
				   passages[i].start ? TG_SLICE("\n...") : TG_SLICE("\n...\n")));
		TG_TRY(copy_passage(writer, draft, passages[i]));
	}
	return NULL;
}

struct tg_error *tg_collator_finish(struct tg_collator *collator, bool unfinished,
				    struct tg_file **ret, int64_t *repeats)
{
	*repeats = 0;
	if (collator->block_count > 1) {
		*repeats = choose_lines(collator);
		TG_TRY(flush(&collator->writer));
		TG_TRY(drop_repeats(collator));
		TG_TRY(sort_passages(collator));
	}
	if (!unfinished)
		TG_TRY(put(&collator->writer, TG_SLICE("\n")));
	TG_TRY(flush(&collator->writer));
	*ret = tg_take(collator->writer.file);
	return NULL;
}
