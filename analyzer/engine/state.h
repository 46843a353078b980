/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The engine's own state. Only files of this folder include it. */
#pragma once

#include "analyzer/engine/engine.h"
#include "analyzer/kernel/sleeps.h"
#include "analyzer/kernel/symbols.h"
#include "analyzer/kernel/syscalls.h"
#include "core/hash.h"

/*
 * Without markers, a longer silence than this is user mode. The function tracer
 * gets more room, because a false end would give what follows a cause of its own.
 */
#define TG_EVENT_SILENCE (50 * TG_US)
#define TG_FUNCTION_SILENCE (500 * TG_US)
/* The function tracer leaves no longer silence inside an NMI. */
#define TG_NMI_SILENCE (100 * TG_US)

/* One activity can show in several ways at once, and counts once. */
enum tg_sign {
	TG_SIGN_FUNCTION = 1 << 0,
	TG_SIGN_EVENT = 1 << 1,
	TG_SIGN_SYSCALL_EVENT = 1 << 2, /* syscalls:*, as opposed to raw_syscalls */
};

/* An activity on a stack. One that gives its name to an outer one shares that one's frame. */
struct tg_level {
	uint8_t type; /* enum tg_activity, or one of activities.h */
	uint8_t ends_with; /* the activity of the END event that closes it */
	uint8_t signs;
	uint8_t context; /* a record of a lower one shows that it has ended */
	uint8_t depth; /* function_graph's, or 0 */
	uint8_t owner; /* index of the level that has the frame */
	/* These two are valid in the owner. */
	uint32_t carries; /* as in struct tg_traits */
	struct tg_frame frame;
};

/* The places of the first two levels. */
enum { TG_ON_CPU, TG_ENTRY };

struct tg_stack {
	int count;
	struct tg_level levels[TG_MAX_DEPTH];
};

/* An activity that a record shows beginning. */
struct tg_begin {
	int type;
	int ends_with;
	enum tg_sign sign;
	const struct tg_name *name;
	uint64_t object;
	uint8_t depth; /* of the call whose return ends it, or 0 */
};

/* The hrtimer that is running, if its start is known. */
struct tg_expiry {
	uint64_t frame; /* its serial */
	int64_t due, fired;
	int64_t delay; /* between those, also where the trace has no clock */
	bool is_overrun;
};

enum tg_task_state {
	TG_TASK_UNKNOWN,
	TG_TASK_RUNNING,
	TG_TASK_RUNNABLE,
	TG_TASK_SLEEPING,
	TG_TASK_VANISHED, /* another pid appeared with no switch */
};

struct tg_task {
	struct tg_thread thread;
	UT_hash_handle hh;
	bool is_renamed; /* an event gave its name, which no task column overrules */
	bool is_new; /* it was forked, and has yet to run */
	bool is_starting, is_exiting; /* it is in execve, or in exit */
	bool is_in_exec, is_compat; /* the second: its syscalls have the 32-bit numbers */
	bool is_throttled; /* a function record said so since it last got a CPU */

	enum tg_task_state state;
	int64_t since;
	int64_t known_since; /* the trace shows all that it did from then on */
	struct tg_cpu *on; /* the CPU whose task it is, or NULL */
	int64_t woken_running_at; /* or TG_UNKNOWN */

	/* While it is RUNNABLE or VANISHED. */
	struct tg_cpu *queue; /* NULL if the trace does not say where it is */
	struct tg_task *prev, *next;
	uint64_t replayed; /* frames of the queue's history, by number */
	int64_t queued_at, replayed_until;
	bool is_woken, has_moved, may_sleep;
	int unseen_runs;
	bool is_placed; /* else the queue is only where it last ran */

	/* Its levels from TG_ENTRY up, while it is off the CPU. */
	struct tg_level *parked;
	int parked_count, parked_room;
	int64_t expires; /* of the timer that it has set to end its sleep, on our clock; or 0 */
	int64_t losses_at_alarm;
	uint64_t call_argument; /* the second of its syscall */

	struct tg_waiter *waiter; /* waits.c */
	struct tg_waking *waking; /* wakeups.c */
};

enum tg_cpu_mode {
	TG_IN_EITHER,
	TG_IN_USER,
	TG_IN_KERNEL,
};

/* Records inside a gap that may still turn out to be the way in. */
struct tg_unmarked {
	bool any;
	int64_t first, last;
	const struct tg_name *function;
};

#define TG_QUEUED_KEYS 8

struct tg_queue_key {
	uint64_t object;
	int32_t activity, cpu;
};

struct tg_osnoise {
	/* The interrupts of a thread that has yet to report itself. */
	struct tg_osnoise_report *held;
	size_t held_count;
	bool task_left; /* the last record was the running task's report on itself */
};

struct tg_cpu {
	struct tg_cpu_info info;
	struct tg_engine *engine;
	/* Of info.enabled: what records have shown, and what was taken not to be traced. */
	uint64_t shown, relied_on;
	bool has_changed_edges;

	struct tg_task *task; /* NULL while it is not known who runs */
	struct tg_task *idle, *nameless;
	/* Switched out, but perhaps still in the task column; else TG_NO_PID. */
	int32_t outgoing;
	enum tg_cpu_mode mode;
	const struct tg_name *column; /* the last record's comm */
	bool is_switching; /* the task's wake-up lasts until its first record */
	bool in_kernel_thread;
	/* Only a marker or a switch ends this kernel entry. Otherwise its end is inferred. */
	bool marked;
	/* A recording says who ran at its start, but no record has yet shown in which mode. */
	bool presumed;
	bool in_section; /* of an irqsoff or preemptoff trace */
	int64_t gap_start;
	int64_t idled_at; /* its last switch to the idle task */
	struct tg_unmarked unmarked;

	/* The last record that showed the kernel running. */
	int64_t now;
	uint8_t context;
	bool was_function;
	bool irqs_off;
	const struct tg_name *function; /* that record's, if it was a call */
	int64_t nmi_last;
	struct tg_osnoise osnoise;
	uint64_t unseen_ends; /* frames that no record of their own closed */

	int64_t clock; /* no frame or gap begins or ends before this */
	struct tg_stack stack;

	struct tg_frame *history; /* a ring of the last frames that can be obstacles */
	uint64_t history_count;
	struct tg_task *queue; /* those that wait for it, or vanished from it */

	int64_t losses, lost_at;
	bool is_losing; /* no record has followed the last overrun */
	struct tg_expiry expiry, timerlat;
	int64_t timer_now, timer_batch; /* the hrtimers' clock in the last batch, and ours */
	struct tg_holdup holdup;
	int64_t holdup_end;
	struct tg_span long_call; /* the last time that a syscall or fault kept it for long */
	uint64_t io_frame; /* the last to log a block request */

	/* What its record number queued_record queued or woke, for a stack that may follow. */
	struct tg_queue_key queued[TG_QUEUED_KEYS];
	int queued_count;
	int64_t queued_record;
};

/* The timers that end a throttling. */
enum tg_refill { TG_REFILL_QUOTA, TG_REFILL_RT, TG_REFILL_DEADLINE, TG_REFILLS };

struct tg_engine {
	const struct tg_input *input;
	const struct tg_enabled_events *enabled; /* or NULL */
	struct tg_engine_totals totals;
	struct tg_sink *sinks[TG_MAX_SINKS];
	int sink_count;
	bool has_started;

	struct tg_cpu **cpus; /* by slot */
	const struct tg_cpu *newest_cpu; /* the last to show its first record */
	struct tg_task *tasks;
	unsigned int task_limit; /* at which those that are out of sight are forgotten */
	uint64_t frames;
	int64_t losses;
	int64_t last_tick,
		tick_now; /* on our clock and on that of the timers; 0 before the first */
	int64_t refills[TG_REFILLS]; /* when each last ran */

	struct tg_queued *queued; /* what is queued and has not yet run */
	struct tg_queued *spare_queued; /* a list of entries to use again */
	uint32_t queued_activities; /* a bit for each that was ever queued */
	bool has_calls; /* the trace shows who queues each cross-CPU call */

	struct tg_names *names;
	struct tg_symbols symbols[1];
	struct tg_syscalls syscalls;
	bool has_numbers; /* a syscall was named by its number, which takes the architecture */
	const struct tg_name *tick, *flush_tlb_func, *nmi_handle, *idle, *page_fault,
		*hrtimer_wakeup;
	const struct tg_name *kind_names[TG_KINDS], *refill_names[TG_REFILLS];
	const struct tg_name *wait_names[TG_WAIT_TYPES];
};

#define tg_notify(engine, call, ...)                                                          \
	for (struct tg_sink **sink_ = (engine)->sinks, **end_ = sink_ + (engine)->sink_count; \
	     sink_ < end_; sink_++)                                                           \
	(*sink_)->call ? (*sink_)->call(*sink_, __VA_ARGS__) : (void)0

#define tg_for_each_traced_cpu(cpu, engine)                               \
	for (int slot = 0; slot <= (engine)->totals.last_cpu + 1; slot++) \
		for (struct tg_cpu *cpu = (engine)->cpus[slot]; cpu; cpu = NULL)

#define tg_top(cpu) (&(cpu)->stack.levels[(cpu)->stack.count - 1])
#define tg_owner(cpu, level) (&(cpu)->stack.levels[(level)->owner])
#define tg_frame_of(cpu, level) (&tg_owner(cpu, level)->frame)
#define tg_top_frame(cpu) tg_frame_of(cpu, tg_top(cpu))
#define tg_period(cpu) (&(cpu)->stack.levels[TG_ON_CPU].frame)

/* Another core may have written those to come. The address may lie past the array's end. */
static inline void tg_prefetch_events(const struct tg_event *event)
{
	const uintptr_t ahead = 2048, line = 64;

	// NOLINTBEGIN(performance-no-int-to-ptr)
	__builtin_prefetch((const void *)((uintptr_t)event + ahead));
	__builtin_prefetch((const void *)((uintptr_t)event + ahead + line));
	// NOLINTEND(performance-no-int-to-ptr)
}

/* engine.c */
struct tg_cpu *tg_cpu_get(struct tg_engine *engine, int id);

/* enabled.c */
void tg_enabled_presume(struct tg_cpu *cpu);
void tg_enabled_note(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol);

/* Whether any of these is traced. If that proves wrong, the trace is read again. */
static inline bool tg_cpu_has(struct tg_cpu *cpu, uint64_t events)
{
	if (cpu->info.enabled & events)
		return true;
	cpu->relied_on |= events;
	return false;
}

static inline bool tg_cpu_has_markers(const struct tg_cpu *cpu)
{
	return cpu->info.edges >= TG_EDGES_CONTEXT_TRACKING;
}

/* tasks.c */
struct tg_task *tg_task_find(const struct tg_engine *engine, int32_t pid);
/* comm, which may be NULL, names a task that is new. */
struct tg_task *tg_task_get(struct tg_cpu *cpu, int32_t pid, const struct tg_name *comm);
void tg_task_name(struct tg_task *task, const struct tg_name *comm);
/* Takes a name from the task column, which is looked up late and may be stale or cut short. */
void tg_task_note_column(struct tg_task *task, const struct tg_name *comm);
/* For TG_EVENT_FORK up to TG_EVENT_EXIT. */
void tg_task_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_task_end(struct tg_engine *engine, struct tg_task *task);
void tg_task_free(struct tg_task *task);
void tg_tasks_sweep(struct tg_engine *engine);

/* cpu.c */
void tg_cpu_start_recording(struct tg_cpu *cpu, const struct tg_recorded_cpu *recorded);
void tg_cpu_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_cpu_run_record(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		       int64_t time);
/* Takes its task off the CPU at the last record, as no switch says more. */
void tg_cpu_abandon(struct tg_cpu *cpu);
void tg_cpu_lose_records(struct tg_cpu *cpu);
void tg_cpu_finish(struct tg_cpu *cpu);

/* scheduler.c */
void tg_sched_out(struct tg_cpu *cpu, struct tg_task *task, const struct tg_switch *change,
		  int64_t time);
void tg_sched_vanish(struct tg_cpu *cpu, struct tg_task *task);
void tg_sched_in(struct tg_cpu *cpu, struct tg_task *task, int64_t time, bool by_switch);
void tg_sched_wake(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_sched_migrate(struct tg_engine *engine, struct tg_task *task, int to, int64_t time);
/* Nothing is known of the task after time. */
void tg_sched_lose(struct tg_engine *engine, struct tg_task *task, int64_t time);
void tg_sched_finish(struct tg_engine *engine, struct tg_task *task);

/* history.c */
void tg_history_add(struct tg_cpu *cpu, const struct tg_frame *frame);
/* The task whose switch is the CPU's first record has run since before any task waited there. */
void tg_history_backdate(struct tg_cpu *cpu);
/* The number of the first frame that ended after time. */
uint64_t tg_history_since(const struct tg_cpu *cpu, int64_t time);
/* Hands out what had the queue's CPU from when the task was queued until time. */
void tg_history_replay(struct tg_task *task, int64_t time);
/* Its waker took until time to queue the task, so nothing on the CPU was in its way before. */
void tg_history_skip(struct tg_task *task, int64_t time);
/* Gives a wake-up its parts, where only a sample has shown that the task waited during span. */
void tg_history_recall(struct tg_cpu *cpu, struct tg_task *task, struct tg_span span);
const struct tg_name *tg_period_comm(const struct tg_cpu *cpu, const struct tg_frame *period);
/* The period that covers most of span, or NULL. */
const struct tg_frame *tg_history_period(const struct tg_cpu *cpu, struct tg_span span);

/* waits.c */
void tg_wait_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_wait_sleep(struct tg_cpu *cpu, struct tg_task *task, char state, int64_t time);
/* A kernel or user stack of the switch that put it to sleep. */
void tg_wait_note_stack(struct tg_engine *engine, struct tg_task *task,
			const struct tg_event *event);
void tg_wait_wake(struct tg_cpu *cpu, struct tg_task *task, const struct tg_sender *waker,
		  int64_t time);
/* Hands out the sleep that it has woken from, if any; without a wake-up, that ends at time. */
void tg_wait_settle(struct tg_engine *engine, struct tg_task *task, int64_t time, bool is_whole);
bool tg_task_is_blocked(struct tg_engine *engine, const struct tg_task *task);
void tg_wait_forget_lock(struct tg_task *task);
void tg_waiter_free(struct tg_waiter *waiter);
/* The syscall or fault that a task is in, or NULL. */
const struct tg_frame *tg_task_call(const struct tg_task *task);

/* chains.c: the task waited in its queue during span. */
void tg_wait_preempted(struct tg_task *task, struct tg_span span);

/* wakeups.c */
void tg_wakeup_note_timer(struct tg_cpu *cpu, const struct tg_event *event, int64_t expires,
			  int64_t started, int64_t time);
void tg_wakeup_note_alarm(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_wakeup_note_silence(struct tg_cpu *cpu, const struct tg_name *function, bool irqs_off,
			    struct tg_span span);
void tg_wakeup_begin(struct tg_cpu *cpu, struct tg_task *task, const struct tg_sender *waker,
		     int64_t time);
/* Its waker, while the task has yet to run; else NULL. */
struct tg_sender *tg_wakeup_waker(const struct tg_task *task);
struct tg_sender *tg_wakeup_early_waker(struct tg_task *task);
void tg_wakeup_add_obstacle(struct tg_task *task, const struct tg_frame *frame);
void tg_wakeup_switch_in(struct tg_cpu *cpu, struct tg_task *task, bool was_woken, int64_t time);
/* The first records after a switch. event is NULL if none will come. */
void tg_wakeup_follow(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_wakeup_timerlat(struct tg_cpu *cpu, const struct tg_sample_fields *sample, int64_t time);
void tg_wakeup_cut_off(struct tg_engine *engine, struct tg_task *task, int64_t time);
void tg_wakeup_forget(struct tg_task *task);
void tg_waking_free(struct tg_waking *waking);

/* senders.c */
struct tg_sender tg_current_sender(const struct tg_cpu *cpu, const struct tg_event *event);
/* For a QUEUE or a STACK, after its CPU has taken it. */
void tg_senders_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_senders_note_wake(struct tg_cpu *cpu, int32_t pid);
/* Gives the frame the sender of the activity that the event begins. */
void tg_senders_claim(struct tg_cpu *cpu, const struct tg_begin *begin,
		      const struct tg_event *event, struct tg_frame *frame);
void tg_senders_clear(struct tg_engine *engine);
/* The stack of a TG_EVENT_STACK as a name, or NULL. */
const struct tg_name *tg_intern_stack(struct tg_engine *engine, const struct tg_event *event);

/* fast-path.c: returns how many of the events it has dealt with, which may be none. */
size_t tg_cpu_skim(struct tg_cpu *cpu, const struct tg_event *events, size_t count);

/* user-mode.c */
void tg_mode_marker(struct tg_cpu *cpu, bool enters_user, int64_t time);
/* Takes the CPU into the kernel for this record; false if the record lies inside a gap. */
bool tg_mode_reach(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		   const struct tg_begin *begin, int64_t time);
/* Draws what follows from silence up to time, where no record says more. */
void tg_mode_catch_up(struct tg_cpu *cpu, int64_t time);
void tg_mode_resume(struct tg_cpu *cpu, int64_t time);
void tg_mode_end_gap(struct tg_cpu *cpu, int64_t time);

/* activity.c */
struct tg_begin tg_activity_of_event(struct tg_cpu *cpu, const struct tg_event *event);
void tg_activity_begin(struct tg_cpu *cpu, const struct tg_begin *begin,
		       const struct tg_event *event, int64_t time);
void tg_activity_end(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
/* Whether the activity would merge with the innermost level, or give it its name. */
bool tg_activity_fits(const struct tg_cpu *cpu, const struct tg_begin *begin);
/* Drops the levels that this record shows to have ended unseen. */
void tg_activity_expire(struct tg_cpu *cpu, const struct tg_event *event,
			const struct tg_begin *begin, int64_t time);
void tg_activity_enter_context(struct tg_cpu *cpu, const struct tg_event *event,
			       const struct tg_begin *begin, int64_t time);
void tg_activity_shootdown(struct tg_cpu *cpu, const struct tg_event *event);
/* For TG_EVENT_GUEST_ENTER and TG_EVENT_GUEST_EXIT. */
void tg_activity_guest(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);

/* functions.c */
bool tg_activity_of_function(struct tg_cpu *cpu, const struct tg_event *event,
			     struct tg_symbol symbol, struct tg_begin *begin);
/* When the call returned, if its record says so; else time. */
int64_t tg_function_end(const struct tg_event *event, int64_t time);
void tg_function_run(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		     int64_t time);

/* nmi.c: returns whether the record belongs to an NMI, and so has been dealt with. */
bool tg_nmi_feed(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		 int64_t time);

/* osnoise.c: for TG_EVENT_PAST. An aside bears another pid, yet the task stays on the CPU. */
bool tg_osnoise_is_aside(struct tg_cpu *cpu, const struct tg_event *event);
void tg_osnoise_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_osnoise_flush(struct tg_cpu *cpu);
void tg_osnoise_stall(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);

/* section.c: returns whether the record lies in a section, and has been dealt with. */
bool tg_section_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);

/* stack.c. The new level shares the frame of the level at owner, or gets one if that is -1. */
struct tg_level *tg_stack_push(struct tg_cpu *cpu, int type, int owner, int64_t time);
/* Pops until count levels are left. */
void tg_stack_pop(struct tg_cpu *cpu, int count, int64_t time, bool end_seen);
/* A syscall that sleeps is one cause, so the task takes its levels with it. */
void tg_stack_park(struct tg_cpu *cpu, int64_t time);
void tg_stack_unpark(struct tg_cpu *cpu);
void tg_stack_drop_parked(struct tg_engine *engine, struct tg_task *task);
/* Whether an END event or a closing brace can be counted on to close the level. */
bool tg_level_has_end(struct tg_cpu *cpu, const struct tg_level *level);

static inline void tg_stack_advance(struct tg_cpu *cpu, int64_t time)
{
	if (time > cpu->clock)
		cpu->clock = time;
}

/* 0 unless it is a syscall with a name. */
static inline enum tg_call_class tg_class_of_call(struct tg_engine *engine, enum tg_kind kind,
						  const struct tg_name *name)
{
	return kind == TG_KIND_SYSCALL ? tg_symbol_of(engine->symbols, name).call_class : 0;
}
