// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/perf/processes.h"

#include "tests/unit/unit.h"

/* These files do not exist, so a place names a file and no address. */
static const struct tg_mmap shell = { 0x1000, 0x3000, 0, 1, "/nonexistent/shell" };
static const struct tg_mmap tool = { 0x1000, 0x1000, 0, 2, "/nonexistent/tool" };

static const char *path_at(struct tg_processes *processes, uint32_t pid, uint64_t pointer)
{
	return tg_processes_file(processes, tg_processes_place(processes, pid, pointer))->path;
}

START_TEST(a_child_inherits_until_it_execs)
{
	TG_AUTO(tg_processes) *processes = tg_processes_create();

	tg_processes_map(processes, 1, &shell);
	tg_processes_fork(processes, 1, 2);
	ck_assert_str_eq(path_at(processes, 2, 0x3fff), shell.path);
	tg_processes_exec(processes, 2);
	tg_processes_map(processes, 2, &tool);
	ck_assert_str_eq(path_at(processes, 2, 0x1000), tool.path);
	ck_assert_uint_eq(tg_processes_place(processes, 2, 0x3fff), TG_NOWHERE);
	ck_assert_str_eq(path_at(processes, 1, 0x1000), shell.path);
}

START_TEST(a_process_lasts_until_its_last_thread_exits)
{
	TG_AUTO(tg_processes) *processes = tg_processes_create();

	tg_processes_map(processes, 1, &shell);
	tg_processes_fork(processes, 1, 1);
	tg_processes_exit_thread(processes, 1);
	ck_assert_str_eq(path_at(processes, 1, 0x1000), shell.path);
	tg_processes_exit_thread(processes, 1);
	ck_assert_uint_eq(tg_processes_place(processes, 1, 0x1000), TG_NOWHERE);
}

START_TEST(a_later_mapping_hides_only_what_it_covers)
{
	TG_AUTO(tg_processes) *processes = tg_processes_create();

	tg_processes_map(processes, 1, &shell);
	tg_processes_map(processes, 1, &(struct tg_mmap){ 0x2000, 0x1000, .path = "//anon" });
	ck_assert_str_eq(path_at(processes, 1, 0x1fff), shell.path);
	ck_assert_uint_eq(tg_processes_place(processes, 1, 0x2000), TG_NOWHERE);
	ck_assert_str_eq(path_at(processes, 1, 0x3000), shell.path);
}

START_TEST(a_file_that_was_replaced_is_not_read)
{
	TG_AUTO(tg_processes) *processes = tg_processes_create();

	tg_processes_map(processes, 1,
			 &(struct tg_mmap){ 0x1000, 0x1000, 0, UINT64_MAX, "/bin/sh" });

	uint64_t place = tg_processes_place(processes, 1, 0x1000);

	ck_assert_ptr_nonnull(
		strstr(tg_processes_file(processes, place)->error->message, "no longer"));
}

TG_SUITE(a_child_inherits_until_it_execs, a_process_lasts_until_its_last_thread_exits,
	 a_later_mapping_hides_only_what_it_covers, a_file_that_was_replaced_is_not_read)
