// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/dat/layout.h"

#include <inttypes.h>

#include "parsers/dat/options.h"

#define SECTION_COMPRESSED 1
#define LABEL_SIZE sizeof("flyrecord")

/* Steps over the label if it is there. */
static bool take_label(struct tg_cursor *cursor, const char *label)
{
	const uint8_t *bytes = tg_cursor_bytes(cursor, LABEL_SIZE);

	if (bytes && memcmp(bytes, label, LABEL_SIZE) != 0) {
		cursor->at -= LABEL_SIZE;
		return false;
	}
	return bytes;
}

static void read_buffer_v6(struct tg_cursor *cursor, const struct tg_dat_layout *layout,
			   uint64_t cpu_count, struct tg_dat_buffer *buffer)
{
	cursor->what = "the table of CPUs";
	if (take_label(cursor, "latency  ")) {
		buffer->is_text = true;
		buffer->offset = cursor->at;
		buffer->text_size = cursor->end - cursor->at;
		return;
	}
	if (!take_label(cursor, "flyrecord"))
		tg_cursor_fail(cursor, "expected 'flyrecord' or 'latency'");
	tg_dat_read_cpus(cursor, layout, cpu_count, buffer);
	buffer->clock = layout->clock;
	if (cursor->error || !layout->has_clock)
		return;

	/* Some versions of trace-cmd announce a clock here and then leave it out. */
	TG_FREE char *clocks = tg_cursor_sized_text(cursor, 8);

	tg_dat_selected_clock(clocks, &buffer->clock);
	tg_error_destroy(tg_cursor_check(cursor));
}

/* The rest of the file is still of use without this part. */
static void note_damage(struct tg_dat_layout *layout, struct tg_cursor *cursor)
{
	if (!layout->damage)
		layout->damage = tg_cursor_check(cursor);
}

static struct tg_error *read_v6(struct tg_cursor *cursor, struct tg_dat_layout *layout)
{
	for (size_t i = 0; i < TG_TRACING_SECTIONS; i++) {
		cursor->what = tg_tracing_sections[i].what;
		tg_tracing_sections[i].read(cursor, &layout->data);
	}
	cursor->what = "the number of CPUs";
	uint64_t cpu_count = tg_cursor_number(cursor, 4);

	tg_append(layout->buffers, layout->buffer_count)->page_size = layout->data.page_size;
	if (take_label(cursor, "options  "))
		tg_dat_read_options(cursor, layout);
	read_buffer_v6(cursor, layout, cpu_count, &layout->buffers[0]);
	TG_TRY(tg_cursor_check(cursor));

	for (size_t i = 1; i < layout->buffer_count; i++) {
		struct tg_dat_buffer *buffer = &layout->buffers[i];
		TG_CURSOR instance = tg_cursor_at(&layout->binary, buffer->offset, NULL);

		read_buffer_v6(&instance, layout, cpu_count, buffer);
		note_damage(layout, &instance);
	}
	return NULL;
}

/* Returns the size of what follows the header. */
static uint64_t read_section_header(struct tg_cursor *cursor, uint64_t id, bool *compressed)
{
	if (tg_cursor_number(cursor, 2) != id)
		tg_cursor_fail(cursor, "expected a section of type %" PRIu64, id);
	*compressed = tg_cursor_number(cursor, 2) & SECTION_COMPRESSED;
	tg_cursor_number(cursor, 4);
	return tg_cursor_number(cursor, 8);
}

/* Confines the cursor to the section's content, and returns where in the file it ends. */
static uint64_t enter_section(struct tg_cursor *cursor, uint64_t id)
{
	bool compressed;
	uint64_t size = read_section_header(cursor, id, &compressed);

	if (!tg_cursor_has(cursor, size))
		return 0;
	uint64_t end = cursor->end = cursor->at + size;

	if (compressed)
		tg_cursor_enter_block(cursor);
	return end;
}

/* Only descriptions follow the last options, but a cut in them is still a cut. */
static void check_tail(struct tg_dat_layout *layout, uint64_t offset)
{
	TG_CURSOR cursor = tg_cursor_at(&layout->binary, offset, "the last section");

	if (offset == cursor.end)
		return;
	tg_cursor_number(&cursor, 8);
	tg_cursor_has(&cursor, tg_cursor_number(&cursor, 8));
	note_damage(layout, &cursor);
}

static void read_option_sections(struct tg_dat_layout *layout, uint64_t offset)
{
	uint64_t end;

	do {
		TG_CURSOR cursor = tg_cursor_at(&layout->binary, offset, "the options");

		end = enter_section(&cursor, TG_DAT_DONE);
		tg_dat_read_options(&cursor, layout);
		offset = layout->sections[TG_DAT_DONE];
		if (offset && offset < end)
			tg_cursor_fail(&cursor, "the next list of them lies before this one");
		note_damage(layout, &cursor);
	} while (offset && !layout->damage);
	check_tail(layout, end);
}

static struct tg_error *read_buffer_v7(struct tg_dat_layout *layout, struct tg_dat_buffer *buffer)
{
	TG_CURSOR cursor = tg_cursor_at(&layout->binary, buffer->offset, "a buffer's header");

	if (!buffer->is_text && !buffer->cpu_count)
		return NULL;
	buffer->text_size = read_section_header(
		&cursor, buffer->is_text ? TG_DAT_BUFFER_TEXT : TG_DAT_BUFFER, &buffer->compressed);
	buffer->offset = cursor.at;
	return tg_cursor_check(&cursor);
}

static struct tg_error *read_v7(struct tg_cursor *cursor, struct tg_dat_layout *layout)
{
	struct tg_word codec = tg_cursor_word(cursor);

	tg_cursor_word(cursor);
	uint64_t options = tg_cursor_number(cursor, 8);

	TG_TRY(tg_cursor_check(cursor));
	if (strcmp(codec.text, "none") != 0)
		TG_TRY(tg_decoder_create(codec.text, &layout->binary.decoder));
	read_option_sections(layout, options);

	/* trace-cmd describes each buffer after its data, so a cut takes the whole buffer. */
	bool has_data = false;

	for (size_t i = 0; i < layout->buffer_count; i++) {
		has_data |= layout->buffers[i].cpu_count || layout->buffers[i].is_text;
		TG_TRY(read_buffer_v7(layout, &layout->buffers[i]));
	}
	if (layout->damage && !has_data)
		return tg_take(layout->damage);

	for (size_t i = 0; i < TG_TRACING_SECTIONS; i++) {
		uint64_t offset = layout->sections[TG_DAT_HEADER_INFO + i];
		TG_CURSOR section =
			tg_cursor_at(&layout->binary, offset, tg_tracing_sections[i].what);

		if (!offset)
			continue;
		enter_section(&section, TG_DAT_HEADER_INFO + i);
		tg_tracing_sections[i].read(&section, &layout->data);
		TG_TRY(tg_cursor_check(&section));
	}
	return NULL;
}

struct tg_error *tg_dat_read_layout(const struct tg_file *file, struct tg_dat_layout *layout)
{
	layout->binary.file = file;
	TG_CURSOR cursor = tg_cursor_at(&layout->binary, 0, "the header");

	tg_cursor_bytes(&cursor, strlen(TG_TRACING_MAGIC));
	layout->version = (int)strtol(tg_cursor_word(&cursor).text, NULL, 10);
	if (layout->version != 6 && layout->version != 7)
		tg_cursor_fail(&cursor,
			       "this is trace.dat version %d, and only 6 and 7 can be read",
			       layout->version);
	tg_tracing_data_read_machine(&cursor, &layout->data);
	TG_TRY(tg_cursor_check(&cursor));
	TG_TRY(layout->version == 6 ? read_v6(&cursor, layout) : read_v7(&cursor, layout));
	tg_dat_apply_statistics(layout);
	return NULL;
}

void tg_dat_layout_deinit(struct tg_dat_layout *layout)
{
	if (layout->binary.decoder)
		tg_decoder_destroy(layout->binary.decoder);
	tg_tracing_data_deinit(&layout->data);
	for (size_t i = 0; i < layout->buffer_count; i++)
		free(layout->buffers[i].cpus);
	free(layout->buffers);
	free(layout->statistics);
	free(layout->kernel_release);
	free(layout->arch);
	if (layout->recording)
		tg_recording_destroy(layout->recording);
	tg_error_destroy(layout->damage);
}
