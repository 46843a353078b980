// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/line.h"

#include "parsers/text/dialect.h"
#include "parsers/text/note.h"

static bool read_loss(const struct tg_parse *parse, struct tg_scan scan)
{
	tg_take_spaces(&scan);
	/* trace-cmd puts an instance's name first. */
	if (!parse->midline && !tg_take_loss(&scan, parse->event))
		tg_take_word(&scan);
	tg_take_spaces(&scan);
	if (parse->event->type != TG_EVENT_LOST && !tg_take_loss(&scan, parse->event))
		return false;
	parse->line->kind = TG_LINE_LOST;
	parse->line->body = parse->line->end = scan.at;
	return true;
}

/* Each sets line->kind if the line is no record. */
static const struct {
	bool (*read)(const struct tg_parse *parse, struct tg_scan scan);
	const char *format;
	bool midline;
} dialects[] = {
	{ tg_ftrace_read, TG_FORMAT_FTRACE, true },
	{ tg_verbose_read, TG_FORMAT_FTRACE, true },
	{ tg_graph_read, "function_graph", true },
	{ tg_perf_read, "perf script", true },
	{ read_loss, NULL, true },
	{ tg_graph_read_banner, NULL, true },
	{ tg_body_read_frame },
	{ tg_perf_read_frame },
};

static void set_no_record(struct tg_line *line, enum tg_line_kind kind, const char *end)
{
	*line = (struct tg_line){ .kind = kind, .events = line->events, .body = end, .end = end };
}

/* Every dialect's lines have one of these, and most other text has none. */
static bool has_punctuation(struct tg_scan scan)
{
	for (const char *mark = ":|)>\t"; *mark; mark++) {
		if (tg_take_through(&scan, *mark))
			return true;
	}
	return false;
}

static bool try_dialects(struct tg_line_reader *reader, struct tg_slice text, bool midline,
			 struct tg_line *line)
{
	const struct tg_parse parse = { reader, line, line->events, midline };
	struct tg_scan scan = tg_scan_of(text);
	size_t count = has_punctuation(scan) ? ARRAY_SIZE(dialects) : 0;

	for (size_t i = 0; i < count; i++) {
		if (midline && !dialects[i].midline)
			continue;
		set_no_record(line, TG_LINE_RECORD, scan.end);
		line->count = 1;
		line->format = dialects[i].format;
		line->unit = TG_UNIT_NONE;
		line->events[0] = (struct tg_event){
			.time = TG_UNKNOWN,
			.text = text.text,
			.text_length = (uint16_t)text.length,
			.pid = TG_NO_PID,
			.cpu = TG_NO_CPU,
		};
		if (dialects[i].read(&parse, scan))
			return true;
	}
	set_no_record(line, TG_LINE_TEXT, scan.end);
	return false;
}

static void weigh_columns(struct tg_line *line)
{
	const struct tg_event *event = line->events;

	line->detail += (event->pid != TG_NO_PID) + (event->cpu != TG_NO_CPU) +
			(event->time != TG_UNKNOWN) + (event->context != TG_CONTEXT_UNKNOWN);
	line->dependent |= event->pid == TG_NO_PID || event->cpu == TG_NO_CPU;
}

void tg_line_read(struct tg_line_reader *reader, struct tg_slice text, struct tg_line *line)
{
	struct tg_scan scan = tg_scan_of(text);

	/* A task's name may start with '#', but then it is indented. */
	if (tg_is_blank(scan))
		set_no_record(line, TG_LINE_BLANK, scan.end);
	else if (text.text[0] == '#')
		set_no_record(line, TG_LINE_NOTE, scan.end);
	else if (text.length > TG_MAX_LINE)
		set_no_record(line, TG_LINE_TEXT, scan.end);
	else if (try_dialects(reader, text, false, line))
		weigh_columns(line);
	else if (tg_take_spaces(&scan), tg_is_note(scan))
		line->kind = TG_LINE_NOTE;
}

bool tg_line_read_body(struct tg_line_reader *reader, struct tg_slice text, const char *body,
		       struct tg_line *line)
{
	const struct tg_parse parse = { reader, line, line->events };
	struct tg_scan scan = { body, text.text + text.length };

	line->kind = TG_LINE_RECORD;
	line->count = 1;
	line->format = TG_FORMAT_FTRACE;
	line->unit = TG_UNIT_NONE;
	line->detail = 0;
	line->bare = line->partial = line->free_text = line->dependent = false;
	line->body = body;
	line->end = scan.end;
	line->events->name = NULL;
	line->events->type = TG_EVENT_OTHER;
	line->events->text_length = (uint16_t)text.length;
	memset(&line->events->activity, 0, sizeof(line->events->activity));
	return text.length <= TG_MAX_LINE && body <= scan.end && tg_at_word_end(&scan) &&
	       tg_body_read(&parse, scan);
}

bool tg_line_starts(struct tg_line_reader *reader, struct tg_slice text, struct tg_line *line)
{
	/* Enough for any columns and the start of a body, and it keeps a search linear. */
	const size_t horizon = 256;
	int64_t overwritten;

	text.length = text.length < horizon ? text.length : horizon;

	struct tg_scan scan = tg_scan_of(text);

	if (tg_take_record_counts(&scan, &overwritten)) {
		set_no_record(line, TG_LINE_NOTE, scan.at);
		return true;
	}
	return try_dialects(reader, text, true, line);
}

int16_t tg_line_cpu(struct tg_slice text)
{
	struct tg_scan scan = tg_scan_of(text);
	struct tg_event event;

	while (tg_take_spaces(&scan), tg_take_word(&scan).length) {
		const char *pid = scan.at - (scan.at[-1] == ')');

		while (pid > text.text && tg_is_digit(pid[-1]))
			pid--;
		/* In trace-cmd's "a.out:179 [120]", that is a priority. */
		if (pid < scan.at && pid > text.text && pid[-1] != ':' && tg_take_spaces(&scan) &&
		    tg_take_cpu(&scan, &event))
			return event.cpu;
	}
	return TG_NO_CPU;
}

bool tg_line_resembles_record(struct tg_slice text)
{
	struct tg_scan scan = tg_scan_of(text);
	bool after_number = false;

	for (tg_take_spaces(&scan); scan.at < scan.end; tg_take_spaces(&scan)) {
		struct tg_event event;
		struct tg_line line = { .events = &event };
		struct tg_scan cpu = scan, time = scan, duration = scan;

		if ((after_number && tg_take_cpu(&cpu, &event)) ||
		    (tg_take_timestamp(&time, &line) && line.digits.length >= 5) ||
		    (after_number && tg_take_text(&duration, "us") &&
		     tg_take_token(&duration, "|")))
			return true;
		tg_take_word(&scan);
		after_number = tg_is_digit(scan.at[-1]);
	}
	return false;
}
