/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where the time of one thread went, on one CPU or all, within a window. */
#pragma once

#include "analyzer/account/call-tree.h"
#include "analyzer/account/delays.h"
#include "analyzer/account/excerpt.h"
#include "analyzer/account/observer.h"
#include "analyzer/account/runtime.h"

#define TG_ALL_CPUS (-2)

struct tg_window {
	/* An end that is not fixed comes to lie at the thread's first or last record. */
	struct tg_span bounds;
	bool fixed_start, fixed_end;
};

/* What an account is about. */
struct tg_scope {
	uint32_t thread; /* 0 for all that runs on the CPU, whose causes then have no times */
	int cpu;
	struct tg_window window;
	const struct tg_region *region; /* if it is a further account, for that alone */
	const struct tg_result *observed; /* in a reading for an observer */
};

/* What accounts need to know of a CPU's records. */
struct tg_cpu_log {
	struct tg_recent recent;
	struct tg_calls calls;
	struct tg_tally *tick_dependencies;
	size_t tick_dependency_count;
	const struct tg_name *last_tick_dependency;
	const struct tg_name *sampler;
};

/* What the accounts of one reading share. */
struct tg_terms {
	const struct tg_input *input;
	size_t top;
	int64_t late, runtime;
	const struct tg_name *throttle;
	struct tg_cpu_log **logs; /* by slot */
	const struct tg_observer *observer;
	const struct tg_roster *final_roster; /* for the observer, from the reading before */
};

struct tg_cpu_time {
	int cpu;
	int64_t time;
};

/* A frame that will go on when its thread gets a CPU again. */
struct tg_paused {
	struct tg_frame frame;
	int64_t own;
};

struct tg_account {
	const struct tg_terms *terms;
	struct tg_scope scope;
	struct tg_result result;
	struct tg_account *next; /* of the same thread */

	struct tg_span records; /* TG_UNKNOWN before the first */
	int64_t settled; /* the time before this has been accounted for */
	int64_t reach; /* the latest time that has been counted */
	/* The thread has had its last record. What follows counts only if it is the complaint. */
	bool has_ended, takes_rest;
	bool is_between_cpus; /* it has left one, and the trace has yet to say for which */
	struct tg_cpu_time *cpus; /* the current one first */
	size_t cpu_count;
	int last_cpu;

	struct tg_nesting frames, obstacles;
	struct tg_paused *paused; /* inner first */
	size_t paused_count, paused_room;
	uint64_t last_left; /* the newest frame that was written down when the thread left */
	int64_t inside_gap; /* NMI time in the open gap */

	struct tg_causes causes;
	struct tg_wakeup_sums *wakeups;
	struct tg_runtime_search runtime;
	struct tg_excerpt gap_excerpt, interruption_excerpt;
	/* What it takes to get into each list of the longest, and to head it. */
	int64_t gap_bar, gap_record, interruption_bar, interruption_record;
	struct tg_stretch stretch; /* that the observer has yet to get */
};

/* account.c: these follow the calls of struct tg_sink. */
struct tg_account *tg_account_create(const struct tg_terms *terms, const struct tg_scope *scope);
void tg_account_destroy(struct tg_account *account);
void tg_account_interval(struct tg_account *account, const struct tg_thread_interval *interval);
void tg_account_frame(struct tg_account *account, const struct tg_thread *thread,
		      const struct tg_frame *frame);
void tg_account_obstacle(struct tg_account *account, const struct tg_frame *frame);
void tg_account_wait(struct tg_account *account, const struct tg_ended_wait *wait);
void tg_account_wakeup(struct tg_account *account, const struct tg_ended_wakeup *wakeup);
void tg_account_migration(struct tg_account *account, int to, int64_t time);
/* The thread has gone to a CPU that is not this account's. */
void tg_account_leave(struct tg_account *account);
void tg_account_ending(struct tg_account *account, const struct tg_thread *thread, bool is_here);
void tg_account_exit(struct tg_account *account, const struct tg_thread *thread);
/* For the account of a whole CPU, in place of tg_account_frame(). */
void tg_account_cpu_frame(struct tg_account *account, const struct tg_frame *frame);

struct tg_span tg_account_window(const struct tg_account *account);

/* entries.c: spans are within the bounds. */
void tg_enter_stretch(struct tg_account *account, const struct tg_stretch *stretch);
void tg_flush_stretch(struct tg_account *account);
void tg_enter_gap(struct tg_account *account, int cpu, struct tg_span gap, struct tg_span whole);
void tg_enter_occurrence(struct tg_account *account, const struct tg_frame *frame,
			 struct tg_span span, int64_t duration, bool counted);
/* Makes all so far part of start-up. */
void tg_enter_startup(struct tg_account *account);
/* Puts the lists of the longest in order, and completes them. */
void tg_finish_entries(struct tg_account *account, const struct tg_roster *roster);

/* verdict.c: moves the account into result. */
void tg_account_finish(struct tg_account *account, const struct tg_roster *roster,
		       struct tg_result *result);
/* lead.c: sets lead, lost and worst. */
void tg_find_lead(struct tg_result *result);
/* Lets the thread's own syscalls or faults lead, if they are what it has more of than usual. */
void tg_find_lead_against(struct tg_result *result, const struct tg_result *usual);
/* Lets its syscall or fault of that name lead, if it has one. */
void tg_lead_with_call(struct tg_result *result, const char *name);

static inline struct tg_scope tg_region_scope(uint32_t thread, const struct tg_region *region)
{
	return (struct tg_scope){
		thread, TG_ALL_CPUS, { { region->start_ns, region->end_ns }, true, true }, region
	};
}
