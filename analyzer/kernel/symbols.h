/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the analyzer knows about the names of kernel functions and interrupt handlers. */
#pragma once

#include "analyzer/kernel/activities.h"

enum tg_symbol_class {
	TG_SYM_UNRESOLVED,
	TG_SYM_NONE,
	TG_SYM_HELPER, /* a dispatcher calls it, but it is no callback */
	TG_SYM_DISPATCHER, /* what it calls is a callback of activity */
	TG_SYM_TRACING, /* the tracer's own frame in a stack */
	TG_SYM_THROTTLE, /* a cgroup's quota has run out */
	TG_SYM_ENTRY_CODE, /* bookkeeping on the way into or out of the kernel */
	TG_SYM_LEAVE, /* the way out: any syscall or fault is done */
	TG_SYM_SWITCHED_IN, /* the first function of a task that gets the CPU back */
	TG_SYM_GUEST,
	TG_SYM_USER_ENTER,
	TG_SYM_USER_EXIT,
	TG_SYM_OLD_USER_EXIT,
	TG_SYM_IRQ_EXIT,
	TG_SYM_CAUSE, /* activity has begun */
	TG_SYM_CALLBACK, /* as CAUSE, but only inside what dispatches activity */
};

struct tg_symbol {
	uint8_t class;
	uint8_t activity;
	uint8_t call_class; /* enum tg_call_class, should it be the name of a syscall */
	/* Inside the kernel, a call of it, or from it, begins and ends nothing. */
	bool is_plain, is_plain_caller;
	bool outlives_call; /* the activity goes on after the function has returned */
	const struct tg_name *cause; /* the name for the activity, or NULL */
};

/* The answers so far, by name id. */
struct tg_symbols {
	struct tg_names *names;
	struct tg_symbol *known;
	uint32_t count;
	/* The architecture that the names seen so far give away, or NULL. */
	const char *arch;
	size_t arch_sign;
};

void tg_symbols_deinit(struct tg_symbols *symbols);
struct tg_symbol tg_symbol_resolve(struct tg_symbols *symbols, const struct tg_name *name);

static inline struct tg_symbol tg_symbol_of(struct tg_symbols *symbols, const struct tg_name *name)
{
	if (!name)
		return (struct tg_symbol){ .class = TG_SYM_NONE };
	if (name->id < symbols->count && symbols->known[name->id].class != TG_SYM_UNRESOLVED)
		return symbols->known[name->id];
	return tg_symbol_resolve(symbols, name);
}

static inline bool tg_is_entry_code(struct tg_symbol symbol)
{
	return symbol.class >= TG_SYM_ENTRY_CODE && symbol.class <= TG_SYM_IRQ_EXIT;
}

/* The functions at the very entry cannot be traced, and show only as callers. */
static inline bool tg_symbol_shows_as_caller(struct tg_symbol symbol)
{
	return symbol.class == TG_SYM_CAUSE &&
	       (symbol.activity == TG_ACT_FAULT || symbol.activity == TG_ACT_RESCHEDULE);
}

/* The activity of an interrupt handler of this name: not all are devices. */
int tg_handler_type(const struct tg_name *name);
