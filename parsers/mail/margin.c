// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/margin.h"

/* "2025-09-09T14:34:00.123456+02:00 a-long-host-name kernel: " */
#define MAX_SYSLOG_PREFIX 120

static bool take_quote_mark(struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;
	bool indented = tg_take_spaces(&ahead);

	if (!tg_take_text(&ahead, ">"))
		return false;
	/* A task's name may start with '>', but ftrace indents it. */
	if (indented && !tg_at_word_end(&ahead) && tg_peek(&ahead) != '>')
		return false;
	*scan = ahead;
	return true;
}

/* "[ 1061.835048]", "[Tue Sep  9 14:34:00 2025]" or the caller's "[  T123]", but no "[003]". */
static bool take_stamp(struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;
	bool has_mark = false;

	if (!tg_take_token(&ahead, "["))
		return false;
	for (char last = 0; tg_peek(&ahead) != ']'; last = *ahead.at++) {
		if (!tg_is_identifier(tg_peek(&ahead)) &&
		    !tg_is_one_of(tg_peek(&ahead), " .,:+-<>"))
			return false;
		has_mark |= tg_is_digit(*ahead.at) && tg_is_one_of(last, ".:TC");
	}
	if (!has_mark)
		return false;
	scan->at = ahead.at + 1;
	return true;
}

/* dmesg -r: "<4>" */
static bool take_level(struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;
	int64_t level;

	if (!tg_take_text(&ahead, "<") || !tg_take_decimal(&ahead, 255, &level) ||
	    !tg_take_text(&ahead, ">") || tg_peek(&ahead) == '-')
		return false;
	*scan = ahead;
	return true;
}

static bool take_syslog(struct tg_scan *scan)
{
	struct tg_slice head = tg_rest(*scan);

	head.length = head.length < MAX_SYSLOG_PREFIX ? head.length : MAX_SYSLOG_PREFIX;

	const char *tag = tg_slice_find(head, "kernel: ");

	if (!tag || (tag > scan->at && tag[-1] != ' '))
		return false;
	scan->at = tag + strlen("kernel:");
	return true;
}

int tg_take_margin(struct tg_scan *scan)
{
	const char *start = scan->at;
	int depth = 0;

	while (take_quote_mark(scan))
		depth++;
	take_syslog(scan);
	take_level(scan);
	while (take_stamp(scan))
		continue;
	if (scan->at > start)
		tg_take_text(scan, " ");
	return depth;
}

static bool take_colour(struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;

	if (!tg_take_text(&ahead, "\x1b["))
		return false;
	while (tg_is_digit(tg_peek(&ahead)) || tg_peek(&ahead) == ';')
		ahead.at++;
	if (!tg_take_text(&ahead, "m") && !tg_take_text(&ahead, "K"))
		return false;
	*scan = ahead;
	return true;
}

/* Returns what it stands for, or NULL if there is none. */
static const char *take_substitute(struct tg_scan *scan)
{
	static const char *const substitutes[][2] = {
		{ "\xc2\xa0", " " }, /* no-break space */
		{ "\xe2\x80\x87", " " }, /* figure space */
		{ "\xe2\x80\xaf", " " }, /* narrow no-break space */
		{ "\xe2\x80\x8b", "" }, /* zero-width space */
		{ "\xef\xbb\xbf", "" }, /* byte-order mark */
		{ "&nbsp;", " " },	 { "&lt;", "<" },
		{ "&gt;", ">" },	 { "`", "" }, /* Markdown's code span */
	};

	if (!tg_is_one_of(tg_peek(scan), "\xc2\xe2\xef&`\x1b"))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(substitutes); i++) {
		if (tg_take_text(scan, substitutes[i][0]))
			return substitutes[i][1];
	}
	return take_colour(scan) ? "" : NULL;
}

bool tg_starts_with_substitute(struct tg_scan scan)
{
	tg_take_spaces(&scan);
	return take_substitute(&scan);
}

struct tg_slice tg_restore_characters(struct tg_slice text, char *room)
{
	struct tg_scan scan = tg_scan_of(text);
	char *end = room;

	while (scan.at < scan.end) {
		const char *meaning = take_substitute(&scan);

		if (meaning)
			end = mempcpy(end, meaning, strlen(meaning));
		else
			*end++ = *scan.at++;
	}
	/* A fence is more than its backticks: it shows that the trace was pasted. */
	return end == room ? text : tg_between(room, end);
}
