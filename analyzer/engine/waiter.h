/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What waits.c and chains.c keep for a task that has waited. */
#pragma once

#include "analyzer/engine/state.h"

/* A lock in the kernel that the task has asked for. */
struct tg_lock {
	bool is_wanted, is_pi_futex, has_slept;
	bool was_handed_over; /* while the task spun, and its chain is that of the owner then */
	int32_t owner; /* or 0 */
	uint32_t flags; /* enum tg_lock_flag */
	uint64_t address;
	int64_t since;
};

struct tg_sleep {
	char state;
	bool has_woken, in_startup, waker_exits, waker_shares_mm;
	unsigned int signs; /* enum tg_stack_sign */
	int64_t start; /* of the wait, which may have begun with spinning */
	struct tg_span span;
	const struct tg_cpu *cpu;
	int64_t losses, cpu_losses; /* how many there had been */
	enum tg_kind call_kind;
	const struct tg_name *call, *stack;
	uint64_t site, callers[TG_MAX_CALLERS];
	struct tg_lock lock;
	struct tg_sender waker;
};

struct tg_step {
	struct tg_link link;
	struct tg_span span; /* in which it did that */
	int obstacle_prio; /* if it was preempted */
};

struct tg_chain {
	struct tg_step *steps;
	size_t count, room;
};

/* A time off the CPU that is over. */
struct tg_absence {
	struct tg_span span;
	enum tg_doing doing;
	const struct tg_name *what;
	int obstacle_prio;
	struct tg_chain chain; /* of a wait */
};

struct tg_waiter {
	struct tg_lock lock;
	bool wants_mmap_lock;
	uint64_t io_call; /* the serial of the last syscall or fault that issued a block request */

	bool is_pending; /* the sleep has not been handed out */
	struct tg_sleep sleep;
	struct tg_chain chain;

	/* The few that are likeliest to explain another task's wait, and the end of all others. */
	struct tg_absence past[3];
	int64_t forgotten_until;
};

struct tg_waiter *tg_waiter_of(struct tg_task *task);

/* Starts a chain with the actor that ended a wait. task is that actor's, or NULL. */
void tg_chain_follow(struct tg_chain *chain, const struct tg_actor *actor,
		     const struct tg_task *task, struct tg_span wait);
/* Leaves only who ended the wait. */
void tg_chain_cut(struct tg_chain *chain);
void tg_chain_describe(const struct tg_chain *chain, int prio, struct tg_wait *wait);
/* Keeps a wait that is over, with the waiter's chain, for the chains of those that it wakes. */
void tg_chain_note_wait(struct tg_waiter *waiter, const struct tg_name *name, struct tg_span span);
