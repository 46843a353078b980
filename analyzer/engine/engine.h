/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns events into what each thread did, and hands that to sinks. It knows no target and no
 * window, reads nothing twice, and forgets a thread at its exit.
 */
#pragma once

#include <string.h>

#include "analyzer/kernel/comms.h"
#include "core/hash.h"
#include "model/result.h"

#define TG_MAX_SINKS 4
/* Real stacks reach 7: on-CPU period, kernel entry, softirq, timer, hardirq, vector, callback. */
#define TG_MAX_DEPTH 16
#define TG_FIRST_NORMAL_PRIO 100
/* Arrays by CPU start with TG_NO_CPU. */
#define TG_CPU_SLOTS (TG_MAX_CPUS + 1)

/*
 * A set of these says what was traced on a CPU, which decides how its records are read.
 * Trimmed files store it.
 */
#define TG_HAS_BEGINS(activity) (UINT64_C(1) << (activity))
#define TG_HAS_ENDS(activity) (UINT64_C(1) << (24 + (activity)))
#define TG_HAS_VTIME_ENTER (UINT64_C(1) << 48)
#define TG_HAS_VTIME_EXIT (UINT64_C(1) << 49)
#define TG_HAS_USER_ENTER (UINT64_C(1) << 50)
#define TG_HAS_USER_EXIT (UINT64_C(1) << 51)
#define TG_HAS_FUNCTIONS (UINT64_C(1) << 52)
#define TG_HAS_ENTRIES (UINT64_C(1) << 53)
#define TG_HAS_SWITCHES (UINT64_C(1) << 54)
#define TG_HAS_PIDS (UINT64_C(1) << 55)
#define TG_HAS_NOISE (UINT64_C(1) << 56) /* osnoise's or the NMI handlers' own reports */
#define TG_HAS_GUEST (UINT64_C(1) << 57) /* a function that enters one */

/* What an earlier reading found, beyond what a recording or a trimmed file says of itself. */
struct tg_enabled_events {
	bool is_known;
	const char *arch; /* or NULL */
	bool arch_is_inferred;
	uint64_t by_cpu[TG_CPU_SLOTS];
};

struct tg_cpu_info {
	int id;
	/* A recording kept only what it sent to other CPUs, so sinks hear nothing of it. */
	bool senders_only;
	uint64_t enabled;
	enum tg_edges edges;
	int64_t records;
	struct tg_span span; /* of those */
	int64_t interrupts; /* by their events, and without NMIs */
};

/* Each CPU has an idle thread with pid 0, and one with TG_NO_PID for records without a pid. */
struct tg_thread {
	int32_t pid;
	int32_t tgid; /* 0 while the trace has not said */
	/* Threads are numbered from 1 as they appear, so a reused pid is another thread. */
	uint32_t serial, parent;
	enum tg_clone clone;
	enum tg_comm_class class;
	const struct tg_name *comm;
	int prio;
	int cpu; /* where it runs, waits or last ran */
	/* From its first record or wake-up to its last record; TG_UNKNOWN before. */
	struct tg_span records;
	bool has_execed, has_exited;
	bool is_runnable, is_woken; /* and has yet to run; valid from on_ending */
	bool is_filtered; /* it runs unseen: it shows only where it meets the tasks that are traced
			   */
	bool is_lost; /* it is among lost records, or on a CPU that was not traced */
	/* A sink sets this to get the thread's obstacles, and the parts of its wake-ups. */
	bool wants_obstacles;
	void *data[TG_MAX_SINKS]; /* by the sink's slot */
};

/*
 * One run of a cause. Frames nest, and come as they end: the inner first, and last the on-CPU
 * period at depth 0. A frame's own time is what those inside it leave.
 */
struct tg_frame {
	enum tg_kind kind;
	enum tg_why why; /* of an obstacle */
	const struct tg_name *name; /* of a period: its thread's comm */
	/* A frame that its thread carries over a switch comes in pieces, and began earlier. */
	struct tg_span span;
	int64_t begin;
	int64_t entered; /* where this piece of the outermost frame but the period starts */
	uint64_t serial;
	uint64_t site; /* the user address of a syscall or fault, or 0 */
	/* The thread that had the CPU. */
	int32_t pid;
	uint32_t thread;
	int16_t prio;
	int16_t cpu, first_cpu;
	uint8_t depth;

	bool begin_seen : 1, end_seen : 1;
	bool pauses : 1; /* another piece follows */
	bool is_stated : 1; /* a record gave its duration; that of a hidden stall is from begin */
	bool is_guest : 1; /* from kvm_entry to kvm_exit */
	bool in_gap : 1; /* an NMI in user mode */
	bool in_call : 1; /* within the thread's own syscall or fault */
	bool in_startup : 1; /* within its execve or exit */
	bool is_exec : 1; /* a syscall that has loaded another program */
	bool is_interrupt : 1; /* a kernel entry that an interrupt began */
	bool returns : 1; /* a kernel entry that ended in user mode */
	bool is_unexplained : 1; /* there are no edges, so it may as well be user mode */
	bool is_folded : 1; /* it is no cause: its own time is that of the frame around it */
	bool is_untimed : 1; /* an obstacle of a thread that left with no switch event */
	bool displaces : 1; /* a period that began with the task before it still runnable */
	bool names_period : 1; /* a kworker's first work item, after which its period is named */

	const struct tg_name *stack; /* of a section */
	int64_t sent_time;
	struct tg_sender sender;
};

/* Most frames have no sender, which is half of their size. */
static inline void tg_frame_copy(struct tg_frame *to, const struct tg_frame *from)
{
	if (from->sender.known)
		*to = *from;
	else
		memcpy(to, from, offsetof(struct tg_frame, sender.direct));
}

/* A gap, a wait for a CPU or a sleep. TG_STATE_UNKNOWN is a gap whose end is missing. */
struct tg_thread_interval {
	enum tg_state state;
	const struct tg_cpu_info *cpu;
	struct tg_span span;
	/* Of a sleep, if the trace shows them. */
	const struct tg_name *name;
	const struct tg_sender *waker;
	bool is_woken; /* a wait for a CPU began with a wake-up */
};

/* One wait. The members of wait that sum up several are not set. */
struct tg_ended_wait {
	bool in_startup;
	/* Threads that are idle by choice mostly wait like this: no lock is in evidence. */
	bool is_doubtful;
	uint64_t site;
	const uint64_t *callers; /* TG_MAX_CALLERS of them; 0 ends them early */
	struct tg_wait wait;
};

struct tg_ended_wakeup {
	struct tg_wakeup wakeup; /* has parts only for a thread that wants obstacles */
	const struct tg_frame *culprits; /* for each part, the longest frame in it */
	bool by_timer;
	int64_t timer_delay; /* from when it was due until it fired, or 0 */
	bool is_overrun; /* its timer was due before the thread went to sleep */
};

/*
 * Embed it. Any call may be NULL, and arguments last for the call. Each thread's come in order
 * of time, but some are known late, so those of different threads do not.
 */
struct tg_sink {
	void (*on_thread)(struct tg_sink *sink, struct tg_thread *thread);
	void (*on_interval)(struct tg_sink *sink, struct tg_thread *thread,
			    const struct tg_thread_interval *interval);
	/* What ran while the thread had the CPU. */
	void (*on_frame)(struct tg_sink *sink, struct tg_thread *thread,
			 const struct tg_frame *frame);
	/* What had the CPU while the thread waited for it, clipped to that wait. */
	void (*on_obstacle)(struct tg_sink *sink, struct tg_thread *thread,
			    const struct tg_frame *frame);
	void (*on_wait)(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_ended_wait *wait);
	void (*on_wakeup)(struct tg_sink *sink, struct tg_thread *thread,
			  const struct tg_ended_wakeup *wakeup);
	/* thread->cpu is still where it was. to is TG_NO_CPU if the trace does not say. */
	void (*on_migration)(struct tg_sink *sink, struct tg_thread *thread, int to, int64_t time);
	/*
	 * The thread has exited, or the trace has ended. What comes between on_ending and on_exit
	 * is the sleep or the wait for a CPU that the end cut off.
	 */
	void (*on_ending)(struct tg_sink *sink, struct tg_thread *thread);
	void (*on_exit)(struct tg_sink *sink, struct tg_thread *thread);

	/* Each record but a plain function's, before it takes effect. */
	void (*on_record)(struct tg_sink *sink, const struct tg_cpu_info *cpu,
			  const struct tg_event *event, int64_t time);
	/* Function records of one CPU, the first of them at time, in the frame of that serial. */
	void (*on_calls)(struct tg_sink *sink, const struct tg_event *events, size_t count,
			 int64_t time, uint64_t frame);
	/* From the CPU's last record before a loss to its first after, or to TG_TIME_MAX. */
	void (*on_loss)(struct tg_sink *sink, int cpu, struct tg_span span);
	int slot; /* set by tg_engine_attach() */
};

struct tg_engine_totals {
	int64_t records, lost_records, clock_steps;
	bool uncounted_loss, unmerged; /* as in struct tg_analysis */
	uint32_t threads;
	const char *arch;
	int64_t exec_time; /* of a recorded command, or TG_UNKNOWN */
	int last_cpu;
};

struct tg_engine;

/* The arguments must outlive the engine. enabled may be NULL. */
struct tg_engine *tg_engine_create(const struct tg_input *input, struct tg_names *names,
				   const struct tg_enabled_events *enabled);
void tg_engine_destroy(struct tg_engine *engine);
TG_DEFINE_AUTO(tg_engine)

/* Before the first event. Sinks are called in the order in which they were attached. */
void tg_engine_attach(struct tg_engine *engine, struct tg_sink *sink);
void tg_engine_feed(struct tg_engine *engine, const struct tg_event *events, size_t count);
/* Ends all that is open, and every thread. */
void tg_engine_finish(struct tg_engine *engine);

const struct tg_engine_totals *tg_engine_totals(const struct tg_engine *engine);
/* NULL if nothing is known of that CPU. */
const struct tg_cpu_info *tg_engine_cpu(const struct tg_engine *engine, int cpu);

/* NULL unless it is alive. */
struct tg_thread *tg_engine_thread(const struct tg_engine *engine, int32_t pid);

/* A wait for a CPU that has yet to end, or a sleep that is blocked for certain. */
struct tg_delay {
	int64_t since;
	bool is_blocked, in_startup;
};

/* For each thread that is alive. delay is NULL if nothing holds it up on a traced CPU. */
void tg_engine_visit(struct tg_engine *engine,
		     void (*visit)(void *context, struct tg_thread *thread,
				   const struct tg_delay *delay),
		     void *context);

/* Stores what the records have shown. Returns whether one was read as if that were not so. */
bool tg_engine_guessed_wrong(const struct tg_engine *engine, struct tg_enabled_events *better);

/* Reads the syscall or handler off an actor's stack, and cuts the tracer's frames away. */
void tg_engine_read_stack(struct tg_engine *engine, struct tg_actor *actor);

/* A timer that ends or starts a throttling comes this close before the switch. */
#define TG_REFILL_LEAD (5 * TG_MS)

/* The same in every reading, from the frame's first record on. A serial may change. */
static inline uint64_t tg_frame_id(const struct tg_frame *frame)
{
	return tg_mix(tg_mix(0, (uint64_t)frame->begin),
		      (uint64_t)(frame->first_cpu + 1) * TG_MAX_DEPTH + frame->depth);
}

struct tg_level_digest {
	uint64_t frame; /* as tg_frame_id() gives it */
	uint64_t digest;
	int64_t begin;
};

/* A record that changes none of these numbers told the engine nothing about its CPU. */
struct tg_cpu_digest {
	uint64_t all;
	struct tg_level_digest levels[TG_MAX_DEPTH]; /* the open ones, from the on-CPU period up */
	int level_count;
	const struct tg_frame *top; /* or NULL; valid until the next event */
	uint64_t unseen_ends; /* how many frames have ended at the record before another */
	uint64_t refills; /* changes with each timer that ends a throttling */
	bool is_switching; /* the next record may still belong to a wake-up */
	int64_t patience; /* a longer silence would end a frame; or 0 */
};

void tg_engine_digest(struct tg_engine *engine, int id, struct tg_cpu_digest *ret);

/* Rewrites a 32-bit program's syscall, just fed, as one by name: its number needs the execve. */
void tg_engine_spell_syscall(struct tg_engine *engine, struct tg_event *event);

/* Subtracts inner frames from outer ones. */
struct tg_nesting {
	int64_t inner[TG_MAX_DEPTH + 1];
	int deepest;
};

/* Takes the next frame's length, and returns its own time. */
static inline int64_t tg_nesting_own(struct tg_nesting *nesting, const struct tg_frame *frame,
				     int64_t length)
{
	int64_t own = length;
	int depth = frame->depth;

	for (; nesting->deepest > depth; nesting->deepest--) {
		own -= nesting->inner[nesting->deepest];
		nesting->inner[nesting->deepest] = 0;
	}
	nesting->deepest = depth;
	if (depth)
		nesting->inner[depth] += frame->is_folded ? length - own : length;
	return frame->is_folded ? 0 : own;
}
