/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What it takes to decode a kernel's records. trace.dat and perf.data store it in the same way. */
#pragma once

#include "parsers/io/cursor.h"

#define TG_TRACING_MAGIC "\x17\x08\x44tracing"

/* Start with it zeroed. Each text is that of a file in tracefs or /proc, and may be NULL. */
struct tg_tracing_data {
	bool big_endian;
	size_t page_size;
	size_t long_size; /* the kernel's */
	char **formats;
	size_t format_count;
	char *kallsyms, *printk_formats, *cmdlines;
	/* How far the kernel has moved, if kallsyms is of another boot. */
	uint64_t kallsyms_offset;
	/* A time is (stamp * multiplier >> shift) + time_offset; a multiplier of 0 is left out. */
	uint32_t multiplier, shift;
	uint64_t time_offset;
};

void tg_tracing_data_deinit(struct tg_tracing_data *data);

/* What follows the magic and the version. It also sets the byte order of the cursor's file. */
void tg_tracing_data_read_machine(struct tg_cursor *cursor, struct tg_tracing_data *data);

size_t tg_read_page_size(struct tg_cursor *cursor);

#define TG_TRACING_SECTIONS 6

/* In the order in which they follow that. */
extern const struct tg_tracing_section {
	const char *what;
	void (*read)(struct tg_cursor *cursor, struct tg_tracing_data *data);
} tg_tracing_sections[TG_TRACING_SECTIONS];
