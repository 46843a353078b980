// SPDX-License-Identifier: GPL-2.0-or-later
/* Small traces that pin down the rules for wake-ups and waits. */
#include <inttypes.h>

#include "tests/unit/script.h"

#define LOOP_SLEEPS(time, state) \
	ON("loop-10 3", time, PASS("loop", 10, 49, state, "swapper/3", 0, 120))
#define LOOP_RUNS(time) ON("<idle>-0 3", time, PASS("swapper/3", 0, 120, "R", "loop", 10, 49))
#define ARM(time, expires)                                                                       \
	LOOP(time,                                                                               \
	     "hrtimer_start: hrtimer=00000000000000a1 function=hrtimer_wakeup expires=" #expires \
	     " softexpires=" #expires)
#define EXPIRE(task, time, now) \
	IN_IRQ(task, time,      \
	       "hrtimer_expire_entry: hrtimer=00000000000000a1 function=hrtimer_wakeup now=" #now)
#define EXPIRED(task, time) IN_IRQ(task, time, "hrtimer_expire_exit: hrtimer=00000000000000a1")
#define FUTEX(task, time) ON(task, time, "sys_futex(uaddr: 1000, op: 80)")

static struct study analyze_loop(const char *script)
{
	struct tg_query query = TG_QUERY_DEFAULT;

	query.pid = 10;
	return analyze_with(script, query);
}

/* "timer-delay hog 300, switch switch 5", in microseconds. */
static void assert_parts(const struct study *study, const char *expected)
{
	const struct tg_wakeup *wakeup = study->result->wakeups.longest;
	TG_FREE char *text = NULL;

	ck_assert_uint_gt(study->result->wakeups.listed, 0);
	for (size_t i = 0; i < wakeup->part_count; i++)
		tg_concat(&text, "%s%s %s %" PRId64, i ? ", " : "",
			  tg_kind_key(wakeup->parts[i].kind),
			  tg_name_text(wakeup->parts[i].name) ?: "-",
			  wakeup->parts[i].total / TG_US);
	ck_assert_str_eq(text, expected);
}

/* "futex 900: holder waiting read 800, feeder running - 800" for the first wait. */
static void assert_wait(const struct study *study, const char *expected)
{
	static const char *const doings[] = { "?", "running", "preempted", "waiting", "interrupt" };
	const struct tg_wait *wait = study->result->waits;

	ck_assert_uint_gt(study->result->wait_count, 0);

	TG_FREE char *text = tg_format("%s %" PRId64 ":", wait->name->text, wait->max / TG_US);

	for (const struct tg_link *link = wait->chain; link < wait->chain + wait->link_count;
	     link++) {
		tg_concat(&text, "%s %s%s %s", link > wait->chain ? "," : "",
			  tg_name_text(link->actor.comm) ?: "-", link->held ? " holding" : "",
			  doings[link->doing]);
		if (link->what)
			tg_concat(&text, " %s", link->what->text);
		if (link->duration != TG_UNKNOWN)
			tg_concat(&text, " %" PRId64, link->duration / TG_US);
	}
	ck_assert_str_eq(text, expected);
}

static enum tg_why why_of(const char *script)
{
	STUDY study = analyze_loop(script);

	ck_assert_ptr_nonnull(study.result->lead.cause);
	return study.result->lead.cause->why;
}

/* clang-format off */
START_TEST(a_wakeup_runs_from_the_expiry_on_any_clock)
{
	STUDY study = analyze_loop(
		LOOP(10, "sys_clock_nanosleep(which_clock: 1)") ARM(12, 7001000000)
		ON("loop-10 3", 20, PASS("loop", 10, 49, "S", "hog", 20, 9))
		EXPIRE("hog-20 3", 1300, 7001300000)
		IN_IRQ("hog-20 3", 1304, WAKE("loop", 10, 49, 3)) EXPIRED("hog-20 3", 1310)
		IN_IRQ("hog-20 3", 1400, "irq_handler_entry: irq=24 name=eth0")
		IN_IRQ("hog-20 3", 1440, "irq_handler_exit: irq=24 ret=handled")
		ON("hog-20 3", 2000, PASS("hog", 20, 9, "S", "loop", 10, 49))
		LOOP(2005, "sys_clock_nanosleep -> 0x0"));

	assert_parts(&study, "timer-delay hog 300, task hog 656, wakeup wakeup 4, irq eth0 40, switch switch 5");
	ck_assert_int_eq(study.result->wakeups.late, 1);
	ck_assert_int_eq(study.result->lead.cause->why, TG_WHY_PRIORITY);
	ck_assert(study.result->lead.in_wakeups);
}
END_TEST

START_TEST(a_tick_relates_the_clocks_where_no_expiry_is_traced)
{
#define UNSEEN(loss) \
	LOOP_IRQ(0, "hrtimer_expire_entry: hrtimer=00000000000000b1 function=tick_nohz_handler now=7000000000") \
	LOOP_IRQ(2, "hrtimer_expire_exit: hrtimer=00000000000000b1") \
	LOOP(10, "sys_clock_nanosleep(which_clock: 1)") ARM(12, 7001000000) \
	ON("loop-10 3", 20, PASS("loop", 10, 49, "S", "hog", 20, 9)) loss \
	ON("hog-20 3", 2000, PASS("hog", 20, 9, "S", "loop", 10, 49)) LOOP(2005, "sys_clock_nanosleep -> 0x0")

	STUDY whole = analyze_loop(UNSEEN());
	STUDY lossy = analyze_loop(UNSEEN("CPU:3 [LOST 9 EVENTS]\n"));

	assert_parts(&whole, "task hog 1000, switch switch 5");
	ck_assert_int_eq(lossy.result->wakeups.late, 0);
}
END_TEST

START_TEST(a_cpus_first_switch_says_who_was_in_the_way)
{
	STUDY study = analyze_loop(
		ON("waker-30 1", 1000, WAKE("loop", 10, 49, 3))
		ON("hog-20 3", 4000, PASS("hog", 20, 9, "S", "loop", 10, 49)));

	assert_parts(&study, "task hog 3000");
}
END_TEST

START_TEST(a_waker_that_is_held_up_blames_no_bystander)
{
	STUDY study = analyze_loop(
		ON("loop-10 3", 0, PASS("loop", 10, 49, "S", "poll", 20, 120))
		ON("waker-30 1", 1000, WAKE("loop", 10, 49, 3))
		ON("waker-30 1", 9000, "sched_wakeup: comm=loop pid=10 prio=49 target_cpu=003")
		ON("poll-20 3", 9020, PASS("poll", 20, 120, "R", "loop", 10, 49)));

	assert_parts(&study, "wakeup wakeup 8000, task poll 20");
}
END_TEST

START_TEST(a_deadline_that_had_passed_is_an_overrun)
{
	STUDY study = analyze_loop(
		LOOP(5000, "sys_clock_nanosleep(which_clock: 1)") ARM(5002, 1000000)
		LOOP_SLEEPS(5004, "S") EXPIRE("<idle>-0 3", 5010, 5010000)
		IN_IRQ("<idle>-0 3", 5011, WAKE("loop", 10, 49, 3)) EXPIRED("<idle>-0 3", 5012)
		LOOP_RUNS(5020) LOOP(5021, "sys_clock_nanosleep -> 0x0"));

	ck_assert_int_eq(study.result->wakeups.late, 0);
	ck_assert_int_eq(study.result->wakeups.overruns, 1);
	ck_assert_int_eq(study.result->wakeups.max, 10 * TG_US);
}
END_TEST

START_TEST(only_evidence_tells_why_a_normal_task_ran_instead)
{
#define TURN(before, within) \
	ENTER(0) EXIT(9000) before ON("loop-10 3", 9010, PASS("loop", 10, 49, "R", "cron", 20, 120)) \
	within ON("cron-20 3", 59010, PASS("cron", 20, 120, "R", "loop", 10, 49)) ENTER(59020)
#define TIMER(task, time, function) \
	IN_IRQ(task, time, "hrtimer_expire_entry: hrtimer=00000000000000b1 function=" function " now=1") \
	IN_IRQ(task, time, "hrtimer_expire_exit: hrtimer=00000000000000b1")

	ck_assert_int_eq(why_of(TURN(, )), TG_WHY_LIMIT_OR_SERVER);
	ck_assert_int_eq(why_of(TURN(TIMER("loop-10 3", 9005, "dl_task_timer"), )), TG_WHY_FAIR_SERVER);
	ck_assert_int_eq(why_of(TURN(, TIMER("cron-20 3", 59000, "sched_rt_period_timer"))), TG_WHY_RT_LIMIT);
}
END_TEST

#define CHAIN(middle) \
	ON("holder-20 1", 0, "sys_read(fd: 3)") \
	ON("holder-20 1", 5, PASS("holder", 20, 120, "S", "swapper/1", 0, 120)) \
	ON("<idle>-0 2", 5, PASS("swapper/2", 0, 120, "R", "feeder", 30, 120)) \
	ON("feeder-30 2", 6, "sys_getpid()") ON("feeder-30 2", 7, "sys_getpid -> 0x1") \
	FUTEX("loop-10 3", 990) LOOP_SLEEPS(1000, "S") middle \
	ON("feeder-30 2", 4990, "sys_write(fd: 4)") ON("feeder-30 2", 5000, WAKE("holder", 20, 120, 1)) \
	ON("<idle>-0 1", 5010, PASS("swapper/1", 0, 120, "R", "holder", 20, 120)) \
	ON("holder-20 1", 5012, "sys_read -> 0x1") \
	FUTEX("holder-20 1", 5020) ON("holder-20 1", 5030, WAKE("loop", 10, 49, 3)) \
	LOOP_RUNS(5040) LOOP(5042, "sys_futex -> 0x0")

START_TEST(each_link_of_a_chain_is_clipped_to_the_wait)
{
	STUDY study = analyze_loop(CHAIN());

	assert_wait(&study, "futex 4030: holder waiting read 4000, feeder running 4000");
	ck_assert_int_eq(study.result->lead.kind, TG_KIND_WAIT);
	ck_assert_int_eq(study.result->waits->cpu, 3);
}
END_TEST

START_TEST(lost_records_end_a_chain)
{
	STUDY study = analyze_loop(CHAIN("CPU:1 [LOST 40 EVENTS]\n"));

	assert_wait(&study, "futex 4030: holder ?");
}
END_TEST

START_TEST(lost_records_invent_no_wait)
{
	STUDY study = analyze_loop(CHAIN("CPU:3 [LOST 40 EVENTS]\n"));

	ck_assert_uint_eq(study.result->wait_count, 0);
	ck_assert_int_eq(study.result->evidence, TG_EVIDENCE_LOSSY);
}
END_TEST

START_TEST(a_preempted_holder_is_an_inversion)
{
	STUDY study = analyze_loop(
		ON("holder-20 1", 0, PASS("holder", 20, 120, "R", "middle", 30, 69))
		FUTEX("loop-10 3", 990) LOOP_SLEEPS(1000, "S")
		ON("middle-30 1", 5000, PASS("middle", 30, 69, "S", "holder", 20, 120))
		FUTEX("holder-20 1", 5020) ON("holder-20 1", 5030, WAKE("loop", 10, 49, 3))
		LOOP_RUNS(5040) LOOP(5042, "sys_futex -> 0x0"));

	assert_wait(&study, "futex 4030: holder preempted middle 4000");
	ck_assert(study.result->waits->inversion);
}
END_TEST

START_TEST(spinning_for_a_lock_is_a_wait)
{
	STUDY study = analyze_loop(
		ON("holder-20 1", 0, "sys_mlock(start: 0)") LOOP(90, "sys_mmap(addr: 0)")
		LOOP(95, "mmap_lock_start_locking: mm=00000000000000c1 memcg_path= write=true")
		LOOP(100, "contention_begin: 00000000000000c2 (flags=WRITE)")
		ON("holder-20 1", 900, WAKE("loop", 10, 49, 3))
		ON("holder-20 1", 905, PASS("holder", 20, 120, "S", "swapper/1", 0, 120))
		ON("other-30 1", 906, "sys_getpid -> 0x1")
		LOOP(910, "contention_end: 00000000000000c2 (ret=0)") LOOP(920, "sys_mmap -> 0x0"));

	assert_wait(&study, "mmap_lock 810: holder holding running mlock 800");
	ck_assert(study.result->waits->spun);
}
END_TEST

START_TEST(a_timeout_is_sleep_by_choice)
{
	STUDY study = analyze_loop(
		FUTEX("loop-10 3", 0) LOOP_SLEEPS(10, "S") EXPIRE("<idle>-0 3", 9000, 9000000)
		IN_IRQ("<idle>-0 3", 9001, WAKE("loop", 10, 49, 3)) EXPIRED("<idle>-0 3", 9002)
		LOOP_RUNS(9010) LOOP(9012, "sys_futex -> 0x0"));

	ck_assert_int_eq(tg_wait_is_blocked(study.result->waits->type), TG_BLOCKED_NO);
	ck_assert(!tg_has_lead(&study.result->lead));
}
END_TEST

/* Under a pid filter, others show only as they meet the traced task. */
START_TEST(a_task_that_is_woken_twice_has_run_in_between)
{
	STUDY study = analyze_loop(
		ON("traced-20 3", 0, WAKE("loop", 10, 49, 3))
		ON("traced-20 3", 900000, WAKE("loop", 10, 49, 3))
		ON("traced-20 3", 900020, PASS("traced", 20, 120, "R", "loop", 10, 49)));

	ck_assert_int_eq(study.result->wakeups.max, 20 * TG_US);
	ck_assert_int_eq(study.result->time[TG_STATE_PREEMPTED], 20 * TG_US);
}
END_TEST
/* clang-format on */

START_TEST(percentiles_are_within_two_percent)
{
	enum { CYCLES = 2000, PERIOD = 5000 };
	TG_FREE char *script = NULL;
	size_t size;
	FILE *out = open_memstream(&script, &size);

	for (int i = 1; i <= CYCLES; i++)
		fprintf(out,
			"%d <idle>-0 3 d.h.. " WAKE(
				"loop", 10, 49,
				3) "\n"
				   "%d <idle>-0 3 ..... " PASS(
					   "swapper/3", 0, 120, "R", "loop", 10,
					   49) "\n"
					       "%d loop-10 3 ..... " PASS("loop", 10, 49, "S",
									  "swapper/3", 0, 120) "\n",
			i * PERIOD, i * PERIOD + 1 + i * 7 % CYCLES, i * PERIOD + 3000);
	fclose(out);

	STUDY study = analyze_loop(script);
	const struct tg_wakeups *wakeups = &study.result->wakeups;

	ck_assert_int_eq(wakeups->count, CYCLES);
	ck_assert_int_eq(wakeups->late, CYCLES - 50);
	ck_assert_int_eq(wakeups->max, 2000 * TG_US);
	ck_assert_int_le(llabs(wakeups->median - 1000 * TG_US), 20 * TG_US);
	ck_assert_int_le(llabs(wakeups->p99 - 1980 * TG_US), 39 * TG_US);
}
END_TEST

TG_SUITE(a_wakeup_runs_from_the_expiry_on_any_clock, a_deadline_that_had_passed_is_an_overrun,
	 a_waker_that_is_held_up_blames_no_bystander,
	 a_tick_relates_the_clocks_where_no_expiry_is_traced,
	 a_cpus_first_switch_says_who_was_in_the_way,
	 only_evidence_tells_why_a_normal_task_ran_instead,
	 each_link_of_a_chain_is_clipped_to_the_wait, lost_records_end_a_chain,
	 lost_records_invent_no_wait, a_preempted_holder_is_an_inversion,
	 spinning_for_a_lock_is_a_wait, a_timeout_is_sleep_by_choice,
	 a_task_that_is_woken_twice_has_run_in_between, percentiles_are_within_two_percent)
