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
};

struct tg_spool {
	struct tg_stream *streams;
	size_t stream_count, page_size;
	/* What its errors call the file. */
	char *name;
	int fd, pipe[2];
	off_t end;
};

/* The file lies in the folder of the path beside or, if that is NULL, in memory. */
struct tg_error *tg_spool_create(const char *beside, struct tg_spool **ret);
void tg_spool_destroy(struct tg_spool *spool);

/* The instance's tracer and buffer size cannot change after this. */
struct tg_error *tg_spool_add(struct tg_spool *spool, const struct tg_instance *instance, int cpu);

/* Neither blocks. Draining takes only full pages; flushing also pads and takes the last one. */
struct tg_error *tg_spool_drain(struct tg_spool *spool);
struct tg_error *tg_spool_flush(struct tg_spool *spool);

void tg_spool_clear(struct tg_spool *spool);

/*
 * Keeps what is newer than keep_ns, but from least to most bytes, and forgets the rest. Returns
 * the time from which on nothing was forgotten, or 0 if nothing was.
 */
int64_t tg_spool_forget(struct tg_spool *spool, off_t least, off_t most, int64_t keep_ns);

/* The size of the stream's pages that may hold records newer than since_ns. */
size_t tg_stream_size(const struct tg_stream *stream, int64_t since_ns);

/* Hands those pages to visit(), in order and several at a time. */
struct tg_error *tg_spool_read(const struct tg_spool *spool, const struct tg_stream *stream,
			       int64_t since_ns,
			       void (*visit)(void *context, char *pages, size_t size),
			       void *context);

/* The kernel's per_cpu/cpuN/stats, or NULL. The caller frees it. */
char *tg_stream_stats(const struct tg_stream *stream);

/* A buffer size that would have held the records that the stream lost; 0 if it lost none. */
int64_t tg_stream_needed_kb(const struct tg_stream *stream);
