// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/tracing-data.h"

#define MAX_FORMATS 65536
/* The kernel's largest sub-buffer is 128 pages of up to 64 KiB. */
#define MAX_PAGE_SIZE (8 << 20)

size_t tg_read_page_size(struct tg_cursor *cursor)
{
	size_t size = (size_t)tg_cursor_number(cursor, 4);

	if (size < 64 || size > MAX_PAGE_SIZE || size % 8)
		tg_cursor_fail(cursor, "no kernel has pages of %zu bytes", size);
	return size;
}

void tg_tracing_data_read_machine(struct tg_cursor *cursor, struct tg_tracing_data *data)
{
	cursor->binary->big_endian = data->big_endian = tg_cursor_number(cursor, 1);
	data->long_size = (size_t)tg_cursor_number(cursor, 1);
	if (data->long_size != 4 && data->long_size != 8)
		tg_cursor_fail(cursor, "no machine has a long of %zu bytes", data->long_size);
	data->page_size = tg_read_page_size(cursor);
}

static void expect_word(struct tg_cursor *cursor, const char *word)
{
	if (strcmp(tg_cursor_word(cursor).text, word) != 0)
		tg_cursor_fail(cursor, "expected '%s'", word);
}

/* A 32-bit trace-cmd on a 64-bit kernel states its own long, so only the page header tells. */
static void read_headers(struct tg_cursor *cursor, struct tg_tracing_data *data)
{
	expect_word(cursor, "header_page");
	TG_FREE char *page = tg_cursor_sized_text(cursor, 8);
	const char *commit = page ? strstr(page, " commit;") : NULL;
	const char *size = commit ? strstr(commit, "size:") : NULL;

	if (size)
		data->long_size = strtoul(size + strlen("size:"), NULL, 10);
	if (data->long_size != 4 && data->long_size != 8)
		tg_cursor_fail(cursor, "no kernel has a long of %zu bytes", data->long_size);
	expect_word(cursor, "header_event");
	tg_cursor_bytes(cursor, tg_cursor_number(cursor, 8));
}

static void read_formats(struct tg_cursor *cursor, struct tg_tracing_data *data)
{
	for (uint64_t count = tg_cursor_number(cursor, 4); count && !cursor->error; count--) {
		if (data->format_count == MAX_FORMATS)
			tg_cursor_fail(cursor, "there are more than %d", MAX_FORMATS);
		char *format = tg_cursor_sized_text(cursor, 8);

		if (format)
			*tg_append(data->formats, data->format_count) = format;
	}
}

static void read_systems(struct tg_cursor *cursor, struct tg_tracing_data *data)
{
	for (uint64_t count = tg_cursor_number(cursor, 4); count && !cursor->error; count--) {
		tg_cursor_word(cursor);
		read_formats(cursor, data);
	}
}

static void read_kallsyms(struct tg_cursor *cursor, struct tg_tracing_data *data)
{
	data->kallsyms = tg_cursor_sized_text(cursor, 4);
}

static void read_printk_formats(struct tg_cursor *cursor, struct tg_tracing_data *data)
{
	data->printk_formats = tg_cursor_sized_text(cursor, 4);
}

static void read_cmdlines(struct tg_cursor *cursor, struct tg_tracing_data *data)
{
	data->cmdlines = tg_cursor_sized_text(cursor, 8);
}

const struct tg_tracing_section tg_tracing_sections[TG_TRACING_SECTIONS] = {
	{ "the page format", read_headers },
	{ "the tracers' formats", read_formats },
	{ "the event formats", read_systems },
	{ "the kernel's symbols", read_kallsyms },
	{ "the kernel's strings", read_printk_formats },
	{ "the task names", read_cmdlines },
};

void tg_tracing_data_deinit(struct tg_tracing_data *data)
{
	for (size_t i = 0; i < data->format_count; i++)
		free(data->formats[i]);
	free(data->formats);
	free(data->kallsyms);
	free(data->printk_formats);
	free(data->cmdlines);
}
