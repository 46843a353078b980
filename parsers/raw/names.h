/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for the addresses and pids in binary records, from the tables that a trace holds. */
#pragma once

#include "parsers/raw/symbol.h"
#include "parsers/raw/tracing-data.h"

struct tg_raw_entry {
	uint64_t key;
	/* In the table's text; NULL where a symbol is no function. */
	const char *text;
};

/* Indexed at its first use. */
struct tg_raw_table {
	const char *text;
	bool indexed;
	struct tg_raw_entry *entries;
	size_t count;
};

struct tg_raw_names {
	struct tg_name_cache cache;
	struct tg_raw_table functions, strings, comms;
	/* From an address in the table of functions to that in the trace. */
	uint64_t offset;
	const struct tg_name *idle;
	/* By pid, the last one looked up. */
	struct tg_raw_task {
		int32_t pid;
		const struct tg_name *comm;
	} tasks[1024];
	/* An address other than 0 had no symbol. */
	bool missed_function;
	/* The addresses seen so far, hashed into 2^address_bits slots. An empty one has 0. */
	struct tg_raw_address {
		uint64_t address;
		const struct tg_name *name;
	} * addresses;
	int address_bits;
	size_t address_count;
};

/* Borrows from the data. The struct must be zeroed. */
void tg_raw_names_init(struct tg_raw_names *names, const struct tg_tracing_data *data,
		       struct tg_names *table);
void tg_raw_names_deinit(struct tg_raw_names *names);

/* Each gives NULL if the file has no such entry. */
const struct tg_name *tg_raw_comm(struct tg_raw_names *names, int32_t pid);
struct tg_slice tg_raw_string(struct tg_raw_names *names, uint64_t address);
const struct tg_name *tg_raw_find_function(struct tg_raw_names *names, uint64_t address);

static inline size_t tg_raw_address_slot(const struct tg_raw_names *names, uint64_t address)
{
	return (size_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - names->address_bits));
}

/* tg_raw_find_function(), with no call where the first slot holds the address. */
static inline const struct tg_name *tg_raw_function(struct tg_raw_names *names, uint64_t address)
{
	const struct tg_raw_address *slot = &names->addresses[tg_raw_address_slot(names, address)];

	return slot->address == address ? slot->name : tg_raw_find_function(names, address);
}

/* A sentence, if functions went without names for want of a symbol table; otherwise NULL. */
const char *tg_raw_names_warning(const struct tg_raw_names *names);
