// SPDX-License-Identifier: GPL-2.0-or-later
/* Small traces, each of which pins down one rule of docs/meanings.md. */
#include "tests/unit/script.h"

/* clang-format off */
SCENARIO(each_load_counts_and_the_first_gets_the_carrier,
	"disturbed: user 100 kernel 30; ipi ipi_mb 1x23; ipi flush_tlb_func 1x7",
	ENTER(0) EXIT(100)
	LOOP_IRQ(102, "call_function_single_entry: vector=251")
	LOOP_IRQ(104, "csd_function_entry: func=ipi_mb, csd=00000000000000a1")
	LOOP_IRQ(108, "csd_function_exit: func=ipi_mb, csd=00000000000000a1")
	LOOP_IRQ(110, "csd_function_entry: func=flush_tlb_func, csd=00000000000000a2")
	LOOP_IRQ(117, "csd_function_exit: func=flush_tlb_func, csd=00000000000000a2")
	LOOP_IRQ(120, "call_function_single_exit: vector=251")
	ENTER(130))

SCENARIO(time_goes_to_the_innermost,
	"disturbed: user 100 kernel 50; syscall read 1x30; irq eth0 1x12; softirq NET_RX 1x8",
	ENTER(0) EXIT(100)
	LOOP(101, "sys_read(fd: 3, buf: 1000, count: 1)")
	LOOP_IRQ(110, "irq_handler_entry: irq=24 name=eth0")
	LOOP_IRQ(122, "irq_handler_exit: irq=24 ret=handled")
	LOOP_SOFT(124, "softirq_entry: vec=3 [action=NET_RX]")
	LOOP_SOFT(132, "softirq_exit: vec=3 [action=NET_RX]")
	LOOP(148, "sys_read -> 0x1")
	ENTER(150))

SCENARIO(a_call_on_itself_is_no_ipi,
	"undisturbed: user 100 kernel 20; syscall munmap 1x20",
	ENTER(0) EXIT(100)
	LOOP(101, "sys_munmap(addr: 1000, len: 1000)")
	LOOP(104, "csd_function_entry: func=flush_tlb_func, csd=0000000000000000")
	LOOP(108, "csd_function_exit: func=flush_tlb_func, csd=0000000000000000")
	LOOP(118, "sys_munmap -> 0x0")
	ENTER(120))

SCENARIO(a_shootdown_is_named_without_call_events,
	"disturbed: user 100 kernel 10; ipi flush_tlb_func 1x10",
	ENTER(0) EXIT(100)
	LOOP_IRQ(102, "call_function_entry: vector=252")
	LOOP_IRQ(104, "tlb_flush: pages:1 reason:remote shootdown (1)")
	LOOP_IRQ(106, "call_function_exit: vector=252")
	ENTER(110))

SCENARIO(functions_alone_name_timers_and_their_tail_calls_do_not,
	"disturbed: user 1000 kernel 40; tick tick 1x23; timer odd_timer_fn 1x14; timer odd_hrtimer_fn 1x3",
	LOOP(0, "vtime_user_enter <-__ct_user_enter")
	LOOP(1000, "vtime_user_exit <-__ct_user_exit")
	LOOP(1001, "irq_enter_rcu <-sysvec_apic_timer_interrupt")
	LOOP_IRQ(1002, "__sysvec_apic_timer_interrupt <-sysvec_apic_timer_interrupt")
	LOOP_IRQ(1003, "hrtimer_interrupt <-__sysvec_apic_timer_interrupt")
	LOOP_IRQ(1004, "__hrtimer_run_queues <-hrtimer_interrupt")
	LOOP_IRQ(1005, "tick_sched_timer <-__hrtimer_run_queues")
	LOOP_IRQ(1010, "_raw_spin_lock_irq <-__hrtimer_run_queues")
	LOOP_IRQ(1011, "odd_hrtimer_fn <-__hrtimer_run_queues")
	LOOP_IRQ(1014, "_raw_spin_lock_irq <-__hrtimer_run_queues")
	LOOP_IRQ(1016, "irq_exit_rcu <-sysvec_apic_timer_interrupt")
	LOOP_SOFT(1020, "run_timer_softirq <-handle_softirqs")
	LOOP_SOFT(1022, "call_timer_fn <-__run_timers")
	LOOP_SOFT(1023, "odd_timer_fn <-call_timer_fn")
	LOOP_SOFT(1025, "__queue_work <-call_timer_fn")
	LOOP_SOFT(1034, "_raw_spin_lock_irq <-__run_timers")
	LOOP(1036, "idle_cpu <-__irq_exit_rcu")
	LOOP(1040, "vtime_user_enter <-__ct_user_enter"))

SCENARIO(a_visit_with_only_markers_is_inconclusive,
	"inconclusive: user 195 kernel 5; other - 1x5",
	ENTER(0) EXIT(100) ENTER(105) EXIT(200))

SCENARIO(a_missing_marker_makes_no_gap,
	"inconclusive: user 100 unknown 5000",
	ENTER(0) ENTER(5000) EXIT(5100))

SCENARIO(an_interrupt_without_markers_ends_the_gap,
	"disturbed: user 1990 kernel 10; irq eth0 1x10",
	ENTER(0)
	LOOP_IRQ(1000, "irq_handler_entry: irq=24 name=eth0")
	LOOP_IRQ(1010, "irq_handler_exit: irq=24 ret=handled")
	EXIT(2000))

SCENARIO(another_pid_without_a_switch_is_unknown_time,
	"inconclusive: user 200 unknown 900; other - 1x0",
	ENTER(0) EXIT(100)
	AS("other-11 3 .....", 110, "user_enter:")
	AS("other-11 3 .....", 160, "user_exit:")
	ENTER(1000) EXIT(1100))

SCENARIO(a_pid_filter_hides_no_sleep,
	"inconclusive: user 200 kernel 30 unknown 9000; syscall nanosleep 1x30",
	LOOP(0, "vtime_user_enter <-__ct_user_enter") LOOP(100, "vtime_user_exit <-__ct_user_exit")
	LOOP(105, "__x64_sys_nanosleep <-do_syscall_64") LOOP(120, "psi_task_switch <-__schedule")
	LOOP(9120, "finish_task_switch.isra.0 <-__schedule")
	LOOP(9130, "vtime_user_enter <-__ct_user_enter")
	LOOP(9230, "vtime_user_exit <-__ct_user_exit"))

SCENARIO(a_pid_filter_makes_no_gap_of_a_sleep,
	"inconclusive: kernel 25 unknown 9000; syscall nanosleep 1x25",
	LOOP(105, "__x64_sys_nanosleep <-do_syscall_64") LOOP(120, "psi_task_switch <-__schedule")
	LOOP(9120, "finish_task_switch <-__schedule") LOOP(9130, "hrtimer_active <-do_nanosleep"))

SCENARIO(what_runs_after_idle_is_not_in_the_way_of_a_vanished_target,
	"inconclusive: user 200 unknown 400; other - 1x0",
	ENTER(0) EXIT(100)
	AS("<idle>-0", 200, "3 d.... cpu_idle: state=1 cpu_id=3")
	AS("cron-20", 300, "3 d.h.. irq_handler_entry: irq=24 name=eth0")
	AS("cron-20", 310, "3 d.h.. irq_handler_exit: irq=24 ret=handled")
	ENTER(500) EXIT(600))

SCENARIO(a_wakeup_on_the_way_to_sleep_is_no_throttling,
	"disturbed: user 200 kernel 30 preempted 160; wakeup wakeup 1x160 from waker (pid 20, CPU 1); syscall futex 1x30",
	ENTER(0) EXIT(100) LOOP(101, "sys_futex(uaddr: 0)")
	AS("waker-20", 115, "1 d.... sched_waking: comm=loop pid=10 prio=120 target_cpu=003")
	LOOP(120, SWITCH("loop", 10, "R", "swapper/3", 0))
	AS("<idle>-0", 280, "3 d.... " SWITCH("swapper/3", 0, "R", "loop", 10))
	LOOP(285, "sys_futex -> 0x0") ENTER(290) EXIT(390))

SCENARIO(a_late_softirq_does_not_take_over_a_long_visit,
	"disturbed: user 100 kernel 830; other sock_poll 1x810; softirq NET_RX 1x20",
	ENTER(0) EXIT(100)
	LOOP(101, "sock_poll <-do_sys_poll") LOOP(500, "ip_output <-ip_local_out")
	LOOP(890, "dev_queue_xmit <-ip_output")
	LOOP_SOFT(900, "softirq_entry: vec=3 [action=NET_RX]")
	LOOP_SOFT(920, "softirq_exit: vec=3 [action=NET_RX]")
	ENTER(930))

SCENARIO(osnoise_durations_are_net_and_a_thread_holds_its_interrupts,
	"disturbed: user 180 kernel 7 preempted 1000; task cron 1x1000; irq eth0 1x5; timer local_timer 1x2",
	AS("osnoise/3-10", 102, "3 d.h.. irq_noise: local_timer:236 start 0.000100 duration 2000 ns")
	AS("cron-20", 800, "3 d.h.. irq_noise: eth0:24 start 0.000795 duration 5000 ns")
	AS("cron-20", 1287, "3 d.... thread_noise: cron:20 start 0.000282 duration 1000000 ns")
	AS("osnoise/3-10", 1287, "3 ..... sample_threshold: start 0.000281 duration 1007000 ns interference 2"))

SCENARIO(osnoise_without_interference_is_a_stall,
	"disturbed: kernel 2 unknown 798; hidden - 2x70; timer local_timer 1x2",
	AS("osnoise/3-10", 102, "3 d.h.. irq_noise: local_timer:236 start 0.000100 duration 2000 ns")
	AS("osnoise/3-10", 103, "3 ..... sample_threshold: start 0.000099 duration 3000 ns interference 1")
	AS("osnoise/3-10", 400, "3 ..... sample_threshold: start 0.000360 duration 40000 ns interference 0")
	AS("osnoise/3-10", 900, "3 ..... osnoise_sample: start 0.000870 duration 30000 ns interference 0"))

SCENARIO(a_thread_is_not_in_its_own_way,
	"disturbed: kernel 7 unknown 3; timer local_timer 1x7",
	LOOP_IRQ(107, "irq_noise: local_timer:236 start 0.000100 duration 7000 ns")
	LOOP(110, "thread_noise: loop:10 start 0.000101 duration 2000 ns"))

SCENARIO(a_graph_of_depth_one_shows_an_interrupt_as_three_calls,
	"disturbed: user 990 kernel 10; timer local_timer 1x10",
	" 1.000000 |   3)  loop-10  |   0.100 us    |  vtime_user_enter();\n"
	" 1.000990 |   3)  loop-10  |   0.100 us    |  vtime_user_exit();\n"
	" 1.000991 |   3)  loop-10  |               |  irq_enter_rcu() {\n"
	" 1.000992 |   3)  loop-10  |   0.900 us    |  }\n"
	" 1.000993 |   3)  loop-10  |   4.000 us    |  __sysvec_apic_timer_interrupt();\n"
	" 1.000998 |   3)  loop-10  |   1.000 us    |  irq_exit_rcu();\n"
	" 1.001000 |   3)  loop-10  |   0.100 us    |  vtime_user_enter();\n")

SCENARIO(the_helpers_of_old_kernels_are_no_timers,
	"disturbed: user 100 kernel 10; tick tick 1x10",
	ENTER(0) EXIT(100) LOOP_IRQ(101, "hrtimer_interrupt <-smp_apic_timer_interrupt")
	LOOP_IRQ(102, "sub_preempt_count <-__run_hrtimer")
	LOOP_IRQ(103, "tick_sched_timer <-__run_hrtimer")
	LOOP_IRQ(108, "add_preempt_count <-__run_hrtimer") ENTER(110))

SCENARIO(a_leaf_of_a_graph_lasts_its_duration,
	"disturbed: user 995 kernel 12; timer local_timer 2x12",
	" 1.000000 |   3)  loop-10  |   5.000 us    |  smp_apic_timer_interrupt();\n"
	" 1.001000 |   3)  loop-10  |   7.000 us    |  smp_apic_timer_interrupt();\n")

SCENARIO(a_handler_whose_end_was_cut_swallows_nothing,
	"disturbed: user 999990 kernel 15; softirq NET_RX 2x10; timer local_timer 1x5",
	LOOP_SOFT(0, "softirq_entry: vec=3 [action=NET_RX]") LOOP_SOFT(10, "softirq_exit: vec=3")
	LOOP_SOFT(2000, "softirq_entry: vec=3 [action=NET_RX]")
	LOOP_IRQ(1000000, "local_timer_entry: vector=236") LOOP_IRQ(1000005, "local_timer_exit: vector=236"))

SCENARIO(a_filtered_handler_has_no_time,
	"disturbed: user 500; tick tick 3x",
	LOOP_IRQ(0, "tick_sched_timer <-__hrtimer_run_queues")
	LOOP_IRQ(250, "tick_sched_timer <-__hrtimer_run_queues")
	LOOP_IRQ(500, "tick_sched_timer <-__hrtimer_run_queues"))

SCENARIO(a_function_names_a_timer_whose_event_has_only_an_address,
	"disturbed: user 100 kernel 10; tick tick 1x10",
	ENTER(0) EXIT(100) LOOP_IRQ(101, "hrtimer_expire_entry: hrtimer=0xab function=0xffffffff81234567")
	LOOP_IRQ(102, "tick_nohz_handler <-__hrtimer_run_queues") ENTER(110))

SCENARIO(a_stack_shows_a_bystander_where_there_are_no_flags,
	"disturbed: user 100 kernel 10; ipi ipi_mb 1x10 from timer poll_fn on CPU 1",
	ENTER(0) "  cron-20 [001] 0.000090: csd_queue_cpu: cpu=3 func=ipi_mb csd=0xab\n"
	"  cron-20 [001] 0.000091: kernel_stack: <stack trace>\n"
	"=> smp_call_function_single\n=> poll_fn\n=> call_timer_fn\n"
	EXIT(100) LOOP_IRQ(101, "csd_function_entry: func=ipi_mb, csd=0xab") ENTER(110))

SCENARIO(excerpts_are_put_in_order_of_time,
	"inconclusive: user 300 unknown 800",
	"The bad run:\n" ENTER(900) EXIT(1100) "An earlier one:\n" ENTER(0) EXIT(100))

SCENARIO(calls_have_one_name_in_every_form,
	"undisturbed: user 200 kernel 30; syscall fstat 2x20; fault divide_error 1x10",
	ENTER(0) EXIT(100) LOOP(101, "sys_newfstat(fd: 1)") ENTER(110)
	EXIT(160) LOOP(161, "__x64_sys_newfstat <-do_syscall_64") ENTER(170)
	EXIT(220) LOOP(221, "do_error_trap <-exc_divide_error") ENTER(230))

SCENARIO(its_own_wakeup_is_no_interruption,
	"undisturbed: user 100 kernel 15 preempted 20 sleeping 900; wakeup wakeup 1x20 from timer hrtimer_wakeup on CPU 3; syscall nanosleep 1x15",
	ENTER(0) EXIT(100)
	LOOP(101, "sys_nanosleep(rqtp: 1000, rmtp: 0)")
	LOOP(110, SWITCH("loop", 10, "S", "swapper/3", 0))
	LOOP(111, "enter_lazy_tlb <-__schedule")
	AS("<idle>-0 3 d.h..", 1000, "local_timer_entry: vector=236")
	AS("<idle>-0 3 d.h..", 1005, "hrtimer_expire_entry: hrtimer=00000000000000b1 function=hrtimer_wakeup now=1")
	AS("<idle>-0 3 d.h..", 1010, "sched_waking: comm=loop pid=10 prio=120 target_cpu=003")
	AS("<idle>-0 3 d.h..", 1015, "hrtimer_expire_exit: hrtimer=00000000000000b1")
	AS("<idle>-0 3 d.h..", 1020, "local_timer_exit: vector=236")
	AS("<idle>-0 3 d....", 1030, SWITCH("swapper/3", 0, "R", "loop", 10))
	LOOP(1032, "sys_nanosleep -> 0x0")
	ENTER(1035))

SCENARIO(a_competitor_owns_its_syscalls_under_its_last_name,
	"disturbed: user 1000 kernel 10 preempted 500; task hog 1x490 from waker (pid 12, CPU 1); ipi reschedule 1x10; irq eth0 1x10",
	ENTER(0)
	AS("waker-12 1 .....", 990, "sched_waking: comm=sh pid=11 prio=120 target_cpu=003")
	EXIT(1000)
	LOOP_IRQ(1001, "reschedule_entry: vector=253")
	LOOP_IRQ(1002, "reschedule_exit: vector=253")
	LOOP(1005, SWITCH("loop", 10, "R+", "sh", 11))
	AS("hog-11 3 .....", 1010, "user_enter:")
	AS("hog-11 3 .....", 1100, "user_exit:")
	AS("hog-11 3 .....", 1101, "sys_enter: NR 59 (0, 0, 0, 0, 0, 0)")
	AS("hog-11 3 d.h..", 1200, "irq_handler_entry: irq=24 name=eth0")
	AS("hog-11 3 d.h..", 1210, "irq_handler_exit: irq=24 ret=handled")
	AS("hog-11 3 .....", 1505, SWITCH("hog", 11, "S", "loop", 10))
	ENTER(1510))

SCENARIO(a_chain_leads_to_the_first_mover,
	"disturbed: user 1000 kernel 25 preempted 20; work flush_it 1x20 from timer delayed_work_timer_fn on CPU 3, set off by armer (pid 12, CPU 1) in ioctl; timer delayed_work_timer_fn 1x13 from armer (pid 12, CPU 1) in ioctl; timer local_timer 1x12",
	ENTER(0)
	AS("armer-12 1 .....", 400, "sys_ioctl(fd: 3, cmd: 1, arg: 0)")
	AS("armer-12 1 .....", 401, "timer_start: timer=00000000000000c1 function=delayed_work_timer_fn expires=5 [timeout=1] cpu=3 idx=1 flags=I")
	EXIT(1000)
	LOOP_IRQ(1001, "local_timer_entry: vector=236")
	LOOP_IRQ(1002, "local_timer_exit: vector=236")
	LOOP_SOFT(1003, "softirq_entry: vec=1 [action=TIMER]")
	LOOP_SOFT(1004, "timer_expire_entry: timer=00000000000000c1 function=delayed_work_timer_fn now=5 baseclk=5")
	LOOP_SOFT(1006, "workqueue_queue_work: work struct=00000000000000d1 function=flush_it workqueue=events req_cpu=3 cpu=3")
	LOOP_SOFT(1015, "timer_expire_exit: timer=00000000000000c1")
	LOOP_SOFT(1016, "softirq_exit: vec=1 [action=TIMER]")
	LOOP(1020, SWITCH("loop", 10, "R+", "kworker/3:1", 50))
	AS("kworker/3:1-50 3 .....", 1022, "workqueue_execute_start: work struct 00000000000000d1: function flush_it")
	AS("kworker/3:1-50 3 .....", 1038, "workqueue_execute_end: work struct 00000000000000d1: function flush_it")
	AS("kworker/3:1-50 3 .....", 1040, SWITCH("kworker/3:1", 50, "I", "loop", 10))
	ENTER(1045))

SCENARIO(a_sender_is_used_once_and_never_guessed,
	"disturbed: user 1990 kernel 20; ipi ipi_mb 2x20 from an interrupt on CPU 1",
	ENTER(0)
	AS("bystander-12 1 d.h..", 990, "csd_queue_cpu: cpu=3 callsite=f+0x1/0x2 func=ipi_mb csd=00000000000000a1")
	EXIT(1000)
	LOOP_IRQ(1004, "csd_function_entry: func=ipi_mb, csd=00000000000000a1")
	LOOP_IRQ(1008, "csd_function_exit: func=ipi_mb, csd=00000000000000a1")
	ENTER(1010) EXIT(2000)
	LOOP_IRQ(2004, "csd_function_entry: func=ipi_mb, csd=00000000000000a1")
	LOOP_IRQ(2008, "csd_function_exit: func=ipi_mb, csd=00000000000000a1")
	ENTER(2010))

SCENARIO(a_cause_with_no_visible_end_has_no_time,
	"disturbed: user 2000; irq eth0 3x",
	LOOP_IRQ(0, "irq_handler_entry: irq=24 name=eth0")
	LOOP_IRQ(1000, "irq_handler_entry: irq=24 name=eth0")
	LOOP_IRQ(2000, "irq_handler_entry: irq=24 name=eth0"))

SCENARIO(causes_are_named_without_a_target,
	"disturbed:; work vmstat_update 1x",
	AS("kworker/3:1-50 3 .....", 22, "workqueue_execute_start: work struct 00000000000000d1: function vmstat_update")
	AS("kworker/3:1-50 3 .....", 38, "workqueue_execute_end: work struct 00000000000000d1: function vmstat_update"))

SCENARIO(switches_alone_cannot_clear_the_kernel,
	"inconclusive: unknown 1000",
	AS("<idle>-0 3 d....", 0, SWITCH("swapper/3", 0, "R", "loop", 10))
	LOOP(1000, SWITCH("loop", 10, "S", "swapper/3", 0)))

SCENARIO(only_the_nmi_handler_that_handled_it_counts,
	"disturbed: user 993 kernel 7; nmi perf_event_nmi_handler 1x5; nmi perf_ibs_nmi_handler 0x2",
	ENTER(0)
	AS("loop-10 3 d.Z..", 502, "nmi_handler: perf_ibs_nmi_handler() delta_ns: 2000 handled: 0")
	AS("loop-10 3 d.Z..", 508, "nmi_handler: perf_event_nmi_handler() delta_ns: 5000 handled: 1")
	EXIT(1000))

SCENARIO(a_traced_nmi_is_one_cause_inside_its_gap,
	"disturbed: user 990 kernel 10; nmi perf_event_nmi_handler 1x10",
	ENTER(0)
	AS("loop-10 3 d.Z..", 500, "perf_ibs_nmi_handler <-nmi_handle")
	AS("loop-10 3 d.Z..", 502, "nmi_handler: perf_ibs_nmi_handler() delta_ns: 2000 handled: 0")
	AS("loop-10 3 d.Z..", 503, "x86_pmu_handle_irq <-perf_event_nmi_handler")
	AS("loop-10 3 d.Z..", 510, "nmi_handler: perf_event_nmi_handler() delta_ns: 7000 handled: 1")
	EXIT(1000))

SCENARIO(a_sleeping_target_is_not_the_task_that_migrates,
	"undisturbed: user 100 kernel 15 sleeping 900; syscall pause 1x15",
	ENTER(0) EXIT(100)
	LOOP(101, "sys_pause()")
	LOOP(110, SWITCH("loop", 10, "S", "migration/3", 30))
	AS("migration/3-30 3 .....", 120, SWITCH("migration/3", 30, "S", "swapper/3", 0))
	AS("<idle>-0 3 .....", 1010, SWITCH("swapper/3", 0, "R", "loop", 10))
	ENTER(1015))

START_TEST(a_thread_that_moves_itself_does_not_wait_for_its_old_cpu)
{
	TG_FREE char *script = tg_strdup(
		ENTER(0) EXIT(100)
		LOOP(101, "sys_sched_setaffinity(pid: 0)")
		LOOP(110, SWITCH("loop", 10, "R+", "migration/3", 30))
		AS("migration/3-30 3 .....", 120, SWITCH("migration/3", 30, "S", "kworker/3:1", 31)));

	for (int time = 200; time < 5000; time += 10)
		tg_concat(&script, "%d kworker/3:1-31 3 d.h.. local_timer_entry: vector=236\n"
				   "%d kworker/3:1-31 3 d.h.. local_timer_exit: vector=236\n", time, time + 1);

	STUDY study = analyze(script);

	ck_assert_int_eq(study.result->window.end, 120 * TG_US);
	ck_assert_int_eq(study.result->time[TG_STATE_PREEMPTED], 10 * TG_US);
	ck_assert_int_eq(study.analysis->readings, 1);
}
END_TEST

START_TEST(the_target_among_many_dead_threads_takes_one_reading)
{
	TG_FREE char *script = NULL;

	for (int pid = 100, time = 0; pid < 2100; pid++, time += 1000)
		tg_concat(&script, "%d job-%d 3 ..... user_enter:\n%d job-%d 3 ..... user_exit:\n"
				   "%d job-%d 3 ..... sched_switch: prev_comm=job prev_pid=%d prev_prio=120 "
				   "prev_state=X ==> next_comm=job next_pid=%d next_prio=120\n",
			  time, pid, time + 900, pid, time + 910, pid, pid, pid + 1);

	STUDY study = analyze(script);

	ck_assert_int_eq(study.result->pid, 101);
	ck_assert_int_eq(study.analysis->readings, 1);
}
END_TEST

START_TEST(a_32_bit_program_has_its_own_syscall_numbers)
{
	struct tg_query query = TG_QUERY_DEFAULT;

	query.arch = "x86_64";
	STUDY study = analyze_with(
		LOOP(0, "sys_enter: NR 59 (0)") LOOP(8, "sys_exit: NR 11 = 0")
		LOOP(100, "sys_enter: NR 20 (0)") LOOP(104, "sys_exit: NR 20 = 10")
		LOOP(200, "sys_enter: NR 11 (0)") LOOP(208, "sys_exit: NR 59 = 0")
		LOOP(300, "sys_enter: NR 20 (0)") LOOP(302, "sys_exit: NR 20 = 0")
		LOOP(400, "sys_enter: NR 11 (0)") LOOP(401, "sys_exit: NR 11 = 0"), query);

	assert_result(study, "inconclusive: user 378 kernel 23; syscall execve 2x16; syscall getpid 1x4; syscall writev 1x2; syscall munmap 1x1");
}
END_TEST

START_TEST(time_on_another_cpu_is_no_throttling)
{
	struct tg_query query = TG_QUERY_DEFAULT;

	query.cpu = 3;
	STUDY study = analyze_with(
		ENTER(0) EXIT(1000)
		LOOP(1010, SWITCH("loop", 10, "R+", "migration/3", 30))
		AS("migration/3-30 3 .....", 1020, SWITCH("migration/3", 30, "S", "swapper/3", 0))
		AS("<idle>-0 2 .....", 1030, SWITCH("swapper/2", 0, "R", "loop", 10))
		AS("<idle>-0 3 .....", 5020, SWITCH("swapper/3", 0, "R", "loop", 10))
		ENTER(5030), query);

	assert_result(study, "disturbed: user 1000 kernel 20 preempted 10 unknown 4000; other - 1x20; task migration/3 1x10");
	ck_assert_int_eq(study.result->migrations, 1);
	ck_assert_int_eq(study.result->migrated_to, 2);
}
END_TEST

START_TEST(a_cause_counts_where_it_begins)
{
	static const char script[] =
		ENTER(0) EXIT(100)
		LOOP_IRQ(102, "irq_handler_entry: irq=24 name=eth0")
		LOOP_IRQ(118, "irq_handler_exit: irq=24 ret=handled")
		ENTER(120) EXIT(200);
	struct tg_query query = TG_QUERY_DEFAULT;

	query.to = 100 * TG_US;
	STUDY before = analyze_with(script, query);
	query.to = TG_UNKNOWN;
	query.from = 110 * TG_US;
	STUDY after = analyze_with(script, query);

	assert_result(before, "undisturbed: user 100");
	assert_result(after, "disturbed: user 80 kernel 10; irq eth0 0x10");
}
END_TEST

START_TEST(runtime_lists_the_places_that_fit)
{
	struct tg_query query = TG_QUERY_DEFAULT;

	query.runtime = 5 * TG_MS;
	STUDY study = analyze_with(
		ENTER(0) EXIT(5020) ENTER(9000) EXIT(11000) ENTER(11010) EXIT(14001)
		ENTER(20000) EXIT(27000), query);

	ck_assert_int_eq(study.result->window.start, 9000 * TG_US);
	ck_assert_int_eq(study.result->window.end, 14001 * TG_US);
	ck_assert_int_eq(study.result->gap_count, 2);
	ck_assert_uint_eq(study.result->alternative_count, 1);
	ck_assert_int_eq(study.result->alternatives[0].end, 5020 * TG_US);
	ck_assert_int_eq(study.result->missed_runtime, 0);
}
END_TEST

START_TEST(runtime_spans_a_competitor_that_no_switch_announced)
{
	struct tg_query query = TG_QUERY_DEFAULT;

	query.runtime = 9 * TG_MS;
	STUDY study = analyze_with(
		ENTER(0) EXIT(3000) AS("cron-11 3 .....", 3010, "user_enter:")
		AS("cron-11 3 .....", 4990, "user_exit:") ENTER(5000) EXIT(9001), query);

	assert_result(study, "inconclusive: user 7001 unknown 2000; other - 1x0");
	ck_assert_int_eq(study.result->stranger, 11);
}
END_TEST
/* clang-format on */

static int64_t period_of(const int *times, size_t count)
{
	TG_FREE char *script = NULL;

	for (size_t i = 0; i < count; i++)
		tg_concat(&script, "%d loop-10 3 d.h.. irq_handler_entry: irq=24 name=eth0\n",
			  times[i]);

	STUDY study = analyze(script);
	return study.result->causes[0].period;
}

START_TEST(only_a_steady_rhythm_is_a_period)
{
	static const int steady[] = { 0, 1000010, 1999990, 3000000 };
	static const int bursts[] = { 0, 8000, 16000, 24000, 32000, 900000, 908000, 916000 };
	static const int scattered[] = { 0, 1000, 5000, 5500, 9000 };

	ck_assert_int_eq(period_of(steady, ARRAY_SIZE(steady)), TG_SECOND);
	ck_assert_int_eq(period_of(bursts, ARRAY_SIZE(bursts)), 0);
	ck_assert_int_eq(period_of(scattered, ARRAY_SIZE(scattered)), 0);
}
END_TEST

/* clang-format off */
START_TEST(the_longest_wait_keeps_its_callers)
{
	STUDY study = analyze(
		ENTER(0) EXIT(100)
		LOOP(101, "sys_nanosleep(rqtp: 1000, rmtp: 0)")
		LOOP(110, SWITCH("loop", 10, "S", "swapper/3", 0))
		LOOP(111, "<user stack trace>")
		" =>  <0000000000401000>\n =>  <0000000000402000>\n =>  <ffffffff81000000>\n"
		AS("<idle>-0 3 d....", 1030, SWITCH("swapper/3", 0, "R", "loop", 10))
		LOOP(1032, "sys_nanosleep -> 0x0")
		ENTER(1035));
	const struct tg_wait *wait = study.result->waits;

	ck_assert_uint_eq(wait->sites->address, 0x401000);
	ck_assert_uint_eq(wait->caller_count, 1);
	ck_assert_uint_eq(wait->callers->address, 0x402000);
}
END_TEST
/* clang-format on */

TG_SUITE(the_longest_wait_keeps_its_callers, calls_have_one_name_in_every_form,
	 a_leaf_of_a_graph_lasts_its_duration, a_handler_whose_end_was_cut_swallows_nothing,
	 a_filtered_handler_has_no_time, a_function_names_a_timer_whose_event_has_only_an_address,
	 a_stack_shows_a_bystander_where_there_are_no_flags, excerpts_are_put_in_order_of_time,
	 each_load_counts_and_the_first_gets_the_carrier, time_goes_to_the_innermost,
	 a_call_on_itself_is_no_ipi, a_shootdown_is_named_without_call_events,
	 functions_alone_name_timers_and_their_tail_calls_do_not,
	 a_visit_with_only_markers_is_inconclusive, a_missing_marker_makes_no_gap,
	 an_interrupt_without_markers_ends_the_gap, another_pid_without_a_switch_is_unknown_time,
	 osnoise_durations_are_net_and_a_thread_holds_its_interrupts,
	 osnoise_without_interference_is_a_stall, a_thread_is_not_in_its_own_way,
	 a_graph_of_depth_one_shows_an_interrupt_as_three_calls, a_pid_filter_hides_no_sleep,
	 the_helpers_of_old_kernels_are_no_timers, a_pid_filter_makes_no_gap_of_a_sleep,
	 what_runs_after_idle_is_not_in_the_way_of_a_vanished_target,
	 a_wakeup_on_the_way_to_sleep_is_no_throttling,
	 a_late_softirq_does_not_take_over_a_long_visit, its_own_wakeup_is_no_interruption,
	 a_competitor_owns_its_syscalls_under_its_last_name, a_chain_leads_to_the_first_mover,
	 a_sender_is_used_once_and_never_guessed, a_cause_with_no_visible_end_has_no_time,
	 causes_are_named_without_a_target, switches_alone_cannot_clear_the_kernel,
	 only_the_nmi_handler_that_handled_it_counts, a_traced_nmi_is_one_cause_inside_its_gap,
	 time_on_another_cpu_is_no_throttling, a_32_bit_program_has_its_own_syscall_numbers,
	 the_target_among_many_dead_threads_takes_one_reading,
	 a_thread_that_moves_itself_does_not_wait_for_its_old_cpu,
	 a_sleeping_target_is_not_the_task_that_migrates, a_cause_counts_where_it_begins,
	 runtime_lists_the_places_that_fit, runtime_spans_a_competitor_that_no_switch_announced,
	 only_a_steady_rhythm_is_a_period)
