// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/boot.h"

#include "tests/unit/unit.h"

START_TEST(a_line_gives_a_parameter_or_is_merged_with_it)
{
	static const struct {
		const char *line, *parameter;
		const char *merged; /* NULL if the line gives it */
	} cases[] = {
		{ NULL, "nohz_full=3", "nohz_full=3" },
		{ "quiet nohz_full=1-5\n", "nohz_full=3" },
		{ "nohz-full=\"2,3\"", "nohz_full=3" },
		{ "nohz_full=2-N", "nohz_full=3" },
		{ "nohz_full=0-15:2/4", "nohz_full=5" },
		{ "nohz_full=0-15:2/4", "nohz_full=3", "nohz_full=0-15:2/4,3" },
		{ "nohz_full=0-15:2/0", "nohz_full=3", "nohz_full=0-15:2/0,3" },
		{ "nohz_full=2,13", "nohz_full=3", "nohz_full=2-3,13" },
		{ "nohz_full=$(reboot)", "nohz_full=3", "nohz_full=3" },
		{ "x=\"a nohz_full=3\" -- nohz_full=3", "nohz_full=3", "nohz_full=3" },
		{ "isolcpus=nohz,3", "nohz_full=3" },
		{ "isolcpus=3", "nohz_full=3", "nohz_full=3" },
		{ "rcu_nocbs=all", "rcu_nocbs=3" },
		{ "nohz_full=3", "rcu_nocbs=3" },
		{ "isolcpus=3", "isolcpus=domain,3" },
		{ "isolcpus=3", "isolcpus=managed_irq,3", "isolcpus=domain,managed_irq,3" },
		{ "isolcpus=nohz,3", "isolcpus=domain,3", "isolcpus=nohz,domain,3" },
		{ "tsc=reliable tsc=noirqtime", "tsc=nowatchdog" },
		{ "tsc=nowatchdog", "tsc=reliable", "tsc=reliable" },
		{ "nowatchdog", "nmi_watchdog=0" },
		{ "tsc=nowatchdog", "nowatchdog", "nowatchdog" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		TG_FREE char *merged = tg_boot_merge(cases[i].line, cases[i].parameter);

		ck_assert_msg(tg_boot_gives(cases[i].line, cases[i].parameter) == !cases[i].merged,
			      "case %zu", i);
		if (cases[i].merged)
			ck_assert_str_eq(merged, cases[i].merged);
	}
}
END_TEST

START_TEST(releases_compare_by_number)
{
	ck_assert_int_eq(tg_kernel_version("6.12.122+deb12-amd64"), TG_KERNEL(6, 12));
	ck_assert_int_lt(tg_kernel_version("6.2-rc1"), TG_KERNEL(6, 12));
	ck_assert_int_eq(tg_kernel_version("99999999999999999999.1"), 0);
	ck_assert_int_eq(tg_kernel_version("unknown"), 0);
}
END_TEST

TG_SUITE(a_line_gives_a_parameter_or_is_merged_with_it, releases_compare_by_number)
