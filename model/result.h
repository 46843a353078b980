/*
 * What the analyzer finds; docs/meanings.md defines the words. Times are in the
 * input's unit, and TG_UNKNOWN where the trace cannot show them. Names belong
 * to the source's name table, and everything else to the analysis.
 */
#pragma once

#include "model/cause.h"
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
const char *tg_state_key(enum tg_state state);

struct tg_span {
	int64_t start, end;
};

/* The part of span inside bounds. It ends before it starts if there is none. */
static inline struct tg_span tg_span_clip(struct tg_span span, struct tg_span bounds)
{
	return (struct tg_span){ span.start > bounds.start ? span.start : bounds.start,
				 span.end < bounds.end ? span.end : bounds.end };
}

static inline int64_t tg_span_length(struct tg_span span)
{
	return span.end > span.start ? span.end - span.start : 0;
}

static inline bool tg_span_has(struct tg_span span, int64_t time)
{
	return time >= span.start && time < span.end;
}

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
	/* Its call tree in the order of the calls; only a part of a very long one. */
	struct tg_call_node *calls;
	size_t call_count;
	/* The functions with the most time of their own; unused entries are zero. */
	struct tg_function_time hot[TG_HOT_FUNCTIONS];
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

struct tg_cause {
	enum tg_kind kind;
	/* A task of normal priority ran although the target was real-time and runnable. */
	bool outranked_target;
	/* Each task of this name is a thread or child of the recorded program. */
	bool in_program;
	const struct tg_name *name;
	int64_t count, total, max;
	int64_t period; /* 0 unless it recurs regularly */
	struct tg_sender_count *senders; /* most frequent first */
	size_t sender_count;
	struct tg_site *sites; /* most frequent first */
	size_t site_count;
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

/* Interruptions by duration: bucket n holds those from 2^n up to 2^(n+1), and bucket 0 also 0. */
#define TG_HISTOGRAM_BUCKETS 63

/* One task on one CPU, within one window. */
struct tg_result {
	int cpu;
	/* TG_NO_PID if there is no target: then the causes are those of the whole CPU, untimed. */
	int32_t pid;
	const struct tg_name *comm;
	bool real_time, deadline;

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
	int64_t interruption_count, disturbed;
	/* Those of the interruptions that came while the target was in its own syscall or fault. */
	int64_t nested_count;
	int64_t unnamed_visits;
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

struct tg_task_summary {
	int cpu;
	int32_t pid;
	const struct tg_name *comm;
	int64_t user, interruptions;
};

#define TG_COMMON_EVENTS 3

struct tg_cpu_summary {
	int cpu;
	enum tg_edges edges;
	int64_t records;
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
	bool functions;
	const char *arch; /* given, stored or evident from the records; else NULL */
	struct tg_cpu_summary *cpus; /* in ascending order */
	size_t cpu_count;
	struct tg_task_summary *tasks; /* most user time first */
	size_t task_count;
	struct tg_result *results; /* at least one */
	size_t result_count;
};

void tg_analysis_destroy(struct tg_analysis *analysis);
TG_DEFINE_AUTO(tg_analysis)
