// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfstat/perf-stat.h"

#include "tests/unit/unit.h"

#define HEADER " Performance counter stats for './a.out':\n\n"

static struct tg_error *parse(const char *text, struct tg_counters **counters)
{
	return tg_perf_stat_parse(text, strlen(text), counters);
}

static void assert_value(const char *text, const char *name, enum tg_mode mode, int64_t expected)
{
	TG_AUTO(tg_counters) *counters = NULL;

	assert_ok(parse(text, &counters));
	ck_assert_msg(counters, "not taken for perf stat: %s", text);
	ck_assert_msg(tg_counters_get(counters, name, mode) == expected, "%s is %lld in: %s", name,
		      (long long)tg_counters_get(counters, name, mode), text);
}

START_TEST(every_spelling_gives_the_same_figures)
{
	/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a spelling may take several lines. */
	static const char *const spellings[] = {
		"  1,417.21 msec task-clock  #  0.999 CPUs utilized\n  4,665,926,496  cycles  # 3.2 GHz",
		"1.417,21 msec task-clock\n4.665.926.496 cycles\n",
		"1\u202f417,21 msec task-clock\n4\u202f665\u202f926\u202f496 cycles\n",
		"1 417,21 msec task-clock\n4 665 926 496 cpu-cycles\n",
		"1\u2019417.21 msec task-clock\n4\u2019665\u2019926\u2019496 cycles\n",
		"1,417.21 msec task-clock\n4,66,59,26,496 cycles\n",
		"1417.210000  task-clock (msec)\n4665926496 cycles [83.33%]\n",
		"1,417,210,000 task-clock\n4665926496 cycles ( +- 0.12% ) (83.33%)\n",
		"\ufeff1417.21 msec task-clock:u\r\n4665926496\tcpu/cycles/\r\n",
		"Hi,\n> > \u00a0 1,417.21 msec task-clock\n> > 4,665,926,496 cycles #\n> > 3.292 GHz\n",
		"```\n1417.21 msec task-clock\n4665926496 cycles\n```\nThat is\n3.5 IPC\n",
		"1417.21,msec,task-clock,1417213267,100.00,0.999,CPUs utilized\n"
		"4665926496,,cycles,1417213267,100.00,3.292,GHz\n",
		"1417,21,msec,task-clock,0,12%,1417213267,100,00\n4665926496,,cycles,0,12%,14,100,00\n",
		"1417,21;msec;task-clock;1417213267;100,00\n4665926496;;cycles;14;100,00;;\n",
		"1417.21\tmsec\ttask-clock\t1417213267\t100.00\n4665926496\t\tcycles\t14\t100.00\n",
		"1417.21 msec task-clock 1417213267 100.00\n4665926496  cycles 14 100.00\n",
		"1417.21 | msec | task-clock | 14 | 100.00\n4665926496 |  | cycles | 14 | 100.00\n",
		"1417.210000,,task-clock\n4665926496,,cycles\n",
		"4665926496,,cycles,1417210000,100.00,,\n",
		"1417.21 msec task-clock\r4665926496 cycles\r",
		"{\"counter-value\" : \"1417,210000\", \"unit\" : \"msec\", \"event\" : \"task-clock\"}\n"
		"{\"counter-value\" : \"4665926496.000000\", \"unit\" : \"\", \"event\" : \"cycles\", "
		"\"event-runtime\" : 14, \"pcnt-running\" : 100,00}\n",
	};
	/* NOLINTEND(bugprone-suspicious-missing-comma) */

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		assert_value(spellings[i], TG_TASK_CLOCK, TG_MODE_ALL, 1417210000);
		assert_value(spellings[i], TG_CYCLES, TG_MODE_ALL, 4665926496);
		assert_value(spellings[i], "ghz", TG_MODE_ALL, TG_UNKNOWN);
	}
}
END_TEST

START_TEST(seconds_are_never_grouped_and_counts_never_fractions)
{
	assert_value("1,417 +- 0,002 seconds time elapsed ( +- 0,1% )", TG_ELAPSED, 0, 1417000000);
	assert_value("1.417213267 seconds time elapsed", TG_ELAPSED, 0, 1417213267);
	assert_value(HEADER "0,004000000 seconds sys", TG_SYSTEM_TIME, 0, 4000000);
	assert_value("10,000 task-clock\n9.5 seconds user", TG_TASK_CLOCK, 0, 10000000000);
	assert_value("10,000 task-clock\n30,000,000,000 cycles", TG_TASK_CLOCK, 0, 10000000000);
	assert_value("10,000 task-clock\n30,000 cycles", TG_TASK_CLOCK, 0, 10000);
	assert_value("12 task-clock msec", TG_TASK_CLOCK, 0, 12000000);
	assert_value(HEADER "1.234 faults", TG_FAULTS, 0, 1234);
	assert_value(HEADER "5 ns user_time\n0.000000006 seconds user", TG_USER_TIME, 0, 5);
}
END_TEST

START_TEST(modifiers_give_the_mode)
{
	assert_value("7 cycles:u", TG_CYCLES, TG_MODE_USER, 7);
	assert_value("7 cycles:u", TG_CYCLES, TG_MODE_ALL, TG_UNKNOWN);
	assert_value("7 cycles:upp\n2 cycles:k", TG_CYCLES, TG_MODE_ALL, 9);
	assert_value("7 cpu_core/cycles/u", TG_CYCLES, TG_MODE_USER, 7);
	assert_value("7 cpu_core/cycles:u/", TG_CYCLES, TG_MODE_USER, 7);
	assert_value("7::cycles:u:14:100.00", TG_CYCLES, TG_MODE_USER, 7);
	assert_value(HEADER "7 sched:sched_switch", "sched:sched_switch", TG_MODE_ALL, 7);
	assert_value("7,,cpu/event=0xc3,umask=2/,14,100.00", "event=0xc3,umask=2", TG_MODE_ALL, 7);
}
END_TEST

START_TEST(hybrid_cores_count_the_run_once)
{
	assert_value("<not counted> cpu_atom/cycles/ (0.00%)\n1,000 cpu_core/cycles/", TG_CYCLES, 0,
		     1000);
	assert_value("600 cpu_atom/cycles/ (25.00%)\n1,000 cpu_core/cycles/ (75.00%)", TG_CYCLES, 0,
		     900);
	assert_value("600 cpu_atom/cycles/\n1,000 cpu_core/cycles/", TG_CYCLES, 0, 1600);
	assert_value("600 cycles\n601 cpu-cycles", TG_CYCLES, 0, 600);
}
END_TEST

START_TEST(what_was_not_counted_is_noted)
{
	TG_AUTO(tg_counters) *counters = NULL;

	assert_ok(parse("<not supported> cycles\n5 instructions # 1,5 x ( +- 3,00% ) (62,50%)",
			&counters));
	ck_assert_ptr_null(tg_counters_find(counters, TG_CYCLES));
	ck_assert_str_eq(counters->notes[0], "perf did not count cycles.");
	ck_assert_double_eq(tg_counters_find(counters, TG_INSTRUCTIONS)->coverage, 0.625);
}
END_TEST

START_TEST(doubt_is_an_error_that_names_the_line)
{
	struct tg_counters *counters;

	assert_fails(parse(HEADER "1,417 msec task-clock", &counters), "line 3: '1,417' milli");
	assert_fails(parse("\n4.67 cycles", &counters), "line 2: '4.67' is no whole number");
	assert_fails(parse("99999999999999999999 cycles", &counters), "too large");
	assert_fails(parse(HEADER "1 cycles\n" HEADER "2 cycles", &counters), "line 6: a second");
	assert_fails(parse("1,,cycles,9,100.00\n2,,cycles,9,100.00", &counters),
		     "line 2: a second");
	assert_fails(parse("CPU0   1,000   cycles", &counters), "per CPU");
	assert_fails(parse("1.001234567,1000,,cycles", &counters), "per interval");
	assert_value(HEADER "1 cycles\n> " HEADER "> 1 cycles", TG_CYCLES, 0, 1);
}
END_TEST

START_TEST(other_text_is_left_alone)
{
	static const char *const texts[] = {
		"",
		"3 times\n",
		"a.out-196 [003] d.... 15.924119: user_enter:\n",
		"a.out 196 [003] 15.924119: 250000 cpu-clock:\n",
	};
	struct tg_counters *counters;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		assert_ok(parse(texts[i], &counters));
		ck_assert_ptr_null(counters);
	}
}
END_TEST

TG_SUITE(every_spelling_gives_the_same_figures,
	 seconds_are_never_grouped_and_counts_never_fractions, modifiers_give_the_mode,
	 hybrid_cores_count_the_run_once, what_was_not_counted_is_noted,
	 doubt_is_an_error_that_names_the_line, other_text_is_left_alone)
