/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads files through tg_trace_open(), and spells the outcome as text that a test can compare. */
#pragma once

#include "parsers/trace.h"

struct reading {
	/* "3 100 alpha<-beta; 3 lost 7; ": CPU, time and content. NULL if it failed. */
	char *events;
	/* The error, or the warnings with a newline after each; else empty. */
	char *messages;
	int64_t records, overwritten;
	enum tg_time_unit time_unit;
};

#define READING __attribute__((cleanup(reading_deinit))) struct reading

/* Reads twice, with a rewind in the middle of a third reading, and insists on equal results. */
struct reading read_trace(struct tg_trace_options options);
struct reading read_bytes(const void *bytes, size_t size, int64_t clock_hz);
void reading_deinit(struct reading *reading);

#define assert_has(text, words) \
	ck_assert_msg(strstr(text, words), "expected '%s' in: %.300s", words, text)
