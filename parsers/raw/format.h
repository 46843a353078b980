/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a type of binary record means, and where its fields lie. */
#pragma once

#include "parsers/raw/tracepoint.h"

enum tg_raw_shape {
	TG_RAW_ABSENT,
	TG_RAW_UNSIGNED,
	TG_RAW_SIGNED,
	TG_RAW_POINTER,
	TG_RAW_ARRAY,
	/* 16 bits of offset and 16 of size: from the record's start, or from the field's end. */
	TG_RAW_DYNAMIC,
	TG_RAW_RELATIVE,
};

/*
 * Unless it is an array, its size is 1, 2, 4 or 8. It lies after the common fields, and may lie
 * past the end of a record.
 */
struct tg_raw_place {
	uint16_t offset, size;
	uint8_t shape; /* enum tg_raw_shape */
	uint8_t spare_bits; /* of a number: how many it lacks to 64 */
	uint32_t end; /* 0 if it is absent */
};

/* The tracers' own records, which text does not print as tracepoints. */
enum tg_raw_kind {
	TG_RAW_TRACEPOINT,
	TG_RAW_FUNCTION,
	TG_RAW_GRAPH_ENTRY,
	TG_RAW_GRAPH_EXIT,
	TG_RAW_KERNEL_STACK,
	TG_RAW_USER_STACK,
	TG_RAW_MESSAGE,
};

/* An entry of one of the __print_symbolic() tables in a format, which count from 0. */
struct tg_raw_symbol {
	uint64_t table, value;
	const struct tg_name *name;
};

struct tg_raw_format {
	const struct tg_name *name;
	enum tg_raw_kind kind;
	/* NULL if the record is no tracepoint, or one that only shows that the kernel ran. */
	const struct tg_tracepoint *tracepoint;
	/* Bit n is set if places[n] is there. */
	unsigned int fields;
	struct tg_raw_place places[TG_FIELDS];
	/* A record as long as this has them all. */
	uint32_t size;
	/* sched_switch: the letter for each bit of prev_state, or 0. All 0 if the file has none. */
	char states[16];
	/* kvm_exit: the names of its reasons. */
	struct tg_raw_symbol *symbols;
	size_t symbol_count;
};

/* The number that records of this format start with, or -1. */
int tg_raw_format_id(const char *text);

/* NULL if the text is damaged. */
struct tg_raw_format *tg_raw_format_parse(const char *text, struct tg_names *names);
void tg_raw_format_destroy(struct tg_raw_format *format);
