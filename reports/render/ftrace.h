/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Events as lines of ftrace text, free of kernel addresses. The caller frees each string. */
#pragma once

#include "model/source.h"

/* Small numbers that stand for kernel pointers. An empty table is NULL. */
struct tg_tokens;

void tg_tokens_destroy(struct tg_tokens *tokens);

/*
 * The line, or for a stack the lines, that read back as this event. Fields that events do not
 * keep, such as a syscall's result, are left out. Without tokens, pointers are hidden.
 */
char *tg_ftrace_line(const struct tg_event *event, enum tg_time_unit unit,
		     struct tg_tokens **tokens);

/* The lines that read back as this header, each with its end; none if it names no tracer. */
char *tg_ftrace_latency_header(const struct tg_latency_header *header);

/* As a line spells it: with '?' for each byte that could drive a terminal or forge a field. */
char *tg_ftrace_name(const struct tg_name *name);

/* Just what happened: "local_timer_entry", "irq_handler_entry: eth0". */
char *tg_ftrace_brief(const struct tg_event *event);

/* The whole line, as the trace spelled it if it was text. */
char *tg_ftrace_quote(const struct tg_event *event, enum tg_time_unit unit);
