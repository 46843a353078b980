/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ring-buffer pages on their way from the kernel to a trace.dat: one nameless file for all CPUs. */
#pragma once

#include <sys/types.h>

#include "capture/ftrace/tracefs.h"

/* Whole pages in the spool's file. None of their records is later than before_ns. */
struct tg_extent {
	off_t offset;
	size_t size;
	int64_t before_ns;
};

/* One CPU's buffer in one instance. */
struct tg_stream {
	const struct tg_instance *instance;
	int cpu, fd;
	size_t buffer_size;
	struct tg_extent *extents; /* oldest first */
	size_t extent_count;
	off_t taken; /* where in the file tg_spool_take() has got to */
};

struct tg_spool {
	struct tg_stream *streams;
	size_t stream_count, page_size;
	/* What its errors call the file. */
	char *name;
	int fd, pipe[2];
	off_t end;
	/* Another process reads the file up to here, so that much stays even if it is forgotten. */
	off_t lent;
};

/* The file lies in the folder of the path beside or, if that is NULL, in memory. */
struct tg_error *tg_spool_create(const char *beside, struct tg_spool **ret);
void tg_spool_destroy(struct tg_spool *spool);

/* The instance's tracer and buffer size cannot change after this. */
struct tg_error *tg_spool_add(struct tg_spool *spool, const struct tg_instance *instance, int cpu);

/* Neither blocks. Draining takes only full pages; flushing also pads and takes the last one. */
struct tg_error *tg_spool_drain(struct tg_spool *spool, size_t first_stream, int64_t until_ns);
struct tg_error *tg_spool_flush(struct tg_spool *spool, size_t first_stream);

/*
 * Copies *size bytes or less of the pages that it has not given yet, and moves more from the
 * kernel if there are none. It gives 0 bytes only if no record up to until_ns is left.
 */
struct tg_error *tg_spool_take(struct tg_spool *spool, struct tg_stream *stream, int64_t until_ns,
			       void *pages, size_t *size);

/* Forgets the extents that begin after that time. */
void tg_spool_cut(struct tg_spool *spool, int64_t end_ns);

void tg_spool_clear(struct tg_spool *spool);

/*
 * Keeps the last size bytes, and whatever may be newer than keep_ns. Returns the time from which
 * on nothing was forgotten, or 0 if nothing was.
 */
int64_t tg_spool_forget(struct tg_spool *spool, off_t size, int64_t keep_ns);

/* The size of the stream's pages that may hold records newer than since_ns. */
size_t tg_stream_size(const struct tg_stream *stream, int64_t since_ns);

/* Hands those pages to visit(), in order and several at a time. */
struct tg_error *tg_spool_read(const struct tg_spool *spool, const struct tg_stream *stream,
			       int64_t since_ns,
			       void (*visit)(void *context, char *pages, size_t size),
			       void *context);

/* The kernel's per_cpu/cpuN/stats, or NULL. The caller frees it. */
char *tg_stream_stats(const struct tg_stream *stream);

/* How many records the kernel has lost there. */
int64_t tg_stream_lost(const struct tg_stream *stream);

/* A buffer size that would have held the records that the stream lost; 0 if it lost none. */
int64_t tg_stream_needed_kb(const struct tg_stream *stream);
