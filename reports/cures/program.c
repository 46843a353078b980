// SPDX-License-Identifier: GPL-2.0-or-later
/* What the target asks of the kernel itself. */
#include "reports/cures/rules.h"

static const struct tg_cure_rule rules[] = {
	{
		.id = "signal-timer",
		.title = "interval timer",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "it_real_fn|posix_timer_fn|timerfd_tmrproc",
		.explanation = "A timer from setitimer(), alarm(), timer_create() or timerfd "
			       "fires on the CPU that armed it.",
		.remedies[0] = { "disarm the timer for the timed part, or arm it from a thread on "
				 "another CPU" },
		.cost = "None.",
	},
	{
		.id = "sleep-timer",
		.title = "end of a sleep",
		.kinds = TG_KIND_BIT(TIMER),
		.names = "hrtimer_wakeup|process_timeout",
		.related = "get_nohz_timer_target",
		.explanation = "A task went to sleep on this CPU, and its timer fired here.",
		.sent_by = "a task that went to sleep",
		.remedies[0] = { "spin instead of sleeping in the timed part, and keep other "
				 "tasks that sleep off CPU {cpu}" },
		.cost = "Spinning keeps the CPU busy.",
	},
	{
		.id = "start-and-exit",
		.title = "start or exit",
		.kinds = TG_KIND_BIT(SYSCALL),
		.names = "execve|execveat|exit|exit_group",
		.explanation = "Loading a program and tearing it down are part of a trace that "
			       "covers the whole run. They matter only if you time the whole "
			       "process.",
	},
	{
		.id = "clock-syscall",
		.title = "clock outside the vDSO",
		.kinds = TG_KIND_BIT(SYSCALL),
		.names = "clock_gettime*|gettimeofday|time",
		.explanation = "Reading the time enters the kernel for CPU-time clocks, and for "
			       "any clock if the vDSO cannot read the clocksource.",
		.remedies[0] = { "read CLOCK_MONOTONIC through libc; if it does, check the "
				 "clocksource",
				 .command = "tracegap doctor", .check = "clocksource",
				 .already = "the clocksource already suits the vDSO" },
		.remedies[1] = { "read CLOCK_MONOTONIC through libc, not a CPU-time clock" },
		.cost = "None.",
	},
	{
		.id = "sleep",
		.title = "sleep or wait",
		.kinds = TG_KIND_BIT(SYSCALL),
		.names = "nanosleep|clock_nanosleep*|sched_yield|poll|ppoll|select|pselect6|"
			 "epoll_*wait*",
		.explanation = "The program gave up the CPU, and coming back takes a varying "
			       "time.",
		.remedies[0] = { "spin or poll in the timed part instead of sleeping" },
		.cost = "Spinning keeps the CPU busy.",
	},
	{
		.id = "futex",
		.title = "contended lock",
		.kinds = TG_KIND_BIT(SYSCALL),
		.names = "futex*",
		.explanation = "A lock or condition variable had to wait for another thread, or "
			       "to wake one.",
		.remedies[0] = { "share no lock with other threads in the timed part, or use a "
				 "spin lock or a lock-free queue" },
		.cost = "Spinning keeps the CPU busy.",
	},
	{
		.id = "allocation",
		.title = "memory allocation",
		.kinds = TG_KIND_BIT(SYSCALL),
		.names = "mmap|mmap2|munmap|mremap|brk|madvise",
		.explanation = "The program or its allocator got memory from the kernel, or gave "
			       "it back.",
		.remedies
			[0] = { "allocate before the timed part; for malloc(), set "
				"GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=-1" },
		.cost = "The process keeps the memory that it frees.",
	},
	{
		.id = "output",
		.title = "output",
		.kinds = TG_KIND_BIT(SYSCALL),
		.names = "write|writev|pwrite64|fsync|fdatasync",
		.explanation = "The program wrote to a file, pipe or terminal.",
		.remedies[0] = { "keep results in memory, and write them after the timed part" },
		.cost = "Memory for the results.",
	},
	{
		.id = "page-fault",
		.title = "page fault",
		.kinds = TG_KIND_BIT(FAULT),
		.names = "page_fault",
		.related = "page_fault_user|page_fault_kernel|handle_mm_fault|exc_page_fault|"
			   "do_user_addr_fault|"
			   "mlockall|MCL_CURRENT|MCL_FUTURE|RLIMIT_MEMLOCK",
		.explanation = "The first touch of a page, a write after fork(), or a page that "
			       "was reclaimed enters the kernel.",
		.sent_by = "the program itself",
		.remedies[0] = { "call mlockall(MCL_CURRENT | MCL_FUTURE), and touch the stack "
				 "and heap before the timed part" },
		.cost = "Locked memory needs RLIMIT_MEMLOCK, and a later fork() brings the faults "
			"back.",
	},
	{
		.id = "wakeup",
		.title = "wake-up latency",
		.kinds = TG_KIND_BIT(WAKEUP),
		.explanation = "What is left of a wake-up when all that the trace shows is taken "
			       "out: the CPU leaves its idle state, and the scheduler picks the "
			       "program.",
		.setting = "idle-states",
		.remedies[0] = { .changes_setting = true, .circumstances = TG_IF_WARNED },
		.cost = "More power, and less turbo headroom for other CPUs.",
	},
};

TG_CURE_GROUP(tg_program_cures, "The program's own doing", rules);
