// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/dat/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#define MAX_STATISTICS_SIZE (16 << 20)
/* So that sums over every CPU of every buffer cannot overflow. */
#define MAX_COUNT (INT64_C(1) << 40)

static char *rest(struct tg_cursor *cursor)
{
	return tg_cursor_text(cursor, cursor->end - cursor->at);
}

static int compare_cpus(const void *a, const void *b)
{
	return TG_COMPARE(((const struct tg_dat_cpu *)a)->cpu, ((const struct tg_dat_cpu *)b)->cpu);
}

void tg_dat_read_cpus(struct tg_cursor *cursor, const struct tg_dat_layout *layout, uint64_t count,
		      struct tg_dat_buffer *buffer)
{
	if (count > TG_MAX_CPUS)
		tg_cursor_fail(cursor, "%" PRIu64 " CPUs are over the limit of %d", count,
			       TG_MAX_CPUS);
	for (uint64_t i = 0; i < count && !cursor->error; i++) {
		uint64_t cpu = layout->version == 6 ? i : tg_cursor_number(cursor, 4);
		uint64_t offset = tg_cursor_number(cursor, 8);
		uint64_t size = tg_cursor_number(cursor, 8);

		if (cpu >= TG_MAX_CPUS)
			tg_cursor_fail(cursor, "CPU %" PRIu64 " is over the limit of %d", cpu,
				       TG_MAX_CPUS - 1);
		if (size && (offset | size) >> 62)
			tg_cursor_fail(cursor, "the data of CPU %" PRIu64 " lies outside any file",
				       cpu);
		if (size && !cursor->error)
			*tg_append(buffer->cpus, buffer->cpu_count) =
				(struct tg_dat_cpu){ (int)cpu, offset, size };
	}
	tg_sort(buffer->cpus, buffer->cpu_count, sizeof(*buffer->cpus), compare_cpus);
}

bool tg_dat_selected_clock(const char *list, struct tg_word *clock)
{
	const char *bracket = list ? strchr(list, '[') : NULL;

	return bracket && sscanf(bracket, "[%255[^]]", clock->text) == 1;
}

static void read_buffer(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	if (layout->buffer_count == TG_DAT_MAX_BUFFERS) {
		tg_cursor_fail(cursor, "there are more than %d instances", TG_DAT_MAX_BUFFERS - 1);
		return;
	}
	struct tg_dat_buffer *buffer = tg_append(layout->buffers, layout->buffer_count);

	buffer->offset = tg_cursor_number(cursor, 8);
	buffer->name = tg_cursor_word(cursor);
	buffer->page_size = layout->data.page_size;
	if (layout->version == 6)
		return;
	buffer->clock = tg_cursor_word(cursor);
	buffer->is_text = id == TG_DAT_BUFFER_TEXT;
	if (buffer->is_text)
		return;
	buffer->page_size = tg_read_page_size(cursor);
	tg_dat_read_cpus(cursor, layout, tg_cursor_number(cursor, 4), buffer);
}

/* DATE is in microseconds and OFFSET in nanoseconds. Either may be negative. */
static void read_offset(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	TG_FREE char *text = rest(cursor);

	if (text)
		layout->data.time_offset +=
			strtoull(text, NULL, 0) * (id == TG_DAT_DATE ? TG_US : 1);
}

/* The option also holds an offset, which trace-cmd does not apply. */
static void read_scale(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	layout->data.multiplier = (uint32_t)tg_cursor_number(cursor, 4);
	layout->data.shift = (uint32_t)tg_cursor_number(cursor, 4);
	if (layout->data.shift > 32)
		tg_cursor_fail(cursor, "a clock cannot be shifted by %" PRIu32 " bits",
			       layout->data.shift);
}

static void read_clock(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	TG_FREE char *text = rest(cursor);

	layout->has_clock = true;
	tg_dat_selected_clock(text, &layout->clock);
}

static void read_statistics(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	TG_FREE char *text = rest(cursor);
	size_t size = text ? strlen(text) + 1 : 0;

	if (layout->statistics_size + size > MAX_STATISTICS_SIZE)
		tg_cursor_fail(cursor, "the CPU statistics are over the limit of %d MiB",
			       MAX_STATISTICS_SIZE >> 20);
	for (size_t i = 0; i < size && !cursor->error; i++)
		*tg_append(layout->statistics, layout->statistics_size) =
			text[i] == '\n' ? '\0' : text[i];
}

/* "Linux host 6.12.0 x86_64" */
static void read_uname(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	TG_FREE char *text = rest(cursor);
	char *arch = text ? strrchr(text, ' ') : NULL;
	char *release = arch ? memrchr(text, ' ', (size_t)(arch - text)) : NULL;

	if (!release || layout->arch)
		return;
	layout->kernel_release = tg_strndup(release + 1, MIN((size_t)(arch - release - 1), 64));
	layout->arch = tg_strndup(arch + 1, 64);
}

static void read_recording(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	if (layout->recording)
		tg_cursor_fail(cursor, "it describes two recordings");
	if (cursor->end - cursor->at > TG_RECORDING_MAX_BYTES)
		tg_cursor_fail(cursor, "the recording's description is over the limit of %d MiB",
			       TG_RECORDING_MAX_BYTES >> 20);
	TG_FREE char *text = rest(cursor);
	TG_AUTO(tg_error) *error =
		text ? tg_recording_decode(text, strlen(text), &layout->recording) : NULL;

	if (error)
		tg_cursor_fail(cursor, "%s", error->message);
}

static void read_pointer(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id)
{
	if (layout->version > 6)
		layout->sections[id] = tg_cursor_number(cursor, 8);
}

static const struct {
	uint64_t id;
	void (*read)(struct tg_cursor *cursor, struct tg_dat_layout *layout, uint64_t id);
} option_readers[] = {
	{ TG_DAT_DONE, read_pointer },		{ TG_DAT_DATE, read_offset },
	{ TG_DAT_CPUSTAT, read_statistics },	{ TG_DAT_BUFFER, read_buffer },
	{ TG_DAT_TRACECLOCK, read_clock },	{ TG_DAT_UNAME, read_uname },
	{ TG_DAT_OFFSET, read_offset },		{ TG_DAT_TSC2NSEC, read_scale },
	{ TG_DAT_HEADER_INFO, read_pointer },	{ TG_DAT_FTRACE_EVENTS, read_pointer },
	{ TG_DAT_EVENT_FORMATS, read_pointer }, { TG_DAT_KALLSYMS, read_pointer },
	{ TG_DAT_PRINTK, read_pointer },	{ TG_DAT_CMDLINES, read_pointer },
	{ TG_DAT_BUFFER_TEXT, read_buffer },	{ TG_RECORDING_OPTION, read_recording },
};

void tg_dat_read_options(struct tg_cursor *cursor, struct tg_dat_layout *layout)
{
	uint64_t end = cursor->end;
	uint64_t id;

	cursor->what = "the options";
	do {
		id = tg_cursor_number(cursor, 2);
		if (id == TG_DAT_DONE && layout->version == 6)
			return;
		uint64_t size = tg_cursor_number(cursor, 4);

		if (!tg_cursor_has(cursor, size))
			return;
		cursor->end = cursor->at + size;
		for (size_t i = 0; i < ARRAY_SIZE(option_readers); i++)
			if (option_readers[i].id == id)
				option_readers[i].read(cursor, layout, id);
		cursor->at = cursor->end;
		cursor->end = end;
	} while (id != TG_DAT_DONE && !cursor->error);
}

static const char *after(const char *line, const char *key)
{
	return strncmp(line, key, strlen(key)) ? NULL : line + strlen(key);
}

static int64_t count(const char *text)
{
	return (int64_t)MIN(strtoull(text, NULL, 10), (uint64_t)MAX_COUNT);
}

static struct tg_dat_buffer *find_buffer(const struct tg_dat_layout *layout, const char *name)
{
	for (size_t i = 0; i < layout->buffer_count; i++)
		if (layout->buffers[i].cpu_count && !strcmp(layout->buffers[i].name.text, name))
			return &layout->buffers[i];
	return NULL;
}

static struct tg_dat_cpu *find_cpu(const struct tg_dat_buffer *buffer, int64_t number)
{
	struct tg_dat_cpu key = { (int)MIN(number, TG_MAX_CPUS) };

	return buffer ? bsearch(&key, buffer->cpus, buffer->cpu_count, sizeof(key), compare_cpus) :
			NULL;
}

void tg_dat_apply_statistics(struct tg_dat_layout *layout)
{
	const struct tg_dat_buffer *buffer = find_buffer(layout, "");
	struct tg_dat_cpu *cpu = NULL;

	for (size_t at = 0; at < layout->statistics_size;
	     at += strlen(layout->statistics + at) + 1) {
		const char *line = layout->statistics + at, *value;

		if ((value = after(line, "Buffer: ")))
			buffer = find_buffer(layout, value);
		else if ((value = after(line, "CPU: ")))
			cpu = find_cpu(buffer, count(value));
		else if (cpu && (value = after(line, "overrun: ")))
			cpu->overrun = count(value);
		else if (cpu && (value = after(line, "commit overrun: ") ?:
						 after(line, "dropped events: ")))
			cpu->dropped = MIN(cpu->dropped + count(value), MAX_COUNT);
	}
}
