/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Binary records to events. */
#pragma once

#include "parsers/raw/format.h"
#include "parsers/raw/names.h"
#include "parsers/raw/page.h"

/* A longer stack loses its outermost frames. */
#define TG_RAW_MAX_STACK_TEXT 2048

#define TG_MISSED_FORMAT_WARNING \
	"Some records have no readable format in the file; they only count as kernel activity."

/* What the CPUs of a file share. */
struct tg_raw_decoder {
	const struct tg_tracing_data *data;
	const struct tg_name *unknown_function;
	/* Stands in for a format that is missing or damaged. */
	struct tg_raw_format unknown_format;
	bool missed_format;
	/* By ID. A format is parsed when its first record comes. */
	struct tg_raw_type {
		const char *text;
		struct tg_raw_format *format;
	} * types;
	size_t type_count;
	/* By a record's byte of flags. */
	struct {
		uint8_t context, flags;
	} flag_meanings[UINT8_MAX + 1];
	struct tg_raw_names names;
};

/* Borrows the data. */
struct tg_raw_decoder *tg_raw_decoder_create(const struct tg_tracing_data *data,
					     struct tg_names *names);
void tg_raw_decoder_destroy(struct tg_raw_decoder *decoder);

/* Where one CPU's records go. */
struct tg_raw_output {
	/* There is room for TG_MAX_RECORD_EVENTS more after full. */
	struct tg_event *next, *full;
	/* There is room for TG_RAW_MAX_STACK_TEXT more after text_full. */
	char *text, *text_full;
	int16_t cpu;
	/* The task of the last record. Start with TG_NO_PID and NULL. */
	int32_t pid;
	const struct tg_name *comm;
};

static inline bool tg_raw_has_room(const struct tg_raw_output *output)
{
	return output->next < output->full && output->text < output->text_full;
}

/* One record of at least TG_RAW_COMMON_SIZE bytes, into an output that has room. */
void tg_raw_decode_record(struct tg_raw_decoder *decoder, const uint8_t *bytes, size_t size,
			  uint64_t stamp, struct tg_raw_output *output);

/* Adds a function to a stack's text, if it has a name and fits. Returns the new length. */
size_t tg_raw_add_frame(struct tg_raw_decoder *decoder, uint64_t address, char *text,
			size_t length);

/* Goes on until the page ends or the output is full. False if it meets a broken entry. */
bool tg_raw_decode(struct tg_raw_decoder *decoder, struct tg_raw_page *page,
		   struct tg_raw_output *output);
