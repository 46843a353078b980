// SPDX-License-Identifier: GPL-2.0-or-later
/* Small traces that pin down who the target is, and which threads are its program's. */
#include "parsers/trace.h"
#include "tests/unit/script.h"

#define GAP(task, start, end) ON(task, start, "user_enter:") ON(task, end, "user_exit:")
#define NEW(task, time, pid, flags) \
	ON(task, time,              \
	   "task_newtask: pid=" #pid " comm=loop clone_flags=" #flags " oom_score_adj=0")

static void assert_threads(const struct study *study, const char *expected)
{
	TG_FREE char *text = NULL;

	for (size_t i = 0; i < study->analysis->thread_count; i++)
		tg_concat(&text, "%s%d", i ? " " : "", study->analysis->threads[i]->pid);
	ck_assert_str_eq(text, expected);
}

/* clang-format off */
SCENARIO(a_thread_is_followed_to_another_cpu,
	"disturbed: user 5000 kernel 20 preempted 20; other - 1x20; wakeup wakeup 1x10; task migration/3 1x10",
	ENTER(0) EXIT(1000)
	LOOP(1010, SWITCH("loop", 10, "R+", "migration/3", 30))
	ON("migration/3-30 3", 1020, "sched_migrate_task: comm=loop pid=10 prio=120 orig_cpu=3 dest_cpu=2")
	ON("migration/3-30 3", 1020, SWITCH("migration/3", 30, "S", "swapper/3", 0))
	ON("<idle>-0 2", 1030, SWITCH("swapper/2", 0, "R", "loop", 10))
	GAP("loop-10 2", 1040, 5040))

SCENARIO(a_guest_is_user_time_and_a_halt_no_interruption,
	"undisturbed: user 1900 kernel 110; vm-exit HLT 1x100; syscall ioctl 1x10",
	ENTER(0) EXIT(0) LOOP(0, "sys_ioctl(fd: 5)")
	LOOP(10, "kvm_entry: vcpu 0, rip 0x1000") LOOP(1000, "kvm_exit: vcpu 0 reason HLT rip 0x1002")
	LOOP(1100, "kvm_entry: vcpu 0, rip 0x1003") LOOP(2010, "sys_ioctl -> 0x0") ENTER(2010))

SCENARIO(a_fault_that_an_interrupt_splits_counts_once,
	"disturbed: user 2090 kernel 22; fault page_fault 1x12; irq eth0 1x10",
	LOOP(0, "page_fault_user: address=0x1000 ip=0x2000 error_code=0x6")
	LOOP(2, "__perf_sw_event <-do_user_addr_fault")
	LOOP_IRQ(1000, "irq_handler_entry: irq=24 name=eth0")
	LOOP_IRQ(1010, "irq_handler_exit: irq=24 ret=handled")
	LOOP(2102, "handle_mm_fault <-do_user_addr_fault") LOOP(2112, "up_read <-do_user_addr_fault"))

SCENARIO(the_exit_of_a_killed_thread_is_no_interrupt,
	"undisturbed: user 1000 kernel 5000; other - 0x5000",
	ENTER(0) EXIT(1000) LOOP_IRQ(1001, "reschedule_entry: vector=253")
	LOOP_IRQ(1002, "reschedule_exit: vector=253") LOOP(5000, "sched_process_exit: comm=loop pid=10 prio=120")
	LOOP(6000, SWITCH("loop", 10, "X", "swapper/3", 0)))

SCENARIO(syscalls_alone_cannot_clear_the_kernel,
	"inconclusive: user 990 kernel 20; syscall read 2x20",
	LOOP(0, "sys_read(fd: 3)") LOOP(10, "sys_read -> 0x0")
	LOOP(1000, "sys_read(fd: 3)") LOOP(1010, "sys_read -> 0x0"))

SCENARIO(a_name_of_a_task_is_no_sign_of_the_architecture,
	"disturbed: user 90 kernel 20; syscall getppid 1x10; timer local_timer 1x10",
	ON("el0_test-10 3", 0, "sys_enter: NR 110 (0, 0, 0, 0, 0, 0)")
	ON("el0_test-10 3", 10, "sys_exit: NR 110 = 1")
	IN_IRQ("el0_test-10 3", 100, "local_timer_entry: vector=236")
	IN_IRQ("el0_test-10 3", 110, "local_timer_exit: vector=236"))

START_TEST(a_reused_pid_is_another_thread)
{
	STUDY study = analyze(
		GAP("old-500 1", 0, 1000) ON("old-500 1", 1010, SWITCH("old", 500, "X", "swapper/1", 0))
		ON("<idle>-0 1", 9000, SWITCH("swapper/1", 0, "R", "new", 500)) GAP("new-500 1", 9010, 9020));

	ck_assert_str_eq(study.result->comm->text, "old");
	ck_assert_int_eq(study.result->window.end, 1010 * TG_US);
	ck_assert_uint_eq(study.analysis->task_count, 2);
}
END_TEST

START_TEST(a_namesake_is_no_part_of_the_program)
{
	STUDY study = analyze(
		GAP("loop-10 3", 0, 9000) NEW("loop-10 3", 9001, 11, 3d0f00)
		LOOP(9010, SWITCH("loop", 10, "R", "loop", 99))
		ON("loop-99 3", 9500, SWITCH("loop", 99, "S", "loop", 10))
		GAP("loop-11 2", 9600, 9700) ENTER(9800));

	assert_threads(&study, "10 11");
	ck_assert_int_eq(study.result->lead.cause->tasks->pid, 99);
	ck_assert(!study.result->lead.cause->in_program);
}
END_TEST

#define RUN(pid, start, end) \
	NEW("make-5 3", start, pid, 1200000) ON("make-5 3", start, "sys_wait4(upid: 0)") \
	ON("make-5 3", start, SWITCH("make", 5, "S", "loop", pid)) GAP("loop-" #pid " 3", start, end) \
	ON("loop-" #pid " 3", end, WAKE("make", 5, 120, 3)) \
	ON("loop-" #pid " 3", end, SWITCH("loop", pid, "X", "make", 5)) ON("make-5 3", end, "sys_wait4 -> 0x1")

START_TEST(a_launcher_is_never_the_target_and_its_children_are_runs)
{
	STUDY study = analyze(GAP("make-5 3", 0, 5000) RUN(11, 5000, 7000) RUN(12, 7000, 11000) RUN(13, 11000, 13000));

	ck_assert_int_eq(study.result->pid, 12);
	ck_assert_uint_eq(study.analysis->run_count, 3);
	ck_assert_int_eq(tg_span_length(study.analysis->runs[1].span), 4 * TG_MS);
	ck_assert_ptr_eq(study.analysis->runs[1].result, study.result);
}
END_TEST

START_TEST(a_reused_tgid_is_another_program)
{
	STUDY study = analyze(
		NEW("make-5 3", 0, 11, 1200000) GAP("loop-11 3", 10, 9000)
		ON("loop-11 3", 9001, SWITCH("loop", 11, "X", "make", 5))
		NEW("make-5 3", 9100, 11, 1200000) GAP("loop-11 3", 9200, 9300));

	assert_threads(&study, "11");
}
END_TEST

START_TEST(what_precedes_the_exec_is_start_up)
{
	STUDY study = analyze(
		GAP("loop-10 3", 0, 100) LOOP(110, SWITCH("taskset", 10, "R", "cron", 20))
		ON("cron-20 3", 900, SWITCH("cron", 20, "S", "taskset", 10)) ENTER(910) EXIT(1000)
		LOOP(1001, "sys_execve(filename: 0)") LOOP(1500, "sched_process_exec: filename=./loop pid=10 old_pid=10")
		LOOP(1600, "sys_execve -> 0x0") ENTER(1610) EXIT(5000)
		LOOP_IRQ(5001, "irq_handler_entry: irq=24 name=eth0")
		LOOP_IRQ(5009, "irq_handler_exit: irq=24 ret=handled") ENTER(5010));

	ck_assert_str_eq(study.result->lead.name->text, "eth0");
	ck_assert_int_eq(study.result->startup_total, 790 * TG_US);
}
END_TEST

START_TEST(the_target_ran_where_it_did_after_its_exec)
{
	STUDY study = analyze(
		ON("<idle>-0 2", 0, SWITCH("swapper/2", 0, "R", "taskset", 10))
		ON("loop-10 2", 9000, SWITCH("taskset", 10, "R", "swapper/2", 0))
		ON("<idle>-0 3", 9010, SWITCH("swapper/3", 0, "R", "taskset", 10))
		LOOP(9900, SWITCH("loop", 10, "X", "swapper/3", 0)));

	ck_assert_int_eq(study.result->cpu, 3);
}
END_TEST
/* clang-format on */

/* Each runs for longer than the one before, but for one, which is neither first nor last. */
static struct study analyze_crowd(int count, const char *state)
{
	TG_FREE char *script = NULL;
	size_t size;
	FILE *out = open_memstream(&script, &size);
	int time = 0;

	for (int pid = 1; pid <= count; pid++) {
		fprintf(out, "%d sh-%d 3 ..... user_enter:\n", time, pid);
		time += pid == count - 9 ? 90000 : pid;
		fprintf(out, "%d sh-%d 3 ..... user_exit:\n", time, pid);
		fprintf(out,
			"%d sh-%d 3 ..... sched_switch: prev_comm=sh prev_pid=%d prev_prio=120 "
			"prev_state=%s ==> next_comm=sh next_pid=%d next_prio=120\n",
			time, pid, pid, state, pid + 1);
	}
	fclose(out);
	return analyze(script);
}

START_TEST(a_target_among_thousands_is_found)
{
	STUDY exited = analyze_crowd(3000, "X");
	STUDY alive = analyze_crowd(3000, "S");

	ck_assert_int_eq(exited.result->pid, 2991);
	ck_assert_int_eq(exited.result->time[TG_STATE_USER], 90 * TG_MS);
	ck_assert_int_eq(alive.result->pid, 2991);
	ck_assert_int_eq(alive.result->time[TG_STATE_USER], 90 * TG_MS);
	ck_assert_uint_eq(alive.analysis->thread_count + alive.analysis->unlisted_threads, 3001);
	ck_assert_int_eq(alive.analysis->readings, 2);
}
END_TEST

START_TEST(a_recording_is_read_once)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_source) *source = NULL;
	TG_AUTO(tg_analysis) *analysis = NULL;
	char *path = (char *)"testdata/recording-v1.dat";

	assert_ok(tg_trace_open(&(struct tg_trace_options){ &path, 1 }, names, &source));
	assert_ok(tg_analyze(source, &TG_QUERY_DEFAULT, &analysis));
	ck_assert_int_eq(analysis->readings, 1);
	ck_assert_uint_eq(analysis->thread_count, 2);
}
END_TEST

TG_SUITE(a_thread_is_followed_to_another_cpu, a_guest_is_user_time_and_a_halt_no_interruption,
	 a_fault_that_an_interrupt_splits_counts_once, syscalls_alone_cannot_clear_the_kernel,
	 the_exit_of_a_killed_thread_is_no_interrupt,
	 a_name_of_a_task_is_no_sign_of_the_architecture, a_reused_pid_is_another_thread,
	 a_namesake_is_no_part_of_the_program,
	 a_launcher_is_never_the_target_and_its_children_are_runs, a_reused_tgid_is_another_program,
	 what_precedes_the_exec_is_start_up, the_target_ran_where_it_did_after_its_exec,
	 a_target_among_thousands_is_found, a_recording_is_read_once)
