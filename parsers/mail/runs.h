/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A discussion often holds several runs, as before and after a patch. Their times have nothing to
 * do with each other, so this lets only the first run's pieces pass.
 */
#pragma once

#include "parsers/mail/unwrap.h"

/* Start with all but the sink and its context zeroed. */
struct tg_run_filter {
	tg_piece_sink *sink;
	void *context;
	/* Hashes of the header lines that count the first run's records, and those at hand; or 0.
	 */
	uint64_t first_header, header;
	bool has_records, is_relative;
	/* The last record was of another run. */
	bool dropping;
	int64_t dropped;
};

/* A tg_piece_sink for a filter. */
struct tg_error *tg_run_filter_add(void *context, const struct tg_piece *piece);

/* What follows is another message or attachment. */
void tg_run_filter_next_part(struct tg_run_filter *filter);
