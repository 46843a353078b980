// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/runs.h"

#include "parsers/text/note.h"

/* A quote of the header, and each CPU's file of one trace, has the same counts. */
static void note_header(struct tg_run_filter *filter, struct tg_slice text)
{
	uint64_t header = tg_record_counts_hash(tg_scan_of(text));

	if (!header)
		return;
	filter->header = header;
	if (!filter->first_header || !filter->has_records)
		filter->first_header = filter->header;
	filter->dropping = filter->header != filter->first_header;
}

struct tg_error *tg_run_filter_add(void *context, const struct tg_piece *piece)
{
	struct tg_run_filter *filter = context;

	if (piece->kind == TG_LINE_NOTE)
		note_header(filter, piece->text);
	if (piece->kind == TG_LINE_RECORD && piece->event) {
		if (!filter->has_records)
			filter->is_relative = piece->is_relative;
		filter->has_records = true;
		filter->dropping = (filter->header && filter->header != filter->first_header) ||
				   (piece->event->time != TG_UNKNOWN &&
				    piece->is_relative != filter->is_relative);
		filter->dropped += filter->dropping;
	}
	if (filter->dropping && piece->kind != TG_LINE_TEXT)
		return NULL;
	return filter->sink(filter->context, piece);
}

void tg_run_filter_next_part(struct tg_run_filter *filter)
{
	filter->header = 0;
	filter->dropping = false;
}
