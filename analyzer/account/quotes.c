#include "analyzer/account/quotes.h"

#include <string.h>

static const struct tg_line *line_at(const struct tg_quotes *quotes, uint64_t number)
{
	return &quotes->recent[number % TG_RECENT_LINES];
}

/* Lines are numbered from 1. */
static uint64_t oldest_line(const struct tg_quotes *quotes)
{
	return quotes->count > TG_RECENT_LINES ? quotes->count - TG_RECENT_LINES + 1 : 1;
}

static void take_lines(struct tg_passage *passage, const struct tg_quotes *quotes, uint64_t first,
		       uint64_t last)
{
	for (uint64_t number = first; number <= last && passage->count < TG_QUOTED_LINES; number++)
		if (number >= oldest_line(quotes) && number <= quotes->count)
			passage->lines[passage->count++] = *line_at(quotes, number);
}

void tg_quotes_add(struct tg_quotes *quotes, const struct tg_event *event, int64_t time)
{
	if (event->type == TG_EVENT_STACK || event->type == TG_EVENT_USER_STACK ||
	    event->type == TG_EVENT_RETURN || event->flags & TG_FLAG_SAME_RECORD)
		return;

	struct tg_line *line = &quotes->recent[++quotes->count % TG_RECENT_LINES];

	line->event = *event;
	line->event.time = time;
	line->number = quotes->count;
	if (event->text) {
		if (event->text_length > sizeof(line->text))
			line->event.text_length = sizeof(line->text);
		memcpy(line->text, event->text, line->event.text_length);
	}
	if (quotes->gap.wanted) {
		quotes->gap.wanted--;
		take_lines(&quotes->gap, quotes, line->number, line->number);
	}
}

void tg_quotes_mark_switch(struct tg_quotes *quotes)
{
	quotes->last_switch = *line_at(quotes, quotes->count);
}

/* The number of the first line later than time; one past the last if there is none. */
static uint64_t first_after(const struct tg_quotes *quotes, int64_t time)
{
	uint64_t number = quotes->count + 1;

	while (number > oldest_line(quotes) && line_at(quotes, number - 1)->event.time > time)
		number--;
	return number;
}

void tg_quotes_keep_gap(struct tg_quotes *quotes, struct tg_span gap)
{
	struct tg_passage *passage = &quotes->gap;
	uint64_t inside = first_after(quotes, gap.start);
	uint64_t after = first_after(quotes, gap.end - 1);

	passage->count = 0;
	take_lines(passage, quotes, inside > 2 ? inside - 2 : 1, inside - 1);
	take_lines(passage, quotes, after > inside ? after : inside, after + 1);
	passage->break_before = after;
	passage->wanted = after > quotes->count ? 2 : after == quotes->count;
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
void tg_quotes_keep_interruption(struct tg_quotes *quotes, const struct tg_occurrence *occurrence)
{
	struct tg_passage *passage = &quotes->interruption;
	const struct tg_line *last_switch = &quotes->last_switch;
	uint64_t first = first_after(quotes, occurrence->span.start - 1);
	uint64_t end = first_after(quotes, occurrence->span.end);
	uint64_t naming = first;

	while (naming < end && !names_cause(&line_at(quotes, naming)->event, occurrence))
		naming++;
	if (naming == end)
		naming = first + 1;

	passage->count = 0;
	if (last_switch->number && last_switch->number < first &&
	    last_switch->event.time >= occurrence->span.start)
		passage->lines[passage->count++] = *last_switch;
	for (uint64_t number = first; number < end; number++)
		if (!passage->count || number == naming || number == end - 1)
			take_lines(passage, quotes, number, number);
}

void tg_quotes_finish(const struct tg_quotes *quotes, struct tg_result *result)
{
	const struct tg_passage *passage =
		result->listed_interruptions ? &quotes->interruption : &quotes->gap;

	for (int i = 0; i < passage->count; i++) {
		const struct tg_line *line = &passage->lines[i];
		struct tg_quote *quote = tg_append(result->quotes, result->quote_count);

		quote->event = line->event;
		if (line->event.text)
			quote->event.text = tg_strndup(line->text, line->event.text_length);
		quote->after_break = i && (line->number != line[-1].number + 1 ||
					   line->number == passage->break_before);
	}
}
