/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What each tracepoint means, for text and binary traces alike. A reader finds the row, reads
 * the fields that the row names into a struct tg_values, and lets tg_tracepoint_fill() do the rest.
 */
#pragma once

#include "model/event.h"
#include "parsers/raw/symbol.h"

/* What a field is good for, which also says how to read it. */
enum tg_field {
	/* Signed integers. */
	TG_FIELD_NUMBER,
	TG_FIELD_CPU,
	TG_FIELD_DURATION,
	TG_FIELD_PID,
	TG_FIELD_PRIO,
	TG_FIELD_NEXT_PID,
	TG_FIELD_NEXT_PRIO,
	TG_FIELD_TIME,
	TG_FIELD_SOFT_TIME,
	/* Bits, which text has in hexadecimal, and an address. */
	TG_FIELD_ARGUMENT,
	TG_FIELD_OBJECT,
	/* An array of characters, or a pointer to one; leave it out if the field is neither. */
	TG_FIELD_STRING,
	TG_FIELD_NEXT_STRING,
	/* The address of a function. */
	TG_FIELD_FUNCTION,
	/* A bitmap of CPUs, or an integer that holds the first 64. */
	TG_FIELD_MASK,
	TG_FIELDS,
};

struct tg_values {
	/* Bit n is set if the record has field n. The values of the others are never read. */
	unsigned int present;
	int64_t integers[TG_FIELD_OBJECT + 1];
	struct tg_slice string, next_string;
	const struct tg_name *function; /* NULL if it has no symbol */
	const struct tg_cpuset *mask;
	/* sched_switch in text: the first letter of prev_state, which replaces the number; or 0. */
	char state;
};

static inline bool tg_values_have(const struct tg_values *values, enum tg_field field)
{
	return values->present >> field & 1;
}

static inline void tg_values_set(struct tg_values *values, enum tg_field field, int64_t integer)
{
	values->present |= 1U << field;
	values->integers[field] = integer;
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
	 * The kernel's name for each field, or NULL. Any of them may be absent.
	 * "@1" is a syscall's first argument, whatever it is called.
	 */
	const char *fields[TG_FIELDS];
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
