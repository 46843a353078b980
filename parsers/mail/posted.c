#include "parsers/mail/posted.h"

#include "parsers/mail/collate.h"
#include "parsers/mail/encoding.h"
#include "parsers/mail/mail.h"
#include "parsers/text/lines.h"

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
	bool unfinished;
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
	TG_AUTO(tg_unwrapper) *unwrapper = tg_unwrapper_create(count_piece, &census);

	while (sample.at < sample.end)
		TG_TRY(tg_unwrap_line(unwrapper, tg_take_line(&sample)));
	TG_TRY(tg_unwrap_flush(unwrapper));
	*damaged |= tg_unwrapper_repairs(unwrapper) ||
		    (census.other_lines && (!census.trace_lines || file->size <= LONGEST_POST));
	return NULL;
}

static struct tg_error *unwrap_part(struct repair *repair, const struct tg_file *part)
{
	TG_LINES lines = { part };
	struct tg_slice line;

	tg_collator_next_part(repair->collator);
	for (;;) {
		TG_TRY(tg_lines_next(&lines, &line));
		if (!line.text)
			return tg_unwrap_flush(repair->unwrapper);
		TG_TRY(tg_unwrap_line(repair->unwrapper, line));
		repair->unfinished = lines.unfinished;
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

static struct tg_error *repair_file(const struct tg_file *file, struct tg_file **ret, bool *excerpt)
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
	if (!damaged)
		return NULL;

	TG_AUTO(tg_collator) *collator = NULL;

	TG_TRY(tg_collator_create(file->name, &collator));

	TG_AUTO(tg_unwrapper) *unwrapper = tg_unwrapper_create(tg_collator_add, collator);
	struct repair repair = { collator, unwrapper };
	int64_t repeats;

	if (mail)
		TG_TRY(tg_mail_read(file, unwrap_attachment, &repair));
	else if (encoded)
		TG_TRY(tg_quoted_printable_read(file, unwrap_attachment, &repair));
	else
		TG_TRY(unwrap_part(&repair, file));
	TG_TRY(tg_collator_finish(collator, repair.unfinished, ret, &repeats));
	*excerpt = mail || encoded || repeats || tg_unwrapper_repairs(unwrapper);
	return NULL;
}

struct tg_error *tg_posted_open(const struct tg_file *file, struct tg_names *names,
				struct tg_text_options options, struct tg_source **ret)
{
	TG_AUTO(tg_file) *recoded = NULL;

	TG_TRY(tg_recode(file, &recoded));
	TG_TRY(repair_file(recoded ?: file, &options.repaired, &options.was_posted));
	if (!options.repaired)
		options.repaired = tg_take(recoded);
	return tg_text_open_with(file, names, options, ret);
}
