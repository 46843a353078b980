// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>
#include <stdio.h>

#include "analyzer/compare/compare.h"
#include "parsers/perfstat/perf-stat.h"
#include "tests/unit/unit.h"

#define RUN(ms, cycles, instructions) \
#ms " msec task-clock\n" #cycles " cycles\n" #instructions " instructions\n"
#define ELAPSED(seconds) #seconds " seconds time elapsed\n"
#define NORMAL RUN(100.00, 300000000, 600000000) ELAPSED(0.1)

struct outcome {
	int64_t ledger[TG_ACCOUNTS];
	enum tg_ledger_line verdict;
	unsigned doubts;
	char suspect[64];
};

static struct outcome outcome_of(struct tg_side a, struct tg_side b)
{
	TG_AUTO(tg_comparison) *comparison = NULL;
	int64_t sum = 0;

	assert_ok(tg_compare(a, b, &comparison));

	struct outcome outcome = { .verdict = comparison->verdict, .doubts = comparison->doubts };

	for (int i = 0; i < TG_ACCOUNTS; i++) {
		outcome.ledger[i] = comparison->ledger[i];
		sum += outcome.ledger[i] == TG_UNKNOWN ? 0 : outcome.ledger[i];
	}
	ck_assert_int_eq(sum, comparison->excess);
	if (comparison->suspect)
		snprintf(outcome.suspect, sizeof(outcome.suspect), "%s",
			 comparison->suspect_counter->name);
	return outcome;
}

static struct tg_counters *parse(const char *text)
{
	struct tg_counters *counters;

	assert_ok(tg_perf_stat_parse(text, strlen(text), &counters));
	return counters;
}

static struct outcome compare(const char *a, const char *b)
{
	TG_AUTO(tg_counters) *x = parse(a);
	TG_AUTO(tg_counters) *y = parse(b);

	return outcome_of((struct tg_side){ "a", .counters = x },
			  (struct tg_side){ "b", .counters = y });
}

static void assert_all_in(struct outcome outcome, enum tg_ledger_line account, int64_t ns)
{
	ck_assert_int_eq(outcome.verdict, account);
	ck_assert_int_eq(outcome.ledger[account], ns);
}

START_TEST(one_change_lands_in_one_account)
{
	assert_all_in(compare(NORMAL, RUN(110.00, 300000000, 600000000) ELAPSED(0.11)),
		      TG_ACCOUNT_FREQUENCY, 10 * TG_MS);
	assert_all_in(compare(NORMAL, RUN(110.00, 330000000, 600000000) ELAPSED(0.11)),
		      TG_ACCOUNT_CPI, 10 * TG_MS);
	assert_all_in(compare(NORMAL, RUN(110.00, 330000000, 660000000) ELAPSED(0.11)),
		      TG_ACCOUNT_INSTRUCTIONS, 10 * TG_MS);
	assert_all_in(compare(NORMAL, RUN(100.00, 300000000, 600000000) ELAPSED(0.11)),
		      TG_ACCOUNT_OFF_CPU, 10 * TG_MS);
	assert_all_in(compare(NORMAL "200000000 ref-cycles",
			      RUN(110.00, 300000000, 600000000)
				      ELAPSED(0.11) "200000000 ref-cycles"),
		      TG_ACCOUNT_HALTED, 10 * TG_MS);
	ck_assert_int_eq(compare(NORMAL, NORMAL).verdict, TG_ACCOUNT_NONE);
}
END_TEST

START_TEST(what_was_not_measured_is_not_assigned)
{
	struct outcome outcome =
		compare(NORMAL, "300000000 cycles\n600000000 instructions\n" ELAPSED(0.11));

	assert_all_in(outcome, TG_ACCOUNT_UNEXPLAINED, 10 * TG_MS);
	ck_assert(outcome.ledger[TG_ACCOUNT_FREQUENCY] == TG_UNKNOWN &&
		  outcome.ledger[TG_ACCOUNT_OFF_CPU] == TG_UNKNOWN);

	outcome = compare(NORMAL, "110.00 msec task-clock\n330000000 cycles\n" ELAPSED(0.11));
	assert_all_in(outcome, TG_ACCOUNT_UNEXPLAINED, 10 * TG_MS);
	ck_assert(outcome.ledger[TG_ACCOUNT_FREQUENCY] == 0 &&
		  outcome.ledger[TG_ACCOUNT_CPI] == TG_UNKNOWN);

	outcome = compare(NORMAL, RUN(110.00, 330000000, 600000000));
	ck_assert(outcome.doubts == TG_DOUBT_NO_ELAPSED &&
		  outcome.ledger[TG_ACCOUNT_OFF_CPU] == TG_UNKNOWN);
}
END_TEST

START_TEST(system_time_is_not_a_slow_clock)
{
#define USER_WORK "300000000 cycles:u\n600000000 instructions:u\n0.1 seconds user\n"
	assert_all_in(compare(USER_WORK ELAPSED(0.1) "0.0 seconds sys",
			      USER_WORK ELAPSED(0.2) "0.1 seconds sys"),
		      TG_ACCOUNT_KERNEL, 100 * TG_MS);
	/* One tick's worth proves nothing. */
	ck_assert(compare(USER_WORK ELAPSED(0.1) "0.0 seconds sys",
			  USER_WORK ELAPSED(0.104) "0.004 seconds sys")
			  .doubts &
		  TG_DOUBT_USER_ONLY);
}
END_TEST

START_TEST(threads_do_not_make_negative_waiting)
{
	struct outcome outcome = compare(RUN(400.00, 1200000000, 600000000) ELAPSED(0.1),
					 RUN(440.00, 1320000000, 600000000) ELAPSED(0.11));

	assert_all_in(outcome, TG_ACCOUNT_CPI, 10 * TG_MS);
	ck_assert(outcome.doubts == TG_DOUBT_PARALLEL &&
		  outcome.ledger[TG_ACCOUNT_OFF_CPU] == TG_UNKNOWN);
}
END_TEST

START_TEST(a_suspect_must_be_able_to_cost_the_cycles)
{
	const char *fast = NORMAL "1 cs\n10 branch-misses\n20000 machine_clears.memory_ordering";
	const char *slow = RUN(110.00, 330000000, 600000000)
		ELAPSED(0.11) "30 cs\n900 branch-misses\n120000 machine_clears.memory_ordering";
	struct outcome forward = compare(fast, slow), backward = compare(slow, fast);
	struct outcome none =
		compare(fast, RUN(110.00, 330000000, 600000000) ELAPSED(0.11) "30 cs");

	ck_assert_str_eq(forward.suspect, "machine_clears.memory_ordering");
	ck_assert_str_eq(backward.suspect, "machine_clears.memory_ordering");
	ck_assert_str_eq(none.suspect, "");
}
END_TEST

static struct outcome compare_traces(int64_t user, int64_t kernel, const char *counted_a,
				     const char *counted_b)
{
	TG_AUTO(tg_counters) *x = parse(counted_a);
	TG_AUTO(tg_counters) *y = parse(counted_b);
	const struct tg_analysis analysis = { .input = &(struct tg_input){} };
	struct tg_result a = { .timed = true, .edges = TG_EDGES_VTIME, .window.end = 100 * TG_MS },
			 b = a;

	a.time[TG_STATE_USER] = 100 * TG_MS;
	b.time[TG_STATE_USER] = user;
	b.time[TG_STATE_KERNEL] = kernel;
	b.window.end = user + kernel;
	return outcome_of((struct tg_side){ "a", &analysis, &a, x },
			  (struct tg_side){ "b", &analysis, &b, y });
}

START_TEST(traces_show_the_kernel_and_counters_the_rest)
{
	const char *a = RUN(100.00, 300000000, 600000000) "0 cycles:k\n0 instructions:k";
	const char *b =
		RUN(115.00, 345000000, 601000000) "15000000 cycles:k\n1000000 instructions:k";
	struct outcome outcome = compare_traces(110 * TG_MS, 5 * TG_MS, "", "");

	assert_all_in(outcome, TG_ACCOUNT_UNEXPLAINED, 10 * TG_MS);
	ck_assert_int_eq(outcome.ledger[TG_ACCOUNT_KERNEL], 5 * TG_MS);

	outcome = compare_traces(110 * TG_MS, 5 * TG_MS, a, b);
	assert_all_in(outcome, TG_ACCOUNT_CPI, 10 * TG_MS);
	ck_assert_int_eq(outcome.ledger[TG_ACCOUNT_KERNEL], 5 * TG_MS);

	outcome = compare_traces(210 * TG_MS, 0, a, b);
	assert_all_in(outcome, TG_ACCOUNT_UNEXPLAINED, 110 * TG_MS);
	ck_assert(outcome.doubts & TG_DOUBT_OTHER_TASKS);
}
END_TEST

static struct tg_counters *random_counters(unsigned short seed[3])
{
	static const char *const names[] = { TG_TASK_CLOCK,   TG_USER_TIME, TG_SYSTEM_TIME,
					     TG_TSC,	      TG_CYCLES,    TG_REF_CYCLES,
					     TG_INSTRUCTIONS, TG_ELAPSED };
	struct tg_counters *counters = tg_alloc(1, sizeof(*counters));

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (erand48(seed) < 0.7 || i == ARRAY_SIZE(names) - 1)
			tg_counters_set(counters, names[i],
					erand48(seed) < 0.3 ? TG_MODE_USER : TG_MODE_ALL,
					llround(exp2(56 * erand48(seed))) - 1, 1);
	return counters;
}

START_TEST(any_ledger_sums_and_swaps_its_sign)
{
	unsigned short seed[3] = { 4, 5, 6 };

	for (int trial = 0; trial < 3000; trial++) {
		TG_AUTO(tg_counters) *x = random_counters(seed);
		TG_AUTO(tg_counters) *y = random_counters(seed);
		struct tg_side a = { "a", .counters = x }, b = { "b", .counters = y };
		struct outcome forward = outcome_of(a, b), backward = outcome_of(b, a);

		for (int i = 0; i < TG_ACCOUNTS; i++)
			ck_assert_int_eq(forward.ledger[i], backward.ledger[i] == TG_UNKNOWN ?
								    TG_UNKNOWN :
								    -backward.ledger[i]);
	}
}
END_TEST

TG_SUITE(one_change_lands_in_one_account, what_was_not_measured_is_not_assigned,
	 system_time_is_not_a_slow_clock, threads_do_not_make_negative_waiting,
	 a_suspect_must_be_able_to_cost_the_cycles, traces_show_the_kernel_and_counters_the_rest,
	 any_ledger_sums_and_swaps_its_sign)
