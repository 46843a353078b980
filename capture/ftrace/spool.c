// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/spool.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "capture/host/signals.h"
#include "core/time.h"

/* A multiple of every page size, and the most that a pipe takes from anyone. */
#define BATCH (1 << 20)

static int open_nameless(const char *beside)
{
	if (!beside)
		return memfd_create("tracegap", MFD_CLOEXEC);

	/* Not every file system has O_TMPFILE. */
	TG_FREE char *path = tg_format("%s.XXXXXX", beside);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

struct tg_error *tg_spool_create(const char *beside, struct tg_spool **ret)
{
	struct tg_spool *spool = tg_alloc(1, sizeof(*spool));

	*spool = (struct tg_spool){
		.page_size = (size_t)getpagesize(),
		.name = tg_strdup(beside ? beside : "the records to memory"),
		.pipe = { -1, -1 },
		.fd = open_nameless(beside),
	};
	if (spool->fd < 0 || pipe2(spool->pipe, O_CLOEXEC) < 0) {
		struct tg_error *error = tg_error_errno("cannot write %s", spool->name);

		tg_spool_destroy(spool);
		return error;
	}
	fcntl(spool->pipe[1], F_SETPIPE_SZ, BATCH);
	*ret = spool;
	return NULL;
}

void tg_spool_destroy(struct tg_spool *spool)
{
	for (size_t i = 0; i < spool->stream_count; i++) {
		close(spool->streams[i].fd);
		free(spool->streams[i].extents);
	}
	close(spool->fd);
	close(spool->pipe[0]);
	close(spool->pipe[1]);
	free(spool->streams);
	free(spool->name);
	free(spool);
}

struct tg_error *tg_spool_add(struct tg_spool *spool, const struct tg_instance *instance, int cpu)
{
	TG_FREE char *file = tg_format("per_cpu/cpu%d/trace_pipe_raw", cpu);
	/* A reader that waits makes the traced CPU interrupt itself to wake it (rb_wakeups). */
	int fd = tracefs_instance_file_open(instance->handle, file,
					    O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return tg_error_errno("cannot open the trace buffer of CPU %d", cpu);

	ssize_t kb = tracefs_instance_get_buffer_size(instance->handle, cpu);

	*tg_append(spool->streams, spool->stream_count) = (struct tg_stream){
		.instance = instance,
		.cpu = cpu,
		.fd = fd,
		.buffer_size = kb > 0 ? (size_t)kb << 10 : BATCH,
	};
	return NULL;
}

/* Each moves at most *moved bytes of pages to the spool's end, and sets it to their size. */
typedef struct tg_error *move_fn(struct tg_spool *spool, const struct tg_stream *stream,
				 size_t *moved);

static struct tg_error *check_read(const struct tg_stream *stream, ssize_t result, size_t *moved)
{
	*moved = result > 0 ? (size_t)result : 0;
	if (result < 0 && errno != EAGAIN)
		return tg_error_errno("cannot read the trace buffer of CPU %d", stream->cpu);
	return NULL;
}

static struct tg_error *move_full_pages(struct tg_spool *spool, const struct tg_stream *stream,
					size_t *moved)
{
	TG_TRY(check_read(stream,
			  splice(stream->fd, NULL, spool->pipe[1], NULL, *moved, SPLICE_F_NONBLOCK),
			  moved));
	for (off64_t at = spool->end, end = at + (off_t)*moved; at < end;)
		if (splice(spool->pipe[0], NULL, spool->fd, &at, (size_t)(end - at), 0) <= 0)
			return tg_error_errno("cannot write %s", spool->name);
	return NULL;
}

static struct tg_error *move_one_page(struct tg_spool *spool, const struct tg_stream *stream,
				      size_t *moved)
{
	TG_FREE char *page = tg_alloc(1, spool->page_size);

	TG_TRY(check_read(stream, read(stream->fd, page, spool->page_size), moved));
	for (size_t done = 0; done < *moved;) {
		ssize_t written =
			pwrite(spool->fd, page + done, *moved - done, spool->end + (off_t)done);

		if (written <= 0)
			return tg_error_errno("cannot write %s", spool->name);
		done += (size_t)written;
	}
	return NULL;
}

/* A page begins with the time of its first record. */
static int64_t time_of_page(const struct tg_spool *spool, off_t at)
{
	int64_t time;

	return pread(spool->fd, &time, sizeof(time), at) == sizeof(time) ? time : TG_TIME_MAX;
}

/* We may be far behind the kernel, and then the next page is a closer bound than the clock. */
static void add_extent(struct tg_spool *spool, struct tg_stream *stream, size_t size)
{
	if (stream->extent_count) {
		struct tg_extent *last = &stream->extents[stream->extent_count - 1];
		int64_t next = time_of_page(spool, spool->end);

		if (next < last->before_ns)
			last->before_ns = next;
	}
	*tg_append(stream->extents, stream->extent_count) =
		(struct tg_extent){ spool->end, size, tg_now() };
	spool->end += (off_t)size;
}

/* Stops at until_ns or after limit bytes, so that a CPU that goes on writing cannot hold us. */
static struct tg_error *move_pages(struct tg_spool *spool, struct tg_stream *stream, move_fn *move,
				   size_t limit, int64_t until_ns)
{
	for (size_t total = 0, moved; total < limit; total += moved) {
		moved = MIN(roundup(limit - total, spool->page_size), BATCH);
		TG_TRY(move(spool, stream, &moved));
		if (!moved)
			break;
		add_extent(spool, stream, moved);
		if (time_of_page(spool, spool->end - (off_t)spool->page_size) > until_ns)
			break;
	}
	return NULL;
}

static int64_t time_of_last_extent(const struct tg_spool *spool, const struct tg_stream *stream)
{
	if (!stream->extent_count)
		return 0;
	return time_of_page(spool, stream->extents[stream->extent_count - 1].offset);
}

struct tg_error *tg_spool_drain(struct tg_spool *spool, size_t first_stream, int64_t until_ns)
{
	for (struct tg_stream *stream = spool->streams + first_stream;
	     stream < spool->streams + spool->stream_count; stream++)
		if (time_of_last_extent(spool, stream) <= until_ns)
			TG_TRY(move_pages(spool, stream, move_full_pages, stream->buffer_size,
					  until_ns));
	return NULL;
}

struct tg_error *tg_spool_flush(struct tg_spool *spool, size_t first_stream)
{
	/* Splicing leaves the page being written, and all after one that was read in part. */
	for (struct tg_stream *stream = spool->streams + first_stream;
	     stream < spool->streams + spool->stream_count; stream++) {
		TG_TRY(move_pages(spool, stream, move_full_pages, stream->buffer_size, tg_now()));
		TG_TRY(move_pages(spool, stream, move_one_page, 2 * stream->buffer_size, tg_now()));
	}
	return NULL;
}

static const struct tg_extent *first_untaken(const struct tg_stream *stream)
{
	const struct tg_extent *first = NULL;

	for (size_t i = stream->extent_count;
	     i-- && stream->extents[i].offset + (off_t)stream->extents[i].size > stream->taken;)
		first = &stream->extents[i];
	return first;
}

struct tg_error *tg_spool_take(struct tg_spool *spool, struct tg_stream *stream, int64_t until_ns,
			       void *pages, size_t *size)
{
	if (!first_untaken(stream))
		TG_TRY(move_pages(spool, stream, move_full_pages, *size, until_ns));
	if (!first_untaken(stream))
		TG_TRY(move_pages(spool, stream, move_one_page, spool->page_size, until_ns));

	const struct tg_extent *extent = first_untaken(stream);

	if (!extent) {
		*size = 0;
		return NULL;
	}

	off_t start = MAX(extent->offset, stream->taken);

	*size = MIN(*size, extent->size - (size_t)(start - extent->offset));
	stream->taken = start + (off_t)*size;
	errno = EIO;
	if (pread(spool->fd, pages, *size, start) != (ssize_t)*size)
		return tg_error_errno("cannot read back the records");
	return NULL;
}

void tg_spool_cut(struct tg_spool *spool, int64_t end_ns)
{
	for (struct tg_stream *stream = spool->streams;
	     stream < spool->streams + spool->stream_count; stream++)
		while (time_of_last_extent(spool, stream) > end_ns)
			stream->extent_count--;
}

void tg_spool_clear(struct tg_spool *spool)
{
	for (size_t i = 0; i < spool->stream_count; i++) {
		spool->streams[i].extent_count = 0;
		spool->streams[i].taken = 0;
	}
	spool->end = 0;
}

static void punch(const struct tg_spool *spool, off_t start, off_t end)
{
	start = MAX(start, spool->lent);
	if (start < end)
		fallocate(spool->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start,
			  end - start);
}

int64_t tg_spool_forget(struct tg_spool *spool, off_t size, int64_t keep_ns)
{
	int64_t forgotten_ns = 0;
	off_t first_kept = spool->end;

	for (size_t i = 0; i < spool->stream_count; i++) {
		struct tg_stream *stream = &spool->streams[i];
		size_t old = 0;

		for (; old < stream->extent_count; old++) {
			const struct tg_extent *extent = &stream->extents[old];

			if (spool->end - extent->offset <= size || extent->before_ns > keep_ns)
				break;
			forgotten_ns = MAX(forgotten_ns, extent->before_ns);
			/* Each stream is judged by its own times, so the pages around may stay. */
			punch(spool, extent->offset, extent->offset + (off_t)extent->size);
		}
		stream->extent_count -= old;
		if (old)
			memmove(stream->extents, stream->extents + old,
				stream->extent_count * sizeof(*stream->extents));
		if (stream->extent_count)
			first_kept = MIN(first_kept, stream->extents->offset);
	}
	/* What was lent when it was forgotten, and huge pages that several extents shared. */
	if (forgotten_ns)
		punch(spool, 0, first_kept);
	return forgotten_ns;
}

size_t tg_stream_size(const struct tg_stream *stream, int64_t since_ns)
{
	size_t size = 0;

	for (size_t i = stream->extent_count; i-- && stream->extents[i].before_ns > since_ns;)
		size += stream->extents[i].size;
	return size;
}

struct tg_error *tg_spool_read(const struct tg_spool *spool, const struct tg_stream *stream,
			       int64_t since_ns,
			       void (*visit)(void *context, char *pages, size_t size),
			       void *context)
{
	TG_FREE char *pages = tg_realloc(NULL, 1, BATCH);

	for (size_t i = 0; i < stream->extent_count; i++) {
		const struct tg_extent *extent = &stream->extents[i];

		for (size_t done = 0; extent->before_ns > since_ns && done < extent->size;) {
			size_t size = extent->size - done < BATCH ? extent->size - done : BATCH;

			errno = EIO;
			if (pread(spool->fd, pages, size, extent->offset + (off_t)done) !=
			    (ssize_t)size)
				return tg_error_errno("cannot read back the records");
			visit(context, pages, size);
			done += size;
		}
	}
	return NULL;
}

char *tg_stream_stats(const struct tg_stream *stream)
{
	TG_FREE char *file = tg_format("per_cpu/cpu%d/stats", stream->cpu);

	return tracefs_instance_file_read(stream->instance->handle, file, NULL);
}

static int64_t counter(const char *stats, const char *label)
{
	const char *line = stats ? strstr(stats, label) : NULL;

	return line ? strtoll(line + strlen(label), NULL, 10) : 0;
}

int64_t tg_stream_lost(const struct tg_stream *stream)
{
	TG_FREE char *stats = tg_stream_stats(stream);

	return counter(stats, "\noverrun:") + counter(stats, "\ncommit overrun:") +
	       counter(stats, "\ndropped events:");
}

int64_t tg_stream_needed_kb(const struct tg_stream *stream)
{
	TG_FREE char *stats = tg_stream_stats(stream);
	int64_t lost = tg_stream_lost(stream);
	int64_t kept = counter(stats, "\nread events:"), kb = 1;

	if (!lost)
		return 0;

	/* A function's record has 28 bytes, and we may have forgotten some that were kept. */
	int64_t record_size = kept ? (int64_t)tg_stream_size(stream, 0) / kept + 1 : 0;
	int64_t needed =
		(int64_t)stream->buffer_size + lost * (record_size > 32 ? record_size : 32);

	while (kb << 10 < needed + needed / 4)
		kb *= 2;
	return kb;
}
