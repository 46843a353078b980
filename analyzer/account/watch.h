/*
 * The account of one target: watch.c decides whose time each stretch is, and
 * account.c writes it down.
 */
#pragma once

#include "analyzer/account/calls.h"
#include "analyzer/account/causes.h"
#include "analyzer/account/quotes.h"
#include "analyzer/driver/runtime.h"

enum tg_presence {
	TG_ABSENT, /* not yet seen, or unknown after a loss */
	TG_RUNNING,
	TG_SWITCHED_OUT,
	TG_VANISHED, /* another pid appeared with no switch */
};

struct tg_watch {
	struct tg_cpu *cpu;
	struct tg_target target;
	int32_t pid; /* TG_WHOLE_CPU if there is no target */
	struct tg_result result;

	enum tg_presence presence;
	/* While switched out, it sleeps from asleep_since, waits from runnable_at, and is gone from
	 * left_at. */
	int64_t asleep_since, runnable_at, left_at;
	bool woken, is_dead;
	int64_t woken_running_at; /* or TG_UNKNOWN */
	/* Only a wake-up would show that it was asleep when the recording began. */
	bool sleep_is_assumed;
	/* It vanished in its own syscall or fault, or the CPU has idled since. */
	bool may_sleep;

	int64_t inside_gap; /* NMI time in the open gap */
	int64_t reach; /* the latest time that has been counted */
	int64_t first_loss; /* where records were first lost within the bounds, or TG_TIME_MAX */
	int64_t last_loss;
	bool was_alive_at_loss;
	int64_t open_loss; /* the last record before a loss that no record has ended, or TG_UNKNOWN
			    */

	struct tg_causes causes;
	struct tg_calls calls;
	struct tg_quotes quotes;
	struct tg_runtime_search runtime;
	/* What it takes to get into each list of the longest, and to head it. */
	int64_t gap_bar, gap_record, interruption_bar, interruption_record;

	/* In a reading for an observer: the finished result, and the tasks under their last names.
	 */
	const struct tg_result *observed;
	const struct tg_tasks *final_tasks;
	enum tg_state stretch_state;
	struct tg_span stretch;
};

/* watch.c */
struct tg_watch *tg_watch_create(struct tg_cpu *cpu, const struct tg_target *target);
void tg_watch_destroy(struct tg_watch *watch);

void tg_watch_switch_in(struct tg_watch *watch, int64_t time, bool by_switch);
void tg_watch_switch_out(struct tg_watch *watch, const struct tg_switch *change, int64_t time);
void tg_watch_vanish(struct tg_watch *watch);
void tg_watch_wake(struct tg_watch *watch, int64_t time);
void tg_watch_migrate(struct tg_watch *watch, int destination, int64_t time);
void tg_watch_found_elsewhere(struct tg_watch *watch, int cpu, int64_t time);
void tg_watch_lose(struct tg_watch *watch, int64_t time, bool by_overrun);
void tg_watch_end_loss(struct tg_watch *watch, int64_t time);

/* The episode was the innermost during span. */
void tg_watch_charge(struct tg_watch *watch, struct tg_episode *episode, struct tg_span span);
void tg_watch_close(struct tg_watch *watch, struct tg_episode *episode, int64_t time);
void tg_watch_gap(struct tg_watch *watch, struct tg_span gap);
void tg_watch_stall(struct tg_watch *watch, int64_t end, int64_t duration);
void tg_watch_tick(struct tg_watch *watch, const struct tg_name *dependency, int64_t time);
void tg_watch_finish(struct tg_watch *watch);

/* The bounds, with any open end at the target's first or last record. */
struct tg_span tg_watch_window(const struct tg_watch *watch);

/* account.c: spans are within the bounds. */
void tg_account_stretch(struct tg_watch *watch, enum tg_state state, struct tg_span span);
void tg_account_gap(struct tg_watch *watch, struct tg_span gap, struct tg_span whole);
void tg_account_occurrence(struct tg_watch *watch, const struct tg_episode *episode,
			   struct tg_span span, bool counted);
void tg_account_flush(struct tg_watch *watch);
/* Moves the account into result, with its verdict. */
void tg_account_finish(struct tg_watch *watch, struct tg_result *result);

/* No record has this pid, not even one without a pid column. */
#define TG_WHOLE_CPU (-2)
