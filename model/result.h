/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the analyzer finds; docs/meanings.md defines the words. Times are in the
 * input's unit, and TG_UNKNOWN where the trace cannot show them. Names belong
 * to the source's name table, and everything else to the analysis.
 */
#pragma once

#include "model/delay.h"
#include "model/source.h"

/* Worst first. */
enum tg_edges {
	TG_EDGES_NONE,
	TG_EDGES_INFERRED,
	TG_EDGES_CONTEXT_TRACKING,
	TG_EDGES_VTIME,
};

enum tg_evidence {
	TG_EVIDENCE_LOSSY,
	TG_EVIDENCE_EXCERPT,
	TG_EVIDENCE_FUNCTIONS,
	TG_EVIDENCE_EVENTS,
};

enum tg_verdict {
	TG_VERDICT_UNDISTURBED,
	TG_VERDICT_DISTURBED,
	TG_VERDICT_INCONCLUSIVE,
};

/* Of the loss. */
enum tg_size {
	TG_SIZE_NONE,
	TG_SIZE_NEGLIGIBLE,
	TG_SIZE_SIGNIFICANT,
};

enum tg_state {
	TG_STATE_USER,
	TG_STATE_KERNEL,
	TG_STATE_PREEMPTED,
	TG_STATE_SLEEPING,
	TG_STATE_UNKNOWN,
	TG_STATES,
};

/* As JSON spells them. */
const char *tg_edges_key(enum tg_edges edges);
const char *tg_evidence_key(enum tg_evidence evidence);
const char *tg_verdict_key(enum tg_verdict verdict);
const char *tg_size_key(enum tg_size size);
const char *tg_state_key(enum tg_state state);

/* One time that a cause ran. */
struct tg_occurrence {
	enum tg_kind kind;
	const struct tg_name *name;
	/* Clipped to the window. Other occurrences may nest inside. */
	struct tg_span span;
	/* Its own time, without what nested inside; TG_UNKNOWN if it has no visible end. */
	int64_t duration;
	struct tg_sender sender;
	int64_t sent_time; /* when sender.direct queued it */
};

/* A function's time runs until the next record, so it includes what is not traced. */
struct tg_call_node {
	const struct tg_name *function;
	int depth; /* from 0 */
	int64_t self, total;
};

struct tg_function_time {
	const struct tg_name *function;
	int64_t time;
};

#define TG_HOT_FUNCTIONS 3

struct tg_interruption {
	struct tg_occurrence occurrence;
	int32_t pid; /* of a task that was in the way, or TG_NO_PID */
	uint32_t thread;
	bool in_startup; /* or exit */
	/* Its call tree in the order of the calls; only a part of a very long one. */
	struct tg_call_node *calls;
	size_t call_count;
	/* The functions with the most time of their own; unused entries are zero. */
	struct tg_function_time hot[TG_HOT_FUNCTIONS];
};

struct tg_tally {
	const struct tg_name *name;
	int64_t count;
};

/* A record to quote. Its text, if any, is a copy that ends in a NUL. */
struct tg_quote {
	struct tg_event event;
	/* Records, or the gap itself, lie between this one and the one before. */
	bool after_break;
};

/* What cost the thread most, without start-up and exit. Of cause and wait, at most one is set. */
struct tg_lead {
	const struct tg_cause *cause; /* among the result's causes, or those of its wake-ups */
	const struct tg_wait *wait;
	bool in_wakeups; /* most of its time made wake-ups late */
	enum tg_kind kind;
	const struct tg_name *name;
	int64_t count, total, max;
	struct tg_span longest; /* where that was */
};

/* The name of the thread's own syscall or fault, if that is the lead; else NULL. */
static inline const char *tg_lead_call(const struct tg_lead *lead)
{
	return lead->cause && tg_is_own_call(lead->kind) ? tg_name_text(lead->name) : NULL;
}

static inline bool tg_has_lead(const struct tg_lead *lead)
{
	return lead->cause || lead->wait;
}

/* One thread within one window, on all CPUs unless the query names one. */
struct tg_result {
	int cpu; /* where it ran most */
	int *cpus; /* on which it ran, in ascending order */
	size_t cpu_count;
	int32_t tgid; /* 0 if the trace does not say */
	/* TG_NO_PID if there is no target: then the causes are those of the whole CPU, untimed. */
	int32_t pid;
	const struct tg_name *comm;
	bool real_time, deadline;
	bool is_launcher; /* it waited for its children for most of its life */

	struct tg_span window;
	/* Other places that fit the run time that was asked for about as well. */
	struct tg_span *alternatives;
	size_t alternative_count;

	enum tg_edges edges;
	enum tg_evidence evidence;
	enum tg_verdict verdict;
	bool functions; /* the function tracer ran on this CPU */
	/* There is a target, and times are nanoseconds. In a trace stamped in ticks they are ticks.
	 */
	bool timed;
	int64_t time[TG_STATES];
	int64_t guest; /* the part of user time that a vCPU spent in its guest, or TG_UNKNOWN */
	int64_t interruption_count, disturbed;
	/* The part of those that lay in execve or exit. */
	int64_t startup_count, startup_total;
	/* To interruptions, blocked waits and late wake-ups, without start-up and exit. */
	int64_t lost;
	/* The longest one of those three, or TG_UNKNOWN; this includes start-up and exit. */
	int64_t worst;
	/* Events or markers were on that would have shown an interrupt. */
	bool sees_interrupts;
	struct tg_lead lead;
	struct tg_wakeups wakeups;
	struct tg_wait *waits; /* blocked ones first, then most time first */
	size_t wait_count;
	/* Those of the interruptions that came while the target was in its own syscall or fault. */
	int64_t nested_count;
	int64_t unnamed_visits;
	int64_t interrupts; /* that came in user mode; one may carry several causes */
	/* The run time that was asked for, if even the nearest place is far from it; else 0. */
	int64_t missed_runtime;
	/* The last task to run while the target, which was not asleep, had vanished; or 0. */
	int32_t stranger;
	/* If the window ends with the target preempted and the trace goes on: until when. Else 0.
	 */
	int64_t waits_until;
	bool is_unrelated; /* to the process that the recording was made for */
	bool has_irq_events; /* or else a handler's name is its function's */

	int64_t gap_count;
	struct tg_span *gaps; /* the longest, longest first */
	size_t listed_gaps;
	struct tg_interruption *interruptions; /* the longest, longest first */
	size_t listed_interruptions;
	int64_t histogram[TG_HISTOGRAM_BUCKETS];
	struct tg_cause *causes; /* most time first */
	size_t cause_count;

	/* Why the tick could not stop, most frequent first. */
	struct tg_tally *tick_dependencies;
	size_t tick_dependency_count;
	/* How often the target left for another CPU, and the last that it went to. */
	int64_t migrations;
	int migrated_to;
	/* The target ran a KVM guest, whose time the markers show as kernel time. */
	bool ran_guest;
	const struct tg_name *sampler; /* what logged the last sample, such as timerlat, or NULL */

	/* The records around the longest interruption or, if there is none, the longest gap. */
	struct tg_quote *quotes;
	size_t quote_count;
};

void tg_result_deinit(struct tg_result *result);

/* Without the waits that are doubtful, as a pool's idle threads have them. */
int64_t tg_result_sure_loss(const struct tg_result *result);

/* Sets the loss against excess or, if that is TG_UNKNOWN, against the period or the window. */
enum tg_size tg_result_size(const struct tg_result *result, int64_t excess);

/* Why the target is the one that it is. */
enum tg_choice {
	TG_CHOSEN_BY_QUERY,
	TG_CHOSEN_BY_TRACE, /* a latency tracer's header, timerlat, or cyclictest's mark */
	TG_CHOSEN_BY_TIMER, /* of the real-time threads that wake on a timer, the most delayed */
	TG_CHOSEN_BY_USER_TIME,
};

/* One of the like children of a launcher such as hyperfine or make, from its fork to its exit. */
struct tg_child_run {
	int32_t pid;
	const struct tg_name *comm;
	struct tg_span span;
	/* Of its thread with the most user time. NULL for all but the slowest and a few others. */
	const struct tg_result *result;
};

struct tg_task_summary {
	int cpu;
	int32_t pid;
	const struct tg_name *comm;
	int64_t user;
	uint32_t interruptions;
	uint32_t thread; /* as in struct tg_actor */
};

#define TG_COMMON_EVENTS 3

struct tg_cpu_summary {
	int cpu;
	enum tg_edges edges;
	uint64_t enabled; /* what was traced, as in struct tg_cpu_info */
	int64_t records;
	int64_t interrupts; /* without NMIs: what /proc/interrupts counts too */
	struct tg_span span;
	/* Its most frequent tracepoints; unused entries are zero. */
	struct tg_tally common[TG_COMMON_EVENTS];
};

struct tg_analysis {
	const struct tg_input *input; /* the source's */
	int64_t records, lost_records;
	/* Some records were lost and the trace does not say how many. */
	bool uncounted_loss;
	/* How often a CPU's clock went back. Each such record counts at the time of the one before.
	 */
	int64_t clock_steps;
	/* One CPU's records follow another's, instead of being merged with them by time. */
	bool unmerged;
	/* From a recorded COMMAND's exec to the end of its last task; 0 if a part was selected. */
	int64_t command_time;
	int readings; /* of the whole source, to get this */
	bool functions;
	const char *arch; /* given, stored or evident from the records; else NULL */
	struct tg_cpu_summary *cpus; /* in ascending order */
	size_t cpu_count;
	struct tg_task_summary *tasks; /* most user time first */
	size_t task_count;
	/* The target or, with --all or several recorded CPUs, one for each CPU. At least one. */
	struct tg_result *results;
	size_t result_count;
	size_t stored_results; /* the rest are there for the pointers below */

	const struct tg_result *target; /* of the whole program, also where results go by CPU */
	enum tg_choice choice;
	/* The program's threads, the one that lost most first; of very many, those and the target.
	 */
	const struct tg_result **threads;
	size_t thread_count;
	/* The trace or the query says which tasks belong together. Else threads has all user tasks.
	 */
	bool knows_program;
	size_t unlisted_threads;
	/* No interruption, wait or wake-up of an unlisted thread is longer, nor its share lost. */
	int64_t unlisted_worst;
	double unlisted_share;
	/* A task outside threads that waited for a CPU clearly longer than the target lost. */
	struct tg_task_share victim; /* pid is 0 if there is none */
	struct tg_child_run *runs; /* in order of start; none or at least two */
	size_t run_count;
	/* The fastest region of the selected one's name, or the fastest and slowest of the first
	 * group. */
	const struct tg_result *extremes[2]; /* or NULL */
};

void tg_analysis_destroy(struct tg_analysis *analysis);
TG_DEFINE_AUTO(tg_analysis)
