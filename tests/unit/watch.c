// SPDX-License-Identifier: GPL-2.0-or-later
/* What becomes of incidents: the queue, the folder and the hooks. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/host/hook.h"
#include "capture/host/sysroot.h"
#include "commands/watch/queue.h"
#include "commands/watch/trigger.h"
#include "tests/unit/unit.h"

static bool offer(struct tg_queue *queue, int second, int64_t duration, bool has_signal)
{
	return tg_queue_offer(queue, &(struct tg_incident){ .longest.duration = duration,
							    .span.end = second * TG_SECOND,
							    .has_signal = has_signal });
}

START_TEST(a_storm_is_counted_but_hides_neither_a_signal_nor_a_far_longer_stall)
{
	static const int64_t skipped[] = { 0, 0, 0, 98, 1, 0 };
	struct tg_queue queue = { 3 };

	for (int i = 0; i < 100; i++)
		ck_assert_int_eq(offer(&queue, 1, 10, false), i < 3);
	ck_assert(!offer(&queue, 2, 20, false));
	ck_assert(offer(&queue, 2, 21, false));
	ck_assert(!offer(&queue, 2, 22, false));
	ck_assert(offer(&queue, 2, 0, true));
	ck_assert(offer(&queue, 21, 10, false));
	ck_assert_ptr_null(tg_queue_take(&queue, 0));
	for (size_t i = 0; i < ARRAY_SIZE(skipped); i++)
		ck_assert_int_eq(tg_queue_take(&queue, TG_TIME_MAX)->skipped, skipped[i]);
	ck_assert_ptr_null(tg_queue_take(&queue, TG_TIME_MAX));
}

static void add_file(char *path, off_t size)
{
	int fd = creat(path, 0600);

	ck_assert_int_eq(ftruncate(fd, size), 0);
	close(fd);
	free(path);
}

static void expect_files(const struct tg_folder *folder, const char *expected)
{
	assert_ok(tg_folder_prune(folder));

	TG_AUTO(tg_paths) *files = tg_sysroot_glob(folder->path, "/*");
	TG_FREE char *names = tg_strdup("");

	for (size_t i = 0; i < files->count; i++)
		tg_concat(&names, "%.16s", files->paths[i]);
	ck_assert_str_eq(names, expected);
}

START_TEST(the_newest_files_stay_whatever_the_clock_does)
{
	char path[] = "/tmp/tracegap [*] XXXXXX";
	struct tg_folder folder = { mkdtemp(path), 3, 1000 };
	TG_FREE char *other = tg_format("%s/mine.dat", path);

	add_file(tg_strdup(other), 5000);
	for (int i = 0; i < 5; i++)
		add_file(tg_folder_next(&folder, 1000 - i), 300);
	expect_files(&folder, "/incident-000003/incident-000004/incident-000005/mine.dat");
	add_file(tg_folder_next(&folder, 0), 500);
	expect_files(&folder, "/incident-000005/incident-000006/mine.dat");
	add_file(tg_folder_next(&folder, 0), 1001);
	expect_files(&folder, "/incident-000005/incident-000006/mine.dat");
	folder.keep = 0;
	expect_files(&folder, "/mine.dat");
	ck_assert_int_eq(unlink(other) | rmdir(path), 0);
}

static struct tg_error *await_hooks(struct tg_hooks *hooks)
{
	for (; hooks->count; usleep(1000))
		TG_TRY(tg_hooks_reap(hooks));
	return NULL;
}

START_TEST(a_hook_gets_its_file_as_data_and_cannot_hold_us_up)
{
	struct tg_hooks hooks = {};
	int input = memfd_create("line", 0);

	ck_assert_int_eq(pwrite(input, "{}\n", 3, 0), 3);
	assert_ok(tg_hooks_start(&hooks, "read l; [ \"$l $FILE\" = '{} $(exit 1); a' ] && exit 5",
				 input, "FILE", "$(exit 1); a"));
	assert_fails(await_hooks(&hooks), "exited with 5");
	for (int i = 0; i < TG_MAX_HOOKS; i++) {
		assert_ok(tg_hooks_start(&hooks, "sleep 100", input, "FILE", ""));
		hooks.running[i].deadline_ns = 0;
	}
	assert_fails(tg_hooks_start(&hooks, "true", input, "FILE", ""), "yet to end");
	for (int i = 0; i < TG_MAX_HOOKS; i++)
		assert_fails(await_hooks(&hooks), "was killed");
}

START_TEST(a_trigger_may_have_a_file_and_a_duration)
{
	static const struct {
		const char *typed, *file, *function;
		int64_t limit;
	} rows[] = { { "main", "", "main" },
		     { "io::File::flush:5ms", "", "io::File::flush", 5 * TG_MS },
		     { "net/http.serve", "", "net/http.serve" },
		     { "./a b.so:io::flush:1.5us", "./a b.so", "io::flush", 1500 } };
	struct tg_trigger_spec spec;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		assert_ok(tg_trigger_parse(rows[i].typed, &spec));
		ck_assert_str_eq(spec.file, rows[i].file);
		ck_assert_str_eq(spec.function, rows[i].function);
		ck_assert_int_eq(spec.limit, rows[i].limit);
	}
	assert_fails(tg_trigger_parse("main:5", &spec), "not a duration");
	assert_fails(tg_trigger_parse("./a.out:5ms", &spec), "name a function");
}

TG_SUITE(a_storm_is_counted_but_hides_neither_a_signal_nor_a_far_longer_stall,
	 the_newest_files_stay_whatever_the_clock_does,
	 a_hook_gets_its_file_as_data_and_cannot_hold_us_up,
	 a_trigger_may_have_a_file_and_a_duration)
