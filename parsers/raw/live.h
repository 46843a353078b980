/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of a running kernel, merged by time for as far as every CPU has been read. */
#pragma once

#include "model/source.h"
#include "parsers/raw/tracing-data.h"

struct tg_live_buffers {
	const struct tg_tracing_data *data;
	const int *cpus; /* of each buffer */
	size_t count;
	/*
	 * Fills *size bytes or less with a buffer's next pages, the last of which may be partly
	 * empty. It sets *size to 0 only if no record up to until_ns is left.
	 */
	struct tg_error *(*read)(void *context, size_t buffer, int64_t until_ns, void *pages,
				 size_t *size);
	void *context;
};

struct tg_live;

/* Borrows both. */
struct tg_live *tg_live_create(const struct tg_live_buffers *buffers, struct tg_names *names);
void tg_live_destroy(struct tg_live *live);

/* Once tg_live_next() has reached the last limit, sets a later one. */
struct tg_error *tg_live_advance(struct tg_live *live, int64_t until_ns);

/* The next events up to that time; a count of 0 means that it is reached. */
struct tg_error *tg_live_next(struct tg_live *live, struct tg_batch *batch);

/* At the same point: takes names from another table, after which the old one may go. */
void tg_live_rename(struct tg_live *live, struct tg_names *names);
