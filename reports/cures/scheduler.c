// SPDX-License-Identifier: GPL-2.0-or-later
/* Other tasks, and the limits that the scheduler puts on the target. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "deadline-throttling",
		.title = "deadline runtime used up",
		.kinds = TG_KIND_BIT(THROTTLE) | TG_KIND_BIT(TASK) | TG_KIND_BIT(WORK),
		.whys = TG_WHY_BIT(DEADLINE),
		.related = "SCHED_DEADLINE",
		.explanation = "A SCHED_DEADLINE task that has used its runtime, or has called "
			       "sched_yield(), waits for its next period.",
		.remedies[0] = { "unless it yields on purpose, raise its runtime (chrt -d -T), or "
				 "run it as SCHED_FIFO" },
		.cost = "Less of the CPU is left for other deadline tasks.",
	},
	{
		.id = "fair-server",
		.title = "fair server",
		.kinds = TG_KIND_BIT(THROTTLE) | TG_KIND_BIT(TASK) | TG_KIND_BIT(WORK),
		.whys = TG_WHY_BIT(FAIR_SERVER),
		.related = "dl_server_start|dl_server_timer|fair_server",
		.explanation = "From Linux 6.12, normal tasks that wait behind a real-time task "
			       "get 50 ms of each second. On an isolated CPU the kernel may "
			       "refuse to change that while it limits real-time bandwidth, hence "
			       "the sysctl.",
		.sent_by = "the scheduler, once a normal task waits on the CPU",
		.setting = "fair-server",
		.remedies[0] = { "move that task off CPU {cpu}: the server runs only while a "
				 "normal task waits there",
				 TG_MOVE_TASK, .circumstances = TG_IF_MOVABLE },
		.remedies[1] = { "keep normal tasks off CPU {cpu}, or turn off its fair server",
				 .changes_setting = true,
				 .already = "the fair server is already off",
				 .since = TG_KERNEL(6, 12) },
		.cost = "Normal tasks get no turn on that CPU while a real-time one runs.",
	},
	{
		.id = "rt-throttled-for-task",
		.title = "RT throttling",
		.kinds = TG_KIND_BIT(TASK) | TG_KIND_BIT(WORK),
		.whys = TG_WHY_BIT(RT_LIMIT),
		.explanation = "Real-time tasks that have used 950 ms of a second are stopped, "
			       "and normal tasks run then. On a tickless CPU the stalls are rarer "
			       "and last up to 360 ms.",
		.setting = "rt-throttling",
		.remedies[0] = { "run the program as SCHED_OTHER, or turn RT throttling off",
				 .changes_setting = true,
				 .already = "RT throttling is already off" },
		.cost = "Normal tasks get no turn on a CPU while a real-time one runs, and "
			"SCHED_DEADLINE loses its admission control.",
	},
	{
		.id = "rt-outranked",
		.title = "real-time limit",
		.kinds = TG_KIND_BIT(THROTTLE) | TG_KIND_BIT(TASK) | TG_KIND_BIT(WORK),
		.whys = TG_WHY_BIT(LIMIT_OR_SERVER),
		.explanation = "A normal task ran ahead of a real-time one. That is RT throttling "
			       "or, from Linux 6.12, the fair server. The trace lacks their "
			       "timers, which may fire on another CPU, so it cannot tell which.",
	},
	{
		.id = "rt-throttling",
		.title = "RT throttling",
		.kinds = TG_KIND_BIT(THROTTLE),
		.whys = TG_WHY_BIT(RT_LIMIT),
		.related = "sched_rt_runtime_exceeded|"
			   "CONFIG_RT_GROUP_SCHED",
		.explanation = "Real-time tasks that have used 950 ms of a second are stopped, "
			       "even if the CPU then idles. On a tickless CPU the stalls are "
			       "rarer and last up to 360 ms.",
		.sent_by = "the scheduler, by kernel.sched_rt_runtime_us",
		.setting = "rt-throttling",
		.remedies[0] = { "run the program as SCHED_OTHER, or turn RT throttling off",
				 .changes_setting = true,
				 .already = "RT throttling is already off" },
		.remedies[1] = { "see whether the program's cgroup has a cpu.rt_runtime_us" },
		.cost = "Normal tasks get no turn on a CPU while a real-time one runs, and "
			"SCHED_DEADLINE loses its admission control.",
	},
	{
		.id = "cpu-quota",
		.title = "CPU quota",
		.kinds = TG_KIND_BIT(THROTTLE) | TG_KIND_BIT(TASK) | TG_KIND_BIT(WORK),
		.whys = TG_WHY_BIT(QUOTA),
		.related = "throttle_cfs_rq*|unthrottle_cfs_rq|cpu.max",
		.explanation = "The program's cgroup had used up its CPU quota, and was stopped "
			       "until the next period.",
		.sent_by = "the cpu.max of the program's cgroup, or of one above it",
		.setting = "cpu-quota",
		.remedies[0] = { "raise or lift the quota in the cpu.max of the program's cgroup; "
				 "in a container, that is its CPU limit",
				 .command = "echo max >{quota}",
				 .risk = "the limit no longer protects others from this cgroup" },
		.cost = "The program has no CPU limit.",
	},
	{
		.id = "throttled",
		.title = "throttling",
		.kinds = TG_KIND_BIT(THROTTLE),
		.explanation = "The program was runnable and yet the CPU idled. A cgroup's quota, "
			       "RT throttling and a deadline budget all do that, and the trace "
			       "does not show which it was.",
	},
	{
		.id = "slice-timer",
		.title = "end of a time slice",
		.kinds = TG_KIND_BIT(TIMER) | TG_KIND_BIT(IPI),
		.names = "hrtick|__hrtick_start",
		.related = "hrtick_start_fair",
		.explanation = "While two normal tasks share a CPU, a timer that is pinned to it "
			       "ends each one's turn. It goes when the second task does.",
		.sent_by = "the scheduler",
		.setting = "other-tasks",
	},
	{
		.id = "cpu-quota-timer",
		.title = "CPU quota timer",
		.kinds = TG_KIND_BIT(TIMER) | TG_KIND_BIT(IPI),
		.names = "sched_cfs_period_timer|sched_cfs_slack_timer|__cfsb_csd_unthrottle",
		.explanation = "A cgroup with a CPU quota has it refilled by a timer, 10 times a "
			       "second by default.",
		.sent_by = "any cgroup with a quota whose tasks have run on the CPU",
		.remedies[0] = { "keep the tasks of cgroups that have a CPU quota off CPU {cpu}" },
		.cost = "None.",
	},
	{
		.id = "rt-period-timer",
		.title = "RT throttling timer",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "sched_rt_period_timer",
		.explanation = "While a real-time task runs, a timer renews its budget once a "
			       "second.",
		.sent_by = "the scheduler, on the CPU where a real-time task first ran",
		.setting = "rt-throttling",
		.remedies[0] = { "run the program as SCHED_OTHER, or turn RT throttling off",
				 .changes_setting = true,
				 .already = "RT throttling is already off" },
		.remedies[1] = { "run the program as SCHED_OTHER" },
		.cost = "Normal tasks get no turn on a CPU while a real-time one runs, and "
			"SCHED_DEADLINE loses its admission control.",
	},
	{
		.id = "deadline-timer",
		.title = "deadline server timer",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "dl_task_timer|inactive_task_timer",
		.explanation = "This timer renews the budget of a SCHED_DEADLINE task or, from "
			       "Linux 6.12, of the fair server, even for a lone normal task.",
		.sent_by = "the scheduler",
		.setting = "fair-server",
		.remedies[0] = { .changes_setting = true,
				 .already = "the fair server is already off",
				 .since = TG_KERNEL(6, 12) },
		.remedies[1] = { "run no SCHED_DEADLINE task on CPU {cpu}" },
		.cost = "Normal tasks get no turn on that CPU while a real-time one runs.",
	},
	{
		.id = "deadline-kick",
		.title = "deadline server",
		.kinds = TG_KIND_BIT(IPI) | TG_KIND_BIT(IRQ_WORK),
		.senders = "dl_task_timer|inactive_task_timer",
		.explanation =
			"A timer on another CPU renewed the budget of this CPU's fair server "
			"or of a SCHED_DEADLINE task, and had this CPU schedule.",
		.setting = "fair-server",
		.remedies[0] = { .changes_setting = true,
				 .already = "the fair server is already off",
				 .since = TG_KERNEL(6, 12) },
		.remedies[1] = { "run no SCHED_DEADLINE task on CPU {cpu}" },
		.cost = "Normal tasks get no turn on that CPU while a real-time one runs.",
	},
	{
		.id = "signal",
		.title = "signal",
		.kinds = TG_KIND_BIT(IPI),
		.names = "reschedule|Rescheduling interrupts",
		.senders =
			"kick_process|it_real_fn|posix_timer_fn|kill|tkill|tgkill|rt_*sigqueueinfo",
		.explanation =
			"To deliver a signal, the kernel interrupts the thread that is to take it.",
		.remedies[0] = { "stop the timer or sender for the timed part, or block the signal "
				 "in this thread with pthread_sigmask()" },
		.cost = "Another thread has to take the signal.",
	},
	{
		.id = "load-balancing",
		.title = "load balancing",
		.kinds = TG_KIND_BIT(SOFTIRQ) | TG_KIND_BIT(IPI),
		.names = "SCHED|run_rebalance_domains|sched_balance_softirq|nohz_csd_func",
		.explanation = "The scheduler looks for tasks to move between the CPUs of a "
			       "scheduling domain.",
		.sent_by = "the tick, or an idle CPU that asks for work",
		.setting = "isolated",
		.remedies[0] = { .changes_setting = true,
				 .already = "the CPU is already isolated" },
		.cost = "Tasks reach that CPU only by being pinned to it.",
	},
	{
		.id = "remote-wakeup",
		.title = "wake-up from another CPU",
		.kinds = TG_KIND_BIT(IPI),
		.names = "reschedule|Rescheduling interrupts|sched_ttwu_pending|scheduler_ipi",
		.related = "try_to_wake_up|sched_waking|sched_wakeup|reschedule_ipi|RES",
		.explanation = "Another CPU woke a task here, or asked this CPU to schedule or to "
			       "look at its tick again.",
		.sent_by = "a task or interrupt on another CPU that wakes something here",
	},
	{
		.id = "stopper",
		.title = "CPU stopper",
		.kinds = TG_KIND_BIT(TASK),
		.names = "migration/*|cpuhp/*",
		.related = "stop_machine*|multi_cpu_stop|takedown_cpu|migration_cpu_stop",
		.explanation = "The stopper thread outranks everything. It moves tasks, serves "
			       "the soft lockup watchdog, and halts all CPUs for stop_machine().",
		.sent_by = "a change of affinity, the load balancer, CPU hotplug or a "
			   "module's removal",
		.remedies[0] = { "pin the program before it starts timing, and change no "
				 "affinity, module or online CPU during a run" },
		.cost = "None.",
	},
	{
		.id = "softirq-thread",
		.title = "softirq thread",
		.kinds = TG_KIND_BIT(TASK),
		.names = "ksoftirqd/*|ktimers/*|ktimersoftd/*|irq_work/*",
		.related = "ksoftirqd|ktimers",
		.explanation = "Softirqs that were raised on this CPU ran in its softirq thread.",
		.sent_by = "interrupts and timers on this CPU",
	},
	{
		.id = "irq-thread",
		.title = "threaded interrupt",
		.kinds = TG_KIND_BIT(TASK),
		.names = "irq/*",
		.explanation = "A device's handler runs in a thread, which follows the affinity "
			       "of its interrupt.",
		.setting = "irq-affinity",
		.remedies
			[0] = { "move its interrupt off CPU {cpu}, and keep irqbalance from moving "
				"it back",
				.command = "echo {others} >/proc/irq/{irq}/smp_affinity_list" },
		.cost = "The housekeeping CPUs take the interrupt.",
	},
	{
		.id = "unbound-worker",
		.title = "unbound kworker",
		.kinds = TG_KIND_BIT(TASK),
		.names = "kworker/u*",
		.related = "queue_work|"
			   "unbound_cpus",
		.explanation = "A kernel worker that may run on any CPU ran on this one.",
		.sent_by = "any driver or subsystem",
		.setting = "workqueues",
		.remedies[0] = { .changes_setting = true,
				 .already = "the workqueue mask is already set" },
		.remedies[1] = { "see the cpumask files under /sys/bus/workqueue/devices" },
		.cost = "The housekeeping CPUs do the work.",
	},
	{
		.id = "bound-worker",
		.title = "per-CPU kworker",
		.kinds = TG_KIND_BIT(TASK),
		.names = "kworker/*",
		.related = "kworker|queue_work_on|workqueue_queue_work|workqueue_execute_*",
		.explanation = "Work was queued for this very CPU, so no mask moves it. The trace "
			       "does not show which work; one from tracegap record does, and who "
			       "queued it.",
		.sent_by = "a driver or subsystem that queues work for this CPU, or from it",
	},
	{
		.id = "idle-injection",
		.title = "idle injection",
		.kinds = TG_KIND_BIT(TASK) | TG_KIND_BIT(TIMER),
		.names = "idle_inject*|kidle_inj*",
		.related = "idle_inject_timer_fn",
		.explanation = "A thermal driver forces the CPU to idle so that it cools.",
		.sent_by = "a thermal driver such as intel_powerclamp",
		.remedies[0] = { "improve the cooling, or lower scaling_max_freq in "
				 "/sys/devices/system/cpu/cpu{cpu}/cpufreq" },
		.cost = "A lower peak speed.",
	},
	{
		.id = "per-cpu-thread",
		.title = "per-CPU kernel thread",
		.kinds = TG_KIND_BIT(TASK),
		.names = TG_PER_CPU_NAMES,
		.explanation =
			"A name that ends in a CPU's number is that of a kernel thread which is bound to the CPU.",
		.remedies
			[0] = { "taskset cannot move it; turn off the feature, driver or tracer that it serves" },
		.cost = "That feature is off.",
	},
	{
		.id = "higher-priority",
		.title = "task of higher priority",
		.kinds = TG_KIND_BIT(TASK),
		.whys = TG_WHY_BIT(PRIORITY),
		.explanation = "A real-time task keeps the CPU from every task of lower or equal "
			       "priority until it sleeps. No limit or throttling is involved.",
		.setting = "other-tasks",
		.remedies[0] = { "give the program a real-time priority above that task's, or move "
				 "that task off CPU {cpu}",
				 TG_MOVE_TASK },
		.cost = "Whichever of the two has the lower priority on a CPU waits for "
			"the other.",
	},
	{
		.id = "not-preempted",
		.title = "task that was not preempted",
		.kinds = TG_KIND_BIT(TASK),
		.whys = TG_WHY_BIT(NOT_PREEMPTED),
		.explanation = "A task of lower priority kept the CPU after the wake-up, because "
			       "it was in kernel code that cannot be preempted.",
		.setting = "other-tasks",
		.remedies
			[0] = { "use a kernel that preempts (preempt=full, or PREEMPT_RT), or move "
				"that task off CPU {cpu}",
				TG_MOVE_TASK },
		.cost = "A kernel that preempts has a little less throughput.",
	},
	{
		.id = "own-thread",
		.title = "own thread or child",
		.kinds = TG_KIND_BIT(TASK),
		.circumstances = TG_IF_KIN,
		.explanation = "Threads and children inherit the program's affinity, and so share "
			       "its CPU.",
		.remedies[0] = { "give each thread and child a CPU of its own with "
				 "sched_setaffinity(), and leave CPU {cpu} to the timed one" },
		.cost = "More CPUs.",
	},
};

TG_CURE_GROUP(tg_scheduler_cures, "The scheduler and other tasks", rules);
