// SPDX-License-Identifier: GPL-2.0-or-later
/* Each dialect's own spellings, with the events that they stand for. */
#include <ctype.h>
#include <sys/param.h>

#include "parsers/text/scan.h"
#include "text-events.h"

#define COLUMNS "           a.out-179     [003] d.h1.     0.000005: "
#define WHO "5000 a.out:179 [3] "

static const char *const bodies[][2] = {
	{ "sys_close(fd: 4)", "begin syscall close @4" },
	{ "sys_close -> 0x0", "end syscall close" },
	{ "sys_enter_close: fd: 0x00000004", "begin syscall close @4" },
	{ "sys_exit: NR 110 = 178", "end syscall ? #110" },
	{ "sys_enter: id=110 args=ARRAY[00, 00]", "begin syscall ? #110" },
	{ "page_fault_user: address=0x7f0 ip=0x41fbaf error_code=0x6",
	  "begin fault page_fault @41fbaf" },
	{ "page_fault_kernel: address=0x4bc370 ip=clear_user", "other page_fault_kernel" },
	{ "irq_handler_entry: irq=24 name=PCIe PME", "begin irq PCIe PME #24" },
	{ "irq_handler_entry: irq=24 name=eth0   <== the NIC", "begin irq eth0 #24" },
	{ "thermal_apic_exit: vector=250", "end vector thermal_apic #250" },
	{ "softirq_raise: vec=9 [action=RCU]", "queue softirq RCU #9" },
	{ "ipi_entry: (Function call interrupts)", "begin call-ipi call_function" },
	{ "ipi_raise: target_mask=00000000,00000008 (IRQ work interrupts)",
	  "queue irq-work irq_work @8 to 0" },
	{ "ipi_send_cpu: cpu=2 callsite=wakeup_preempt+0x24/0x40 callback=0x0",
	  "queue reschedule ? @1 to 2" },
	{ "ipi_send_cpu: cpu=2 callsite=irq_work_queue+0x4 callback=rb_wake_up_waiters+0x0/0x70",
	  "queue irq-work rb_wake_up_waiters @1 to 2" },
	{ "ipi_send_cpumask: cpumask=1-2,65 callback=generic_smp_call_function_single_interrupt",
	  "queue call-ipi ? @6 to 0\n" WHO "queue call-ipi ? @2 to 64 +" },
	{ "tracegap_ipi_send_mask_12: (native_send_call_func_ipi+0x0/0x80) mask=0xc",
	  "queue call-ipi ? @c to 0" },
	{ "csd_function_entry: func=ipi_mb, csd=(____ptrval____)", "begin call ipi_mb" },
	{ "timer_start: timer=0xab function=poll [net] expires=42 [timeout=496] cpu=4 flags=D|P",
	  "queue timer poll @ab to 4" },
	{ "timer_start: timer=ab function=poll expires=42 [timeout=496] flags=0x2c400005",
	  "queue timer poll @ab to 5" },
	{ "timer_expire_entry: timer=ab function=0xffffffff81234567", "begin timer ? @ab" },
	{ "workqueue_queue_work: work struct=ab function=flush workqueue=events req_cpu=8192 cpu=-1",
	  "queue work flush @ab" },
	{ "workqueue_execute_end: work struct 00000000000000ab", "end work ? @ab" },
	{ "nmi_handler: perf_event_nmi_handler() delta_ns: 4200 handled: 1",
	  "past nmi perf_event_nmi_handler #1 4200ns" },
	{ "irq_noise: local_timer:236 start 5789.857529929 duration 1845 ns",
	  "past irq local_timer #236 1845ns" },
	{ "thread_noise: kworker/3:1:75 start 5789.857529929 duration 3068 ns",
	  "past thread kworker/3:1 #75 3068ns" },
	{ "#2     inner/outer(us):   41/12    ts:1700000012.562000000 count:3",
	  "past stall ? 41000ns" },
	{ "#1     context    irq timer_latency       932 ns", "sample timerlat" },
	{ "1000000        190  99.98100       9     18      0   1007     18      1",
	  "sample osnoise" },
	{ "sched_switch: prev_comm=a next_pid=1 prev_pid=179 prev_prio=120 prev_state=Z ==> "
	  "next_comm=b prev_pid=2 next_pid=7 next_prio=-1",
	  "switch a next_pid=1:179:120 X b prev_pid=2:7:-1" },
	{ "sched_switch: prev_comm=sh prev_pid=179 prev_prio=120 prev_state=4096 next_comm=x "
	  "next_pid=46 next_prio=120",
	  "switch sh:179:120 R x:46:120" },
	{ "sched_switch: prev_comm=a.out ...", "other sched_switch" },
	{ "sched_wakeup: kworker/3:1:75 [120] success=1 CPU:003", "wakeup kworker/3:1:75 to 3" },
	{ "sched_process_fork: comm=sh pid=1 child_comm=my job child_pid=9",
	  "fork my job:9 to -1" },
	{ "sched_process_exec: filename=/opt/a-very-long-file-name pid=179 old_pid=179",
	  "exec a-very-long-fil:179 to -1" },
	{ "task_rename: oldcomm=sh newcomm=worker 1 oom_score_adj=0", "rename worker 1:179 to -1" },
	{ "tick_stop: success=0 dependency=SCHED", "tick-stop SCHED" },
	{ "tick_stop: success=1 dependency=NONE", "tick-stop ?" },
	{ "tlb_flush: pages:1 reason:remote shootdown (1)", "shootdown" },
	{ "tlb_flush: pages:1 reason:local mm shootdown (3)", "other tlb_flush" },
	{ "tracing_mark_write: a.out-1 [003] d.... 1.000000: user_exit: ",
	  "other tracing_mark_write" },
	{ "0xffffffff81234567 <-0xffffffff81000000", "call [unknown] from ? depth 0 0ns" },
	{ "poll.isra.0+0x4/0x40 [net] <-run [net]", "call poll from run depth 0 0ns" },
	{ "function: ip=idle_cpu parent_ip=__irq_exit_rcu",
	  "call idle_cpu from __irq_exit_rcu depth 0 0ns" },
	{ "funcgraph_entry: func=idle_cpu depth=0", "call idle_cpu from ? depth 1 0ns" },
	{ "kfree(objp=0x0) <-do_exit", "call kfree from do_exit depth 0 0ns" },
	{ "set_pte(pte=(STRUCT)[0x67], ...) <-do_exit", "call set_pte from do_exit depth 0 0ns" },
	{ "funcgraph_entry: 1.000 us |  set_pte(pte=(STRUCT)[0x67]);",
	  "call set_pte from ? depth 1 1000ns" },
	{ "UNKNOWN TYPE 5", "other unknown" },
	{ "<stack trace>\n => ipi_mb+0x4/0x40\n => 0xffffffff81000000\n => do_idle",
	  "stack ipi_mb do_idle" },
	{ "<user stack trace>\n =>  <000000000041fbaf>\n =>  <0000000000400000>",
	  "user-stack 41fbaf" },
};

START_TEST(bodies_are_typed)
{
	for (size_t i = 0; i < ARRAY_SIZE(bodies); i++) {
		TG_FREE char *text = tg_format(COLUMNS "%s\n", bodies[i][0]);
		TG_FREE char *wanted = tg_format(WHO "%s\n", bodies[i][1]);
		READING reading = read_text(text, SHOW_CALLS);

		ck_assert_str_eq(reading.events, wanted);
		ck_assert_int_eq(reading.input.skipped_lines, 0);
	}
}
END_TEST

static const char *const details[][2] = {
	{ "sys_enter: NR 202 (7f00, 89, 0, 0, 0, 0)", "begin syscall ? #202 @7f00, then 89" },
	{ "sys_enter: NR 202 (...)", "begin syscall ? #202, then 0" },
	{ "sys_futex(uaddr: 7f00, op: 89, val: 0)", "begin syscall futex @7f00, then 89" },
	{ "sys_futex(u32 * uaddr: 0x7f00, int op: 6)", "begin syscall futex @7f00, then 6" },
	{ "sys_enter_futex: uaddr: 0x7f00, op: 0x00000089", "begin syscall futex @7f00, then 89" },
	{ "sys_enter_futex: __syscall_nr=0xca (202) uaddr=0x7f00 (32512) op=0x89 (137) val=0x2 (2)",
	  "begin syscall futex @7f00, then 89" },
	{ "sched_switch: prev_comm=a prev_pid=0x82 (130) prev_prio=0xffffffff (-1) prev_state=0x2 (2) "
	  "next_comm=b c next_pid=0xa (10) next_prio=0x78 (120)",
	  "switch a:130:-1 D b c:10:120" },
	{ "hrtimer_expire_entry: hrtimer=0xab (171) now=0x10 (16) function=f+0x0/0x170 (-1689613104)",
	  "begin hrtimer f @ab, at 16" },
	{ "mmap_lock_start_locking: mm=0xab (171) memcg_path= write=(1)", "wait @ab 0x104" },
	{ "sys_getpid()", "begin syscall getpid, then 0" },
	{ "hrtimer_start: hrtimer=ab function=f expires=1700000000000050000 "
	  "softexpires=1700000000000000000 mode=ABS",
	  "queue hrtimer f #50000 @ab, at 1700000000000050000" },
	{ "hrtimer_start: hrtimer=ab function=f", "queue hrtimer f @ab" },
	{ "hrtimer_expire_entry: hrtimer=0xab now=77 function=f/0x0",
	  "begin hrtimer f @ab, at 77" },
	{ "sched_waking: comm=a pid=7 prio=9 target_cpu=002", "waking a:7 to 2, prio 9" },
	{ "sched_waking: comm=a pid=7 prio=... target_cpu=002", "waking a:7 to 2, prio 120" },
	{ "sched_wakeup: comm=a pid=7 prio=-1 success=1 target_cpu=002",
	  "wakeup a:7 to 2, prio -1" },
	{ "sched_wakeup: a:7 [14] CPU:002", "wakeup a:7 to 2, prio 14" },
	{ "    179:120:R   + [002]    3310: 29:R my servo", "wakeup my servo:3310 to 2, prio 29" },
	{ "    179:  0:S ==> [002]    3310:255:R servo", "switch a.out:179:0 S servo:3310:-1" },
	{ "wakeup: 179:120:0  ==+ 3310:29:0 [002]", "wakeup ?:3310 to 2, prio 29" },
	{ "context_switch: 179:120:2  ==> 3310:29:0 [002]", "switch a.out:179:120 D ?:3310:29" },
	{ "task_newtask: pid=9 comm=a clone_flags=3d0f00 oom_score_adj=0",
	  "fork a:9 to -1, thread" },
	{ "task_newtask: pid=9 comm=a clone_flags=1200000 oom_score_adj=0",
	  "fork a:9 to -1, process" },
	{ "sched_process_exit: comm=a pid=1 pid=9 prio=120 group_dead=true",
	  "exit a pid=1:9 to -1" },
	{ "sched_pi_setprio: comm=a pid=9 oldprio=120 newprio=49",
	  "setprio a:9 to -1, prio 49 from 120" },
	{ "contention_begin: 00000000c1f62a82 (flags=SPIN|MUTEX)", "wait @c1f62a82 0x21" },
	{ "contention_begin: 0xab (flags=)", "wait @ab 0" },
	{ "contention_begin: lock_addr=0xab flags=2", "wait @ab 0x2" },
	{ "contention_end: 00000000c1f62a82 (ret=0)", "taken @c1f62a82 0" },
	{ "mmap_lock_start_locking: mm=ab memcg_path= write=true", "wait @ab 0x104" },
	{ "mmap_lock_acquire_returned: mm=ab memcg_id=1 write=false success=true",
	  "taken @ab 0x102" },
	{ "block_rq_issue: 179,0 WA 0 () 15142528 + 16 [mmcqd/0]", "block-io" },
	{ "kvm_entry: vcpu 0, rip 0x1000", "guest" },
	{ "kvm_exit: vcpu 0 reason PF excp rip 0x1000 info1 0x0", "guest-exit PF excp" },
	{ "kvm_exit: reason HLT rip 0x1000 info 0 0", "guest-exit HLT" },
	{ "kvm_exit: TRAP: HSR_EC: 0x0001 (WFx), PC: 0x1000", "guest-exit TRAP" },
	{ "tracing_mark_write: hit latency threshold (4491 > 3000)", "threshold 4491 on -1" },
	{ "print: tracing_mark_write: hit latency threshold (7 > 3)", "threshold 7 on -1" },
	{ "timerlat_main: stop tracing hit on cpu 23", "threshold -1 on 23" },
	{ "#1     context    irq timer_latency       932 ns", "sample timerlat, type 1 932ns" },
	{ "#1     context user-ret timer_latency 5 ns", "sample timerlat, type 3 5ns" },
	{ "timerlat: seq:1\tcontext:1\ttimer_latency:5", "sample timerlat, type 2 5ns" },
	{ "timerlat_sample: timer_latency=5 seqnum=1 context=0",
	  "sample timerlat_sample, type 1 5ns" },
};

START_TEST(bodies_give_what_wake_ups_and_waits_need)
{
	for (size_t i = 0; i < ARRAY_SIZE(details); i++) {
		TG_FREE char *text = tg_format(COLUMNS "%s\n", details[i][0]);
		TG_FREE char *wanted = tg_format(WHO "%s\n", details[i][1]);
		READING reading = read_text(text, SHOW_DETAIL);

		ck_assert_str_eq(reading.events, wanted);
	}
}
END_TEST

START_TEST(the_tgid_is_kept)
{
	READING reading =
		read_text("               a-9       (      7) [001] ..... 1.000000: user_exit: \n"
			  "               a-9       (      7) [001] ..... 1.000001: user_exit: \n"
			  "               a-9       (-------) [001] ..... 1.000002: user_exit: \n"
			  "a 8/9 [001] 1.000003: context_tracking:user_exit: \n",
			  SHOW_DETAIL);

	ck_assert_str_eq(reading.events, "1000000000 a:9 [1] exit, tgid 7\n"
					 "1000001000 a:9 [1] exit, tgid 7\n"
					 "1000002000 a:9 [1] exit\n"
					 "1000003000 a:9 [1] exit, tgid 8\n");
}
END_TEST

static const char *const columns[][2] = {
	{ " a b-1 [002] <i>-212     [003] dNs2.     1.000000:",
	  "1000000000 a b-1 [002] <i>:212 [3] s2/7" },
	{ "           <...>-9       (-------) [255] ..Z1 1.5:", "1500000000 ?:9 [255] n1/0" },
	{ "            loop-9       [001] dn.h3.. 143011962026:", "143011962026 loop:9 [1] h3/3" },
	{ "    loop-9        12d.H1. 105206us#:", "105206000 loop:9 [12] h1/1" },
	{ "    loop-9     3-0x2d   1.000000:", "1000000000 loop:9 [3] h0/7" },
	{ "loop [001] d.... 1.000000:", "1000000000 loop:-1 [1] t0/1" },
	{ "loop-9 1.000000:", "1000000000 loop:9 [-1] ?0/0" },
	{ "loop 1.000000:", "1000000000 loop:-1 [-1] ?0/0" },
	{ "loop-9 [001]", "loop:9 [1] ?0/0" },
	{ "loop-9 [001] ...", "loop:9 [1] ?0/0" },
	{ "loop-9 [001] d.h1. xxx.xxxxxx:", "loop:9 [1] h1/1" },
	{ "loop-9 [001] d..h1..  \t538\t:", "538 loop:9 [1] h1/1" },
	{ "  my loop 9 1 9 00000002 0000000a [00000010] 59.034ms (+0.227ms):",
	  "16000 my loop:9 [1] h2/1" },
	{ "loop 9 1 0 00000000 00000001 [0000000000000010] 5 (+1):", "16 loop:9 [1] t0/0" },
	{ "1.000000:", "1000000000 ?:-1 [-1] ?0/0" },
};

START_TEST(any_column_may_be_odd_or_missing)
{
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
		TG_FREE char *text = tg_format("%s user_exit: \n", columns[i][0]);
		TG_FREE char *wanted = tg_format("%s exit\n", columns[i][1]);
		READING reading = read_text(text, SHOW_FLAGS);

		ck_assert_str_eq(reading.events, wanted);
	}
}
END_TEST

START_TEST(graph_gets_callers_and_tasks_from_the_lines_around)
{
	READING reading = read_text(" 3)               |  schedule() {\n"
				    " 3)   0.310 us    |    pick [mod](rq=0x1); /* ret=0x0 */\n"
				    " 3)   ==========> |\n"
				    " 3) + 12.249 us   |  }\n"
				    " ------------------------------------------\n"
				    " 3)    <idle>-0    =>   a.out-224   \n"
				    " ------------------------------------------\n\n"
				    " 3)               |  /* user_enter:  */\n"
				    " 3)   1.000 us    |    } /* finish */\n",
				    SHOW_CALLS);

	ck_assert_str_eq(reading.events, "<idle>:0 [3] call schedule from ? depth 1 0ns\n"
					 "<idle>:0 [3] call pick from schedule depth 2 310ns\n"
					 "<idle>:0 [3] return schedule depth 1\n"
					 "a.out:224 [3] enter\n"
					 "a.out:224 [3] return finish depth 2\n");
	ck_assert_int_eq(reading.input.time_unit, TG_UNIT_NONE);
	ck_assert_int_eq(reading.input.skipped_lines, 0);
}
END_TEST

START_TEST(a_call_chain_is_part_of_its_sample_across_chunks)
{
	static const char text[] = "Web Content 70/71 [002] 1.000000:  1001 cycles:ppp: \n"
				   "\tffffffff810d47be ipi_mb+0xce ([kernel.kallsyms])\n"
				   "\tffffffff8114e5b8 do_idle ([kernel.kallsyms])\n"
				   "\t    7f81ee50c5d7 ioctl (/lib/libc.so.6)\n\n";

	for (size_t chunk_size = 16; chunk_size < sizeof(text); chunk_size++) {
		READING reading = read_bytes(text, strlen(text), 0, 1, chunk_size);

		ck_assert_str_eq(reading.events,
				 "1000000000 Web Content:71 [2] sample cycles:ppp\n"
				 "1000000000 Web Content:71 [2] stack ipi_mb do_idle +\n");
	}
}
END_TEST

#define RECORD COLUMNS "user_exit: \n"
#define EVENT WHO "exit\n"

START_TEST(losses_are_counted)
{
	READING reading = read_text("# entries-in-buffer/entries-written: 2/12   #P:4\n" RECORD
				    "CPU:3 [LOST 5120 EVENTS]\nCPU:1 [EVENTS DROPPED]\n" RECORD,
				    0);

	ck_assert_str_eq(reading.events, EVENT "[3] lost 5120\n[1] lost -1\n" EVENT);
	ck_assert_int_eq(reading.input.overwritten, 10);
	ck_assert(!reading.input.excerpt);
}
END_TEST

START_TEST(the_first_unreadable_record_is_shown_without_addresses)
{
	READING reading = read_text("# tracer: nop\n" RECORD
				    "a.out-179 [003] d.... 0.0#0006: x: ffffffff81234567\n"
				    "a.out-179 [9999] d.... 0.000007 y\n" RECORD,
				    0);

	ck_assert_str_eq(reading.events, EVENT "[3] lost 1\n" EVENT);
	ck_assert_int_eq(reading.input.skipped_lines, 2);
	ck_assert_str_eq(reading.warnings, "Line 3 looks like a record, but could not be read: "
					   "a.out-179 [003] d.... 0.0#0006: x: ADDRESS\n");
}
END_TEST

/* Every byte in every place, beside what libc makes of it. */
START_TEST(words_are_read_as_their_bytes_are)
{
	for (int trial = 0; trial < 18 * 256; trial++) {
		char hex[] = "fedcba9876543210  ", decimal[] = "123456789012345678";
		struct tg_scan scan = { decimal, decimal + strlen(decimal) };
		uint64_t bits;
		int64_t number;

		hex[trial / 256] = decimal[trial / 256] = (char)trial;

		size_t digits = MIN(strspn(hex, "0123456789abcdefABCDEF"), 16);
		TG_FREE char *whole = tg_strndup(hex, digits);

		ck_assert(tg_is_identifier((char)trial) ==
			  (isalnum(trial % 256) || trial % 256 == '_'));
		ck_assert_ptr_eq(tg_read_hex(hex, hex + 18, &bits), hex + digits);
		ck_assert_uint_eq(bits, strtoull(whole, NULL, 16));
		ck_assert(tg_take_decimal(&scan, INT64_MAX, &number) == tg_is_digit(decimal[0]));
		if (tg_is_digit(decimal[0]))
			ck_assert_int_eq(number, strtoll(decimal, NULL, 10));
	}
}
END_TEST

START_TEST(tasks_without_pids_are_told_apart_by_name)
{
	READING reading = read_text(
		"poll 1.000001: user_exit:\n"
		"poll 1.000002: sched_switch: prev_comm=poll ... ==> next_comm=kworker/2:0 ...\n"
		"kworker 1.000003: user_exit:\n"
		"other 1.000004: user_exit:\n"
		"kworker 1.000005: sched_switch: prev_comm=kworker/2:0 prev_pid=XXX prev_state=I "
		"==> next_comm=swapper/2 next_pid=XXX\n",
		0);

	ck_assert_str_eq(reading.events,
			 "1000001000 poll:9000001 [-1] exit\n"
			 "1000002000 poll:9000001 [-1] switch poll:9000001:120 ? "
			 "kworker/2:0:9000002:120\n"
			 "1000003000 kworker/2:0:9000002 [-1] exit\n"
			 "1000004000 other:9000003 [-1] exit\n"
			 "1000005000 kworker/2:0:9000002 [-1] switch kworker/2:0:9000002:120 I "
			 "swapper/2:0:120\n");
	ck_assert(strstr(reading.warnings, "from 9000001 on are made up"));
}
END_TEST

START_TEST(known_columns_do_not_make_a_damaged_line_a_record)
{
	READING reading =
		read_text("# tracer: nop\n" RECORD
			  "           a.out-179     [003] d.h1.     0.000005:r_exit: \n" RECORD,
			  0);

	ck_assert_str_eq(reading.events, EVENT "[3] lost 1\n" EVENT);
}
END_TEST

START_TEST(a_line_past_the_limit_is_skipped)
{
	TG_FREE char *text = tg_format(RECORD "%0*d\n" RECORD, 300000, 0);
	READING reading = read_text(text, 0);

	ck_assert_str_eq(reading.events, EVENT "cut\n" EVENT);
	ck_assert(strstr(reading.warnings, "Line 2 is longer than the limit"));
}
END_TEST

#define AT(time) "           a.out-179     [003] d.h1. " time ": user_exit: \n"
#define COUNTS(counts) "# entries-in-buffer/entries-written: " counts "   #P:4\n"
#define SEEN(time) time " a.out:179 [3] exit\n"

START_TEST(separate_runs_are_not_joined)
{
	static const char *const cases[][3] = {
		{ "Before:\n" COUNTS("1/1") AT("2.000000") "After:\n" COUNTS("2/9") AT("1.000000"),
		  SEEN("2000000000"), "more than one run" },
		{ "   a.out-179       3d.h1.    7us : user_exit: \nAfter a reboot:\n" AT(
			  "1.000000"),
		  SEEN("7000"), "more than one run" },
		{ COUNTS("1/1") AT("1.000000") COUNTS("2/2") AT("2.000000"),
		  SEEN("1000000000") "cut\n" SEEN("2000000000"), "Line 3 starts another trace" },
		{ "Here:\n" COUNTS("2/2") AT("1.000000") "It stalls:\n" COUNTS("2/2")
			  AT("2.000000"),
		  SEEN("1000000000") SEEN("2000000000"), "" },
		{ AT("1.000000") "The next day:\n" AT("90.000000"),
		  SEEN("1000000000") "cut\n" SEEN("90000000000"), "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		READING reading = read_text(cases[i][0], 0);

		ck_assert_str_eq(reading.events, cases[i][1]);
		ck_assert(*cases[i][2] ? !!strstr(reading.warnings, cases[i][2]) :
					 !*reading.warnings);
		ck_assert_int_eq(reading.input.overwritten, 0);
	}
}
END_TEST

START_TEST(a_quote_in_the_middle_of_a_long_file_is_read)
{
	enum { LINES = 9000 };
	TG_FREE char *text = tg_alloc(LINES, sizeof("> " RECORD));
	char *end = text;

	for (int i = 0; i < LINES; i++)
		end += sprintf(end, "%s" AT("1.%06d"), i / 100 == LINES / 200 ? "> " : "", i);

	READING reading = read_text(text, 0);

	ck_assert_int_eq(reading.input.skipped_lines, 0);
	ck_assert(strstr(reading.events, SEEN("1004550000")));
}
END_TEST

START_TEST(some_cuts_need_a_line_of_their_own)
{
	READING reading =
		read_text(RECORD "# ...\n" RECORD "--\n" RECORD "(repeats 500 times)\n" RECORD, 0);

	ck_assert_str_eq(reading.events, EVENT "cut\n" EVENT "cut\n" EVENT "cut\n" EVENT);
}
END_TEST

START_TEST(only_a_marked_cut_is_a_cut)
{
	static const char *const marks[] = { "...",	     "[...]",  "<snip>",
					     "\xe2\x80\xa6", "--8<--", "[ 300 more lines ]",
					     "(cut)" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		TG_FREE char *text =
			tg_format("%s\n" RECORD "%s\n" RECORD "Then it goes quiet...\n" RECORD,
				  marks[i], marks[i]);
		READING lines = read_text(text, 0);

		ck_assert_str_eq(lines.events, EVENT "cut\n" EVENT EVENT);
		ck_assert(lines.input.excerpt);
		for (char *end; (end = strchr(text, '\n'));)
			*end = ' ';

		READING flat = read_text(text, 0);

		ck_assert_str_eq(flat.events, lines.events);
	}
}
END_TEST

TG_SUITE(separate_runs_are_not_joined, a_quote_in_the_middle_of_a_long_file_is_read,
	 bodies_give_what_wake_ups_and_waits_need, the_tgid_is_kept,
	 some_cuts_need_a_line_of_their_own, bodies_are_typed, any_column_may_be_odd_or_missing,
	 graph_gets_callers_and_tasks_from_the_lines_around,
	 a_call_chain_is_part_of_its_sample_across_chunks, losses_are_counted,
	 the_first_unreadable_record_is_shown_without_addresses, a_line_past_the_limit_is_skipped,
	 tasks_without_pids_are_told_apart_by_name, words_are_read_as_their_bytes_are,
	 known_columns_do_not_make_a_damaged_line_a_record, only_a_marked_cut_is_a_cut)
