/* Keeps a CPU's latest landmark records, to quote those around a gap or an interruption. */
#pragma once

#include "model/result.h"

#define TG_RECENT_LINES 64
#define TG_QUOTED_LINES 4

struct tg_line {
	struct tg_event event;
	uint64_t number;
	char text[256];
};

struct tg_passage {
	struct tg_line lines[TG_QUOTED_LINES];
	int count;
	int wanted; /* of the lines still to come */
	uint64_t break_before; /* a line's number, or 0 */
};

struct tg_quotes {
	struct tg_line recent[TG_RECENT_LINES];
	uint64_t count;
	/* The last switch, which a task's long turn pushes out of recent. */
	struct tg_line last_switch;
	struct tg_passage gap, interruption;
};

void tg_quotes_add(struct tg_quotes *quotes, const struct tg_event *event, int64_t time);
void tg_quotes_mark_switch(struct tg_quotes *quotes);

/* Each replaces the last passage of its sort. Call them as the span ends. */
void tg_quotes_keep_gap(struct tg_quotes *quotes, struct tg_span gap);
void tg_quotes_keep_interruption(struct tg_quotes *quotes, const struct tg_occurrence *occurrence);

void tg_quotes_finish(const struct tg_quotes *quotes, struct tg_result *result);
