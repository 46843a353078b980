// SPDX-License-Identifier: GPL-2.0-or-later
/* Watchdogs, devices, and the tools that watch a machine. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "clocksource-watchdog",
		.title = "clocksource watchdog",
		.kinds = TG_KIND_BIT(TIMER) | TG_KIND_BIT(IPI),
		.names = "clocksource_watchdog|watchdog_check_skew_remote",
		.related = "watchdog_check_cpu_skew",
		.explanation = "Twice a second, the next CPU in turn compares the TSC with "
			       "another clock.",
		.sent_by = "its own timer, which moves from CPU to CPU; on Linux 7.3 it stays "
			   "on the boot CPU and sends an IPI",
		.setting = "tsc-watchdog",
		.remedies[0] = { "boot with {boot}", .risk = "a drifting clock goes unnoticed",
				 .boot = "tsc=nowatchdog", .since = TG_KERNEL(5, 2), .x86 = true },
		.remedies[1] = { "boot with {boot}", .risk = "a drifting clock goes unnoticed",
				 .boot = "tsc=reliable", .x86 = true },
		.remedies[2] = { "another clock is being watched; dmesg names the clocksources" },
		.cost = "A reboot.",
	},
	{
		.id = "tsc-adjust",
		.title = "TSC adjust check",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "tsc_sync_check_timer_fn",
		.explanation = "Every 10 minutes, the next CPU in turn checks that firmware has "
			       "not moved its TSC.",
		.sent_by = "its own timer, which moves from CPU to CPU",
		.remedies[0] = { "boot with {boot}; tsc=nowatchdog does not stop it",
				 .risk = "a drifting clock goes unnoticed",
				 .boot = "tsc=reliable" },
		.cost = "A reboot.",
	},
	{
		.id = "mce-poll",
		.title = "machine check poll",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "mce_timer_fn",
		.related = "machine_check_poll|ignore_ce|"
			   "set_ignore_ce",
		.explanation = "Every 5 minutes, each CPU looks for corrected hardware errors.",
		.sent_by = "a timer that is pinned to each CPU",
		.setting = "mce-poll",
		.remedies[0] = { .changes_setting = true, .already = "polling is already off" },
		.remedies[1] = { "look in dmesg for a storm of hardware errors" },
		.cost = "Corrected errors may go unreported, on all CPUs.",
	},
	{
		.id = "soft-watchdog",
		.title = "soft lockup watchdog",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "watchdog_timer_fn",
		.related = "softlockup_fn|softlockup_stop_all",
		.explanation = "Every 4 seconds, a timer checks that the CPU still schedules.",
		.sent_by = "a timer on each CPU in kernel.watchdog_cpumask",
		.setting = "watchdog",
		.remedies[0] = { .changes_setting = true, .already = "it was off at the start" },
		.remedies[1] = { "something turned it on again; see kernel.watchdog_cpumask" },
		.cost = "A hang of that CPU goes unreported.",
	},
	{
		.id = "perf-nmi",
		.title = "NMI watchdog or perf",
		.kinds = TG_KIND_BIT(NMI),
		.names = "perf_event_nmi_handler|perf_ibs_nmi_handler",
		.related = "watchdog_overflow_callback",
		.explanation = "A performance counter overflowed, for the hard lockup watchdog or "
			       "for a profiler.",
		.sent_by = "the hard lockup watchdog, or a profiler such as perf record",
		.setting = "nmi-watchdog",
		.remedies[0] = { "stop any profiler that samples CPU {cpu}, and turn the NMI "
				 "watchdog off",
				 .changes_setting = true,
				 .already = "the NMI watchdog is already off" },
		.remedies
			[1] = { "stop the profiler that samples CPU {cpu}, or have it count instead" },
		.cost = "A hang with interrupts off goes unreported.",
	},
	{
		.id = "perf-sampling",
		.title = "perf sampling",
		.kinds = TG_KIND_BIT(TIMER) | TG_KIND_BIT(IRQ_WORK) | TG_KIND_BIT(IRQ),
		.names = "perf_swevent_hrtimer|perf_pending_*|arm-pmu",
		.related = "perf_event_max_sample_rate",
		.explanation = "A profiler samples this CPU.",
		.sent_by = "perf record or a monitoring agent",
		.remedies[0] = { "stop the profiler, or count instead of sampling (perf stat)" },
		.cost = "No profile of that run.",
	},
	{
		.id = "perf-multiplexing",
		.title = "perf multiplexing",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "perf_mux_hrtimer_handler",
		.explanation = "More events are open than the CPU has counters, so a timer "
			       "rotates them.",
		.sent_by = "perf stat or a monitoring agent",
		.remedies[0] = { "count fewer events at a time" },
		.cost = "More runs to see every event.",
	},
	{
		.id = "perf-read",
		.title = "perf counter access",
		.kinds = TG_KIND_BIT(IPI),
		.names = "__perf_event_read|remote_function",
		.related = "perf_event_read",
		.explanation = "A counter can be read, started or stopped only on the CPU where "
			       "it runs.",
		.sent_by = "perf stat -I or a monitoring agent on another CPU",
		.remedies[0] = { "read counters after the run, not at intervals (perf stat -I); "
				 "keep monitoring agents off CPU {cpu}" },
		.cost = "No figures during the run.",
	},
	{
		.id = "trace-reader",
		.title = "trace reader wake-up",
		.kinds = TG_KIND_BIT(IRQ_WORK) | TG_KIND_BIT(IPI),
		.names = "rb_wake_up_waiters",
		.explanation = "A tracer that blocks on the trace buffer makes the traced CPU "
			       "interrupt itself to wake it.",
		.sent_by = "a tracer that waits on trace_pipe",
		.remedies[0] = { "read the trace only after the run, or use tracegap record, which "
				 "never blocks" },
		.cost = "None.",
	},
	{
		.id = "code-patching",
		.title = "kernel code patching",
		.kinds = TG_KIND_BIT(IPI),
		.names = "do_sync_core|do_nothing",
		.related = "text_poke_bp_batch|text_poke_sync|smp_text_poke_*|"
			   "kick_all_cpus_sync|"
			   "CONFIG_KFENCE_STATIC_KEYS|sample_interval",
		.explanation = "Switching a static key, tracepoint or kprobe rewrites kernel "
			       "code, and every CPU must then resynchronize. The empty call "
			       "do_nothing serves that end on arm64, and others who need every "
			       "CPU to take an interrupt.",
		.sent_by = "whoever switches a static key, a tracepoint, a kprobe or the "
			   "function tracer; KFENCE does so all the time if it is built with "
			   "static keys",
		.remedies[0] = { "start tracers, perf and BPF programs before the run and stop "
				 "them after it; change no sysctl or cgroup during it" },
		.cost = "None.",
	},
	{
		.id = "membarrier",
		.title = "membarrier",
		.kinds = TG_KIND_BIT(IPI),
		.names = "ipi_mb|ipi_sync_core|ipi_rseq|ipi_sync_rq_state",
		.related = "membarrier_private_expedited|membarrier_global_expedited",
		.explanation = "membarrier() interrupts each CPU that runs a thread of the same "
			       "process or, in its global form, of a registered one.",
		.sent_by = "a thread that calls membarrier(), as JITs, garbage collectors and "
			   "liburcu do",
		.remedies[0] = { "move the caller of membarrier() (a JIT, collector or liburcu) "
				 "to another process, or keep it idle in the timed part" },
		.cost = "The processes must share memory explicitly.",
	},
	{
		.id = "frequency-read",
		.title = "frequency poll",
		.kinds = TG_KIND_BIT(IPI),
		.names = "do_drv_read|aperfmperf_snapshot_khz",
		.related = "arch_freq_get_on_cpu|cpuinfo_cur_freq",
		.explanation = "Something read this CPU's frequency, through cpuinfo_cur_freq or, "
			       "on older kernels, /proc/cpuinfo.",
		.sent_by = "a monitor that reads the frequency",
		.remedies[0] = { "stop the monitor that polls the frequency of CPU {cpu}" },
		.cost = "No frequency readings.",
	},
	{
		.id = "msr-access",
		.title = "MSR access",
		.kinds = TG_KIND_BIT(IPI),
		.names = "__rdmsr_safe_on_cpu|__rdmsr_on_cpu|__wrmsr_safe_on_cpu|__wrmsr_on_cpu|"
			 "cpuid_smp_cpuid",
		.related = "msr_read|rdmsr_on_cpu|rdmsr_safe_on_cpu",
		.explanation = "A model-specific register or CPUID leaf can be read only on its "
			       "own CPU.",
		.sent_by = "turbostat, sensors or an agent that reads /dev/cpu/N/msr or "
			   "coretemp",
		.remedies[0] = { "stop turbostat, sensors and other readers of /dev/cpu/{cpu} or "
				 "coretemp during a run" },
		.cost = "No power or temperature readings.",
	},
	{
		.id = "clock-step",
		.title = "clock step",
		.kinds = TG_KIND_BIT(IPI),
		.names = "retrigger_next_event",
		.related = "clock_was_set",
		.explanation = "The wall clock was set, so CPUs reprogram their timers.",
		.sent_by = "a time daemon, or whoever else sets the clock",
		.remedies[0] = { "have the time daemon slew the clock and never step it (chrony: "
				 "no makestep; ntpd: -x)" },
		.cost = "A large offset takes long to correct.",
	},
	{
		.id = "governor",
		.title = "frequency governor",
		.kinds = TG_KIND_BIT(WORK) | TG_KIND_BIT(IRQ_WORK) | TG_KIND_BIT(TASK),
		.names = "dbs_work_handler|dbs_irq_work|sugov_irq_work|sugov:*",
		.related = "cpu_frequency|pstate_sample|intel_pstate|scaling_driver",
		.explanation = "The governor measures the load and changes the frequency.",
		.sent_by = "the ondemand, conservative or schedutil governor, or "
			   "intel_pstate",
		.setting = "governor",
		.remedies[0] = { .changes_setting = true,
				 .already = "the governor is already performance" },
		.remedies[1] = { "set it on the other CPUs too" },
		.cost = "More power.",
	},
	{
		.id = "thermal",
		.title = "thermal limit",
		.kinds = TG_KIND_BIT(IRQ) | TG_KIND_BIT(IPI) | TG_KIND_BIT(WORK),
		.names = "thermal_apic|throttle_active_work",
		.explanation = "The processor crossed a temperature or power limit.",
		.sent_by = "the processor",
		.remedies[0] = { "improve the cooling, or lower scaling_max_freq in "
				 "/sys/devices/system/cpu/cpu{cpu}/cpufreq" },
		.cost = "A lower peak speed.",
	},
	{
		.id = "backlog-flush",
		.title = "network backlog flush",
		.kinds = TG_KIND_BIT(WORK),
		.names = "flush_backlog",
		.related = "flush_all_backlogs",
		.explanation = "When a network device goes away, CPUs drop its queued packets.",
		.sent_by = "the removal of a network device, as when a container stops",
		.remedies[0] = { "start and stop no container during a run, and keep CPU {cpu} "
				 "out of /sys/class/net/*/queues/*/rps_cpus" },
		.cost = "None.",
	},
	{
		.id = "network",
		.title = "network processing",
		.kinds = TG_KIND_BIT(SOFTIRQ) | TG_KIND_BIT(IPI),
		.names = "NET_RX|NET_TX|net_rx_action|net_tx_action|rps_trigger_softirq",
		.related = "rps_cpus",
		.explanation = "Packets are processed on the CPU that took the device's "
			       "interrupt, that RPS chose, or that sent them over loopback.",
		.sent_by = "a network card's interrupt, RPS, or a sender on this CPU",
		.setting = "irq-affinity",
		.remedies
			[0] = { "move the network card's interrupts off CPU {cpu}, and keep it out "
				"of /sys/class/net/*/queues/*/rps_cpus" },
		.cost = "The housekeeping CPUs process the packets.",
	},
	{
		.id = "managed-irq",
		.title = "storage queue interrupt",
		.kinds = TG_KIND_BIT(IRQ),
		.names = TG_MANAGED_IRQS,
		.related = "managed_irq",
		.explanation = "The kernel spreads the queues of NVMe and virtio disks over the "
			       "CPUs, and /proc/irq cannot move their interrupts.",
		.sent_by = "a disk that has finished I/O on the queue of this CPU",
		.setting = "managed-irqs",
		.remedies[0] = { "boot with {boot}, and do no disk I/O from CPU {cpu}",
				 .boot = "isolcpus=managed_irq,{cpu}", .since = TG_KERNEL(5, 6) },
		.remedies[1] = { "do no disk I/O from CPU {cpu}" },
		.cost = "It helps only where a queue also serves a housekeeping CPU.",
	},
	{
		.id = "block-io",
		.title = "disk I/O completion",
		.kinds = TG_KIND_BIT(SOFTIRQ) | TG_KIND_BIT(WORK) | TG_KIND_BIT(IPI),
		.names = "BLOCK|blk_done_softirq|blk_mq_run_work_fn|blk_mq_timeout_work|"
			 "__blk_mq_complete_request_remote",
		.explanation = "Disk requests are dispatched and completed on or near the CPU "
			       "that made them.",
		.sent_by = "I/O that a task on or near this CPU asked for",
		.remedies
			[0] = { "do no disk I/O from CPU {cpu}: hand it to a thread on another, or "
				"write to tmpfs" },
		.cost = "None.",
	},
	{
		.id = "interrupt-entropy",
		.title = "entropy mixing",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "mix_interrupt_randomness",
		.related = "add_interrupt_randomness",
		.explanation = "After a CPU has taken interrupts, a timer mixes their timing into "
			       "the random pool.",
		.sent_by = "the interrupts that this CPU took before",
	},
	{
		.id = "unbound-work",
		.title = "unbound work",
		.kinds = TG_KIND_BIT(WORK),
		.names = "wb_workfn|flush_to_ldisc|flush_memcg_stats_dwork|toggle_allocation_gate",
		.explanation = "Writeback and other unbound work may run on any CPU in the "
			       "workqueue mask.",
		.sent_by = "writeback, a terminal or another subsystem",
		.setting = "workqueues",
		.remedies[0] = { .changes_setting = true,
				 .already = "the workqueue mask is already set" },
		.remedies[1] = { "see the cpumask files under /sys/bus/workqueue/devices" },
		.cost = "The housekeeping CPUs do the work.",
	},
	{
		.id = "delayed-work",
		.title = "delayed work timer",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "delayed_work_timer_fn",
		.explanation = "A timer queues a work item that was put off.",
		.sent_by = "whoever queued the work with a delay",
	},
};

TG_CURE_GROUP(tg_system_cures, "Watchdogs, devices and monitoring", rules);
