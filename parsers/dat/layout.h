/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Everything in a trace.dat but its records: what they mean, and where they lie. */
#pragma once

#include "model/source.h"
#include "parsers/raw/tracing-data.h"

#define TG_DAT_MAX_BUFFERS 64

/* One CPU's share of one buffer. */
struct tg_dat_cpu {
	int cpu;
	/* As the file claims them: it may have been cut off since. */
	uint64_t offset, size;
	/* From the kernel's statistics: old records overwritten, and new ones turned away. */
	int64_t overrun, dropped;
};

/* The top-level buffer or an instance. */
struct tg_dat_buffer {
	struct tg_word name, clock;
	uint64_t offset;
	size_t page_size;
	bool compressed;
	/* A latency tracer's text lies at offset, and there are no CPUs. */
	bool is_text;
	uint64_t text_size;
	/* Those with data, in ascending order. */
	struct tg_dat_cpu *cpus;
	size_t cpu_count;
};

/* Any text may be NULL. */
struct tg_dat_layout {
	struct tg_binary binary;
	int version;
	struct tg_tracing_data data;
	struct tg_dat_buffer *buffers;
	size_t buffer_count;

	/* From the options. */
	struct tg_word clock;
	bool has_clock;
	char *statistics;
	size_t statistics_size;
	char *kernel_release, *arch;
	struct tg_recording *recording;
	/* Version 7: where each section and the next list of options are, by option; or 0. */
	uint64_t sections[22];

	/* Why some of it could not be read, or NULL. */
	struct tg_error *damage;
};

/* The layout must be zeroed before, and deinitialised after even a failure. */
struct tg_error *tg_dat_read_layout(const struct tg_file *file, struct tg_dat_layout *layout);
void tg_dat_layout_deinit(struct tg_dat_layout *layout);
