// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/setting.h"

#include <string.h>

/* A file with the value that cures it, which comes first among the good ones. */
#define SWITCH(file, name, cure, also_good) \
	.path = (file), .label = name, .value = (cure), .good = cure also_good
#define SYSCTL(folder, name, cure, also_good) \
	SWITCH("/proc/sys/" folder "/" name, folder "." name, cure, also_good)

#define STARVES "a real-time spinner then starves the CPU's kworkers, which can hang the machine"
#define BLOCKS "; the write hangs while a real-time task starves a CPU"

const struct tg_setting tg_settings[] = {
	{ "housekeeping", .harm = "CPU 0 keeps time for the others, and cannot be set apart",
	  .change = "run the program on CPU {cpus}" },
	{ "nohz-full", TG_BY_REBOOT, .harm = "the tick interrupts a CPU that is not in nohz_full",
	  .change = "boot with {boot}", .boot = "nohz_full={cpus}" },
	{ "isolated", TG_BY_REBOOT, .harm = "the scheduler may move any task to the CPU",
	  .change = "boot with {boot}", .boot = "isolcpus=domain,{cpus}" },
	{ "other-tasks", TG_BY_TASKS, .harm = "a task that is allowed on the CPU takes its turn",
	  .change = "move other tasks off CPU {cpus}" },
	{ "cpu-quota",
	  .harm = "a cgroup that has used its CPU quota is stopped until the next period",
	  .change = "lift the quota", .value = "max",
	  .risk = "the limit no longer protects others from this cgroup" },
	{ "irq-affinity", TG_BY_IRQS, .harm = "a device's interrupts may go to the CPU",
	  .change = "move interrupts off CPU {cpus}", .value = "{mask}",
	  .switch_path = TG_DEFAULT_IRQ_MASK },
	{ "irqbalance", .harm = "irqbalance moves interrupts back to the CPU",
	  .change = "stop irqbalance", .command = "systemctl stop irqbalance" },
	{ "managed-irqs", TG_BY_REBOOT, .harm = "the kernel spreads a disk's queues over all CPUs",
	  .change = "boot with {boot}", .boot = "isolcpus=managed_irq,{cpus}" },
	{ "clocksource", .path = "/sys/devices/system/clocksource/clocksource0/current_clocksource",
	  .label = "the clocksource",
	  .good = "tsc|kvm-clock|xen|hyperv_clocksource_tsc_page|arch_sys_counter|timebase|tod|"
		  "riscv_clocksource",
	  .harm = "clock_gettime() leaves the vDSO for a syscall, or is coarse",
	  .change = "dmesg says why the kernel gave up a better one; on x86, tsc=reliable "
		    "overrules it",
	  .risk = "times are wrong if the TSC really drifts" },
	{ "governor", TG_BY_FILE,
	  SWITCH(TG_CPU_DIR "/cpu{cpu}/cpufreq/scaling_governor", "the governor", "performance",
		 "|userspace"),
	  .harm = "the clock follows the load", .change = "hold the clock of CPU {cpus} steady",
	  .waits = true },
	{ "turbo", TG_BY_FILE, .harm = "the clock varies with heat and the other CPUs' load",
	  .change = "turn turbo off" },
	{ "smt", .harm = "whatever runs on the same core slows the CPU",
	  .change = "take the sibling off line", .value = "0",
	  .switch_path = TG_CPU_DIR "/cpu{cpu}/online",
	  .risk = "all CPUs stop for a moment, and a task that is pinned to the sibling loses its "
		  "affinity" },
	{ "hypervisor", .harm = "no trace shows what the host takes from a virtual machine",
	  .change = "pin and isolate the vCPU threads on the host, or use bare metal" },
	{ "power", .harm = "on battery, firmware may lower the clock",
	  .change = "plug the machine in" },
	{ "thermal", .path = TG_CPU_DIR "/cpu{cpu}/thermal_throttle/core_throttle_count",
	  .label = "core_throttle_count", .good = "0", .harm = "heat has slowed the CPU since boot",
	  .change = "if the count rises during a run, improve the cooling or lower the frequency" },
	{ "workqueues", TG_BY_FILE, .harm = "unbound kernel work may run on the CPU",
	  .change = "keep unbound work off CPU {cpus}", .value = "{mask}",
	  .switch_path = TG_WORKQUEUE_MASK },
	{ "rcu-offload", TG_BY_REBOOT, .harm = "RCU callbacks run on the CPU that queued them",
	  .change = "boot with {boot}, which nohz_full= implies", .boot = "rcu_nocbs={cpus}" },
	{ "numa-balancing", TG_BY_FILE, SYSCTL("kernel", "numa_balancing", "0", ""),
	  .harm = "scans unmap the program's pages", .change = "turn NUMA balancing off",
	  .boot = "numa_balancing=disable" },
	{ "thp", TG_BY_FILE,
	  SWITCH("/sys/kernel/mm/transparent_hugepage/enabled", "transparent_hugepage", "madvise",
		 "|never"),
	  .harm = "khugepaged interrupts CPUs to merge pages",
	  .change = "give huge pages only to programs that ask",
	  .boot = "transparent_hugepage=madvise" },
	{ "swap", .harm = "the program's pages may be swapped out",
	  .change = "call mlockall() in the program, or turn swap off", .command = "swapoff -a",
	  .risk = "all that is in swap is read back, which can use up the memory" },
	{ "ksm", TG_BY_FILE, SWITCH("/sys/kernel/mm/ksm/run", "ksm/run", "0", "|2"),
	  .harm = "ksmd write-protects and merges pages", .change = "stop merging pages" },
	{ "watchdog", TG_BY_FILE, .path = "/proc/sys/kernel/watchdog", .label = "kernel.watchdog",
	  .good = "0", .harm = "a timer fires every 4 seconds",
	  .change = "take CPU {cpus} out of the watchdog's mask", .value = "{others}",
	  .switch_path = "/proc/sys/kernel/watchdog_cpumask", .boot = "nosoftlockup",
	  .risk = "a lockup there goes unreported" BLOCKS, .waits = true },
	{ "nmi-watchdog", TG_BY_FILE, SYSCTL("kernel", "nmi_watchdog", "0", ""),
	  .harm = "it sends NMIs, and occupies a counter", .change = "turn the NMI watchdog off",
	  .boot = "nmi_watchdog=0", .risk = "a hard lockup goes unreported" BLOCKS, .waits = true },
	{ "tsc-watchdog", TG_BY_REBOOT, .harm = "the TSC is checked on each CPU in turn",
	  .change = "boot with {boot}", .boot = "tsc=nowatchdog",
	  .risk = "a drifting clock goes unnoticed" },
	{ "idle-states", TG_BY_FILE, .harm = "a CPU is slow to leave a deep idle state",
	  .change = "keep CPU {cpus} out of deep idle states", .value = "10",
	  .switch_path = TG_CPU_DIR "/cpu{cpu}/power/pm_qos_resume_latency_us" },
	{ "timer-migration", TG_BY_FILE, SYSCTL("kernel", "timer_migration", "1", ""),
	  .harm = "timers stay on the CPU that armed them",
	  .change = "let timers move to other CPUs" },
	{ "vmstat", TG_BY_FILE, SYSCTL("vm", "stat_interval", "120", "|[1-9][0-9]*"),
	  .harm = "a kworker sums memory counters that often",
	  .change = "sum the memory counters only every 2 minutes" },
	{ "compaction", TG_BY_FILE, SYSCTL("vm", "compaction_proactiveness", "0", ""),
	  .harm = "kcompactd may move the program's pages",
	  .change = "turn proactive compaction off" },
	{ "rcu-expedited", TG_BY_FILE, SWITCH("/sys/kernel/rcu_normal", "rcu_normal", "1", ""),
	  .harm = "mounts and network changes send IPIs",
	  .change = "have RCU wait instead of sending IPIs", .boot = "rcupdate.rcu_normal=1" },
	{ "mce-poll", TG_BY_FILE,
	  SWITCH("/sys/devices/system/machinecheck/machinecheck0/check_interval", "check_interval",
		 "0", ""),
	  .harm = "a timer polls for hardware errors", .change = "stop polling for machine checks",
	  .boot = "mce=ignore_ce",
	  .risk = "corrected errors, an early sign of failing memory, go unseen on all CPUs" },
	{ "rt-throttling", TG_BY_FILE, SYSCTL("kernel", "sched_rt_runtime_us", "-1", ""),
	  .harm = "a real-time program may be stopped each second",
	  .change = "turn RT throttling off", .risk = STARVES },
	/* While the sysctl limits bandwidth, this write can fail with EBUSY. */
	{ "fair-server", TG_BY_FILE,
	  SWITCH("/sys/kernel/debug/sched/fair_server/cpu{cpu}/runtime",
		 "the fair server's runtime", "0", ""),
	  .harm = "normal tasks can displace a real-time program",
	  .change = "turn off the fair server of CPU {cpus}", .after = "rt-throttling",
	  .risk = STARVES },
	{ "aslr", .path = "/proc/sys/kernel/randomize_va_space",
	  .harm = "a random memory layout varies speed between runs, and a fixed one may bias it",
	  .change = "to compare, start the program under setarch -R" },
	{ "tracing", .harm = "without access to tracefs, no cause can be named",
	  .change = "run tracegap record as root, outside any container" },
	{ "function-tracer", SYSCTL("kernel", "ftrace_enabled", "1", ""),
	  .harm = "the function tracer records nothing", .change = "allow it" },
	{ "kernel-symbols", SYSCTL("kernel", "kptr_restrict", "1", "|0"),
	  .harm = "even root cannot name the functions in a recording",
	  .change = "let root see kernel addresses",
	  .risk = "whoever has CAP_SYSLOG can learn where the kernel lies in memory" },
};

const size_t tg_setting_count = ARRAY_SIZE(tg_settings);

const struct tg_setting *tg_setting_find(const char *id)
{
	for (size_t i = 0; id && i < ARRAY_SIZE(tg_settings); i++) {
		if (strcmp(tg_settings[i].id, id) == 0)
			return &tg_settings[i];
	}
	return NULL;
}
