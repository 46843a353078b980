// SPDX-License-Identifier: GPL-2.0-or-later
/* The layouts are those of tools/perf/util/stat-display.c. */
#include "parsers/perfstat/line.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define EVENT_CHARACTERS LETTERS DIGITS "_-.:/="

/* A line cut into its parts. */
struct fields {
	char number[48], event[160];
	int64_t unit_ns; /* 0 if there is no unit */
	/* From -x or -j, which never group digits. */
	bool plain;
};

static const struct {
	const char *word;
	int64_t ns;
} units[] = { { "msec", TG_MS }, { "ms", TG_MS }, { "ns", 1 } };

static const struct {
	const char *words, *event;
} footers[] = {
	{ "seconds time elapsed", TG_ELAPSED },
	{ "seconds user", TG_USER_TIME },
	{ "seconds sys", TG_SYSTEM_TIME },
};

static bool skip(const char **text, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(*text, prefix, length) != 0)
		return false;
	*text += length;
	return true;
}

static void skip_spaces(const char **text)
{
	*text += strspn(*text, " \t");
}

static bool take(const char **text, size_t length, char *field, size_t size)
{
	if (!length || length >= size)
		return false;
	*(char *)mempcpy(field, *text, length) = '\0';
	*text += length;
	return true;
}

/* Digits with at most max_marks marks between them, or perf's words for no value. */
static size_t number_length(const char *text, int max_marks)
{
	const char *end = text;

	if (skip(&end, "<not counted>") || skip(&end, "<not supported>"))
		return (size_t)(end - text);
	for (end += strspn(end, DIGITS); end > text && *end && max_marks--;) {
		size_t group = strspn(end + 1, DIGITS);

		if (!(strchr(".,'", *end) && group) && !(*end == ' ' && group == 3))
			break;
		end += 1 + group;
	}
	return (size_t)(end - text);
}

/* Anything goes between the slashes of "cpu/event=0xc3,umask=2/". */
static size_t event_length(const char *text, char separator)
{
	bool in_terms = false;
	size_t length = 0;

	if (!isalpha((unsigned char)*text))
		return 0;
	for (char c; (c = text[length]); length++) {
		if (c == '/')
			in_terms = !in_terms;
		else if (in_terms ? c == ' ' : c == separator || !strchr(EVENT_CHARACTERS, c))
			break;
	}
	return in_terms ? 0 : length;
}

static int64_t take_unit(const char **text, const char *followed_by)
{
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		const char *rest = *text;

		if (skip(&rest, units[i].word) && skip(&rest, followed_by)) {
			*text = rest;
			return units[i].ns;
		}
	}
	return 0;
}

/* "83.33" or "83,33" as a share; 1 if it is none. */
static double read_percentage(const char *text)
{
	char *end;
	double percent = (double)strtol(text, &end, 10);

	if (end == text)
		return 1;
	if (*end && strchr(".,", *end) && strspn(end + 1, DIGITS) == 2)
		percent += (end[1] - '0') / 10.0 + (end[2] - '0') / 100.0;
	return percent >= 0 && percent <= 100 ? percent / 100 : 1;
}

/* A multiplexed counter's line has "(83.33%)", and in an old perf "[83.33%]". */
static double find_coverage(const char *text)
{
	while ((text = strpbrk(text, "(["))) {
		text += 1 + strspn(text + 1, " ");
		if (isdigit((unsigned char)*text) && text[number_length(text, 1)] == '%')
			return read_percentage(text);
	}
	return 1;
}

/* "( +-  0.12% )" */
static double find_error(const char *text)
{
	text = strstr(text, "( +-");
	return text ? read_percentage(text + strspn(text, "( +-")) : 0;
}

static bool split_footer(const char *text, struct fields *fields)
{
	if (skip(&text, "+-")) {
		skip_spaces(&text);
		text += number_length(text, 1);
		skip_spaces(&text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(footers); i++) {
		if (skip(&text, footers[i].words)) {
			snprintf(fields->event, sizeof(fields->event), "%s", footers[i].event);
			fields->unit_ns = TG_SECOND;
			return true;
		}
	}
	return false;
}

/* "1,417.21 msec task-clock  # 0.999 CPUs utilized  ( +- 0.1% )  (83.33%)" */
static bool split_text(const char *text, struct fields *fields, struct tg_stat_line *line)
{
	if (!take(&text, number_length(text, 16), fields->number, sizeof(fields->number)) ||
	    !isblank((unsigned char)*text))
		return false;
	skip_spaces(&text);
	if (split_footer(text, fields)) {
		line->error = find_error(text);
		return true;
	}
	fields->unit_ns = take_unit(&text, " ");
	skip_spaces(&text);
	if (!take(&text, event_length(text, ' '), fields->event, sizeof(fields->event)))
		return false;
	skip_spaces(&text);
	if (skip(&text, "(msec)") || skip(&text, "(ms)") || skip(&text, "msec"))
		fields->unit_ns = TG_MS;
	skip_spaces(&text);
	if (*text && !strchr("#([<", *text))
		return false;
	line->coverage = find_coverage(text);
	return true;
}

/* After the event: "[variance%,]running,percentage,..." */
static void read_separated_tail(const char *text, const char *separator, struct tg_stat_line *line)
{
	const char *variance_end = text + number_length(text, 1);
	char *end;

	if (skip(&variance_end, "%") && skip(&variance_end, separator))
		text = variance_end;
	if (!isdigit((unsigned char)*text))
		return;

	int64_t running = strtoll(text, &end, 10);

	text = end;
	if (running <= TG_TIME_MAX && skip(&text, separator)) {
		line->running_ns = running;
		line->coverage = read_percentage(text);
	}
}

/* "1417.21,msec,task-clock,1417213267,100.00" or "49,,page-faults", with any separator. */
static bool split_separated(const char *text, struct fields *fields, struct tg_stat_line *line)
{
	char separator[16];

	*fields = (struct fields){ .plain = true };
	if (!take(&text, number_length(text, 1), fields->number, sizeof(fields->number)) ||
	    !take(&text, strcspn(text, LETTERS DIGITS), separator, sizeof(separator)))
		return false;
	fields->unit_ns = take_unit(&text, separator);
	if (!fields->unit_ns) {
		/* Around an empty unit the separator stands twice. */
		size_t half = strlen(separator) / 2;

		if (strlen(separator) % 2 || strncmp(separator, separator + half, half) != 0)
			return false;
		separator[half] = '\0';
	}
	if (!take(&text, event_length(text, *separator), fields->event, sizeof(fields->event)))
		return false;
	if (*separator == ':' && text[0] && text[1] && strchr("uk", text[1]) && text[2] == ':') {
		size_t length = strlen(fields->event);

		take(&text, strlen(":u"), fields->event + length, sizeof(fields->event) - length);
	}
	if (*text && !skip(&text, separator))
		return false;
	read_separated_tail(text, separator, line);
	/* Blanks also part the words of a sentence, which has no running time. */
	return !isblank((unsigned char)*separator) || line->running_ns != TG_UNKNOWN;
}

/* perf writes numbers by the locale even here, so this is not always JSON: go key by key. */
static const char *find_member(const char *text, const char *key)
{
	TG_FREE char *quoted = tg_format("\"%s\"", key);

	text = strstr(text, quoted);
	if (!text)
		return "";
	text += strlen(quoted);
	text += strspn(text, " :");
	return text + (*text == '"');
}

static bool split_json(const char *text, struct fields *fields, struct tg_stat_line *line)
{
	const char *value = find_member(text, "counter-value"), *event = find_member(text, "event");
	const char *unit = find_member(text, "unit"), *running = find_member(text, "event-runtime");

	*fields = (struct fields){ .plain = true, .unit_ns = take_unit(&unit, "\"") };
	if (*text != '{' || (!fields->unit_ns && *unit != '"'))
		return false;
	line->coverage = read_percentage(find_member(text, "pcnt-running"));
	if (isdigit((unsigned char)*running) && strtoll(running, NULL, 10) <= TG_TIME_MAX)
		line->running_ns = strtoll(running, NULL, 10);
	return take(&value, number_length(value, 1), fields->number, sizeof(fields->number)) &&
	       take(&event, event_length(event, '"'), fields->event, sizeof(fields->event));
}

/* Whether a mark stands before exactly three last digits, as one that groups them would. */
static bool may_group(const char *number, const char *mark)
{
	return strlen(mark + 1) == 3 && *number != '0';
}

/* The mark that begins the fraction, or NULL. */
static const char *find_decimal_mark(const struct fields *fields)
{
	const char *number = fields->number, *last = NULL;

	for (const char *c = number; *c; c++)
		if (!isdigit((unsigned char)*c))
			last = c;
	if (!last || !strchr(".,", *last))
		return NULL;
	if (fields->plain || fields->unit_ns == TG_SECOND)
		return last;
	if (strchr(number, *last) != last)
		return NULL;
	return strpbrk(number, ".,' ") != last || !may_group(number, last) ? last : NULL;
}

static struct tg_error *read_value(const struct fields *fields, const char *name, int64_t *value)
{
	const char *number = fields->number, *mark = find_decimal_mark(fields);
	bool whole = !mark || !mark[1 + strspn(mark + 1, "0")];
	char digits[sizeof(fields->number)] = "", *end = digits;
	int64_t scale = fields->unit_ns;

	/* A clock without a unit is in milliseconds if it has a fraction, else in nanoseconds. */
	if (!scale)
		scale = mark && tg_counter_is_time(name) && strcmp(name, TG_TSC) != 0 ? TG_MS : 1;
	if (scale == 1 && !whole)
		return tg_error(TG_ERR_BAD_INPUT, "'%s' is no whole number of %s", number, name);
	if (scale == TG_MS && !mark && strpbrk(number, ".,"))
		return tg_error(TG_ERR_BAD_INPUT,
				"'%s' milliseconds can be read in two ways; write it with two "
				"decimals, as perf does",
				number);
	for (const char *c = number; *c; c++)
		if (c == mark || isdigit((unsigned char)*c))
			*end++ = (char)(c == mark ? '.' : *c);
	return tg_parse_scaled(digits, scale, value);
}

/* A line of a CPU (-A), a core or an interval (-I) has its own column in front. */
static bool is_broken_down(const char *text)
{
	static const char *const prefixes[] = { "CPU", "S", "N" };
	const char *stamp = text + strspn(text, DIGITS);

	if (*text == '{')
		return *find_member(text, "counter-value") &&
		       (*find_member(text, "interval") || *find_member(text, "cpu") ||
			*find_member(text, "aggregate-number") || *find_member(text, "thread"));
	if (!strstr(text, TG_CYCLES) && !strstr(text, "-clock") && !strstr(text, TG_INSTRUCTIONS))
		return false;
	if (stamp > text && *stamp == '.' && strspn(stamp + 1, DIGITS) == 9) {
		text = stamp + 10;
		return *text && *text != ':' && number_length(text + 1 + strspn(text + 1, " "), 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *rest = text;

		if (skip(&rest, prefixes[i]) && isdigit((unsigned char)*rest)) {
			rest += strspn(rest, DIGITS "-DC");
			return *rest && number_length(rest + 1 + strspn(rest + 1, " "), 1);
		}
	}
	return false;
}

struct tg_error *tg_stat_line_parse(const char *text, struct tg_stat_line *line)
{
	struct fields fields = {};
	enum tg_mode mode;

	*line = (struct tg_stat_line){ .coverage = 1, .running_ns = TG_UNKNOWN };
	if (skip(&text, "Performance counter stats for")) {
		line->type = TG_STAT_HEADER;
		line->system_wide = skip(&text, " 'system wide") || skip(&text, " 'CPU(s)");
		return NULL;
	}
	if (is_broken_down(text))
		return tg_error(TG_ERR_BAD_INPUT,
				"these counts are per CPU or per interval; run perf stat without "
				"-A, -I and --per-*");
	if (!split_text(text, &fields, line) && !split_separated(text, &fields, line) &&
	    !split_json(text, &fields, line))
		return NULL;

	TG_FREE char *name = tg_counter_name(fields.event, &mode);

	line->value = TG_UNKNOWN;
	if (*fields.number != '<') {
		struct tg_error *error = read_value(&fields, name, &line->value);

		/* "3.5 IPC" in the text around is no counter, but a damaged one must not vanish. */
		if (error && (fields.unit_ns || fields.plain || tg_counter_is_basic(name)))
			return error;
		if (error) {
			tg_error_destroy(error);
			return NULL;
		}
	}
	line->type = TG_STAT_COUNT;
	line->bare = !fields.unit_ns && !find_decimal_mark(&fields);
	line->footer = fields.unit_ns == TG_SECOND;
	line->event = tg_strdup(fields.event);
	return NULL;
}
