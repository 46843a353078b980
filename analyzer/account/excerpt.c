// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/excerpt.h"

#include <string.h>

#define QUOTED_LINES 4

static const struct tg_line *line_at(const struct tg_recent *recent, uint64_t number)
{
	return &recent->lines[number % TG_RECENT_LINES];
}

/* Lines are numbered from 1. */
static uint64_t oldest_line(const struct tg_recent *recent)
{
	return recent->count > TG_RECENT_LINES ? recent->count - TG_RECENT_LINES + 1 : 1;
}

static void take_lines(struct tg_excerpt *excerpt, const struct tg_recent *recent, uint64_t first,
		       uint64_t last)
{
	for (uint64_t number = first; number <= last && excerpt->count < QUOTED_LINES; number++)
		if (number >= oldest_line(recent) && number <= recent->count)
			excerpt->lines[excerpt->count++] = *line_at(recent, number);
}

static void stop_waiting(struct tg_excerpt *excerpt)
{
	if (excerpt->recent)
		tg_take(excerpt->recent)->waiting = NULL;
}

void tg_recent_add(struct tg_recent *recent, const struct tg_event *event, int64_t time)
{
	if (event->type == TG_EVENT_STACK || event->type == TG_EVENT_USER_STACK ||
	    event->type == TG_EVENT_RETURN || event->flags & TG_FLAG_SAME_RECORD)
		return;

	struct tg_line *line = &recent->lines[++recent->count % TG_RECENT_LINES];
	struct tg_excerpt *waiting = recent->waiting;

	if (line->event.type == TG_EVENT_SWITCH)
		recent->old_switch = *line;
	line->event = *event;
	line->event.time = time;
	line->number = recent->count;
	if (event->text) {
		if (event->text_length > sizeof(line->text))
			line->event.text_length = sizeof(line->text);
		memcpy(line->text, event->text, line->event.text_length);
	}
	if (waiting) {
		take_lines(waiting, recent, line->number, line->number);
		if (!--waiting->wanted)
			stop_waiting(waiting);
	}
}

/* The number of the first line later than time; one past the last if there is none. */
static uint64_t first_after(const struct tg_recent *recent, int64_t time)
{
	uint64_t number = recent->count + 1;

	while (number > oldest_line(recent) && line_at(recent, number - 1)->event.time > time)
		number--;
	return number;
}

static void restart(struct tg_excerpt *excerpt)
{
	stop_waiting(excerpt);
	if (!excerpt->lines)
		excerpt->lines = tg_realloc(NULL, QUOTED_LINES, sizeof(*excerpt->lines));
	excerpt->count = 0;
}

void tg_excerpt_gap(struct tg_excerpt *excerpt, struct tg_recent *recent, struct tg_span gap)
{
	uint64_t inside = first_after(recent, gap.start);
	uint64_t after = first_after(recent, gap.end - 1);

	restart(excerpt);
	take_lines(excerpt, recent, inside > 2 ? inside - 2 : 1, inside - 1);
	take_lines(excerpt, recent, after > inside ? after : inside, after + 1);
	excerpt->break_before = after;
	excerpt->wanted = after > recent->count ? 2 : after == recent->count;
	if (excerpt->wanted && !recent->waiting) {
		recent->waiting = excerpt;
		excerpt->recent = recent;
	}
}

static bool names_cause(const struct tg_event *event, const struct tg_occurrence *occurrence)
{
	if (event->type == TG_EVENT_FUNCTION)
		return event->name == occurrence->name;
	if (event->type != TG_EVENT_BEGIN)
		return false;
	return event->activity.name == occurrence->name ||
	       (occurrence->kind == TG_KIND_TICK && event->activity.type == TG_ACT_HRTIMER);
}

/* Its first and last lines, and between them the one that gives its name. */
void tg_excerpt_interruption(struct tg_excerpt *excerpt, const struct tg_recent *recent,
			     const struct tg_occurrence *occurrence)
{
	const struct tg_line *old_switch = &recent->old_switch;
	uint64_t first = first_after(recent, occurrence->span.start - 1);
	uint64_t end = first_after(recent, occurrence->span.end);
	uint64_t naming = first;

	while (naming < end && !names_cause(&line_at(recent, naming)->event, occurrence))
		naming++;
	if (naming == end)
		naming = first + 1;

	restart(excerpt);
	if (old_switch->number && tg_span_has(occurrence->span, old_switch->event.time))
		excerpt->lines[excerpt->count++] = *old_switch;
	for (uint64_t number = first; number < end; number++)
		if (!excerpt->count || number == naming || number == end - 1)
			take_lines(excerpt, recent, number, number);
}

void tg_excerpt_quote(const struct tg_excerpt *excerpt, struct tg_result *result)
{
	for (int i = 0; i < excerpt->count; i++) {
		const struct tg_line *line = &excerpt->lines[i];
		struct tg_quote *quote = tg_append(result->quotes, result->quote_count);

		quote->event = line->event;
		if (line->event.text)
			quote->event.text = tg_strndup(line->text, line->event.text_length);
		quote->after_break = i && (line->number != line[-1].number + 1 ||
					   line->number == excerpt->break_before);
	}
}

void tg_excerpt_deinit(struct tg_excerpt *excerpt)
{
	stop_waiting(excerpt);
	free(excerpt->lines);
}
