/*
 * The state machine of one CPU. cpu.c follows tasks, edges.c user and kernel
 * mode, activity.c and functions.c what the kernel does, and stack.c hands the
 * time to whoever watches.
 */
#pragma once

#include "analyzer/engine/tasks.h"
#include "analyzer/kernel/roles.h"

/* What a CPU's records have shown so far, in this reading or an earlier one. */
struct tg_seen {
	uint32_t begins, ends; /* a bit for each activity with such events */
	bool vtime_enter, vtime_exit, old_vtime_exit, user_enter, user_exit;
	bool functions, entries, switches, pids;
};

enum tg_edges tg_seen_edges(const struct tg_seen *seen);

enum tg_cpu_mode {
	TG_IN_EITHER,
	TG_IN_USER,
	TG_IN_KERNEL,
};

/* Records inside a gap that may still turn out to be the way in. */
struct tg_strays {
	bool any;
	int64_t first, last;
	const struct tg_name *function;
};

/*
 * Without markers, a longer silence than this is user mode. The function tracer
 * gets more room, because a false end would give what follows a cause of its own.
 */
#define TG_EVENT_SILENCE (50 * TG_US)
#define TG_FUNCTION_SILENCE (500 * TG_US)
/* The function tracer leaves no longer silence inside an NMI. */
#define TG_NMI_SILENCE (100 * TG_US)

#define TG_FIRST_NORMAL_PRIO 100
#define TG_QUEUED_KEYS 8

struct tg_queue_key {
	uint64_t object;
	int32_t activity, cpu;
};

struct tg_noise {
	/* The interrupts of a thread that has yet to report itself. */
	struct tg_noise_report *held;
	size_t held_count;
	bool task_left; /* the last record was the running task's report on itself */
};

struct tg_cpu {
	struct tg_pass *pass;
	struct tg_watch *watch; /* or NULL */
	int id;
	bool senders_only; /* a recording kept only what it sent to others */
	struct tg_seen seen;
	enum tg_edges edges;

	struct tg_task *task; /* NULL while it is not known who runs */
	struct tg_task *idle;
	struct tg_task *outgoing; /* switched out, but perhaps still in the task column */
	const struct tg_name *column; /* the last record's comm */
	bool in_kernel_thread;
	enum tg_cpu_mode mode;
	/* Only a marker or a switch ends this visit. Otherwise its end is inferred. */
	bool marked;
	/* A recording says who ran at its start, but no record has yet shown in which mode. */
	bool presumed;
	bool visit_ends; /* true while a visit is closed by a return to user mode */
	int64_t gap_start;
	struct tg_strays strays;

	/* The last record that showed the kernel running. */
	int64_t now;
	uint8_t context;
	bool was_function;
	int64_t nmi_last;
	struct tg_noise noise;
	uint64_t unseen_ends; /* frames and turns that no record of their own closed */

	int64_t charged_until;
	struct tg_stack stack;
	struct tg_stack *parked; /* the target's, while it is switched out */

	int64_t records;
	struct tg_span span;
	struct tg_event_tally *tallies;

	/* What its record number queued_record queued, for a stack that may follow. */
	struct tg_queue_key queued[TG_QUEUED_KEYS];
	int queued_count;
	int64_t queued_record;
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

/* cpu.c */
void tg_cpu_start_recording(struct tg_cpu *cpu, const struct tg_recorded_cpu *recorded);
void tg_cpu_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_cpu_run_record(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		       int64_t time);
void tg_cpu_lose_records(struct tg_cpu *cpu, bool by_overrun);
enum tg_edges tg_cpu_reported_edges(const struct tg_cpu *cpu);
void tg_cpu_finish(struct tg_cpu *cpu);

/* skim.c: returns how many of the events it has dealt with, which may be none. */
size_t tg_cpu_skim(struct tg_cpu *cpu, const struct tg_event *events, size_t count);

/* edges.c */
void tg_edges_marker(struct tg_cpu *cpu, bool enters_user, int64_t time);
/* Takes the CPU into the kernel for this record; false if the record lies inside a gap. */
bool tg_edges_reach(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		    const struct tg_begin *begin, int64_t time);
/* Draws what follows from silence up to time, where no record says more. */
void tg_edges_catch_up(struct tg_cpu *cpu, int64_t time);
void tg_edges_resume(struct tg_cpu *cpu, int64_t time);
void tg_edges_end_gap(struct tg_cpu *cpu, int64_t time);

/* activity.c */
struct tg_begin tg_activity_of_event(struct tg_cpu *cpu, const struct tg_event *event);
void tg_activity_begin(struct tg_cpu *cpu, const struct tg_begin *begin,
		       const struct tg_event *event, int64_t time);
void tg_activity_end(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
/* Whether the activity would merge with the innermost frame, or give it its name. */
bool tg_activity_fits(const struct tg_cpu *cpu, const struct tg_begin *begin);
/* Drops the frames that this record shows to have ended unseen. */
void tg_activity_expire(struct tg_cpu *cpu, const struct tg_event *event,
			const struct tg_begin *begin, int64_t time);
void tg_activity_enter_context(struct tg_cpu *cpu, const struct tg_event *event,
			       const struct tg_begin *begin, int64_t time);
void tg_activity_shootdown(struct tg_cpu *cpu);

/* functions.c */
bool tg_activity_of_function(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
			     struct tg_begin *begin);
/* When the call returned, if its record says so; else time. */
int64_t tg_function_end(const struct tg_event *event, int64_t time);
void tg_function_run(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		     int64_t time);

/* nmi.c: returns whether the record belongs to an NMI, and so has been dealt with. */
bool tg_nmi_feed(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		 int64_t time);

/* noise.c: for TG_EVENT_PAST. An aside bears another pid, yet the task stays on the CPU. */
bool tg_noise_is_aside(const struct tg_cpu *cpu, const struct tg_event *event);
void tg_noise_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);
void tg_noise_flush(struct tg_cpu *cpu);

/* stack.c */
struct tg_frame_traits {
	enum tg_kind kind;
	enum tg_context level;
	uint32_t carries;
	bool is_load;
};
extern const struct tg_frame_traits tg_frame_traits[TG_FRAME_TYPES];

void tg_stack_charge(struct tg_cpu *cpu, int64_t time);
/* The new frame shares the episode of the frame at owner, or gets one if that is negative. */
struct tg_frame *tg_stack_push(struct tg_cpu *cpu, int type, int owner, int64_t time);
/* Pops until count frames are left. */
void tg_stack_pop(struct tg_cpu *cpu, int count, int64_t time, bool end_seen);
/* The index of the innermost frame of that type, or -1. */
int tg_stack_find(const struct tg_cpu *cpu, int type);
/* Whether an END event or a closing brace can be counted on to close the frame. */
bool tg_frame_has_end(const struct tg_cpu *cpu, const struct tg_frame *frame);

#define tg_top(cpu) (&(cpu)->stack.frames[(cpu)->stack.count - 1])
#define tg_episode_of(cpu, frame) (&(cpu)->stack.frames[(frame)->owner].episode)
#define tg_top_episode(cpu) tg_episode_of(cpu, tg_top(cpu))

/* The places of the first two frames. */
enum { TG_STINT, TG_VISIT };

static inline bool tg_is_hardirq_entry(int type)
{
	return tg_frame_traits[type].level == TG_CONTEXT_HARDIRQ && !tg_frame_traits[type].is_load;
}

static inline bool tg_cpu_has_markers(const struct tg_cpu *cpu)
{
	return cpu->edges >= TG_EDGES_CONTEXT_TRACKING;
}
