/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why run B took longer than run A, as far as both were measured. Arrays of two are A, B. */
#pragma once

#include "model/counters.h"
#include "model/result.h"

/* One of the two runs. Borrows all that it points to. */
struct tg_side {
	const char *name;
	/* NULL for perf stat's output. */
	const struct tg_analysis *analysis;
	const struct tg_result *result;
	/* NULL unless they cover the same stretch of time as the result. */
	const struct tg_counters *counters;
	/* The window is only where the target's records happen to start and end. */
	bool unbounded;
	/* The run time, if the run is only part of what was recorded; else 0. */
	int64_t time;
};

enum tg_ledger_line {
	TG_ACCOUNT_KERNEL,
	TG_ACCOUNT_OFF_CPU,
	TG_ACCOUNT_HALTED,
	TG_ACCOUNT_FREQUENCY,
	TG_ACCOUNT_INSTRUCTIONS,
	TG_ACCOUNT_CPI,
	TG_ACCOUNT_UNEXPLAINED,
	TG_ACCOUNTS,
	TG_ACCOUNT_NONE = TG_ACCOUNTS,
};

/* What weakens a comparison. */
enum tg_doubt {
	TG_DOUBT_NO_ELAPSED = 1 << 0,
	TG_DOUBT_NO_CPU_TIME = 1 << 1,
	TG_DOUBT_PARALLEL = 1 << 2,
	TG_DOUBT_USER_ONLY = 1 << 3,
	TG_DOUBT_MIXED_MODES = 1 << 4,
	TG_DOUBT_MULTIPLEXED = 1 << 5,
	TG_DOUBT_OTHER_TASKS = 1 << 6,
	TG_DOUBT_UNKNOWN_TIME = 1 << 7,
	TG_DOUBT_MIXED_TRACING = 1 << 8,
	TG_DOUBT_EVENTS_ONLY = 1 << 9,
	TG_DOUBT_OTHER_TARGET = 1 << 10,
	TG_DOUBT_KERNEL_INSIDE = 1 << 11,
	TG_DOUBT_UNBOUNDED = 1 << 12,
	TG_DOUBT_OTHER_WINDOWS = 1 << 13,
	TG_DOUBT_WITHIN_ERROR = 1 << 14,
	TG_DOUBT_OTHER_LIFE = 1 << 15,
	TG_DOUBT_NO_TIME = 1 << 16,
};

/* A kind of hardware event that costs cycles. */
struct tg_costly_event {
	const char *pattern; /* of counter names, for fnmatch() */
	const char *meaning;
	/* The most cycles that one event can plausibly cost. */
	double max_cost;
	/* The rerun that tries it: a factor for --vary, advice, or both. */
	const char *factor, *advice;
};

struct tg_counter_change {
	const char *name;
	int64_t value[2];
};

struct tg_cause_change {
	/* One is NULL if that run lacks the cause. */
	const struct tg_cause *cause[2];
	int64_t extra_count, extra_time;
};

enum tg_judgement {
	TG_JUDGED_UNCLEAR,
	TG_JUDGED_SAME, /* or faster */
	TG_JUDGED_NOISE,
	TG_JUDGED_REGRESSION,
};

/* As JSON spells it. */
static inline const char *tg_judgement_key(enum tg_judgement judgement)
{
	return (const char *[]){ "unclear", "same", "noise", "regression" }[judgement];
}

/* By what share B may be slower than A, unless the user says. */
#define TG_DEFAULT_LIMIT 0.05

/* Whose doing a stretch of time, or a difference of two, is. */
struct tg_split {
	int64_t own; /* the program's work, syscalls, faults and waits by choice */
	int64_t others; /* interruptions, other programs, and the processor's clock */
	int64_t undecided;
};

struct tg_comparison {
	struct tg_side runs[2];
	/* All are TG_UNKNOWN, as is the ledger, for counters without a measure of time. */
	int64_t time[2], excess;
	/* Sums to excess. What was not measured is TG_UNKNOWN, and is part of the unexplained. */
	int64_t ledger[TG_ACCOUNTS];
	/* Each account's own measure: ns, GHz, instructions or cycles per instruction. Or NAN. */
	double measure[TG_ACCOUNTS][2];
	enum tg_ledger_line verdict;
	unsigned doubts;
	struct tg_split split; /* of the excess */
	enum tg_judgement judgement;

	struct tg_counter_change *counters; /* largest relative change first */
	size_t counter_count;
	struct tg_cause_change *causes; /* largest change of time first */
	size_t cause_count;
	/* One that the trace cannot time, and of which the slower run has enough more; or NULL. */
	const struct tg_cause_change *untimed;

	/* If the verdict is cpi, a counter that could account for it; otherwise all zero. */
	const struct tg_counter_change *suspect_counter;
	const struct tg_costly_event *suspect;
	double cycles_per_event;
};

/* A recording's counters cover all of COMMAND, and a result one task on one CPU. Are they alike? */
static inline bool tg_counters_cover(const struct tg_counters *counters,
				     const struct tg_result *result)
{
	int64_t counted = tg_counters_get(counters, TG_TASK_CLOCK, TG_MODE_ALL);
	int64_t traced =
		result->timed ? result->time[TG_STATE_USER] + result->time[TG_STATE_KERNEL] : 0;

	return traced && counted != TG_UNKNOWN && llabs(counted - traced) <= traced / 10 + TG_MS;
}

/* A recorded COMMAND may run for longer than its busiest task. */
static inline int64_t tg_side_time(const struct tg_side *run)
{
	int64_t window = run->result->window.end - run->result->window.start;

	if (run->time)
		return run->time;
	return run->analysis->command_time > window ? run->analysis->command_time : window;
}

/* The index of the run that took longer. */
static inline int tg_slower(const struct tg_comparison *comparison)
{
	return comparison->excess >= 0 || comparison->excess == TG_UNKNOWN;
}

static inline void tg_comparison_destroy(struct tg_comparison *comparison)
{
	free(comparison->counters);
	free(comparison->causes);
	free(comparison);
}
TG_DEFINE_AUTO(tg_comparison)
