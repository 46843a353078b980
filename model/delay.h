/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a thread did not run when it could have: its late wake-ups, and what it waited for. */
#pragma once

#include "model/cause.h"

/* A wake-up is late above this, unless the user gives a limit. */
#define TG_LATE_NS (50 * TG_US)

/* One share of a wake-up. */
struct tg_part {
	enum tg_kind kind;
	const struct tg_name *name;
	int64_t total;
	uint32_t thread; /* whose name it bears, or 0 */
};

/* The longest stretch without a record in the task that was in the way, and what it had called. */
struct tg_holdup {
	const struct tg_name *function; /* NULL if the trace shows no such stretch */
	const struct tg_name *comm;
	int32_t pid;
	bool irqs_off;
	/* It ended just before the timer fired, and the trace does not say when that was due. */
	bool is_before;
	int64_t duration;
};

struct tg_wakeup {
	/* From when it was due until it ran. Both are TG_UNKNOWN in a trace without a clock. */
	struct tg_span span;
	int64_t duration;
	/* The trace ends first, or has no clock, so the duration is a lower bound. */
	bool is_partial;
	bool due_by_timer; /* else it counts from the wake-up event */
	int cpu; /* where it ran */
	struct tg_sender waker;
	struct tg_holdup holdup;
	struct tg_part *parts; /* in order of time; they sum to duration */
	size_t part_count;
};

struct tg_wakeups {
	int64_t count, late;
	int64_t limit; /* above which one is late */
	int64_t period; /* 0 unless those by a timer recur regularly */
	/* Cycles in which the work, its waits and the wake-up took longer than the period. */
	int64_t overruns;
	/* TG_UNKNOWN if count is 0. The first two are within 2 %. */
	int64_t median, p99, max;
	int64_t histogram[TG_HISTOGRAM_BUCKETS];
	struct tg_wakeup *longest; /* longest first */
	size_t listed;
	/* The parts of all late ones, most time first. */
	struct tg_cause *causes;
	size_t cause_count;
};

void tg_wakeups_deinit(struct tg_wakeups *wakeups);

enum tg_wait_type {
	TG_WAIT_UNKNOWN, /* the trace shows only the switch */
	TG_WAIT_CHOICE, /* a timer, poll, a pipe, a socket, a signal, or work for a kernel thread */
	TG_WAIT_CHILD, /* for a process or thread to end */
	TG_WAIT_FUTEX,
	TG_WAIT_PI_FUTEX,
	TG_WAIT_MMAP_LOCK,
	TG_WAIT_LOCK, /* another lock in the kernel */
	TG_WAIT_FAULT,
	TG_WAIT_IO,
	TG_WAIT_UNINTERRUPTIBLE, /* state D, and no sign of why */
	TG_WAIT_TYPES,
};

enum tg_blocked {
	TG_BLOCKED_NO,
	TG_BLOCKED_MAYBE, /* counts as yes */
	TG_BLOCKED_YES,
};

enum tg_blocked tg_wait_is_blocked(enum tg_wait_type type);

/* What a link of a chain did for most of the wait. */
enum tg_doing {
	TG_DOING_UNKNOWN,
	TG_DOING_RUNNING,
	TG_DOING_PREEMPTED,
	TG_DOING_WAITING, /* the next link ended that */
	TG_DOING_INTERRUPT, /* it is a handler, and no task */
};

struct tg_link {
	/* As it ended the wait before it. */
	struct tg_actor actor;
	/* The trace shows that it owned the lock. Otherwise it may only have signalled. */
	bool held;
	enum tg_doing doing;
	/* RUNNING: its syscall, or NULL. PREEMPTED: who ran instead. WAITING: what for. */
	const struct tg_name *what;
	int64_t duration; /* of that, within the wait; TG_UNKNOWN in an interrupt */
};

#define TG_MAX_LINKS 8
#define TG_MAX_CALLERS 3

/* A thread's waits of one name and type. */
struct tg_wait {
	const struct tg_name *name; /* "futex", "mmap_lock", "major fault", "I/O", or the syscall */
	enum tg_wait_type type;
	int64_t count, total, max;
	/* The part of those that lay in execve or exit. */
	int64_t startup_count, startup_total;
	/* Who ended them, most often first. A handler has TG_NO_PID, and its name as comm. */
	struct tg_task_share *wakers;
	size_t waker_count;
	struct tg_site *sites; /* in the program, most frequent first */
	size_t site_count;
	bool is_doubtful; /* threads that are idle by choice wait like this: no lock is in evidence
			   */

	/* The rest is about the longest outside execve and exit, if there is one. */
	int64_t steady_max;
	struct tg_span longest;
	int cpu; /* where it began */
	const struct tg_name *call; /* the syscall or fault that it was in, or NULL */
	const struct tg_name *stack; /* in the kernel, as in struct tg_actor; or NULL */
	bool spun; /* in the kernel, for at least half of it */
	/* A task of lower priority than the waiter kept the chain's last link from running. */
	bool inversion;
	struct tg_link chain[TG_MAX_LINKS];
	size_t link_count;
	/* The user stack above its site, innermost first. Return addresses, each with a count of 1.
	 */
	struct tg_site callers[TG_MAX_CALLERS];
	size_t caller_count;
};

/* Nothing is known of it but that the thread was away, so it counts as no loss. */
static inline bool tg_wait_is_blank(const struct tg_wait *wait)
{
	return wait->type == TG_WAIT_UNKNOWN && !wait->waker_count;
}
