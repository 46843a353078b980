// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/wrap.h"

#include <sys/param.h>

#include "parsers/text/line.h"
#include "parsers/text/note.h"

/* A record's columns must be on its first line. */
#define MIN_COLUMN 60
#define MAX_COLUMN 512
/* The kernel prints no longer line. */
#define MAX_JOINED (8 << 10)
/* So many records that all break at one column are no accident, even if each breaks at a space. */
#define TELLING_BREAKS 3

struct tg_wrap_trial {
	struct tg_line_reader reader;
	struct tg_event events[TG_MAX_RECORD_EVENTS];
	char text[2 * MAX_JOINED], joined[MAX_JOINED];
};

static struct tg_wrap_trial *trial_create(void)
{
	struct tg_wrap_trial *trial = tg_alloc(1, sizeof(*trial));

	trial->reader.cache.names = tg_names_create();
	return trial;
}

static void tg_wrap_trial_destroy(struct tg_wrap_trial *trial)
{
	tg_names_destroy(trial->reader.cache.names);
	free(trial);
}
TG_DEFINE_AUTO(tg_wrap_trial)

static size_t width_of(struct tg_slice text)
{
	size_t width = 0;

	for (size_t i = 0; i < text.length; i++)
		width += (text.text[i] & 0xc0) != 0x80;
	return width;
}

/* Less the spaces past the column, which a mailer or an editor has added. */
static struct tg_slice unpadded(struct tg_slice text, size_t column)
{
	size_t width = width_of(text);

	for (; width > column && text.text[text.length - 1] == ' '; width--)
		text.length--;
	return text;
}

/* A mail may have quoted the broken lines. */
static struct tg_slice unquoted(struct tg_slice text)
{
	struct tg_scan scan = tg_scan_of(text);

	while (tg_take_text(&scan, "> ") || tg_take_text(&scan, ">>") || tg_take_text(&scan, ">\t"))
		continue;
	return tg_rest(scan);
}

/* What may continue the line: the next, less the same quote marks. Its own '>' may end "==>". */
static struct tg_slice continuation(struct tg_slice line, struct tg_slice next)
{
	size_t margin = line.length - unquoted(line).length;

	if (next.length < margin || memcmp(line.text, next.text, margin) != 0)
		return next;
	return (struct tg_slice){ next.text + margin, next.length - margin };
}

/* How much of a record the text is; 0 if it is none. */
static int detail_of(struct tg_wrap_trial *trial, struct tg_slice first, const char *glue,
		     struct tg_slice second)
{
	struct tg_line line = { .events = trial->events };
	char *end = stpcpy(mempcpy(trial->text, first.text, first.length), glue);

	end = mempcpy(end, second.text, second.length);
	tg_line_read(&trial->reader, tg_between(trial->text, end), &line);
	return line.kind == TG_LINE_RECORD && !line.bare ? line.detail + !line.partial : 0;
}

/* Whether it has a record's columns, whatever follows them. */
static bool starts_record(struct tg_wrap_trial *trial, struct tg_slice text)
{
	struct tg_line line = { .events = trial->events };
	struct tg_scan scan = tg_scan_of(text);

	tg_take_spaces(&scan);
	return text.length <= MAX_JOINED &&
	       (detail_of(trial, text, "", TG_SLICE("")) ||
		(tg_line_starts(&trial->reader, tg_rest(scan), &line) && !line.bare));
}

static bool stands_alone(struct tg_wrap_trial *trial, struct tg_slice text)
{
	struct tg_scan scan = tg_scan_of(text);

	return !text.length || tg_take_text(&scan, "# ") || tg_take_text(&scan, " => ") ||
	       tg_take_loss(&scan, trial->events) || starts_record(trial, text);
}

/* Spaces that end every line are no part of it. */
static size_t widest_record(struct tg_wrap_trial *trial, struct tg_scan sample)
{
	size_t widest = 0, padding = SIZE_MAX;

	while (sample.at < sample.end) {
		struct tg_slice line = unquoted(tg_take_line(&sample));

		if (tg_trim_end(line).length)
			padding = MIN(padding, line.length - tg_trim_end(line).length);
		if (line.length > widest && width_of(line) > widest && starts_record(trial, line))
			widest = width_of(line);
	}
	return widest - MIN(padding, widest);
}

/* A mailer breaks at a space and drops it, so then the halves read better with one between them. */
size_t tg_wrap_column(struct tg_scan sample)
{
	TG_AUTO(tg_wrap_trial) *trial = trial_create();
	size_t column = widest_record(trial, sample);

	if (column < MIN_COLUMN || column > MAX_COLUMN)
		return 0;

	int breaks = 0, elsewhere = 0, glued = 0, spaced = 0;

	for (struct tg_slice above = { "", 0 }, below; sample.at < sample.end; above = below) {
		below = tg_take_line(&sample);

		struct tg_slice line = unpadded(unquoted(above), column);
		struct tg_slice next = unpadded(continuation(above, below), column);

		if (line.length > MAX_JOINED / 2 || next.length > line.length ||
		    stands_alone(trial, next) || !starts_record(trial, line))
			continue;
		/* The terminal may have dropped a space at the end. */
		elsewhere += width_of(line) + 1 < column;
		if (width_of(line) != column)
			continue;

		int gain = detail_of(trial, line, "", next) - detail_of(trial, line, " ", next);

		breaks++;
		glued += gain > 0;
		spaced += gain < 0;
	}
	return glued > spaced || (!spaced && breaks >= TELLING_BREAKS && breaks > 4 * elsewhere) ?
		       column :
		       0;
}

void tg_joined_lines_deinit(struct tg_joined_lines *joined)
{
	tg_lines_deinit(&joined->lines);
	tg_wrap_trial_cleanup(&joined->trial);
}

struct tg_error *tg_joined_lines_next(struct tg_joined_lines *joined, struct tg_slice *line)
{
	*line = joined->ahead;
	joined->ahead.text = NULL;
	if (!line->text)
		TG_TRY(tg_lines_next(&joined->lines, line));
	if (!joined->column || !line->text || line->length > MAX_JOINED / 2)
		return NULL;

	struct tg_slice own = unpadded(unquoted(*line), joined->column);

	if (width_of(own) != joined->column)
		return NULL;
	*line = tg_between(line->text, own.text + own.length);
	if (!joined->trial)
		joined->trial = trial_create();
	TG_TRY(tg_check_names(joined->trial->reader.cache.names));
	line->text = memcpy(joined->trial->joined, line->text, line->length);
	for (;;) {
		TG_TRY(tg_lines_next(&joined->lines, &joined->ahead));
		if (!joined->ahead.text)
			return NULL;

		struct tg_slice rest = unpadded(continuation(*line, joined->ahead), joined->column);

		if (stands_alone(joined->trial, rest) || rest.length > MAX_JOINED - line->length)
			return NULL;
		memcpy(joined->trial->joined + line->length, rest.text, rest.length);
		line->length += rest.length;
		joined->ahead.text = NULL;
		joined->joins++;
		if (width_of(rest) != joined->column)
			return NULL;
	}
}
