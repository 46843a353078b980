/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A trace.dat's options. The numbers are those of trace-cmd.dat.v7(5). */
#pragma once

#include "parsers/dat/layout.h"

/* A section has the number of the option that points to it. */
enum tg_dat_option {
	TG_DAT_DONE = 0,
	TG_DAT_DATE = 1,
	TG_DAT_CPUSTAT = 2,
	TG_DAT_BUFFER = 3,
	TG_DAT_TRACECLOCK = 4,
	TG_DAT_UNAME = 5,
	TG_DAT_OFFSET = 7,
	TG_DAT_TSC2NSEC = 14,
	TG_DAT_HEADER_INFO = 16,
	TG_DAT_FTRACE_EVENTS = 17,
	TG_DAT_EVENT_FORMATS = 18,
	TG_DAT_KALLSYMS = 19,
	TG_DAT_PRINTK = 20,
	TG_DAT_CMDLINES = 21,
	TG_DAT_BUFFER_TEXT = 22,
};

/* Reads one list of options, to its end. */
void tg_dat_read_options(struct tg_cursor *cursor, struct tg_dat_layout *layout);

/* Reads count rows of offset and size, with the CPU's number in front in version 7. */
void tg_dat_read_cpus(struct tg_cursor *cursor, const struct tg_dat_layout *layout, uint64_t count,
		      struct tg_dat_buffer *buffer);

/* Takes the clock in brackets from "local [global] counter". False if there is none. */
bool tg_dat_selected_clock(const char *list, struct tg_word *clock);

/* Gives each CPU its losses, once all buffers are known. */
void tg_dat_apply_statistics(struct tg_dat_layout *layout);
