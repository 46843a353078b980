/* What the analyzer knows about the names of kernel functions and threads. */
#pragma once

#include "analyzer/engine/episode.h"

enum tg_role_type {
	TG_ROLE_UNRESOLVED,
	TG_ROLE_NONE,
	TG_ROLE_HELPER, /* a dispatcher calls it, but it is no load */
	TG_ROLE_DISPATCHER, /* what it calls is a load of activity */
	TG_ROLE_TRACING, /* the tracer's own frame in a stack */
	TG_ROLE_THREAD, /* the comm of a kernel thread; activity is what it carries */
	TG_ROLE_WAY, /* bookkeeping on the way into or out of the kernel */
	TG_ROLE_LEAVE, /* that way out: any syscall or fault is done */
	TG_ROLE_SWITCHED_IN, /* the first function of a task that gets the CPU back */
	TG_ROLE_GUEST,
	TG_ROLE_USER_ENTER,
	TG_ROLE_USER_EXIT,
	TG_ROLE_OLD_USER_EXIT,
	TG_ROLE_IRQ_EXIT,
	TG_ROLE_CAUSE, /* activity has begun */
	TG_ROLE_LOAD, /* as CAUSE, but only inside the carrier of activity */
};

struct tg_role {
	uint8_t type;
	uint8_t activity;
	/* Inside the kernel, a call of it, or from it, begins and ends nothing. */
	bool is_plain, is_plain_caller;
	bool outlives_call; /* the activity goes on after the function has returned */
	const struct tg_name *cause; /* the name for the activity, or NULL */
};

/* The answers so far, by name id. */
struct tg_roles {
	struct tg_names *names;
	struct tg_role *known;
	uint32_t count;
	/* The architecture that the names seen so far give away, or NULL. */
	const char *arch;
};

void tg_roles_deinit(struct tg_roles *roles);
struct tg_role tg_role_resolve(struct tg_roles *roles, const struct tg_name *name);

static inline struct tg_role tg_role_of(struct tg_roles *roles, const struct tg_name *name)
{
	if (!name)
		return (struct tg_role){ .type = TG_ROLE_NONE };
	if (name->id < roles->count && roles->known[name->id].type != TG_ROLE_UNRESOLVED)
		return roles->known[name->id];
	return tg_role_resolve(roles, name);
}

static inline bool tg_role_is_way(struct tg_role role)
{
	return role.type >= TG_ROLE_WAY && role.type <= TG_ROLE_IRQ_EXIT;
}

/* The functions at the very entry cannot be traced, and show only as callers. */
static inline bool tg_role_shows_as_caller(struct tg_role role)
{
	return role.type == TG_ROLE_CAUSE &&
	       (role.activity == TG_ACT_FAULT || role.activity == TG_ACT_RESCHEDULE);
}

/* The frame type for an interrupt handler of this name: not all are devices. */
int tg_handler_type(const struct tg_name *name);
