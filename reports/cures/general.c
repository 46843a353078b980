// SPDX-License-Identifier: GPL-2.0-or-later
/* What to try where no more specific rule matches. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "syscall",
		.title = "system call",
		.kinds = TG_KIND_BIT(SYSCALL),
		.related = "sys_enter|sys_exit|do_syscall_64",
		.explanation = "The program entered the kernel itself.",
		.sent_by = "the program itself",
		.remedies[0] = { "move the call out of the timed part" },
		.cost = "None.",
	},
	{
		.id = "trap",
		.title = "CPU exception",
		.kinds = TG_KIND_BIT(FAULT),
		.explanation = "An instruction of the program trapped into the kernel.",
		.remedies[0] = { "find the instruction, and keep it out of the timed part" },
		.cost = "None.",
	},
	{
		.id = "nameless-task",
		.title = "competing task",
		.kinds = TG_KIND_BIT(TASK),
		.names = "<...>|pid [0-9]*",
		.explanation = "Another task took its turn on this CPU, and the trace has lost "
			       "its name.",
		.setting = "other-tasks",
		.remedies[0] = { "move it off CPU {cpu}", TG_MOVE_TASK },
		.cost = "The housekeeping CPUs carry it.",
	},
	{
		.id = "task",
		.title = "competing task",
		.kinds = TG_KIND_BIT(TASK),
		.explanation = "Another task was allowed on this CPU and took its turn.",
		.setting = "other-tasks",
		.remedies[0] = { "that task has exited; next time keep it off CPU {cpu}, by "
				 "starting it under taskset -c {others}",
				 .circumstances = TG_IF_EXITED },
		.remedies[1] = { "pin the thread to CPU {cpu}, and move that task off it",
				 TG_MOVE_TASK, .circumstances = TG_IF_UNPINNED },
		.remedies[2] = { "boot with {boot}, or move it off CPU {cpu} now", TG_MOVE_TASK,
				 .boot = "isolcpus=domain,{cpu}", .check = "isolated",
				 .already = "the CPU is already isolated" },
		.remedies[3] = { "move that task off CPU {cpu}", TG_MOVE_TASK },
		.cost = "The housekeeping CPUs carry it.",
	},
	{
		.id = "timer-interrupt",
		.title = "timer interrupt",
		.kinds = TG_KIND_BIT(TIMER) | TG_KIND_BIT(SOFTIRQ) | TG_KIND_BIT(IRQ),
		.names =
			"local_timer|arch_timer|hyperv_stimer0|timer[0-9]*|TIMER|HRTIMER|run_timer_softirq",
		.related = "apic_timer_interrupt|hrtimer_interrupt|LOC",
		.explanation = "The CPU's timer fired, and the trace does not show for whom. It "
			       "is most often the tick; tracegap record names the timer.",
		.sent_by = "the CPU's own timer",
		.setting = "nohz-full",
	},
	{
		.id = "timer",
		.title = "kernel timer",
		.kinds = TG_KIND_BIT(TIMER),
		.related = "hrtimer_start|hrtimer_expire|timer_start|timer_expire",
		.explanation = "A timer usually fires on the CPU that armed it, even long after "
			       "that code has left.",
		.sent_by = "code that ran on this CPU earlier",
		.setting = "timer-migration",
		.remedies[0] = { "keep whoever arms it off CPU {cpu}, and let timers move",
				 .changes_setting = true, .circumstances = TG_IF_WARNED },
		.remedies[1] = { "keep whoever arms it off CPU {cpu}" },
		.cost = "Timers that are pinned to the CPU stay.",
	},
	{
		.id = "device-handler",
		.title = "device interrupt",
		.kinds = TG_KIND_BIT(IRQ),
		.circumstances = TG_IF_ONLY_FUNCTIONS,
		.explanation =
			"A device's interrupt is routed to this CPU. The trace names only the "
			"driver's function.",
		.setting = "irq-affinity",
		.remedies[0] = { "move the interrupt that counts up for CPU {cpu} in "
				 "/proc/interrupts; this lists those that may go there",
				 .command = "tracegap doctor -c {cpu}" },
		.cost = "The housekeeping CPUs take the interrupt.",
	},
	{
		.id = "device-irq",
		.title = "device interrupt",
		.kinds = TG_KIND_BIT(IRQ),
		.related = "irq_handler|smp_affinity|smp_affinity_list|"
			   "effective_affinity_list|irqaffinity|"
			   "write_irq_affinity",
		.explanation = "A device's interrupt is routed to this CPU.",
		.sent_by = "the device, by the affinity that the kernel or irqbalance gave it",
		.setting = "irq-affinity",
		/* The folder is a pattern, which sh does not expand after a ">". */
		.remedies[0] = { "move it off CPU {cpu}, and keep irqbalance from moving it back",
				 .command =
					 "echo {others} | tee /proc/irq/{irq}/smp_affinity_list" },
		.cost = "The housekeeping CPUs take the interrupt.",
	},
	{
		.id = "unnamed-ipi",
		.title = "cross-CPU call",
		.kinds = TG_KIND_BIT(IPI),
		.names = "call_function*|Function call interrupts|IPI",
		.related = "csd_function|csd_queue_cpu|ipi_send_cpu|ipi_send_cpumask|"
			   "smp_call_function*|generic_smp_call_function_single_interrupt|"
			   "on_each_cpu*|CAL",
		.explanation = "Another CPU had this one run a function, and the trace does not "
			       "show which. tracegap record names it and its sender, given the "
			       "function tracer or Linux 6.5.",
		.sent_by = "any kernel code on another CPU",
	},
	{
		.id = "ipi",
		.title = "cross-CPU call",
		.kinds = TG_KIND_BIT(IPI),
		.explanation = "Another CPU had this one run a function.",
		.remedies[0] = { "keep the sender from doing this during a run; no affinity "
				 "setting holds back an IPI" },
		.cost = "None.",
	},
	{
		.id = "unnamed-irq-work",
		.title = "deferred interrupt work",
		.kinds = TG_KIND_BIT(IRQ_WORK),
		.names = "irq_work",
		.explanation = "The trace does not show which work this was. On a tickless CPU it "
			       "is most often the kick that restarts the tick.",
	},
	{
		.id = "irq-work",
		.title = "deferred interrupt work",
		.kinds = TG_KIND_BIT(IRQ_WORK),
		.explanation = "Code that could not do something at once, such as printk() or a "
			       "tracer, raised an interrupt to finish it.",
		.remedies[0] = { "stop the tracer, profiler or source of kernel messages that is "
				 "active on CPU {cpu}" },
		.cost = "None.",
	},
	{
		.id = "softirq",
		.title = "softirq",
		.kinds = TG_KIND_BIT(SOFTIRQ),
		.explanation = "An interrupt or syscall on this CPU left work to be done "
			       "afterwards.",
	},
	{
		.id = "nmi",
		.title = "non-maskable interrupt",
		.kinds = TG_KIND_BIT(NMI),
		.related = "nmi_handler",
		.explanation = "Firmware, a watchdog or a request for backtraces raised an NMI.",
		.sent_by = "firmware, a watchdog or a request for backtraces",
		.remedies[0] = { "look in dmesg for hardware errors and backtraces, and in the "
				 "firmware settings for a watchdog" },
		.cost = "None.",
	},
	{
		.id = "work",
		.title = "kernel work item",
		.kinds = TG_KIND_BIT(WORK),
		.explanation = "Unbound work follows the workqueue mask. Work that is queued on "
			       "or for one CPU stays there.",
		.setting = "workqueues",
		.remedies[0] = { "idle the driver or sender that queues it or, if the work is "
				 "unbound, keep it off CPU {cpu}",
				 .changes_setting = true,
				 .already = "the workqueue mask is already set" },
		.remedies
			[1] = { "this work is tied to CPU {cpu}, so idle the driver or sender that "
				"queues it" },
		.cost = "The housekeeping CPUs do the work, or the device is out of use.",
	},
	{
		.id = "hidden",
		.title = "stall below the kernel",
		.kinds = TG_KIND_BIT(HIDDEN),
		.explanation = "The CPU stopped with no kernel record: a frequency change, "
			       "firmware (SMI), a hypervisor or an SMT sibling.",
		.remedies[0] = { "check turbo, the SMT sibling and the hypervisor, then change one "
				 "at a time and run again",
				 .command = "tracegap doctor -c {cpu}" },
		.cost = "A lower peak speed, or fewer CPUs.",
	},
};

TG_CURE_GROUP(tg_general_cures, "Everything else of a kind", rules);
