// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/dat-builder.h"

#include <check.h>
#include <string.h>

#include "config.h"
#include "parsers/dat/options.h"

#if TG_HAVE_ZLIB
#include <zlib.h>
#endif
#if TG_HAVE_ZSTD
#include <zstd.h>
#endif

#define CPU_COUNT 4
#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" offset ";\tsize:" size ";\tsigned:0;\n"
#define FORMAT(name, id, fields, print)                                                       \
	"name: " name "\nID: " id "\nformat:\n" FIELD("unsigned short common_type", "0", "2") \
		FIELD("int common_pid", "4", "4") "\n" fields "\nprint fmt: " print "\n"
#define NEW_BYTES(name) TG_FREE struct dat_bytes *name = tg_alloc(1, sizeof(struct dat_bytes))

static void put_bytes(struct dat_bytes *out, const void *data, size_t size)
{
	if (size > sizeof(out->data) - out->size)
		ck_abort_msg("the file is too large to build");
	memcpy(out->data + out->size, data, size);
	out->size += size;
}

static void put_word(struct dat_bytes *out, const char *word)
{
	put_bytes(out, word, strlen(word) + 1);
}

static void set(const struct dat_builder *dat, uint8_t *place, size_t width, uint64_t value)
{
	for (size_t i = 0; i < width; i++)
		place[dat->shape.big_endian ? width - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

void dat_put(const struct dat_builder *dat, struct dat_bytes *out, size_t width, uint64_t value)
{
	uint8_t bytes[8];

	set(dat, bytes, width, value);
	put_bytes(out, bytes, width);
}

static void put_text(const struct dat_builder *dat, struct dat_bytes *out, size_t width,
		     const char *text)
{
	dat_put(dat, out, width, strlen(text));
	put_bytes(out, text, strlen(text));
}

void dat_option(struct dat_builder *dat, int id, const void *data, size_t size)
{
	dat_put(dat, &dat->options, 2, (uint64_t)id);
	dat_put(dat, &dat->options, 4, size);
	put_bytes(&dat->options, data, size);
}

void dat_stream(struct dat_builder *dat, int cpu, bool in_instance)
{
	dat->streams[dat->stream_count].cpu = cpu;
	dat->streams[dat->stream_count++].in_instance = in_instance;
}

static uint8_t *last_page(struct dat_builder *dat)
{
	struct dat_bytes *pages = &dat->streams[dat->stream_count - 1].pages;

	return pages->data + pages->size - dat->shape.page_size;
}

void dat_page(struct dat_builder *dat, uint64_t time)
{
	dat->streams[dat->stream_count - 1].pages.size += dat->shape.page_size;
	set(dat, last_page(dat), 8, time);
}

static size_t used_bytes(struct dat_builder *dat)
{
	return (size_t)tg_load(last_page(dat) + 8, dat->shape.long_size, dat->shape.big_endian);
}

static void add_to_page(struct dat_builder *dat, const struct dat_bytes *entry)
{
	size_t used = used_bytes(dat);

	memcpy(last_page(dat) + 8 + dat->shape.long_size + used, entry->data, entry->size);
	set(dat, last_page(dat) + 8, dat->shape.long_size, used + entry->size);
}

void dat_missed(struct dat_builder *dat, uint64_t count)
{
	size_t width = dat->shape.long_size, used = used_bytes(dat);

	set(dat, last_page(dat) + 8 + width + used, width, count);
	/* As some kernels do, with the sign extended. */
	set(dat, last_page(dat) + 8, width, used | (uint64_t)INT32_MIN | (count ? 1 << 30 : 0));
}

static void put_entry_header(struct dat_builder *dat, struct dat_bytes *out, uint32_t type,
			     uint32_t delta)
{
	dat_put(dat, out, 4, dat->shape.big_endian ? type << 27 | delta : delta << 5 | type);
}

void dat_entry(struct dat_builder *dat, uint32_t type, uint32_t delta, uint32_t word)
{
	NEW_BYTES(entry);

	put_entry_header(dat, entry, type, delta);
	dat_put(dat, entry, 4, word);
	add_to_page(dat, entry);
}

void dat_record(struct dat_builder *dat, uint32_t delta, int id, const struct dat_bytes *fields)
{
	uint32_t words = (uint32_t)(8 + fields->size + 3) / 4;
	NEW_BYTES(entry);

	put_entry_header(dat, entry, words > 28 ? 0 : words, delta);
	if (words > 28)
		dat_put(dat, entry, 4, 4 * words + 4);
	dat_put(dat, entry, 2, (uint64_t)id);
	dat_put(dat, entry, 2, 0);
	dat_put(dat, entry, 4, DAT_PID);
	put_bytes(entry, fields->data, (words - 2) * 4);
	add_to_page(dat, entry);
}

void dat_function(struct dat_builder *dat, uint32_t delta, uint64_t ip, uint64_t parent_ip)
{
	NEW_BYTES(fields);

	dat_put(dat, fields, dat->shape.long_size, ip);
	dat_put(dat, fields, dat->shape.long_size, parent_ip);
	dat_record(dat, delta, DAT_FUNCTION, fields);
}

static void put_formats(const struct dat_builder *dat, struct dat_bytes *out, bool of_tracers)
{
	size_t width = dat->shape.long_size;
	/* clang-format off */
	TG_FREE char *function = tg_format(FORMAT("function", "1",
		FIELD("unsigned long ip", "8", "%zu") FIELD("unsigned long parent_ip", "%zu", "%zu"),
		"\"\""), width, 8 + width, width);
	TG_FREE char *stack = tg_format(FORMAT("kernel_stack", "4",
		FIELD("int size", "8", "4") FIELD("unsigned long caller[8]", "16", "%zu"),
		"\"\""), 8 * width);
	TG_FREE char *ipi = tg_format(FORMAT("ipi_raise", "22",
		FIELD("__data_loc unsigned long[] target_cpus", "8", "4")
		FIELD("const char * reason", "12", "%zu"), "\"\""), width);
	/* With the states of Linux 3.10, and a division that libtraceevent dies of. */
	const char *sched_switch = FORMAT("sched_switch", "20",
		FIELD("pid_t prev_pid", "8", "4") FIELD("pid_t next_pid", "12", "4")
		FIELD("int prev_state", "16", "4") FIELD("char next_comm[4]", "20", "4"),
		"\"%s %d\", __print_flags(REC->prev_state, \"|\", { 1, \"S\"} , { 2, \"D\" }, "
		"{ 64, \"x\" }, { 256, \"W\" }), 1 / 0");
	const char *irq = FORMAT("irq_handler_entry", "21",
		FIELD("int irq", "8", "4") FIELD("__data_loc char[] name", "12", "4"), "\"\"");
	/* clang-format on */

	if (of_tracers) {
		dat_put(dat, out, 4, 2);
		put_text(dat, out, 8, function);
		put_text(dat, out, 8, stack);
		return;
	}
	dat_put(dat, out, 4, 1);
	put_word(out, "system");
	dat_put(dat, out, 4, 4);
	put_text(dat, out, 8, sched_switch);
	put_text(dat, out, 8, irq);
	put_text(dat, out, 8, ipi);
	put_text(dat, out, 8, dat->extra_format ?: "");
}

static void put_table(const struct dat_builder *dat, struct dat_bytes *out, int id)
{
	TG_FREE char *page = tg_format(FIELD(" local_t commit", "8", "%zu"), dat->shape.long_size);

	if (id == TG_DAT_HEADER_INFO) {
		put_word(out, "header_page");
		put_text(dat, out, 8, page);
		put_word(out, "header_event");
		put_text(dat, out, 8, "");
	} else if (id == TG_DAT_KALLSYMS) {
		put_text(dat, out, 4,
			 dat->kallsyms ?:
					 "81000200 t beta.isra.0\t[module]\n81000100 T alpha\n"
					 "81000100 T alias\n81000110 t $x\n81000300 T _etext\n");
	} else if (id == TG_DAT_PRINTK) {
		put_text(dat, out, 4, "0x82000000 : \"Rescheduling interrupts\"\n");
	} else if (id == TG_DAT_CMDLINES) {
		put_text(dat, out, 8, "7 other\n196 a b\n");
	} else {
		put_formats(dat, out, id == TG_DAT_FTRACE_EVENTS);
	}
}

static void put_compressed(struct dat_builder *dat, struct dat_bytes *out, const void *data,
			   size_t size)
{
	NEW_BYTES(packed);

#if TG_HAVE_ZLIB
	uLongf length = sizeof(packed->data);

	if (!strcmp(dat->shape.codec, "zlib") &&
	    compress(packed->data, &length, data, size) == Z_OK)
		packed->size = length;
#endif
#if TG_HAVE_ZSTD
	if (!strcmp(dat->shape.codec, "zstd"))
		packed->size = ZSTD_compress(packed->data, sizeof(packed->data), data, size, 1);
#endif
	dat_put(dat, out, 4, packed->size);
	dat_put(dat, out, 4, size);
	put_bytes(out, packed->data, packed->size);
}

static size_t put_section(struct dat_builder *dat, int id, bool compressed,
			  const struct dat_bytes *content)
{
	size_t start = dat->file.size;

	dat_put(dat, &dat->file, 2, (uint64_t)id);
	dat_put(dat, &dat->file, 2, compressed);
	dat_put(dat, &dat->file, 4, 0);
	dat_put(dat, &dat->file, 8, content->size);
	put_bytes(&dat->file, content->data, content->size);
	return start;
}

/* One chunk for each page. */
static void put_data(struct dat_builder *dat, struct dat_bytes *out, const void *data, size_t size)
{
	size_t step = dat->shape.page_size;

	if (!dat->shape.codec) {
		put_bytes(out, data, size);
		return;
	}
	dat_put(dat, out, 4, (size + step - 1) / step);
	for (size_t at = 0; at < size; at += step)
		put_compressed(dat, out, (const char *)data + at,
			       size - at < step ? size - at : step);
}

static const char *clock_of(const struct dat_builder *dat, bool instance)
{
	return (instance ? dat->instance_clock : NULL) ?: dat->clock ?: "local";
}

static void put_buffer_v7(struct dat_builder *dat, bool instance)
{
	bool is_text = dat->latency_text && !instance;
	int id = is_text ? TG_DAT_BUFFER_TEXT : TG_DAT_BUFFER;
	size_t count = 0;
	NEW_BYTES(data);
	NEW_BYTES(cpus);
	NEW_BYTES(option);

	if (is_text)
		put_data(dat, data, dat->latency_text, strlen(dat->latency_text));
	for (struct dat_stream *s = dat->streams; s < dat->streams + dat->stream_count; s++) {
		size_t start = data->size;

		if (s->in_instance != instance)
			continue;
		count++;
		put_data(dat, data, s->pages.data, s->pages.size);
		dat_put(dat, cpus, 4, (uint64_t)s->cpu);
		dat_put(dat, cpus, 8, dat->file.size + 16 + start);
		dat_put(dat, cpus, 8, data->size - start - (dat->shape.codec ? 4 : 0));
	}
	dat_put(dat, option, 8, put_section(dat, id, dat->shape.codec, data));
	put_word(option, instance ? "second" : "");
	put_word(option, clock_of(dat, instance));
	dat_put(dat, option, 4, dat->shape.page_size);
	dat_put(dat, option, 4, count);
	put_bytes(option, cpus->data, cpus->size);
	dat_option(dat, id, option->data, option->size);
}

static void finish_v7(struct dat_builder *dat)
{
	uint8_t offset[8];

	put_word(&dat->file, dat->shape.codec ?: "none");
	put_word(&dat->file, "1.0");
	uint8_t *link = dat->file.data + dat->file.size;

	dat->file.size += 8;
	for (int id = TG_DAT_HEADER_INFO; id <= TG_DAT_CMDLINES; id++) {
		NEW_BYTES(plain);
		NEW_BYTES(packed);

		put_table(dat, plain, id);
		if (dat->shape.codec)
			put_compressed(dat, packed, plain->data, plain->size);
		set(dat, offset, 8,
		    put_section(dat, id, dat->shape.codec, dat->shape.codec ? packed : plain));
		dat_option(dat, id, offset, 8);
	}
	/* As trace-cmd does, each buffer is followed by the options that describe it. */
	for (int instance = 0; instance < 2; instance++) {
		put_buffer_v7(dat, instance);
		dat_option(dat, TG_DAT_DONE, &(uint64_t){ 0 }, 8);
		set(dat, link, 8, put_section(dat, TG_DAT_DONE, false, &dat->options));
		link = dat->file.data + dat->file.size - 8;
		dat->options.size = 0;
	}
}

static void put_buffer_v6(struct dat_builder *dat, bool instance)
{
	TG_FREE char *clock = tg_format("global [%s]", clock_of(dat, instance));
	struct dat_bytes *file = &dat->file;

	if (dat->latency_text) {
		put_word(file, "latency  ");
		put_bytes(file, dat->latency_text, strlen(dat->latency_text));
		return;
	}
	put_word(file, "flyrecord");
	uint8_t *table = file->data + file->size;

	file->size += CPU_COUNT * 16;
	put_text(dat, file, 8, clock);
	for (struct dat_stream *s = dat->streams; s < dat->streams + dat->stream_count; s++) {
		if (s->in_instance != instance)
			continue;
		file->size += -file->size % dat->shape.page_size;
		set(dat, table + 16 * s->cpu, 8, file->size);
		set(dat, table + 16 * s->cpu + 8, 8, s->pages.size);
		put_bytes(file, s->pages.data, s->pages.size);
	}
}

static void finish_v6(struct dat_builder *dat)
{
	static const char instance[] = "offset..second";

	for (int id = TG_DAT_HEADER_INFO; id <= TG_DAT_CMDLINES; id++)
		put_table(dat, &dat->file, id);
	dat_put(dat, &dat->file, 4, CPU_COUNT);
	put_word(&dat->file, "options  ");
	dat_option(dat, TG_DAT_TRACECLOCK, "", 0);
	if (!dat->latency_text)
		dat_option(dat, TG_DAT_BUFFER, instance, sizeof(instance));
	put_bytes(&dat->file, dat->options.data, dat->options.size);
	uint8_t *link = dat->file.data + dat->file.size - sizeof(instance);

	dat_put(dat, &dat->file, 2, TG_DAT_DONE);
	put_buffer_v6(dat, false);
	if (dat->latency_text)
		return;
	set(dat, link, 8, dat->file.size);
	put_buffer_v6(dat, true);
}

void dat_finish(struct dat_builder *dat)
{
	put_word(&dat->file, dat->shape.version == 6 ? TG_TRACING_MAGIC "6" : TG_TRACING_MAGIC "7");
	dat_put(dat, &dat->file, 1, dat->shape.big_endian);
	/* User space may have 32 bits whatever the kernel has. */
	dat_put(dat, &dat->file, 1, 4);
	dat_put(dat, &dat->file, 4, dat->shape.page_size);
	if (dat->shape.version == 6)
		finish_v6(dat);
	else
		finish_v7(dat);
}
