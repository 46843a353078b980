/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One CPU of one buffer in a trace.dat, as a source: its ring-buffer pages, one after another. */
#pragma once

#include "parsers/dat/layout.h"
#include "parsers/raw/record.h"

/* The most that the pages in hand may take, for all CPUs together. */
#define TG_DAT_MAX_PAGE_MEMORY (512 << 20)

/* What the streams of a file share. */
struct tg_dat_pass {
	struct tg_dat_layout *layout;
	struct tg_raw_decoder *decoder;
	size_t stream_count;
	size_t page_memory;
	/* Of the current reading. */
	int64_t overwritten;
	int64_t faults;
	struct tg_error *first_fault;
};

/* Borrows all three. Damage does not make it fail: it gives a LOST event and counts a fault. */
struct tg_source *tg_dat_stream_create(struct tg_dat_pass *pass, const struct tg_dat_buffer *buffer,
				       const struct tg_dat_cpu *cpu);
