/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one event model. Every parser turns its dialect into these, and the
 * analyzer sees nothing else. Function names are bare: no offset, module,
 * address or compiler suffix.
 */
#pragma once

#include <stdbool.h>

#include "core/cpuset.h"
#include "core/name.h"
#include "core/time.h"

#define TG_NO_PID (-1)
/* Tasks whose pids were cut are numbered from here, which no kernel reaches. */
#define TG_FIRST_STAND_IN 9000001

static inline bool tg_is_real_pid(int32_t pid)
{
	return pid > 0 && pid < TG_FIRST_STAND_IN;
}
#define TG_NO_CPU (-1)

/* The comment names the member of the union that the type fills. */
enum tg_event_type {
	TG_EVENT_OTHER, /* a tracepoint that only shows that the kernel was running */
	TG_EVENT_FUNCTION, /* call */
	TG_EVENT_RETURN, /* function_graph's closing brace; name may be NULL */
	TG_EVENT_USER_ENTER,
	TG_EVENT_USER_EXIT,
	TG_EVENT_BEGIN, /* activity */
	TG_EVENT_END, /* activity */
	TG_EVENT_PAST, /* activity: it ended now, and took duration */
	TG_EVENT_QUEUE, /* activity: this task or interrupt asks for it to run on cpu */
	TG_EVENT_SWITCH, /* sched_switch */
	TG_EVENT_WAKING, /* task: sched_waking or sched_wakeup_new, which run in the waker */
	TG_EVENT_WAKEUP, /* task: sched_wakeup, which may run on the woken task's CPU */
	TG_EVENT_MIGRATE, /* task: cpu is its destination */
	TG_EVENT_FORK, /* task: the new task or thread */
	TG_EVENT_EXEC, /* task: comm is the first 15 bytes of the file's base name */
	TG_EVENT_RENAME, /* task */
	TG_EVENT_EXIT, /* task: sched_process_exit, which comes before its last switch */
	TG_EVENT_SETPRIO, /* task: sched_pi_setprio, logged by the waiter about the lock's owner */
	TG_EVENT_LOCK_WAIT, /* lock: contention_begin or mmap_lock_start_locking */
	TG_EVENT_LOCK_TAKEN, /* lock: contention_end or mmap_lock_acquire_returned */
	TG_EVENT_BLOCK_IO, /* block_rq_issue or block_rq_complete */
	TG_EVENT_GUEST_ENTER, /* kvm_entry */
	TG_EVENT_GUEST_EXIT, /* exit_reason: kvm_exit */
	TG_EVENT_THRESHOLD, /* threshold: a tool's mark that its latency limit was passed */
	TG_EVENT_TICK_STOP, /* tick_dependency */
	TG_EVENT_SHOOTDOWN, /* tlb_flush on the victim: "remote shootdown" */
	TG_EVENT_STACK, /* kernel frames of the CPU's last record; see text */
	TG_EVENT_USER_STACK, /* user_address, of the CPU's last record */
	TG_EVENT_SAMPLE, /* sample: a profiler's or tracer's own, and no sign of the CPU's mode */
	TG_EVENT_LOST, /* lost: no record, and only cpu is valid */
	TG_EVENT_CUT, /* an excerpt's author left lines out: no record, and no field is valid */
};

/*
 * The comment says what the activity's name is, and which other fields it fills. Trimmed files
 * store these numbers, so a new one goes at the end.
 */
enum tg_activity {
	TG_ACT_SYSCALL, /* number (raw_syscalls) or name (syscalls:*); object is argument 1 */
	TG_ACT_FAULT, /* in user mode: "page_fault"; object is the instruction's address */
	TG_ACT_IRQ, /* the handler; number */
	TG_ACT_TIMER_IRQ, /* the vector: "local_timer" */
	TG_ACT_RESCHEDULE, /* the vector: "reschedule" */
	TG_ACT_CALL_IPI, /* the vector: "call_function" or "call_function_single" */
	TG_ACT_IRQ_WORK, /* "irq_work", but in a QUEUE the callback if it is known */
	TG_ACT_VECTOR, /* any other vector or arm64 IPI: "thermal_apic" */
	TG_ACT_CALL, /* a cross-CPU call's function; object is the csd */
	TG_ACT_HRTIMER, /* its function; object */
	TG_ACT_TIMER, /* its function; object */
	TG_ACT_SOFTIRQ, /* the action: "TIMER"; number */
	TG_ACT_WORK, /* its function; object */
	TG_ACT_NMI, /* PAST: the handler, or NULL; number is what it returned */
	TG_ACT_THREAD, /* PAST: osnoise's thread_noise, by comm; number is the pid */
	TG_ACT_STALL, /* PAST: hwlat or osnoise found time that no software used; no name */
	TG_ACTIVITIES,
};

/* In order of nesting. */
enum tg_context {
	TG_CONTEXT_UNKNOWN,
	TG_CONTEXT_TASK,
	TG_CONTEXT_SOFTIRQ,
	TG_CONTEXT_HARDIRQ,
	TG_CONTEXT_NMI,
};

enum tg_event_flag {
	TG_FLAG_IRQS_OFF = 1 << 0,
	TG_FLAG_NEED_RESCHED = 1 << 1,
	TG_FLAG_PREEMPT_RESCHED = 1 << 2,
	/* One more event out of the same record, so not counted as a record. */
	TG_FLAG_SAME_RECORD = 1 << 3,
};

/* Stands where an event must have a name and the trace has only an address. */
#define TG_UNKNOWN_FUNCTION "[unknown]"

struct tg_call {
	const struct tg_name *caller; /* or NULL */
	int64_t duration; /* of a function_graph leaf; otherwise 0 */
};

struct tg_activity_fields {
	const struct tg_name *name; /* NULL if the record does not say, as in most ENDs */
	union {
		/* The address that joins a QUEUE to its BEGIN, or 0. Never print a kernel one. */
		uint64_t object;
		/* QUEUE of an IPI: bit n stands for CPU cpu + n, so one CPU is 1. */
		uint64_t cpu_mask;
		int64_t duration;
	};
	union {
		/* On the hrtimer's own clock, or TG_UNKNOWN. QUEUE: expires. BEGIN: now. */
		int64_t timer_ns;
		uint64_t argument; /* a syscall's second */
	};
	/* Or -1. In the QUEUE of an hrtimer it is the slack: expires less softexpires. */
	int32_t number;
	int16_t cpu; /* QUEUE: where it is to run, or TG_NO_CPU */
	uint8_t type; /* enum tg_activity */
};

struct tg_switch {
	const struct tg_name *prev_comm, *next_comm;
	int32_t prev_pid, next_pid;
	/* Below 100 is real time, below 0 deadline. TG_DEFAULT_PRIO if the record does not say. */
	int16_t prev_prio, next_prio;
	/* 'R' if runnable (also R+), 'X' if dead (also Z), '?' if unknown, else the kernel's
	 * letter. */
	char prev_state;
};

#define TG_DEFAULT_PRIO 120

struct tg_task_fields {
	const struct tg_name *comm; /* or NULL */
	int32_t pid;
	int16_t cpu; /* or TG_NO_CPU */
	int16_t prio; /* WAKING, WAKEUP and SETPRIO: as in struct tg_switch */
	int16_t old_prio; /* SETPRIO */
	uint8_t clone; /* FORK: enum tg_clone */
};

enum tg_clone {
	TG_CLONE_UNKNOWN, /* sched_process_fork does not say; task_newtask does */
	TG_CLONE_PROCESS,
	TG_CLONE_THREAD,
};

/* The kernel's LCB_F_* bits, and one of our own. */
enum tg_lock_flag {
	TG_LOCK_SPIN = 1 << 0,
	TG_LOCK_READ = 1 << 1,
	TG_LOCK_WRITE = 1 << 2,
	TG_LOCK_RT = 1 << 3,
	TG_LOCK_PERCPU = 1 << 4,
	TG_LOCK_MUTEX = 1 << 5,
	TG_LOCK_MMAP = 1 << 8, /* an mmap_lock:* event, whose address is the mm's */
};

struct tg_lock_fields {
	uint64_t address;
	uint32_t flags; /* enum tg_lock_flag; contention_end has none */
};

struct tg_threshold_fields {
	/* cyclictest's "hit latency threshold (4491 > 3000)", in its own unit; else TG_UNKNOWN. */
	int64_t latency;
	/* osnoise's "stop tracing hit on cpu 2"; else TG_NO_CPU. */
	int16_t cpu;
};

enum tg_sample_type {
	TG_SAMPLE_OTHER,
	TG_SAMPLE_TIMERLAT_IRQ,
	TG_SAMPLE_TIMERLAT_THREAD,
	TG_SAMPLE_TIMERLAT_USER,
};

struct tg_sample_fields {
	int64_t latency; /* timerlat's, from when its timer was due */
	uint8_t type; /* enum tg_sample_type */
};

#define TG_USER_FRAMES 4

struct tg_event {
	/* In the input's time unit, from 0 to TG_TIME_MAX; TG_UNKNOWN if the record has none. */
	int64_t time;
	/* The function, or the tracepoint without its system. NULL only in RETURN, LOST and CUT. */
	const struct tg_name *name;
	/* The task column; NULL for "<...>" or none. */
	const struct tg_name *comm;
	/*
	 * The record as a text trace spelled it, without a final NUL; NULL in a binary trace.
	 * In a STACK: its functions, innermost first, with one space between them.
	 */
	const char *text;
	int32_t pid;
	int32_t tgid; /* 0 if the trace does not say */
	int16_t cpu;
	uint16_t text_length;
	uint8_t type; /* enum tg_event_type */
	uint8_t context; /* enum tg_context */
	uint8_t flags; /* enum tg_event_flag */
	uint8_t preempt_depth;
	/* function_graph's nesting, from 1; a RETURN has its call's. Otherwise 0. */
	uint8_t depth;
	union {
		struct tg_call call;
		struct tg_activity_fields activity;
		struct tg_switch sched_switch;
		struct tg_task_fields task;
		struct tg_lock_fields lock;
		struct tg_threshold_fields threshold;
		struct tg_sample_fields sample;
		const struct tg_name *exit_reason; /* as the kernel's text spells it, or NULL */
		const struct tg_name *tick_dependency; /* "SCHED"; NULL if the tick stopped */
		uint64_t user_address;
		/* The same and its callers, as far as the trace has them; then 0. */
		uint64_t user_frames[TG_USER_FRAMES];
		int64_t lost; /* how many records, or TG_UNKNOWN */
	};
};

static inline bool tg_event_is_record(const struct tg_event *event)
{
	return event->type < TG_EVENT_LOST && !(event->flags & TG_FLAG_SAME_RECORD);
}
