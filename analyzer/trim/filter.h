/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Picks the records that a result rests on: those of the CPUs that the target had or waited for,
 * enough on both sides to show in which state the window begins and ends, and those of its
 * senders and of the chains behind its waits, wherever they are.
 */
#pragma once

#include "analyzer/driver/analyze.h"

/* How much of the window to leave out. Each step also takes those before it. */
enum tg_thinning {
	TG_THIN_NOTHING,
	TG_THIN_MOST_FUNCTIONS, /* inner functions, but for those of the longest delay */
	TG_THIN_FUNCTIONS,
	TG_THIN_EVENTS, /* events that change nothing in the analysis */
	TG_THIN_STACKS, /* the senders' kernel stacks */
	TG_THINNINGS,
};

struct tg_filter_options {
	struct tg_source *source;
	const struct tg_query *query;
	const struct tg_analysis *analysis; /* of those two, with one result */
	bool has_chains;
	/* Bounds the memory. If the result rests on more, only a part of the records comes out. */
	size_t max_records;
	/* Gets each record that is kept up to that thinning. Tasks have their last names. */
	void (*take)(void *context, const struct tg_event *event, enum tg_thinning thinning);
	void *context;
};

struct tg_filter;

/* Reads the source several times, and hands out the records in the last reading. */
struct tg_error *tg_filter_run(const struct tg_filter_options *options, struct tg_filter **ret);
void tg_filter_destroy(struct tg_filter *filter);
TG_DEFINE_AUTO(tg_filter)

/* The description borrows from the filter and the analysis. */
struct tg_trim tg_filter_describe(const struct tg_filter *filter, enum tg_thinning thinning);
