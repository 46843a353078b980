// SPDX-License-Identifier: GPL-2.0-or-later
/* Why the scheduler's tick runs, and the work of RCU. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "tick-boot-cpu",
		.title = "tick on the boot CPU",
		.kinds = TG_KIND_BIT(TICK),
		.circumstances = TG_IF_BOOT_CPU,
		.explanation = "The boot CPU keeps time for the others, so nohz_full= leaves its "
			       "tick running.",
		.remedies[0] = { "pin the program to a CPU other than 0, and list that CPU in "
				 "nohz_full= on the boot line" },
		.cost = "Kernel entries on that CPU get slower.",
	},
	{
		.id = "tick-periodic",
		.title = "periodic tick",
		.kinds = TG_KIND_BIT(TICK),
		.circumstances = TG_IF_TICKING,
		.explanation = "The CPU is not in nohz_full, so the scheduler interrupts it 100 "
			       "to 1000 times a second.",
		.sent_by = "the CPU's own timer",
		.setting = "nohz-full",
		.remedies[0] = { "pin the thread to CPU {cpu}, and boot with {boot}",
				 .circumstances = TG_IF_UNPINNED, .boot = "nohz_full={cpu}" },
		.remedies[1] = { "boot with {boot}", .boot = "nohz_full={cpu}" },
		.remedies[2] = { "the kernel ignored it: use one built with CONFIG_NO_HZ_FULL=y, "
				 "and see dmesg" },
		.cost = "Kernel entries on that CPU get slower.",
	},
	{
		.id = "tick-posix-timer",
		.title = "CPU-time timer",
		.kinds = TG_KIND_BIT(TICK),
		.dependency = "POSIX_TIMER",
		.related = "arm_timer|set_process_cpu_timer|run_posix_cpu_timers|ITIMER_PROF|"
			   "ITIMER_VIRTUAL|RLIMIT_CPU",
		.explanation = "A timer or limit on CPU time is checked from the tick, so the "
			       "tick cannot stop.",
		.sent_by = "setitimer(), timer_create() or a limit on CPU time in the program",
		.remedies
			[0] = { "drop ITIMER_PROF, ITIMER_VIRTUAL, CPU-clock timers and RLIMIT_CPU "
				"(ulimit -t); time with CLOCK_MONOTONIC" },
		.cost = "Profilers that use SIGPROF, such as gprof, stop working.",
	},
	{
		.id = "tick-perf",
		.title = "perf holds the tick",
		.kinds = TG_KIND_BIT(TICK),
		.dependency = "PERF_EVENTS",
		.related = "account_freq_event|__perf_event_account_interrupt",
		.explanation = "One perf event that samples at a frequency, anywhere on the "
			       "machine, keeps the tick running on every nohz_full CPU.",
		.sent_by = "perf record, perf top or a monitoring agent",
		.remedies[0] = { "stop the profiler, or have it sample at a fixed period (perf "
				 "record -c, not -F)" },
		.cost = "You have to choose the period.",
	},
	{
		.id = "tick-shared-cpu",
		.title = "second runnable task",
		.kinds = TG_KIND_BIT(TICK),
		.circumstances = TG_IF_SHARED,
		.dependency = "SCHED",
		.explanation = "While two tasks are runnable, the tick shares the CPU between "
			       "them. It is the effect of the other task.",
		.setting = "other-tasks",
	},
	{
		.id = "tick-scheduler",
		.title = "scheduler holds the tick",
		.kinds = TG_KIND_BIT(TICK),
		.dependency = "SCHED",
		.related = "sched_update_tick_dependency|sched_fair_update_stop_tick|tick_stop",
		.explanation = "The scheduler needs the tick for a second runnable task, a "
			       "SCHED_DEADLINE task or, from Linux 6.6, a CPU quota.",
		.sent_by = "whoever makes a second task runnable on the CPU, which may be a "
			   "kworker",
		.setting = "other-tasks",
		.remedies
			[0] = { "keep other tasks off CPU {cpu}, avoid SCHED_DEADLINE, and run the "
				"program under no CPU quota",
				.check = "cpu-quota", .already = "no quota was set at the start" },
		.remedies[1] = { "keep other tasks off CPU {cpu}, and avoid SCHED_DEADLINE" },
		.cost = "The program has no CPU limit.",
	},
	{
		.id = "tick-unstable-clock",
		.title = "unstable clock",
		.kinds = TG_KIND_BIT(TICK),
		.dependency = "CLOCK_UNSTABLE",
		.related = "__clear_sched_clock_stable|mark_tsc_unstable",
		.explanation = "The kernel does not trust the scheduler's clock, and corrects it "
			       "on each tick.",
		.sent_by = "the kernel, once it has seen the TSC drift",
		.remedies[0] = { "boot with {boot} if the TSC is sound; dmesg says why it was "
				 "marked unstable",
				 .risk = "a drifting clock goes unnoticed", .boot = "tsc=reliable",
				 .x86 = true },
		.remedies[1] = { "dmesg says why the clock was marked unstable; a firmware update "
				 "may repair it" },
		.cost = "Times are wrong if the clock really drifts.",
	},
	{
		.id = "tick-rcu",
		.title = "RCU holds the tick",
		.kinds = TG_KIND_BIT(TICK),
		.dependency = "RCU|RCU_EXP",
		.related = "__rcu_irq_enter_check_tick",
		.explanation = "RCU waits for this CPU to leave the kernel, and turns the tick on "
			       "until it does.",
		.sent_by = "a grace period that waits for a long syscall, or CPU hotplug",
		.remedies[0] = { "keep long syscalls out of the timed part, and take no CPU on "
				 "or off line during a run" },
		.cost = "None.",
	},
	{
		.id = "tick-restarted",
		.title = "tick on a tickless CPU",
		.kinds = TG_KIND_BIT(TICK),
		.circumstances = TG_IF_TICKLESS,
		.explanation = "The CPU is in nohz_full, but its tick runs while a second task is "
			       "runnable, and fires when a timer is due there.",
	},
	{
		.id = "tick",
		.title = "scheduler tick",
		.kinds = TG_KIND_BIT(TICK),
		.related = TG_TICK_NAMES "|CONFIG_NO_HZ_FULL",
		.explanation = "The scheduler interrupts a busy CPU 100 to 1000 times a second, "
			       "unless it is in nohz_full and has one runnable task.",
		.sent_by = "the CPU's own timer",
		.setting = "nohz-full",
		.remedies[0] = { "boot with nohz_full={cpu}, unless "
				 "/sys/devices/system/cpu/nohz_full lists it already" },
		.cost = "Kernel entries on that CPU get slower.",
	},
	{
		.id = "tick-kick",
		.title = "tick restart",
		.kinds = TG_KIND_BIT(IRQ_WORK) | TG_KIND_BIT(IPI),
		.names = "nohz_full_kick_func|nohz_full_kick_work_func",
		.related = "tick_nohz_full_kick*",
		.explanation = "Something queued a timer on this CPU or came to need its tick, "
			       "and had the CPU look again. This is only the messenger.",
		.sent_by = "whoever arms a timer on the CPU, or wakes a second task there",
	},
	{
		.id = "tick-remote",
		.title = "residual tick",
		.kinds = TG_KIND_BIT(WORK),
		.names = "sched_tick_remote",
		.explanation = "Once a second, unbound work does the accounting of each tickless "
			       "CPU. It belongs on a housekeeping CPU.",
		.sent_by = "the scheduler, which queues it again each time",
		.setting = "workqueues",
		.remedies[0] = { .changes_setting = true,
				 .already = "the workqueue mask is already set" },
		.remedies[1] = { "pin the program to a CPU that is in nohz_full" },
		.cost = "The housekeeping CPUs do the work.",
	},
	{
		.id = "rcu-expedited",
		.title = "expedited RCU",
		.kinds = TG_KIND_BIT(IPI) | TG_KIND_BIT(WORK),
		.names = "rcu_exp_handler|sync_rcu_exp_select_node_cpus|wait_rcu_exp_gp",
		.related = "synchronize_rcu_expedited",
		.explanation = "A caller of synchronize_rcu_expedited() interrupts each CPU that "
			       "is in the kernel or not tickless.",
		.sent_by = "changes to mounts, namespaces and network devices, as when a "
			   "container starts",
		.setting = "rcu-expedited",
		.remedies[0] = { .changes_setting = true, .already = "rcu_normal is already set" },
		.remedies[1] = { "change no mounts or network devices during a run" },
		.cost = "Changes to mounts and network devices get slower.",
	},
	{
		.id = "rcu-callbacks",
		.title = "RCU callbacks",
		.kinds = TG_KIND_BIT(SOFTIRQ) | TG_KIND_BIT(TASK),
		.names = "RCU|rcu_core*|rcuc/*",
		.related = "rcu_do_batch|call_rcu|rcu_nocb_poll",
		.explanation = "Kernel objects that were freed on this CPU are released here "
			       "later, in batches.",
		.sent_by = "kernel code on this CPU that frees an object through call_rcu()",
		.setting = "rcu-offload",
		.remedies[0] = { "boot with {boot}", .changes_setting = true,
				 .with_nohz_full = true,
				 .already = "callbacks are already offloaded" },
		.cost = "The housekeeping CPUs do the work.",
	},
	{
		.id = "rcu-threads",
		.title = "RCU thread",
		.kinds = TG_KIND_BIT(TASK),
		.names = "rcuo[gps]/*|rcub/*|rcu_preempt|rcu_sched|rcu_tasks*|rcu_exp*",
		.explanation = "A kernel thread that drives RCU or runs its callbacks ran on this "
			       "CPU. On Linux 7.3 nohz_full= no longer keeps it away; "
			       "isolcpus=domain does.",
		.setting = "other-tasks",
		.remedies[0] = { "move it off CPU {cpu}", TG_MOVE_TASK },
		.cost = "The housekeeping CPUs do the work.",
	},
};

TG_CURE_GROUP(tg_tick_cures, "The tick and RCU", rules);
