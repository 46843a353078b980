/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes small trace.dat files, for the kinds of machine and damage that no capture covers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The formats and symbols that every built file has. */
enum { DAT_FUNCTION = 1, DAT_STACK = 4, DAT_SWITCH = 20, DAT_IRQ, DAT_IPI, DAT_EXTRA };
#define DAT_ALPHA 0x81000100
#define DAT_BETA 0x81000200
#define DAT_END_OF_TEXT 0x81000300
#define DAT_REASON 0x82000000
/* Of every record. Its name is "a b". */
#define DAT_PID 196

struct dat_bytes {
	uint8_t data[1 << 19];
	size_t size;
};

struct dat_stream {
	int cpu;
	bool in_instance;
	struct dat_bytes pages;
};

struct dat_shape {
	int version;
	bool big_endian;
	size_t long_size, page_size;
	const char *codec; /* or NULL */
};

struct dat_builder {
	struct dat_shape shape;
	/* Each may be NULL. */
	const char *clock, *instance_clock, *kallsyms, *extra_format, *latency_text;
	struct dat_bytes options, file;
	struct dat_stream streams[4];
	size_t stream_count;
};

void dat_put(const struct dat_builder *dat, struct dat_bytes *out, size_t width, uint64_t value);
void dat_option(struct dat_builder *dat, int id, const void *data, size_t size);

/* Pages go to the last stream, and entries to the last page. */
void dat_stream(struct dat_builder *dat, int cpu, bool in_instance);
void dat_page(struct dat_builder *dat, uint64_t time);
/* Marks the last page, once it is complete. A count of 0 is not stored. */
void dat_missed(struct dat_builder *dat, uint64_t count);

/* An entry of the ring buffer with one word after its header. */
void dat_entry(struct dat_builder *dat, uint32_t type, uint32_t delta, uint32_t word);
void dat_record(struct dat_builder *dat, uint32_t delta, int id, const struct dat_bytes *fields);
void dat_function(struct dat_builder *dat, uint32_t delta, uint64_t ip, uint64_t parent_ip);

/* Fills dat->file. */
void dat_finish(struct dat_builder *dat);
