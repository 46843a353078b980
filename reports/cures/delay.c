// SPDX-License-Identifier: GPL-2.0-or-later
/* What makes a wake-up late, and what a thread waits for. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "idle-state",
		.title = "slow exit from idle",
		.kinds = TG_KIND_BIT(TIMER_DELAY),
		.names = "idle",
		.related = "cpuidle_enter*|intel_idle|acpi_idle_enter",
		.explanation = "The timer fired late on an idle CPU. Leaving a deep idle state "
			       "takes up to a millisecond, and in a virtual machine the host has "
			       "to schedule the CPU first.",
		.sent_by = "the idle governor, which chose a deep state",
		.setting = "idle-states",
		.remedies[0] = { .changes_setting = true,
				 .already = "no deep idle state is enabled" },
		.remedies[1] = { "spin instead of sleeping, since firmware or a hypervisor is slow "
				 "to wake the CPU" },
		.cost = "More power, and less turbo headroom for other CPUs.",
	},
	{
		.id = "interrupts-off",
		.title = "timer held up",
		.kinds = TG_KIND_BIT(TIMER_DELAY),
		.explanation = "The timer fired late while a task ran. Either that task was in "
			       "the kernel with interrupts off, or firmware or a hypervisor had "
			       "stopped the CPU.",
		.setting = "other-tasks",
		.remedies
			[0] = { "find where that task has interrupts off (the irqsoff tracer shows "
				"it), or move it off CPU {cpu}",
				TG_MOVE_TASK, .circumstances = TG_IF_MOVABLE },
		.remedies
			[1] = { "find where that task has interrupts off; the irqsoff tracer shows it" },
		.cost = "The housekeeping CPUs carry it.",
	},
	{
		.id = "critical-section",
		.title = "section with interrupts or preemption off",
		.kinds = TG_KIND_BIT(SECTION),
		.related = "irqsoff|preemptoff|preemptirqsoff|"
			   "preempt_disable|local_irq_save|local_irq_disable",
		.explanation = "Kernel code ran with interrupts or preemption off, so nothing "
			       "that woke on this CPU could run until it ended.",
		.sent_by = "kernel code that takes a spin lock or disables interrupts",
		.remedies
			[0] = { "keep the task that enters this code off CPU {cpu}, or shorten the "
				"section; PREEMPT_RT makes most spin locks preemptible" },
		.cost = "A change to the kernel or a driver, or fewer CPUs for that task.",
	},
	{
		.id = "context-switch",
		.title = "context switch",
		.kinds = TG_KIND_BIT(SWITCH),
		.related = "sched_switch|__schedule|finish_task_switch",
		.explanation = "The time from the switch until the thread's first record. Each "
			       "wake-up pays it, and only not sleeping avoids it.",
		.sent_by = "the scheduler",
	},
	{
		.id = "priority-inversion",
		.title = "priority inversion",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(FUTEX),
		.circumstances = TG_IF_INVERSION,
		.related = "sched_pi_setprio",
		.explanation = "The thread waited for a task that could not run, because a third "
			       "one, of lower priority than the waiter, had its CPU.",
		.sent_by = "a task of middle priority on the CPU of the lock's holder",
		.remedies[0] = { "make the mutex inherit priority, with "
				 "pthread_mutexattr_setprotocol() and PTHREAD_PRIO_INHERIT" },
		.cost = "A contended lock always enters the kernel.",
	},
	{
		.id = "kernel-inversion",
		.title = "priority inversion",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(PI_FUTEX) | TG_WAIT_BIT(MMAP_LOCK) | TG_WAIT_BIT(LOCK),
		.circumstances = TG_IF_INVERSION,
		.explanation = "The thread waited for a task that a third one, of lower priority "
			       "than the waiter, kept from running. The waiter's priority did not "
			       "reach that far.",
		.remedies[0] = { "raise the priority of the task that is waited for, or give it a "
				 "CPU that the third task does not use" },
		.cost = "The third task waits instead.",
	},
	{
		.id = "sleeping-holder",
		.title = "lock held across a sleep",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(FUTEX) | TG_WAIT_BIT(PI_FUTEX),
		.circumstances = TG_IF_WAKER_SLEPT,
		.explanation = "The task that ended the wait was itself asleep for most of it.",
		.remedies[0] = { "do not sleep or do I/O while holding this lock; priority "
				 "inheritance would not help, as the holder sleeps",
				 .circumstances = TG_IF_HELD },
		.remedies[1] = { "if this is a lock, do not sleep or do I/O while holding it; "
				 "priority inheritance would not help, as the holder sleeps" },
		.cost = "The locked data may have to be copied.",
	},
	{
		.id = "preempted-holder",
		.title = "waker kept from running",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(FUTEX) | TG_WAIT_BIT(PI_FUTEX),
		.circumstances = TG_IF_WAKER_PREEMPTED,
		.explanation = "The task that ended the wait spent most of it waiting for a CPU.",
		.remedies[0] = { "give the task that is waited for a CPU of its own, or a priority "
				 "above what ran instead of it" },
		.cost = "More CPUs, or a longer wait for the other task.",
	},
	{
		.id = "lock",
		.title = "contended lock",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(FUTEX) | TG_WAIT_BIT(PI_FUTEX),
		.related = "futex_wait*|futex_lock_pi",
		.explanation = "The thread waited on a futex, which is a mutex, a condition "
			       "variable or a semaphore, until another one released or signalled "
			       "it.",
		.sent_by = "the thread that holds the lock",
		.remedies
			[0] = { "hold the lock for less time: do the long work outside it, or hand "
				"data over through a lock-free queue",
				.circumstances = TG_IF_HELD },
		.remedies[1] = { "if this is a lock, hold it for less time, or use a lock-free "
				 "queue; a wait on a condition variable needs no cure" },
		.cost = "The locked data may have to be copied.",
	},
	{
		.id = "mmap-lock",
		.title = "contended address space",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(MMAP_LOCK),
		.related = "mmap_lock|mmap_sem",
		.explanation = "All threads of a process share one mmap_lock. mmap(), munmap(), "
			       "mprotect(), mlock() and fork() hold it while others need it for "
			       "the same calls or for a page fault.",
		.sent_by = "another thread of the process that changes its mappings",
		.remedies[0] = { "map, lock and touch memory before the timed part, or move the "
				 "thread that changes mappings to another process" },
		.cost = "More memory, held for longer.",
	},
	{
		.id = "kernel-lock",
		.title = "contended kernel lock",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(LOCK),
		.related = "contention_begin|contention_end|rwsem_down_*_slowpath|"
			   "__mutex_lock*|*queued_spin_lock_slowpath|rt_mutex_slowlock*",
		.explanation = "In a syscall or fault, the thread needed a kernel lock that "
			       "another task had.",
		.sent_by = "the task that holds the lock",
		.remedies
			[0] = { "keep this call out of the timed thread, or do not share its file, "
				"socket or device with the task that ended the wait" },
		.cost = "None.",
	},
	{
		.id = "major-fault",
		.title = "major fault",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(FAULT),
		.related = "filemap_fault|do_swap_page",
		.explanation = "The thread touched a page that was not in memory, and slept until "
			       "it had been read from a file or from swap.",
		.sent_by = "the program itself",
		.remedies[0] = { "call mlockall(MCL_CURRENT | MCL_FUTURE) at the start, or map the "
				 "file with MAP_POPULATE and mlock() it" },
		.cost = "Locked memory needs RLIMIT_MEMLOCK, and is lost to others.",
	},
	{
		.id = "io-wait",
		.title = "wait for I/O",
		.kinds = TG_KIND_BIT(WAIT),
		.waits = TG_WAIT_BIT(IO),
		.related = "io_schedule*",
		.explanation = "The thread slept until a disk had answered.",
		.sent_by = "the program itself",
		.remedies[0] = { "hand the I/O to another thread or to io_uring, and read what the "
				 "timed part needs before it starts" },
		.cost = "Buffers, and data that reaches the disk later.",
	},
};

TG_CURE_GROUP(tg_delay_cures, "Late wake-ups and waits", rules);
