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
	TG_EVENT_TICK_STOP, /* tick_dependency */
	TG_EVENT_SHOOTDOWN, /* tlb_flush on the victim: "remote shootdown" */
	TG_EVENT_STACK, /* kernel frames of the CPU's last record; see text */
	TG_EVENT_USER_STACK, /* user_address, of the CPU's last record */
	TG_EVENT_SAMPLE, /* a profiler's or tracer's own measurement: no sign of kernel or user mode
			  */
	TG_EVENT_LOST, /* lost: no record, and only cpu is valid */
	TG_EVENT_CUT, /* an excerpt's author left lines out: no record, and no field is valid */
};

/*
 * The comment says what the activity's name is, and which other fields it fills. Trimmed files
 * store these numbers, so a new one goes at the end.
 */
enum tg_activity {
	TG_ACT_SYSCALL, /* number from raw_syscalls, or name from syscalls:* ("getppid") */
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
	TG_ACT_STALL, /* PAST: hwlat found time that no software used; no name */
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
	int32_t number; /* or -1 */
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
};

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
		const struct tg_name *tick_dependency; /* "SCHED"; NULL if the tick stopped */
		uint64_t user_address;
		int64_t lost; /* how many records, or TG_UNKNOWN */
	};
};

static inline bool tg_event_is_record(const struct tg_event *event)
{
	return event->type < TG_EVENT_LOST && !(event->flags & TG_FLAG_SAME_RECORD);
}
