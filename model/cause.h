/* What can take time from a task, and who set it off. */
#pragma once

#include <stdbool.h>

#include "core/name.h"

enum tg_kind {
	TG_KIND_OTHER,
	TG_KIND_SYSCALL,
	TG_KIND_FAULT,
	TG_KIND_WAKEUP,
	TG_KIND_TICK,
	TG_KIND_TIMER,
	TG_KIND_IPI,
	TG_KIND_IRQ,
	TG_KIND_IRQ_WORK,
	TG_KIND_SOFTIRQ,
	TG_KIND_NMI,
	TG_KIND_WORK,
	TG_KIND_TASK,
	TG_KIND_THROTTLE,
	TG_KIND_HIDDEN,
	TG_KINDS,
};

/* As JSON spells it: "irq-work". */
const char *tg_kind_key(enum tg_kind kind);

/* Whether such a cause is something done to the target, rather than by it. */
bool tg_is_interruption(enum tg_kind kind, const struct tg_name *name);

static inline bool tg_is_own_call(enum tg_kind kind)
{
	return kind == TG_KIND_SYSCALL || kind == TG_KIND_FAULT;
}

/* A task or an interrupt handler at the moment that it queued something. */
struct tg_actor {
	int cpu;
	/* TG_NO_PID and NULL in an interrupt: the interrupted task is a bystander. */
	int32_t pid;
	const struct tg_name *comm;
	/* The syscall, handler or work item that it was in; within is NULL if unknown. */
	enum tg_kind within_kind;
	const struct tg_name *within;
	/* Its kernel stack, innermost first, with one space between functions; or NULL. */
	const struct tg_name *path;
};

struct tg_sender {
	bool known;
	/* Whether direct was itself a timer, call or work item whose sender is known. */
	bool has_origin;
	struct tg_actor direct;
	/* The first mover of the chain that ends in direct. */
	struct tg_actor origin;
};
