// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/posted.h"

#include <inttypes.h>

#include "parsers/mail/collate.h"
#include "parsers/mail/encoding.h"
#include "parsers/mail/mail.h"
#include "parsers/mail/runs.h"
#include "parsers/mail/wrap.h"

/* This much of each end of a file decides whether it needs repair. */
#define SAMPLE (128 << 10)
/* No post is longer. A longer file with a stray line is still a clean one. */
#define LONGEST_POST (16 << 20)

struct census {
	int64_t trace_lines, other_lines;
};

struct repair {
	struct tg_collator *collator;
	struct tg_unwrapper *unwrapper;
	struct tg_run_filter runs;
	bool unfinished;
	/* Where a terminal broke lines, or 0. */
	size_t column;
};

/* The whole lines among SAMPLE bytes, or the start of one that is longer. */
static struct tg_error *read_sample(const struct tg_file *file, uint64_t offset, char *room,
				    struct tg_scan *sample)
{
	size_t size = file->size - offset < SAMPLE ? (size_t)(file->size - offset) : SAMPLE;

	TG_TRY(tg_file_read(file, offset, room, size));
	*sample = (struct tg_scan){ room, room + size };
	if (offset)
		tg_take_through(sample, '\n');
	if (offset + size < file->size)
		sample->end = memrchr(room, '\n', size) ?: sample->end;
	return NULL;
}

static struct tg_error *count_piece(void *context, const struct tg_piece *piece)
{
	struct census *census = context;

	census->trace_lines += piece->event != NULL;
	census->other_lines += piece->kind == TG_LINE_TEXT;
	return NULL;
}

static struct tg_error *examine(const struct tg_file *file, struct tg_scan sample, bool *damaged)
{
	struct census census = { 0 };
	struct tg_run_filter runs = { count_piece, &census };
	TG_AUTO(tg_unwrapper) *unwrapper = tg_unwrapper_create(tg_run_filter_add, &runs);

	*damaged |= tg_wrap_column(sample) > 0;
	while (sample.at < sample.end)
		TG_TRY(tg_unwrap_line(unwrapper, tg_take_line(&sample)));
	TG_TRY(tg_unwrap_flush(unwrapper));
	*damaged |= tg_unwrapper_repairs(unwrapper) || (runs.dropped && runs.is_relative) ||
		    (census.other_lines && (!census.trace_lines || file->size <= LONGEST_POST));
	return NULL;
}

/* Whether a mail quotes part of the trace, where the samples do not reach. */
static struct tg_error *find_quote(const struct tg_file *file, char *room, bool *found)
{
	for (uint64_t at = SAMPLE - 2; at + SAMPLE <= file->size && !*found; at += SAMPLE - 2) {
		TG_TRY(tg_file_read(file, at, room, SAMPLE));
		*found = memmem(room, SAMPLE, "\n> ", 3);
	}
	return NULL;
}

static struct tg_error *unwrap_part(struct repair *repair, const struct tg_file *part)
{
	__attribute__((
		cleanup(tg_joined_lines_deinit))) struct tg_joined_lines joined = { { part } };
	TG_FREE char *room = tg_alloc(SAMPLE, 1);
	struct tg_scan sample;
	struct tg_slice line;

	TG_TRY(read_sample(part, 0, room, &sample));
	joined.column = tg_wrap_column(sample);
	tg_collator_next_part(repair->collator);
	tg_run_filter_next_part(&repair->runs);
	for (;;) {
		TG_TRY(tg_joined_lines_next(&joined, &line));
		if (!line.text)
			return tg_unwrap_flush(repair->unwrapper);
		TG_TRY(tg_unwrap_line(repair->unwrapper, line));
		repair->unfinished = joined.lines.unfinished;
		if (joined.joins)
			repair->column = joined.column;
	}
}

/* An attachment is a file like any other, so it may be compressed or in another encoding. */
static struct tg_error *unwrap_attachment(void *context, struct tg_file **part)
{
	TG_AUTO(tg_file) *recoded = NULL;

	TG_TRY(tg_file_decompress(part));
	if ((*part)->warning)
		return tg_error(TG_ERR_BAD_INPUT,
				"an attachment is damaged: save it, and give that file instead");
	TG_TRY(tg_recode(*part, &recoded));
	return unwrap_part(context, recoded ?: *part);
}

static void add_warnings(const struct repair *repair, struct tg_text_options *options)
{
	if (repair->column)
		*tg_append(options->warnings, options->warning_count) =
			tg_format("Lines were wrapped after %zu characters, and have been joined.",
				  repair->column);
	if (repair->runs.dropped)
		*tg_append(options->warnings, options->warning_count) = tg_format(
			"The text holds more than one run. Only the first was read, and %" PRId64
			" records of others were left out: put each run in a file of its own.",
			repair->runs.dropped);
}

static struct tg_error *repair_file(const struct tg_file *file, struct tg_text_options *options)
{
	TG_FREE char *room = tg_alloc(SAMPLE, 1);
	struct tg_scan sample;

	TG_TRY(read_sample(file, 0, room, &sample));

	bool mail = tg_is_mail(tg_rest(sample));
	bool encoded = !mail && tg_is_quoted_printable(tg_rest(sample));
	bool damaged = mail || encoded;

	TG_TRY(examine(file, sample, &damaged));
	if (file->size > SAMPLE) {
		TG_TRY(read_sample(file, file->size - SAMPLE, room, &sample));
		TG_TRY(examine(file, sample, &damaged));
	}
	if (!damaged && file->size <= LONGEST_POST)
		TG_TRY(find_quote(file, room, &damaged));
	if (!damaged)
		return NULL;

	TG_AUTO(tg_collator) *collator = NULL;

	TG_TRY(tg_collator_create(file->name, &collator));

	struct repair repair = { collator, .runs = { tg_collator_add, collator } };
	TG_AUTO(tg_unwrapper) *unwrapper = tg_unwrapper_create(tg_run_filter_add, &repair.runs);
	int64_t repeats;

	repair.unwrapper = unwrapper;
	if (mail)
		TG_TRY(tg_mail_read(file, unwrap_attachment, &repair));
	else if (encoded)
		TG_TRY(tg_quoted_printable_read(file, unwrap_attachment, &repair));
	else
		TG_TRY(unwrap_part(&repair, file));
	TG_TRY(tg_collator_finish(collator, repair.unfinished, &options->repaired, &repeats));
	options->was_posted = mail || encoded || repeats || repair.column || repair.runs.dropped ||
			      tg_unwrapper_repairs(unwrapper);
	add_warnings(&repair, options);
	return NULL;
}

struct tg_error *tg_posted_open(const struct tg_file *file, struct tg_names *names,
				struct tg_text_options options, struct tg_source **ret)
{
	TG_AUTO(tg_file) *recoded = NULL;

	TG_TRY(tg_recode(file, &recoded));
	TG_TRY(repair_file(recoded ?: file, &options));
	if (!options.repaired)
		options.repaired = tg_take(recoded);
	return tg_text_open_with(file, names, options, ret);
}
