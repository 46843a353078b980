// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/ftrace/kallsyms.h"
#include "tests/unit/unit.h"

static struct tg_kallsyms *load(const char *text)
{
	int fd = memfd_create("kallsyms", 0);
	TG_FREE char *path = tg_format("/proc/self/fd/%d", fd);

	dprintf(fd, "%s", text);

	struct tg_kallsyms *kallsyms = tg_kallsyms_create(path);

	close(fd);
	return kallsyms;
}

START_TEST(only_functions_in_use_are_kept)
{
	struct tg_kallsyms *kallsyms = load("c0005000 t in_module\t[m]\n"
					    "c0001000 T unused\n"
					    "c0002018 T __pfx_unused_too\n"
					    "c0002000 t __do_sys_getppid\n"
					    "c0002000 T __x64_sys_getppid\n"
					    "c0002010 D data\n"
					    "c0003000 T unused_too\n");
	const unsigned long record[] = { 7, 0xc0002020, 0xbfffffff };

	/* The second round shows that taking forgets the first. */
	for (int round = 0; round < 2; round++) {
		tg_kallsyms_mark(kallsyms, (const char *)record, sizeof(record));

		TG_FREE char *kept = tg_kallsyms_take_marked(kallsyms);
		TG_FREE char *none = tg_kallsyms_take_marked(kallsyms);

		ck_assert_str_eq(kept, "c0002000 t __do_sys_getppid\n"
				       "c0002000 T __x64_sys_getppid\n"
				       "c0005000 t in_module\t[m]\n");
		ck_assert_str_eq(none, "c0005000 t in_module\t[m]\n");
	}
	tg_kallsyms_destroy(kallsyms);
}
END_TEST

START_TEST(hidden_addresses_name_nothing)
{
	struct tg_kallsyms *kallsyms = load("00000000 T schedule\n");
	const unsigned long record[] = { 0xc0002020 };

	tg_kallsyms_mark(kallsyms, (const char *)record, sizeof(record));

	TG_FREE char *kept = tg_kallsyms_take_marked(kallsyms);

	ck_assert_str_eq(kept, "");
	tg_kallsyms_destroy(kallsyms);
}
END_TEST

TG_SUITE(only_functions_in_use_are_kept, hidden_addresses_name_nothing)
