/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a CPU's latest landmark records, to quote those around a gap or an interruption. */
#pragma once

#include "model/result.h"

#define TG_RECENT_LINES 64

struct tg_line {
	struct tg_event event;
	uint64_t number;
	char text[256];
};

struct tg_recent {
	struct tg_line lines[TG_RECENT_LINES];
	uint64_t count;
	/* The last switch to be pushed out of lines, as happens in a task's long turn. */
	struct tg_line old_switch;
	struct tg_excerpt *waiting; /* for the lines that follow its gap */
};

struct tg_excerpt {
	struct tg_line *lines; /* allocated on first use */
	int count;
	int wanted; /* of the lines still to come */
	uint64_t break_before; /* a line's number, or 0 */
	struct tg_recent *recent; /* where it waits, or NULL */
};

void tg_recent_add(struct tg_recent *recent, const struct tg_event *event, int64_t time);

/* Each replaces the excerpt's lines. Call them as the span ends. */
void tg_excerpt_gap(struct tg_excerpt *excerpt, struct tg_recent *recent, struct tg_span gap);
void tg_excerpt_interruption(struct tg_excerpt *excerpt, const struct tg_recent *recent,
			     const struct tg_occurrence *occurrence);

void tg_excerpt_quote(const struct tg_excerpt *excerpt, struct tg_result *result);
void tg_excerpt_deinit(struct tg_excerpt *excerpt);
