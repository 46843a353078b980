/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One line of a trace, in any dialect. A line is read with no regard to the lines around it, so
 * threads can share out a file; stitch.h adds what takes several lines.
 */
#pragma once

#include "parsers/raw/tracepoint.h"
#include "parsers/text/scan.h"

/* What an event's text_length can hold. The kernel prints at most 8 KiB. */
#define TG_MAX_LINE UINT16_MAX

/* The depth of a function_graph line whose indentation is gone. */
#define TG_DEPTH_BY_BRACES UINT8_MAX

#define TG_FORMAT_FTRACE "ftrace"
#define TG_FORMAT_TRACE_CMD "trace-cmd report"

enum tg_line_kind {
	TG_LINE_TEXT, /* no part of a trace */
	TG_LINE_BLANK,
	TG_LINE_NOTE, /* a header, a comment or a tool's remark */
	TG_LINE_RECORD,
	TG_LINE_LOST,
	TG_LINE_FRAME, /* under a stack trace or perf sample: name, user_address */
	TG_LINE_BANNER, /* function_graph's context switch: cpu, sched_switch */
};

struct tg_line {
	enum tg_line_kind kind;
	/* The caller's room for TG_MAX_RECORD_EVENTS events, and how many of them the line made. */
	struct tg_event *events;
	size_t count;

	/* The rest describes a record. */
	const char *format; /* as in struct tg_input */
	enum tg_time_unit unit;
	/* Its time counts from the start of the trace, as the latency tracers' does. */
	bool is_relative;
	/* Where its columns end, and where it ends itself: what follows is someone's remark. */
	const char *body, *end;
	/* How many columns and fields were understood. */
	int detail;
	/* A column was missing. */
	bool bare;
	/* It stops before its last field. */
	bool partial;
	/* Its body is whatever a program wrote, and may imitate a record. */
	bool free_text;
	/* It needs the lines before or after it. */
	bool dependent;
	/*
	 * For memo.h: the columns that change from line to line. digits, if there are any, are the
	 * end of the timestamp, and the last of them counts step.
	 */
	struct tg_slice flags, digits;
	int64_t step;
};

struct tg_spelling;

struct tg_known_event {
	const struct tg_name *name;
	const struct tg_tracepoint *tracepoint;
	const struct tg_spelling *spellings;
	size_t spelling_count;
};

/* For one thread. Start with everything but cache.names zeroed; there is nothing to release. */
struct tg_line_reader {
	struct tg_name_cache cache;
	struct tg_known_event known[256];
};

/* text has no line end. Sets all of line but its events pointer. */
void tg_line_read(struct tg_line_reader *reader, struct tg_slice text, struct tg_line *line);

/*
 * The same for a line of ftrace whose columns, which end at body, are in line->events[0] already.
 * False if it is no such record after all. What line says of the columns is left unset.
 */
bool tg_line_read_body(struct tg_line_reader *reader, struct tg_slice text, const char *body,
		       struct tg_line *line);

/*
 * Whether a record, a loss or a count of records starts at the first byte of text, which may be
 * the middle of a line. Stricter than tg_line_read(), and a task's name is one word.
 */
bool tg_line_starts(struct tg_line_reader *reader, struct tg_slice text, struct tg_line *line);

/* Whether a line that is TG_LINE_TEXT has something of a record's columns. */
bool tg_line_resembles_record(struct tg_slice text);

/* The CPU that such a line names after a pid, or TG_NO_CPU. */
int16_t tg_line_cpu(struct tg_slice text);
