// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/stat.h>
#include <unistd.h>

#include "capture/ftrace/spool.h"
#include "tests/unit/unit.h"

enum { EXTENT = 1 << 16, EXTENTS = 20 };

/* Two streams take turns, and the nth extent was drained at time n, from 1. */
static struct tg_spool *fill(void)
{
	static const char pages[EXTENT] = { 1 };
	struct tg_spool *spool;

	ck_assert_ptr_null(tg_spool_create(NULL, &spool));
	for (int i = 0; i < 2; i++)
		tg_append(spool->streams, spool->stream_count)->fd = -1;
	for (int n = 1; n <= EXTENTS; n++) {
		struct tg_stream *stream = &spool->streams[n % 2];

		*tg_append(stream->extents, stream->extent_count) =
			(struct tg_extent){ spool->end, EXTENT, n };
		ck_assert_int_eq(write(spool->fd, pages, EXTENT), EXTENT);
		spool->end += EXTENT;
	}
	return spool;
}

START_TEST(forgetting_keeps_the_recent_past_within_its_bounds)
{
	static const struct {
		int64_t keep_ns, kept;
	} rows[] = { { 20, 4 }, { 17, 4 }, { 14, 6 }, { 10, 10 } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct tg_spool *spool = fill();
		int64_t since_ns = tg_spool_forget(spool, 4 * EXTENT, rows[i].keep_ns);
		struct stat file;

		ck_assert_int_eq(since_ns, EXTENTS - rows[i].kept);
		ck_assert_uint_eq(tg_stream_size(&spool->streams[0], 0) +
					  tg_stream_size(&spool->streams[1], 0),
				  (size_t)rows[i].kept * EXTENT);
		ck_assert_int_eq(fstat(spool->fd, &file), 0);
		/* A huge page that is partly in use may stay whole. */
		ck_assert(lseek(spool->fd, 0, SEEK_DATA) > 0 || file.st_blksize > EXTENT);
		tg_spool_destroy(spool);
	}
}

static void expect_ones(void *count, char *pages, size_t size)
{
	ck_assert_int_eq(*pages, 1);
	++*(size_t *)count;
}

START_TEST(a_quiet_cpu_keeps_its_pages_among_a_forgotten_backlog)
{
	struct tg_spool *spool = fill();
	struct tg_stream *quiet = &spool->streams[1];
	size_t count = 0;

	quiet->extents->before_ns = 100;
	quiet->extent_count = 1;
	ck_assert_int_gt(tg_spool_forget(spool, 4 * EXTENT, 50), 0);
	assert_ok(tg_spool_read(spool, quiet, 0, expect_ones, &count));
	ck_assert_uint_eq(count, 1);
	tg_spool_destroy(spool);
}

START_TEST(lent_pages_stay_readable_until_they_are_given_back)
{
	struct tg_spool *spool = fill();
	struct stat file;
	char first;

	spool->lent = 8 * EXTENT;
	ck_assert_int_eq(tg_spool_forget(spool, 6 * EXTENT, EXTENTS), 14);
	ck_assert_int_eq(pread(spool->fd, &first, 1, 7 * EXTENT), 1);
	ck_assert_int_eq(first, 1);
	ck_assert_int_eq(pread(spool->fd, &first, 1, 8 * EXTENT), 1);
	ck_assert_int_eq(first, 0);
	spool->lent = 0;
	ck_assert_int_eq(tg_spool_forget(spool, 4 * EXTENT, EXTENTS), 16);
	ck_assert_int_eq(fstat(spool->fd, &file), 0);
	ck_assert(lseek(spool->fd, 0, SEEK_DATA) == 16 * EXTENT || file.st_blksize > EXTENT);
	tg_spool_destroy(spool);
}

TG_SUITE(forgetting_keeps_the_recent_past_within_its_bounds,
	 a_quiet_cpu_keeps_its_pages_among_a_forgotten_backlog,
	 lent_pages_stay_readable_until_they_are_given_back);
