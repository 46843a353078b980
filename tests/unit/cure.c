// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/cures/cure.h"

#include "model/shell.h"
#include "reports/cures/rules.h"
#include "tests/unit/unit.h"

/* Two lines beside a cause. */
#define MAX_TEXT 132

/* A cause that struck a.out on CPU 3, and the rule and words that it must get, if any. */
static const struct example {
	const char *id;
	enum tg_kind kind;
	const char *name, *words;
	const char *comm, *within, *path; /* of its sender */
	const char *dependency, *release, *arch;
	/* Any of these makes it a recording, of a ticking CPU. The last two are checks. */
	const char *boot, *passed, *warned;
	const char *quota; /* the cgroup that limits it, in a recording */
	int pid; /* of the task, if not 77 */
	enum tg_why why;
	enum tg_wait_type wait;
	enum tg_doing doing;
	bool cpu_0, markers, shared, functions, kin, held, inversion, no_command;
	bool exited : 1;
} examples[] = {
	{ "tick-boot-cpu", TG_KIND_TICK, "tick", "other than 0", .cpu_0 = true },
	{ "tick-periodic", TG_KIND_TICK, "tick", "boot with nohz_full=3,5", .boot = "nohz_full=5" },
	{ "tick-periodic", TG_KIND_TICK, "tick",
	  "nohz_full=3 is already set; the kernel ignored it", .boot = "nohz_full=3" },
	{ "tick-periodic", TG_KIND_TICK, "tick", "nohz_full=3,5 isolcpus=domain,3,5",
	  .boot = "nohz_full=5 isolcpus=nohz,domain,5" },
	{ "load-balancing", TG_KIND_SOFTIRQ, "SCHED", "with isolcpus=domain,3,5",
	  .boot = "nohz_full=5 isolcpus=nohz,domain,5" },
	{ "signal", TG_KIND_IPI, "reschedule", "block", .within = "it_real_fn" },
	{ "deadline-kick", TG_KIND_IPI, "reschedule", "fair_server/cpu3",
	  .within = "dl_task_timer" },
	{ "unnamed-irq-work", TG_KIND_IRQ_WORK, "irq_work" },
	{ "tick-posix-timer", TG_KIND_TICK, "tick", "RLIMIT_CPU", .dependency = "POSIX_TIMER" },
	{ "tick-perf", TG_KIND_TICK, "tick", "fixed period", .dependency = "PERF_EVENTS" },
	{ "tick-shared-cpu", TG_KIND_TICK, "tick", .dependency = "SCHED", .shared = true },
	{ "tick-scheduler", TG_KIND_TICK, "tick", "no CPU quota", .dependency = "SCHED" },
	{ "tick-unstable-clock", TG_KIND_TICK, "tick", "boot with tsc=reliable",
	  .dependency = "CLOCK_UNSTABLE" },
	{ "tick-unstable-clock", TG_KIND_TICK, "tick", "firmware", .dependency = "CLOCK_UNSTABLE",
	  .arch = "aarch64" },
	{ "tick-rcu", TG_KIND_TICK, "tick", "long syscalls", .dependency = "RCU_EXP" },
	{ "tick-restarted", TG_KIND_TICK, "tick", .markers = true },
	{ "tick", TG_KIND_TICK, "tick", "boot with nohz_full=3" },
	{ "tick-kick", TG_KIND_IRQ_WORK, "nohz_full_kick_func" },
	{ "tick-remote", TG_KIND_WORK, "sched_tick_remote",
	  "`echo 1 >/sys/devices/virtual/workqueue/cpumask`" },
	{ "rcu-expedited", TG_KIND_IPI, "rcu_exp_handler", "`echo 1 >/sys/kernel/rcu_normal`" },
	{ "rcu-callbacks", TG_KIND_SOFTIRQ, "RCU", "boot with rcu_nocbs=3" },
	{ "rcu-callbacks", TG_KIND_SOFTIRQ, "RCU", .markers = true },
	{ "rcu-threads", TG_KIND_TASK, "rcuop/3", "`taskset -pc 0 77`", .markers = true },
	{ "tick-periodic", TG_KIND_TICK, "tick", "with isolcpus=nohz,3,5",
	  .boot = "isolcpus=nohz,5" },
	{ "fair-server", TG_KIND_TASK, "hog", "`taskset -pc 0 77`", .why = TG_WHY_FAIR_SERVER },
	{ "fair-server", TG_KIND_TASK, "kworker/3:1",
	  "=-1; echo 0 >/sys/kernel/debug/sched/fair_server/cpu3/runtime`",
	  .why = TG_WHY_FAIR_SERVER },
	{ "rt-throttled-for-task", TG_KIND_TASK, "hog", "sched_rt_runtime_us=-1",
	  .why = TG_WHY_RT_LIMIT },
	{ "rt-outranked", TG_KIND_TASK, "hog", .why = TG_WHY_LIMIT_OR_SERVER },
	{ "rt-throttling", TG_KIND_THROTTLE, "throttle", "sched_rt_runtime_us=-1",
	  .why = TG_WHY_RT_LIMIT },
	{ "deadline-throttling", TG_KIND_THROTTLE, "throttle", "raise its runtime",
	  .why = TG_WHY_DEADLINE },
	{ "device-handler", TG_KIND_IRQ, "e1000_intr", "/proc/interrupts", .functions = true },
	{ "cpu-quota", TG_KIND_THROTTLE, "throttle", "CPU limit", .why = TG_WHY_QUOTA,
	  .no_command = true },
	{ "cpu-quota", TG_KIND_TASK, "hog", "`echo max >'/sys/fs/cgroup/a;b/cpu.max'`",
	  .why = TG_WHY_QUOTA, .quota = "/a;b" },
	{ "cpu-quota", TG_KIND_THROTTLE, "throttle", "CPU limit", .why = TG_WHY_QUOTA,
	  .quota = "/../../../etc", .no_command = true },
	{ "throttled", TG_KIND_THROTTLE, "throttle" },
	{ "slice-timer", TG_KIND_TIMER, "hrtick" },
	{ "higher-priority", TG_KIND_TASK, "hog", "`taskset -pc 0 77`", .why = TG_WHY_PRIORITY },
	{ "not-preempted", TG_KIND_TASK, "hog", "preempt=full", .why = TG_WHY_NOT_PREEMPTED },
	{ "cpu-quota-timer", TG_KIND_TIMER, "sched_cfs_period_timer", "quota off CPU 3" },
	{ "rt-period-timer", TG_KIND_TIMER, "sched_rt_period_timer", "sched_rt_runtime_us=-1" },
	{ "deadline-timer", TG_KIND_TIMER, "dl_task_timer", "fair_server/cpu3",
	  .release = "6.12.9" },
	{ "deadline-timer", TG_KIND_TIMER, "dl_task_timer", "no SCHED_DEADLINE",
	  .release = "6.1.0" },
	{ "load-balancing", TG_KIND_SOFTIRQ, "SCHED", "isolcpus=nohz,domain,3",
	  .boot = "isolcpus=nohz,3" },
	{ "remote-wakeup", TG_KIND_IPI, "reschedule" },
	{ "stopper", TG_KIND_TASK, "migration/3", "affinity" },
	{ "softirq-thread", TG_KIND_TASK, "ksoftirqd/3" },
	{ "irq-thread", TG_KIND_TASK, "irq/24-eth0", "`echo 0 >/proc/irq/24/smp_affinity_list`" },
	{ "unbound-worker", TG_KIND_TASK, "kworker/u8:1", "workqueue/cpumask" },
	{ "bound-worker", TG_KIND_TASK, "kworker/3:1" },
	{ "idle-injection", TG_KIND_TASK, "idle_inject/3", "cooling" },
	{ "per-cpu-thread", TG_KIND_TASK, "osnoise/3", "cannot move" },
	{ "own-thread", TG_KIND_TASK, "a.out", "sched_setaffinity", .kin = true },
	{ "thp-collapse", TG_KIND_IPI, "flush_tlb_func", "`echo madvise", .comm = "khugepaged" },
	{ "thp-collapse", TG_KIND_IPI, "flush_tlb_func", "already limited", .comm = "khugepaged",
	  .boot = "transparent_hugepage=never" },
	{ "thp-collapse", TG_KIND_IPI, "flush_tlb_func", "`echo madvise", .comm = "khugepaged",
	  .boot = "transparent_hugepage=never", .warned = "thp" },
	{ "compaction", TG_KIND_IPI, "flush_tlb_func", "compaction_proactiveness=0",
	  .comm = "kcompactd0" },
	{ "compaction", TG_KIND_IPI, "flush_tlb_func", "mlockall", .comm = "kcompactd0",
	  .release = "5.4.0" },
	{ "reclaim", TG_KIND_IPI, "flush_tlb_func", "mlockall",
	  .path = "try_to_unmap_flush shrink_node kthread" },
	{ "ksm", TG_KIND_IPI, "flush_tlb_func", "ksm/run", .comm = "ksmd" },
	{ "numa-scan", TG_KIND_IPI, "flush_tlb_func", "numa_balancing=0",
	  .path = "change_protection task_numa_work" },
	{ "numa-balancing", TG_KIND_OTHER, "task_numa_work", "numa_balancing=0" },
	{ "tlb-protect", TG_KIND_IPI, "flush_tlb_func", "mprotect()", .within = "mprotect" },
	{ "tlb-fork", TG_KIND_IPI, "flush_tlb_func", "posix_spawn", .within = "clone" },
	{ "tlb-shootdown", TG_KIND_IPI, "flush_tlb_func", "unmap outside", .comm = "sibling",
	  .within = "munmap" },
	{ "tlb-shootdown", TG_KIND_IPI, "flush_tlb_func_remote", "unmap outside" },
	{ "page-table-sync", TG_KIND_IPI, "tlb_remove_table_smp_sync", "`echo madvise" },
	{ "kernel-tlb-flush", TG_KIND_IPI, "do_kernel_range_flush", "BPF" },
	{ "vmstat-refresh", TG_KIND_WORK, "refresh_vm_stats", "stat_refresh" },
	{ "vmstat", TG_KIND_WORK, "vmstat_update", "`sysctl vm.stat_interval=120`" },
	{ "vmstat", TG_KIND_WORK, "vmstat_update", "already rare; allocate", .passed = "vmstat" },
	{ "lru-drain", TG_KIND_WORK, "lru_add_drain_per_cpu", "touch all memory" },
	{ "memcg-drain", TG_KIND_WORK, "drain_local_stock", "cgroup_disable=memory" },
	{ "slab-flush", TG_KIND_WORK, "flush_cpu_slab", "module" },
	{ "buffer-heads", TG_KIND_IPI, "invalidate_bh_lru", "unmount" },
	{ "memory-thread", TG_KIND_TASK, "kswapd0", "`taskset -pc 0 77`" },
	{ "clocksource-watchdog", TG_KIND_TIMER, "clocksource_watchdog",
	  "boot with tsc=nowatchdog" },
	{ "clocksource-watchdog", TG_KIND_TIMER, "clocksource_watchdog", "boot with tsc=reliable",
	  .release = "4.19.0" },
	{ "clocksource-watchdog", TG_KIND_TIMER, "clocksource_watchdog",
	  "tsc=reliable is already set; another", .boot = "tsc=reliable" },
	{ "tsc-adjust", TG_KIND_TIMER, "tsc_sync_check_timer_fn", "boot with tsc=reliable",
	  .boot = "tsc=nowatchdog" },
	{ "mce-poll", TG_KIND_TIMER, "mce_timer_fn", "machinecheck0/check_interval" },
	{ "soft-watchdog", TG_KIND_TIMER, "watchdog_timer_fn", "watchdog_cpumask=0-2,4`",
	  .boot = "" },
	{ "perf-nmi", TG_KIND_NMI, "perf_event_nmi_handler", "nmi_watchdog=0`" },
	{ "perf-nmi", TG_KIND_NMI, "perf_event_nmi_handler", "already off; stop the profiler",
	  .passed = "nmi-watchdog" },
	{ "perf-sampling", TG_KIND_TIMER, "perf_swevent_hrtimer", "profiler" },
	{ "perf-multiplexing", TG_KIND_TIMER, "perf_mux_hrtimer_handler", "fewer events" },
	{ "perf-read", TG_KIND_IPI, "__perf_event_read", "after the run" },
	{ "trace-reader", TG_KIND_IRQ_WORK, "rb_wake_up_waiters", "tracegap record" },
	{ "code-patching", TG_KIND_IPI, "do_sync_core", "before the run" },
	{ "membarrier", TG_KIND_IPI, "ipi_mb", "another process" },
	{ "frequency-read", TG_KIND_IPI, "do_drv_read", "frequency of CPU 3" },
	{ "msr-access", TG_KIND_IPI, "__rdmsr_safe_on_cpu", "/dev/cpu/3" },
	{ "clock-step", TG_KIND_IPI, "retrigger_next_event", "slew" },
	{ "governor", TG_KIND_WORK, "dbs_work_handler", "cpu3/cpufreq/scaling_governor" },
	{ "thermal", TG_KIND_IRQ, "thermal_apic", "cooling" },
	{ "backlog-flush", TG_KIND_WORK, "flush_backlog", "rps_cpus" },
	{ "network", TG_KIND_SOFTIRQ, "NET_RX", "rps_cpus" },
	{ "managed-irq", TG_KIND_IRQ, "nvme0q4", "isolcpus=domain,managed_irq,3",
	  .boot = "isolcpus=3" },
	{ "managed-irq", TG_KIND_IRQ, "virtio1-req.0", "do no disk I/O from CPU 3",
	  .release = "5.4.0" },
	{ "block-io", TG_KIND_SOFTIRQ, "BLOCK", "tmpfs" },
	{ "interrupt-entropy", TG_KIND_TIMER, "mix_interrupt_randomness" },
	{ "unbound-work", TG_KIND_WORK, "wb_workfn", "`echo 17 >", .boot = "" },
	{ "delayed-work", TG_KIND_TIMER, "delayed_work_timer_fn" },
	{ "signal-timer", TG_KIND_TIMER, "it_real_fn", "disarm" },
	{ "sleep-timer", TG_KIND_TIMER, "hrtimer_wakeup", "spin" },
	{ "start-and-exit", TG_KIND_SYSCALL, "execve" },
	{ "clock-syscall", TG_KIND_SYSCALL, "clock_gettime", "CLOCK_MONOTONIC" },
	{ "sleep", TG_KIND_SYSCALL, "clock_nanosleep", "spin" },
	{ "futex", TG_KIND_SYSCALL, "futex", "lock" },
	{ "allocation", TG_KIND_SYSCALL, "brk", "mmap_max=0" },
	{ "output", TG_KIND_SYSCALL, "write", "in memory" },
	{ "page-fault", TG_KIND_FAULT, "page_fault", "mlockall" },
	{ "wakeup", TG_KIND_WAKEUP, "wakeup" },
	{ "wakeup", TG_KIND_WAKEUP, "wakeup", "cpu3/power", .warned = "idle-states" },
	{ "syscall", TG_KIND_SYSCALL, "NR 173", "out of the timed part" },
	{ "trap", TG_KIND_FAULT, "invalid_op", "instruction" },
	{ "nameless-task", TG_KIND_TASK, "pid 77", "taskset -pc 0 77" },
	{ "nameless-task", TG_KIND_TASK, "<...>", "taskset -pc 0 77" },
	{ "task", TG_KIND_TASK, "hog",
	  "isolcpus=domain,3, or move it off CPU 3 now: `taskset -pc 0 77`" },
	{ "task", TG_KIND_TASK, "a.out", "`taskset -pc 0 77`" },
	{ "task", TG_KIND_TASK, "hog", "move that task off CPU 0", .cpu_0 = true,
	  .no_command = true },
	{ "task", TG_KIND_TASK, "-a;`b` $(c)",
	  "already isolated; move that task off CPU 3: `taskset -pc 0 77`", .passed = "isolated" },
	{ "timer-interrupt", TG_KIND_TIMER, "local_timer" },
	{ "timer", TG_KIND_TIMER, "tcp_write_timer", "off CPU 3", .no_command = true },
	{ "timer", TG_KIND_TIMER, "tcp_write_timer", "timer_migration=1",
	  .warned = "timer-migration" },
	{ "device-irq", TG_KIND_IRQ, "eth$(0) {pid}",
	  "`echo 0 | tee /proc/irq/*/'eth$(0) {pid}'/../smp_affinity_list`" },
	{ "device-irq", TG_KIND_IRQ, "../eth0", "irqbalance", .no_command = true },
	{ "unnamed-ipi", TG_KIND_IPI, "call_function_single" },
	{ "ipi", TG_KIND_IPI, "some_function", "sender" },
	{ "irq-work", TG_KIND_IRQ_WORK, "wake_up_klogd_work_func", "tracer" },
	{ "softirq", TG_KIND_SOFTIRQ, "TASKLET" },
	{ "nmi", TG_KIND_NMI, "ghes_notify_nmi", "dmesg" },
	{ "work", TG_KIND_WORK, "some_function", "already set; this work is tied to CPU 3",
	  .passed = "workqueues" },
	{ "clocksource-watchdog", TG_KIND_IPI, "watchdog_check_skew_remote", "tsc=nowatchdog" },
	{ "slab-flush", TG_KIND_WORK, "flush_cpu_sheaves", "module" },
	{ "code-patching", TG_KIND_IPI, "do_nothing", "before the run" },
	{ "idle-state", TG_KIND_TIMER_DELAY, "idle",
	  "`echo 10 >/sys/devices/system/cpu/cpu3/power/" },
	{ "idle-state", TG_KIND_TIMER_DELAY, "idle", "hypervisor", .passed = "idle-states",
	  .no_command = true },
	{ "interrupts-off", TG_KIND_TIMER_DELAY, "hog", "`taskset -pc 0 77`" },
	{ "interrupts-off", TG_KIND_TIMER_DELAY, "kworker/3:1", "irqsoff", .no_command = true },
	{ "interrupts-off", TG_KIND_TIMER_DELAY, "migration/3", "irqsoff", .no_command = true },
	{ "task", TG_KIND_TASK, "hog", "under taskset -c 0", .exited = true, .no_command = true },
	{ "task", TG_KIND_TASK, "hog", "move it off", .pid = 9000002, .no_command = true },
	{ "critical-section", TG_KIND_SECTION, "_raw_spin_lock_irq", "PREEMPT_RT" },
	{ "context-switch", TG_KIND_SWITCH, "switch" },
	{ "priority-inversion", TG_KIND_WAIT, "wait", "PTHREAD_PRIO_INHERIT", .wait = TG_WAIT_FUTEX,
	  .inversion = true },
	{ "kernel-inversion", TG_KIND_WAIT, "wait", "raise the priority", .wait = TG_WAIT_MMAP_LOCK,
	  .inversion = true },
	{ "sleeping-holder", TG_KIND_WAIT, "wait", "while holding this lock",
	  .wait = TG_WAIT_PI_FUTEX, .doing = TG_DOING_WAITING, .held = true },
	{ "sleeping-holder", TG_KIND_WAIT, "wait", "if this is a lock", .wait = TG_WAIT_FUTEX,
	  .doing = TG_DOING_WAITING },
	{ "preempted-holder", TG_KIND_WAIT, "wait", "CPU of its own", .wait = TG_WAIT_FUTEX,
	  .doing = TG_DOING_PREEMPTED },
	{ "lock", TG_KIND_WAIT, "wait", "if this is a lock", .wait = TG_WAIT_FUTEX },
	{ "lock", TG_KIND_WAIT, "wait", "hold the lock for less", .wait = TG_WAIT_PI_FUTEX,
	  .held = true },
	{ "mmap-lock", TG_KIND_WAIT, "wait", "mappings", .wait = TG_WAIT_MMAP_LOCK },
	{ "kernel-lock", TG_KIND_WAIT, "wait", "do not share", .wait = TG_WAIT_LOCK },
	{ "major-fault", TG_KIND_WAIT, "wait", "mlockall", .wait = TG_WAIT_FAULT },
	{ "io-wait", TG_KIND_WAIT, "wait", "io_uring", .wait = TG_WAIT_IO },
	{ "vm-interrupt", TG_KIND_VM_EXIT, "EXTERNAL_INTERRUPT", "doctor -c 3" },
	{ "vm-halt", TG_KIND_VM_EXIT, "hlt", "idle=poll" },
	{ "vm-timer", TG_KIND_VM_EXIT, "MSR_WRITE", "nohz_full" },
	{ "vm-memory", TG_KIND_VM_EXIT, "npf", "huge pages" },
	{ "vm-device", TG_KIND_VM_EXIT, "io", "virtio" },
	{ "vm-spin", TG_KIND_VM_EXIT, "pause", "host CPU" },
	{ "vm-cpuid", TG_KIND_VM_EXIT, "CPUID", "LFENCE" },
	{ "vm-exit", TG_KIND_VM_EXIT, "XSETBV" },
	{ "hidden", TG_KIND_HIDDEN, "hidden", "tracegap doctor -c 3" },
};

static bool find(const struct example *example, struct tg_cure *cure)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	const char *check = example->passed ? example->passed : example->warned;
	struct tg_recording recording = {
		.boot_line = (char *)example->boot,
		.housekeeping = example->boot ? "0-2,4" : NULL,
		.cpus = &(struct tg_recorded_cpu){ .cpu = 3 },
		.cpu_count = 1,
		.checks = &(struct tg_recorded_check){ (char *)check,
						       example->passed ? "ok" : "warn" },
		.check_count = check != NULL,
		.known_tasks = &(struct tg_recorded_task){ .pid = 9 },
		.known_task_count = 1,
		.cgroups = &(struct tg_recorded_cgroup){ .quota_path = (char *)example->quota },
		.cgroup_count = 1,
	};
	struct tg_input input = {
		.kernel_release = example->release,
		.arch = example->arch,
		.recording = example->boot || check || example->quota ? &recording : NULL,
	};
	struct tg_sender_count sender = {
		.sender.known = true,
		.sender.direct.comm = tg_names_get(names, example->comm),
		.sender.direct.within = tg_names_get(names, example->within),
		.sender.direct.path = tg_names_get(names, example->path),
	};
	struct tg_cause causes[] = {
		{ example->kind, example->why, .in_program = example->kin,
		  .tasks = &(struct tg_task_share){ example->pid ? example->pid : 77,
						    .has_exited = example->exited },
		  .task_count = 1, .name = tg_names_get(names, example->name), .senders = &sender,
		  .sender_count = 1 },
		{ TG_KIND_TASK, .name = tg_names_get(names, "hog") },
	};
	struct tg_result result = {
		.cpu = example->cpu_0 ? 0 : 3,
		.comm = tg_names_get(names, "a.out"),
		.cpu_count = 1,
		.pid = 9,
		.functions = example->functions,
		.edges = example->markers ? TG_EDGES_VTIME : TG_EDGES_INFERRED,
		.causes = causes,
		.cause_count = example->shared ? 2 : 1,
		.tick_dependencies = &(struct tg_tally){ tg_names_get(names, example->dependency) },
		.tick_dependency_count = example->dependency != NULL,
	};
	struct tg_wait wait = {
		.type = example->wait,
		.inversion = example->inversion,
		.chain[0] = { .held = example->held, .doing = example->doing },
		.link_count = 1,
	};

	if (example->kind == TG_KIND_WAIT)
		return tg_cure_find_wait(&(struct tg_analysis){ &input }, &result, &wait, cure);
	return tg_cure_find(&(struct tg_analysis){ &input }, &result, causes, cure);
}

static void check_words(const struct example *example, const struct tg_cure *cure)
{
	TG_FREE char *text = tg_shell_inline(cure->text, cure->command);

	ck_assert_msg(strstr(text, example->words), "%s: %s", cure->id, text);
	ck_assert_msg(strlen(cure->text) <= MAX_TEXT, "%s: too long: %s", cure->id, text);
	ck_assert_msg(!strchr(cure->text, '`'), "%s: a command in the words", cure->id);
	ck_assert_msg(!example->no_command || !cure->command, "%s: %s", cure->id, text);
	ck_assert_msg(cure->risk || !strstr(text, "sched_rt_runtime_us"), "%s: no risk", cure->id);
}

START_TEST(each_example_gets_its_cure)
{
	for (const struct example *example = examples; example < examples + ARRAY_SIZE(examples);
	     example++) {
		struct tg_cure cure;

		ck_assert_msg(find(example, &cure) == (example->words != NULL), "%s", example->id);
		ck_assert_str_eq(cure.id, example->id);
		if (example->words)
			check_words(example, &cure);
		tg_cure_deinit(&cure);
	}
}
END_TEST

static void check_rule(const struct tg_cure_rule *rule)
{
	bool has_example = !rule->kinds;

	for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
		has_example |= strcmp(examples[i].id, rule->id) == 0;
	ck_assert_msg(has_example, "%s has no example", rule->id);
	ck_assert_msg(rule->title && rule->explanation, "%s", rule->id);
	ck_assert_msg(!rule->setting || tg_setting_find(rule->setting), "%s", rule->id);
	for (size_t i = 0; i < TG_REMEDIES && tg_is_remedy(&rule->remedies[i]); i++) {
		struct tg_remedy remedy = tg_rule_remedy(rule, i);

		ck_assert_msg(rule->cost && !strstr(remedy.text, "cure the"), "%s", rule->id);
		ck_assert_msg(!remedy.check || tg_setting_find(remedy.check), "%s", rule->id);
		ck_assert_msg(!rule->kinds || !remedy.check || remedy.already || remedy.boot ||
				      remedy.circumstances & TG_IF_WARNED,
			      "%s", rule->id);
	}
}

START_TEST(each_rule_is_whole_and_has_an_example)
{
	for (const struct tg_cure_group *const *group = tg_cure_groups; *group; group++) {
		for (size_t i = 0; i < (*group)->rule_count; i++)
			check_rule(&(*group)->rules[i]);
	}
}
END_TEST

START_TEST(a_mask_warns_where_the_other_cpus_are_unknown)
{
	struct tg_cure cure;

	find(&(struct example){ .kind = TG_KIND_WORK, .name = "wb_workfn" }, &cure);
	ck_assert_ptr_nonnull(strstr(cure.risk, "the trace does not show"));
	tg_cure_deinit(&cure);
	find(&(struct example){ .kind = TG_KIND_WORK, .name = "wb_workfn", .boot = "" }, &cure);
	ck_assert_ptr_null(cure.risk);
	tg_cure_deinit(&cure);
}
END_TEST

START_TEST(a_sleep_by_choice_has_no_cure)
{
	struct tg_cure cure;

	ck_assert(!find(&(struct example){ .kind = TG_KIND_WAIT, .wait = TG_WAIT_CHOICE }, &cure));
	ck_assert(!find(&(struct example){ .kind = TG_KIND_WAIT, .wait = TG_WAIT_CHILD }, &cure));
}
END_TEST

START_TEST(a_cause_without_a_name_is_looked_up)
{
	for (enum tg_kind kind = TG_KIND_OTHER + 1; kind < TG_KIND_WAIT; kind++) {
		struct tg_cure cure;

		find(&(struct example){ .kind = kind }, &cure);
		ck_assert_ptr_nonnull(cure.id);
		tg_cure_deinit(&cure);
	}
}
END_TEST

TG_SUITE(each_example_gets_its_cure, each_rule_is_whole_and_has_an_example,
	 a_mask_warns_where_the_other_cpus_are_unknown, a_sleep_by_choice_has_no_cure,
	 a_cause_without_a_name_is_looked_up)
