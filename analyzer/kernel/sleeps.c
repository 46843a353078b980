// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/kernel/sleeps.h"

#include "analyzer/kernel/match.h"

static const char *const calls[] = {
	[TG_CALL_TIMER] = "nanosleep clock_nanosleep*",
	[TG_CALL_POLL] = ("poll ppoll* select _newselect pselect6* epoll_wait epoll_pwait* pause "
			  "rt_sigtimedwait* rt_sigsuspend"),
	[TG_CALL_PIN] = "sched_setaffinity",
	[TG_CALL_FUTEX] = "futex*",
	/* vfork() sleeps until the child has called exec. */
	[TG_CALL_CHILD] = "wait4 waitid waitpid vfork clone clone3",
	[TG_CALL_FILE_LOCK] = "flock fcntl*",
	[TG_CALL_MM] = ("mmap* munmap mprotect pkey_mprotect mremap brk madvise mlock* munlock* "
			"mbind move_pages fork"),
	[TG_CALL_EXEC] = "execve*",
	[TG_CALL_EXIT] = "exit exit_group",
};

static const struct {
	enum tg_stack_sign sign;
	const char *patterns;
} signs[] = {
	{ TG_IN_IO, "io_schedule* submit_bio_wait blk_io_schedule" },
	{ TG_IN_PI_FUTEX, "futex_lock_pi" },
	{ TG_IN_MMAP_LOCK, "mmap_read_lock* mmap_write_lock* lock_mm_and_find_vma" },
	{ TG_IN_LOCK, "rwsem_down_* __mutex_lock* rt_mutex_slowlock* rtlock_slowlock* "
		      "schedule_rtlock percpu_rwsem_wait __down_common" },
};

enum tg_call_class tg_call_class(const struct tg_name *syscall)
{
	if (strncmp(syscall->text, "NR ", 3) == 0)
		return TG_CALL_NUMBER;
	for (enum tg_call_class class = TG_CALL_TIMER; class < ARRAY_SIZE(calls); class ++)
		if (tg_match(calls[class], syscall->text))
			return class;
	return TG_CALL_OTHER;
}

unsigned int tg_stack_signs(const struct tg_name *stack)
{
	TG_FREE char *functions = tg_strdup(stack->text);
	unsigned int found = 0;

	for (char *rest = functions; rest;) {
		const char *function = strsep(&rest, " ");

		for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
			found |= tg_match(signs[i].patterns, function) ? signs[i].sign : 0;
	}
	return found;
}
