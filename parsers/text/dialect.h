/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the dialects give to line.c, and what they share. False means "not this". */
#pragma once

#include "parsers/text/line.h"

/* A task's name has 15 bytes. The room left is for bytes that an editor has re-encoded. */
#define TG_MAX_COMM 48

/* A line being read. A dialect starts with line->events[0] blank, and may leave it in any state. */
struct tg_parse {
	struct tg_line_reader *reader;
	struct tg_line *line;
	struct tg_event *event;
	/* See tg_line_starts(). */
	bool midline;
};

/* ftrace.c: tracefs in its default and latency layouts, atrace and trace-cmd report. */
bool tg_ftrace_read(const struct tg_parse *parse, struct tg_scan scan);
/* "d.h1." in any width. */
bool tg_take_flags(struct tg_scan *scan, struct tg_event *event);
/* "[003]" */
bool tg_take_cpu(struct tg_scan *scan, struct tg_event *event);
/* "15.924119:", "143011962026:" or "105206us+:" */
bool tg_take_timestamp(struct tg_scan *scan, struct tg_line *line);
void tg_set_task(const struct tg_parse *parse, struct tg_slice comm, int64_t pid);

/* verbose.c: the latency layout under the option verbose. */
bool tg_verbose_read(const struct tg_parse *parse, struct tg_scan scan);

/* graph.c: function_graph. */
bool tg_graph_read(const struct tg_parse *parse, struct tg_scan scan);
/* From the duration on, which is all that trace-cmd leaves as it is. */
bool tg_graph_read_call(const struct tg_parse *parse, struct tg_scan scan);
bool tg_graph_read_raw(const struct tg_parse *parse, struct tg_scan scan, bool is_exit);
bool tg_graph_read_banner(const struct tg_parse *parse, struct tg_scan scan);

/* perf.c: perf script. */
bool tg_perf_read(const struct tg_parse *parse, struct tg_scan scan);
bool tg_perf_read_frame(const struct tg_parse *parse, struct tg_scan scan);

/* body.c: what follows ftrace's columns. */
bool tg_body_read(const struct tg_parse *parse, struct tg_scan scan);
/* scan is past "name:". */
bool tg_body_read_named(const struct tg_parse *parse, const struct tg_name *event,
			struct tg_scan scan);
bool tg_body_read_frame(const struct tg_parse *parse, struct tg_scan scan);
/* The function in a symbol, or TG_UNKNOWN_FUNCTION. */
const struct tg_name *tg_event_function(const struct tg_parse *parse, struct tg_slice symbol);

/* fields.c: a tracepoint, from its name and the text of its fields. */
void tg_fields_read(const struct tg_parse *parse, const struct tg_name *name, struct tg_scan scan);
