// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/cpuset.h"
#include "core/escape.h"
#include "core/name.h"
#include "core/time.h"
#include "tests/unit/unit.h"

START_TEST(durations_parse_exactly)
{
	int64_t ns;

	assert_ok(tg_parse_duration("178.389ms", &ns));
	ck_assert_int_eq(ns, 178389000);
	assert_ok(tg_parse_duration("2 min", &ns));
	ck_assert_int_eq(ns, 120 * TG_SECOND);
	assert_ok(tg_parse_scaled("1700000000.000000001", TG_SECOND, &ns));
	ck_assert_int_eq(ns, INT64_C(1700000000000000001));
	assert_fails(tg_parse_duration("50", &ns), "unit");
	assert_fails(tg_parse_duration("-1s", &ns), "not a duration");
	assert_fails(tg_parse_duration("1.2.3s", &ns), "not a duration");
	assert_fails(tg_parse_duration("99999999999999999999h", &ns), "not a duration");
}
END_TEST

START_TEST(labels_pick_a_unit)
{
	ck_assert_str_eq(tg_duration(999).text, "999 ns");
	ck_assert_str_eq(tg_duration(4200).text, "4.2 us");
	ck_assert_str_eq(tg_duration(999700).text, "1.000 ms");
	ck_assert_str_eq(tg_duration(-178396000).text, "-178.396 ms");
	ck_assert_str_eq(tg_timestamp(15924119000).text, "15.924119");
	ck_assert_str_eq(tg_timestamp(15924119001).text, "15.924119001");
	ck_assert_str_eq(tg_percent(0.0001).text, "<0.1 %");
	ck_assert_str_eq(tg_percent(0.9999).text, ">99.9 %");
}
END_TEST

START_TEST(cpu_sets_keep_both_spellings)
{
	struct tg_cpuset set, again;

	assert_ok(tg_cpuset_parse_list("1,4-7,64\n", &set));
	TG_FREE char *list = tg_cpuset_format_list(&set);
	TG_FREE char *mask = tg_cpuset_format_mask(&set);

	ck_assert_str_eq(list, "1,4-7,64");
	ck_assert_str_eq(mask, "1,00000000,000000f2");
	assert_ok(tg_cpuset_parse_mask(mask, &again));
	ck_assert_mem_eq(&set, &again, sizeof(set));
	assert_fails(tg_cpuset_parse_list("3-1", &set), "not a list");
	assert_fails(tg_cpuset_parse_list("1,", &set), "not a list");
	assert_fails(tg_cpuset_parse_list("8192", &set), "not a list");
}
END_TEST

START_TEST(escapes_keep_text_text)
{
	char *const words[] = { "./a.out", "it's", "\033x", "", NULL };
	TG_FREE char *ascii = tg_escape_ascii("a\033[1m\xc3\xa9");
	TG_FREE char *utf8 = tg_escape_utf8("\xc3\xa9\xc3\xed\xa0\x80");
	TG_FREE char *command = tg_escape_command(words);

	ck_assert_str_eq(ascii, "a\\x1b[1m\\xc3\\xa9");
	ck_assert_str_eq(utf8, "\xc3\xa9\\xc3\\xed\\xa0\\x80");
	ck_assert_str_eq(command, "./a.out 'it'\\''s' $'\\x1bx' ''");
}
END_TEST

START_TEST(equal_names_share_a_pointer)
{
	TG_AUTO(tg_names) *names = tg_names_create();

	ck_assert_ptr_eq(tg_names_intern(names, "tick+0x4", 4), tg_names_get(names, "tick"));
	ck_assert_ptr_ne(tg_names_get(names, "tic"), tg_names_get(names, "tick"));
}
END_TEST

TG_SUITE(durations_parse_exactly, labels_pick_a_unit, cpu_sets_keep_both_spellings,
	 escapes_keep_text_text, equal_names_share_a_pointer)
