/* What a type of binary record means, and where its fields lie. */
#pragma once

#include "parsers/raw/tracepoint.h"

enum tg_dat_shape {
	TG_DAT_ABSENT,
	TG_DAT_UNSIGNED,
	TG_DAT_SIGNED,
	TG_DAT_POINTER,
	TG_DAT_ARRAY,
	/* 16 bits of offset and 16 of size: from the record's start, or from the field's end. */
	TG_DAT_DYNAMIC,
	TG_DAT_RELATIVE,
};

/* Unless it is an array, its size is 1, 2, 4 or 8. It may lie past the end of a record. */
struct tg_dat_field {
	uint16_t offset, size;
	uint8_t shape; /* enum tg_dat_shape */
};

/* The tracers' own records, which text does not print as tracepoints. */
enum tg_dat_kind {
	TG_DAT_TRACEPOINT,
	TG_DAT_FUNCTION,
	TG_DAT_GRAPH_ENTRY,
	TG_DAT_GRAPH_EXIT,
	TG_DAT_KERNEL_STACK,
	TG_DAT_USER_STACK,
	TG_DAT_MESSAGE,
};

/* An entry of one of the __print_symbolic() tables in a format, which count from 0. */
struct tg_dat_symbol {
	uint64_t table, value;
	const struct tg_name *name;
};

struct tg_dat_format {
	const struct tg_name *name;
	enum tg_dat_kind kind;
	/* NULL if the record is no tracepoint, or one that only shows that the kernel ran. */
	const struct tg_tracepoint *tracepoint;
	/* Bit n is set if fields[n] is there. */
	unsigned int roles;
	struct tg_dat_field fields[TG_ROLES];
	/* sched_switch: the letter for each bit of prev_state, or 0. All 0 if the file has none. */
	char states[16];
	/* kvm_exit: the names of its reasons. */
	struct tg_dat_symbol *symbols;
	size_t symbol_count;
};

/* The number that records of this format start with, or -1. */
int tg_dat_format_id(const char *text);

/* NULL if the text is damaged. */
struct tg_dat_format *tg_dat_format_parse(const char *text, struct tg_names *names);
void tg_dat_format_destroy(struct tg_dat_format *format);
