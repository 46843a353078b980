/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Everything in a perf.data but the kernel's records, as perf.data-file-format.txt describes it. */
#pragma once

#include "parsers/raw/tracing-data.h"

#define TG_PERF_MAGIC "PERFILE2"
#define TG_PERF_SWAPPED_MAGIC "2ELIFREP"
#define TG_PERF_BUILD_ID_SIZE 20

/* Where a record has the fields that every kind shares; 0 for one that it lacks. */
struct tg_perf_places {
	uint8_t tid, time, id, cpu;
};

/* One event that perf opened. */
struct tg_perf_attr {
	uint64_t sample_type, read_format;
	bool is_tracepoint;
	/* From the start of a sample, and back from the end of any other record. */
	struct tg_perf_places sample, trailer;
	/* The part of a sample that has the same size in all. */
	uint8_t fixed_size, trailer_size;
};

/* Start with it zeroed. */
struct tg_perf_header {
	struct tg_binary binary;
	/* Where the records lie. In pipe mode, the rest of this comes in records among them. */
	uint64_t data_start, data_end;
	struct tg_perf_attr *attrs;
	size_t attr_count;
	/* A record names its attr by one of these. tg_perf_header_finish() sorts them. */
	struct tg_perf_id {
		uint64_t id;
		size_t attr;
	} * ids;
	size_t id_count;
	struct tg_tracing_data tracing;
	char *kernel_release, *arch;

	/* The kernel's build, and a symbol with its address in that boot: "_text". Or empty. */
	uint8_t build_id[TG_PERF_BUILD_ID_SIZE];
	bool has_build_id;
	char anchor[16];
	uint64_t anchor_address;

	/* It followed some tasks, and not whole CPUs. */
	bool per_task;
	/* A tracepoint was sampled only now and then. */
	bool thinned;
	/* Why some of it could not be read, or NULL. */
	struct tg_error *damage;
};

/* Reads what stands outside the records. Deinitialise the header after even a failure. */
struct tg_error *tg_perf_header_read(const struct tg_file *file, struct tg_perf_header *header);
void tg_perf_header_deinit(struct tg_perf_header *header);

/* Each reads from the cursor to its end, in the header of a file or in a record of a pipe. */
void tg_perf_read_attr(struct tg_cursor *cursor, struct tg_perf_header *header);
void tg_perf_read_feature(struct tg_cursor *cursor, uint64_t id, struct tg_perf_header *header);

/* Before the first record is looked up. Fails if no record could be of use. */
struct tg_error *tg_perf_header_finish(struct tg_perf_header *header);

enum tg_perf_feature {
	TG_PERF_TRACING_DATA = 1,
	TG_PERF_BUILD_IDS = 2,
	TG_PERF_HOSTNAME = 3,
	TG_PERF_RELEASE = 4,
	TG_PERF_ARCH = 6,
	TG_PERF_DIRECTORY = 24,
};
