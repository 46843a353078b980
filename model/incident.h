/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `watch` finds. docs/watch.md defines the words. Times are CLOCK_MONOTONIC's. */
#pragma once

#include "model/cause.h"

/* The first four are stalls that the trace shows. With the others, someone says when. */
enum tg_trigger {
	TG_TRIGGER_INTERRUPTION,
	TG_TRIGGER_PREEMPTION, /* one wait for a CPU, however many had it meanwhile */
	TG_TRIGGER_WAIT,
	TG_TRIGGER_WAKEUP,
	TG_TRIGGER_REGION,
	TG_TRIGGER_CALL,
	TG_TRIGGER_MARK, /* tracegap_incident() */
	TG_TRIGGER_SIGNAL,
	TG_TRIGGERS,
};

/* The set of those that have to last longer than --over. */
#define TG_TIMED_TRIGGERS ((1U << TG_TRIGGER_CALL) - 1)

/* As JSON and --only spell it. */
const char *tg_trigger_key(enum tg_trigger trigger);

/* It holds its own text, because a watch outlives its tables of names. */
struct tg_stall {
	enum tg_trigger trigger;
	struct tg_span span;
	/* Without what nested inside an interruption. 0 for a moment. */
	int64_t duration;
	/* Explaining it takes the records from here on, such as the start of a timer. */
	int64_t since;
	bool is_ongoing;
	int32_t pid; /* or TG_NO_PID */
	int cpu; /* or TG_NO_CPU */
	char comm[16];
	char name[96]; /* of a region, call or mark */
};

/* Stalls that overlap. */
struct tg_incident {
	struct tg_stall longest;
	struct tg_span span;
	int64_t since;
	bool has_signal;
};

/* The upper bounds of all buckets but the last. */
#define TG_BOUNDS 15
extern const int64_t tg_bounds[TG_BOUNDS];

struct tg_buckets {
	int64_t counts[TG_BOUNDS + 1];
	int64_t total;
};

void tg_buckets_add(struct tg_buckets *buckets, int64_t duration);

struct tg_cause_total {
	enum tg_kind kind;
	const struct tg_name *name; /* NULL for all that have no name, or no room for theirs */
	int64_t total;
	bool has_grown; /* since the last sweep */
};

struct tg_cpu_totals {
	struct tg_cause_total *causes;
	size_t count, named;
};

/* What the watched threads have been through since the watch began. */
struct tg_stall_totals {
	int64_t incidents;
	int64_t records, lost_records;
	int64_t losses; /* also those of a size that nobody counted */
	struct tg_buckets interruptions, wakeups;
	struct tg_cpu_totals *cpus; /* by number */
	size_t cpu_count;
};

/* What has become of its incidents. */
struct tg_incident_totals {
	int64_t skipped; /* in a storm: they got neither a line nor a file */
	int64_t failed_saves, failed_hooks;
};
