/*
 * What each tracepoint means, for text and binary traces alike. A reader finds the row, reads
 * the fields that the row names into a struct tg_values, and lets tg_tracepoint_fill() do the rest.
 */
#pragma once

#include "model/event.h"
#include "parsers/raw/symbol.h"

/* What a field is good for, which also says how to read it. */
enum tg_role {
	/* Signed integers. */
	TG_ROLE_NUMBER,
	TG_ROLE_CPU,
	TG_ROLE_DURATION,
	TG_ROLE_PID,
	TG_ROLE_PRIO,
	TG_ROLE_NEXT_PID,
	TG_ROLE_NEXT_PRIO,
	TG_ROLE_TIME,
	TG_ROLE_SOFT_TIME,
	/* Bits, which text has in hexadecimal, and an address. */
	TG_ROLE_ARGUMENT,
	TG_ROLE_OBJECT,
	/* An array of characters, or a pointer to one; leave it out if the field is neither. */
	TG_ROLE_STRING,
	TG_ROLE_NEXT_STRING,
	/* The address of a function. */
	TG_ROLE_FUNCTION,
	/* A bitmap of CPUs, or an integer that holds the first 64. */
	TG_ROLE_MASK,
	TG_ROLES,
};

struct tg_values {
	/* Bit n is set if the record has role n. The values of the others are never read. */
	unsigned int present;
	int64_t integers[TG_ROLE_OBJECT + 1];
	struct tg_slice string, next_string;
	const struct tg_name *function; /* NULL if it has no symbol */
	const struct tg_cpuset *mask;
	/* sched_switch in text: the first letter of prev_state, which replaces the number; or 0. */
	char state;
};

static inline bool tg_values_have(const struct tg_values *values, enum tg_role role)
{
	return values->present >> role & 1;
}

static inline void tg_values_set(struct tg_values *values, enum tg_role role, int64_t integer)
{
	values->present |= 1U << role;
	values->integers[role] = integer;
}

struct tg_tracepoint;

/* A record on its way to becoming an event. */
struct tg_filling {
	const struct tg_tracepoint *tracepoint;
	const struct tg_values *values;
	struct tg_name_cache *cache;
	struct tg_event *event;
};

struct tg_tracepoint {
	/* Without its system. One that ends in '*' stands for all that begin so. */
	const char *name;
	enum tg_event_type type;
	enum tg_activity activity;
	/*
	 * The kernel's name of the field for each role, or NULL. Any of them may be absent.
	 * "@1" is a syscall's first argument, whatever it is called.
	 */
	const char *fields[TG_ROLES];
	/* The activity's name, where no field gives one. */
	const char *label;
	/* Does what the columns above cannot say. */
	void (*refine)(const struct tg_filling *filling);
};

/* NULL for a tracepoint that is only TG_EVENT_OTHER. It searches, so keep the answer. */
const struct tg_tracepoint *tg_tracepoint_find(const char *name);

/* Makes the event a TG_EVENT_THRESHOLD, if that is what this message of a program or tracer is. */
void tg_read_message(struct tg_slice message, struct tg_event *event);

/* A mask of CPUs takes one event for every 64. */
#define TG_MAX_RECORD_EVENTS (TG_MAX_CPUS / 64)

/*
 * Sets the type and the union of events[0], whose other members the caller has set. A record that
 * lacks what its type needs becomes TG_EVENT_OTHER. Returns how many events the record makes: one,
 * or up to TG_MAX_RECORD_EVENTS if it has a mask.
 */
size_t tg_tracepoint_fill(const struct tg_tracepoint *tracepoint, const struct tg_values *values,
			  struct tg_name_cache *cache, struct tg_event *events);
