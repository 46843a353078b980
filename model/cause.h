/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What can take time from a task, and who set it off. */
#pragma once

#include "core/name.h"
#include "model/span.h"

enum tg_kind {
	TG_KIND_OTHER,
	TG_KIND_SYSCALL,
	TG_KIND_FAULT,
	TG_KIND_WAKEUP,
	TG_KIND_TICK,
	TG_KIND_TIMER,
	TG_KIND_IPI,
	TG_KIND_IRQ,
	TG_KIND_IRQ_WORK,
	TG_KIND_SOFTIRQ,
	TG_KIND_NMI,
	TG_KIND_WORK,
	TG_KIND_TASK,
	TG_KIND_THROTTLE,
	TG_KIND_HIDDEN,
	TG_KIND_VM_EXIT,
	TG_KIND_SECTION, /* with interrupts or preemption off */
	/* These two are only parts of wake-ups, and the last only a lead. */
	TG_KIND_TIMER_DELAY,
	TG_KIND_SWITCH,
	TG_KIND_WAIT,
	TG_KINDS,
};

/* As JSON spells it: "irq-work". */
const char *tg_kind_key(enum tg_kind kind);

/* Whether such a cause is something done to the target, rather than by it. */
bool tg_is_interruption(enum tg_kind kind, const struct tg_name *name);

static inline bool tg_is_own_call(enum tg_kind kind)
{
	return kind == TG_KIND_SYSCALL || kind == TG_KIND_FAULT;
}

/* A task or an interrupt handler at the moment that it queued something. */
struct tg_actor {
	int cpu;
	/* TG_NO_PID and NULL in an interrupt: the interrupted task is a bystander. */
	int32_t pid;
	const struct tg_name *comm;
	/* The syscall, handler or work item that it was in; within is NULL if unknown. */
	enum tg_kind within_kind;
	uint32_t thread; /* tells tasks of one pid apart; 0 in an interrupt */
	const struct tg_name *within;
	/* Its kernel stack, innermost first, with one space between functions; or NULL. */
	const struct tg_name *path;
};

struct tg_sender {
	bool known;
	/* Whether direct was itself a timer, call or work item whose sender is known. */
	bool has_origin;
	struct tg_actor direct;
	/* The first mover of the chain that ends in direct. */
	struct tg_actor origin;
};

struct tg_sender_count {
	struct tg_sender sender;
	int64_t count;
};

/* A place in the target's own code that caused faults or made syscalls. */
struct tg_site {
	uint64_t address;
	int64_t count;
	/* NULL and 0 until someone with symbols fills them in. */
	const struct tg_name *function, *file;
	int line;
};

/* One task's part in a cause or a wait. */
struct tg_task_share {
	int32_t pid;
	uint32_t thread; /* as in struct tg_actor */
	const struct tg_name *comm;
	bool in_program, has_exited;
	int prio; /* of a cause: as the trace first gave it */
	int64_t count, total;
};

/* Why a runnable thread was not on the CPU, as far as the trace shows. */
enum tg_why {
	TG_WHY_UNKNOWN,
	TG_WHY_SHARING, /* neither task is real-time */
	TG_WHY_PRIORITY, /* the other task is real-time, and its priority no lower */
	TG_WHY_NOT_PREEMPTED, /* one of lower priority kept the CPU after the wake-up */
	TG_WHY_QUOTA, /* of its cgroup */
	TG_WHY_RT_LIMIT, /* sched_rt_runtime_us */
	TG_WHY_FAIR_SERVER,
	TG_WHY_LIMIT_OR_SERVER, /* one of those two */
	TG_WHY_DEADLINE, /* its own budget, or its yield */
};

struct tg_cause {
	enum tg_kind kind;
	enum tg_why why; /* of a task, work or throttle: that of its longest occurrence */
	/* Each task of this name is a thread or child of the recorded program. */
	bool in_program;
	const struct tg_name *name;
	int64_t count, total, max;
	int64_t endless; /* how many have no visible end, which makes total a lower bound */
	/* The part of count and total that lay in the thread's execve or exit. */
	int64_t startup_count, startup_total;
	/* The longest of the others, and where that was. */
	int64_t steady_max;
	struct tg_span longest;
	int64_t period; /* 0 unless it recurs regularly */
	struct tg_sender_count *senders; /* most frequent first */
	size_t sender_count;
	struct tg_site *sites; /* most frequent first */
	size_t site_count;
	/* Who a task or a timer-delay was, most time first. */
	struct tg_task_share *tasks;
	size_t task_count;
	const struct tg_name *stack; /* of a section, as in struct tg_actor; or NULL */
};

void tg_cause_deinit(struct tg_cause *cause);

/* By duration: bucket n holds those from 2^n up to 2^(n+1), and bucket 0 also 0. */
#define TG_HISTOGRAM_BUCKETS 63
