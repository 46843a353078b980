// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfstat/perf-stat.h"

#include <math.h>
#include <string.h>

#include "parsers/mail/encoding.h"
#include "parsers/mail/mail.h"
#include "parsers/perfstat/line.h"

/* A line with a count. */
struct reading {
	struct tg_stat_line line;
	char *name;
	enum tg_mode mode;
};

struct result {
	struct reading *readings;
	size_t count;
	/* Set by a header, and again by a second one. */
	bool headed, repeating;
	bool system_wide;
	/* A mail program broke the last line before its metric, which looks like a count. */
	bool metric_follows;
};

/* Locales group digits with these, and pages indent with them. */
static const struct {
	const char *from;
	char to;
} replacements[] = {
	{ "\u00a0", ' ' },  { "\u202f", ' ' },	{ "\u2009", ' ' }, { "\ufeff", ' ' },
	{ "\u2019", '\'' }, { "\u066c", '\'' }, { "\u066b", ',' },
};

static void release_result(struct result *result)
{
	for (size_t i = 0; i < result->count; i++) {
		free(result->readings[i].line.event);
		free(result->readings[i].name);
	}
	free(result->readings);
}

static char next_character(const char **text)
{
	for (size_t i = 0; (**text & 0x80) && i < ARRAY_SIZE(replacements); i++) {
		size_t length = strlen(replacements[i].from);

		if (strncmp(*text, replacements[i].from, length) == 0) {
			*text += length;
			return replacements[i].to;
		}
	}
	return *(*text)++;
}

/* In place: plain marks, and no margin of a quote, comment or code span. */
static char *tidy(char *line)
{
	char *end = line;

	for (const char *rest = line; *rest;)
		*end++ = next_character(&rest);
	while (end > line && strchr(" \t\r`", end[-1]))
		end--;
	*end = '\0';
	return line + strspn(line, " \t>|`");
}

static const struct reading *find_event(const struct result *result, const char *event)
{
	for (size_t i = 0; i < result->count; i++)
		if (strcmp(result->readings[i].line.event, event) == 0)
			return &result->readings[i];
	return NULL;
}

static struct tg_error *add_reading(struct result *result, struct tg_stat_line line)
{
	TG_FREE char *event = line.event;
	const struct reading *earlier = find_event(result, event);
	bool under_first_header =
		result->headed && !result->repeating && !find_event(result, TG_ELAPSED);

	/* The footer repeats events such as duration_time, at times less exactly. */
	if (earlier && line.footer && !earlier->line.footer)
		return NULL;
	/* Under one header, an event may be in several groups. A reply may quote it all again. */
	if (earlier && (under_first_header || earlier->line.value == line.value))
		return NULL;
	if (earlier)
		return tg_error(TG_ERR_BAD_INPUT,
				"a second value for %s; put each run's output in a file of its own",
				event);
	if (result->count == TG_MAX_COUNTERS)
		return tg_error(TG_ERR_LIMIT, "more than %d counters", TG_MAX_COUNTERS);

	struct reading *reading = tg_append(result->readings, result->count);

	reading->name = tg_counter_name(event, &reading->mode);
	reading->line = line;
	event = NULL;
	return NULL;
}

static struct tg_error *read_line(struct result *result, const char *text)
{
	bool is_metric = result->metric_follows;
	struct tg_stat_line line;

	result->metric_follows = *text && *text != '#' && text[strlen(text) - 1] == '#';
	if (is_metric)
		return NULL;
	TG_TRY(tg_stat_line_parse(text, &line));
	if (line.type == TG_STAT_COUNT)
		return add_reading(result, line);
	if (line.type == TG_STAT_HEADER) {
		result->repeating = result->headed || find_event(result, TG_ELAPSED);
		result->headed = true;
		result->system_wide = line.system_wide;
	}
	return NULL;
}

static bool same_pmu(const char *a, const char *b)
{
	if (!strchr(a, '/') || !strchr(b, '/'))
		return true;
	return strncmp(a, b, strcspn(a, "/") + 1) == 0;
}

/*
 * On a hybrid CPU each kind of core has a PMU, and perf scales each one's count up to the whole
 * run. Their plain sum would count the run twice, so the scaling is undone first.
 */
static void add_counter(const struct result *result, const struct reading *first,
			struct tg_counters *counters)
{
	double counted = 0, coverage = 0;
	int parts = 0;

	for (const struct reading *r = first; r < result->readings + result->count; r++) {
		if (r->line.value == TG_UNKNOWN || r->mode != first->mode ||
		    strcmp(r->name, first->name) != 0 ||
		    (r != first && same_pmu(r->line.event, first->line.event)))
			continue;
		counted += (double)r->line.value * r->line.coverage;
		coverage += r->line.coverage;
		parts++;
	}
	coverage = fmin(coverage, 1);
	if (parts > 1 && coverage > 0)
		counted = fmin(round(counted / coverage), 0x1p61);
	tg_counters_set(counters, first->name, first->mode,
			parts > 1 && coverage > 0 ? (int64_t)counted : first->line.value, coverage);
}

static bool came_before(const struct result *result, const struct reading *reading)
{
	for (const struct reading *r = result->readings; r < reading; r++)
		if (r->line.value != TG_UNKNOWN && r->mode == reading->mode &&
		    strcmp(r->name, reading->name) == 0)
			return true;
	return false;
}

/* A task's counter is enabled while the task is on a CPU, so -x and -j always give that time. */
static void add_task_clock(const struct result *result, struct tg_counters *counters)
{
	int64_t running = tg_counters_get(counters, "cpu-clock", TG_MODE_ALL);

	for (size_t i = 0; running == TG_UNKNOWN && i < result->count; i++) {
		const struct reading *reading = &result->readings[i];

		if (reading->line.running_ns > 0 && reading->line.coverage == 1 &&
		    !tg_counter_is_time(reading->name))
			running = reading->line.running_ns;
	}
	if (running != TG_UNKNOWN && !tg_counters_find(counters, TG_TASK_CLOCK))
		tg_counters_set(counters, TG_TASK_CLOCK, TG_MODE_ALL, running, 1);
}

static void note_missing(const struct result *result, struct tg_counters *counters)
{
	TG_FREE char *missing = NULL;

	for (size_t i = 0; i < result->count; i++) {
		const char *name = result->readings[i].name;

		if (!tg_counters_find(counters, name) && !(missing && strstr(missing, name)))
			tg_concat(&missing, "%s%s", missing ? ", " : "", name);
	}
	if (missing)
		tg_counters_note(counters, tg_format("perf did not count %s.", missing));
}

static struct tg_counters *build_counters(const struct result *result)
{
	struct tg_counters *counters = tg_alloc(1, sizeof(*counters));

	for (size_t i = 0; i < result->count; i++) {
		const struct reading *reading = &result->readings[i];

		if (reading->line.value != TG_UNKNOWN && !came_before(result, reading))
			add_counter(result, reading, counters);
		counters->elapsed_error = fmax(counters->elapsed_error, reading->line.error);
	}
	add_task_clock(result, counters);
	note_missing(result, counters);
	counters->system_wide = result->system_wide;
	return counters;
}

/*
 * perf prints a clock without a unit in nanoseconds, but a poster may have cut "msec" and the
 * fraction. The two differ a million times, so the CPU time or the cycles tell which it is.
 */
static void scale_bare_clocks(struct result *result)
{
	double cpu_ns = 0;

	for (size_t i = 0; i < result->count; i++) {
		const struct reading *reading = &result->readings[i];

		if (!strcmp(reading->name, TG_USER_TIME) ||
		    !strcmp(reading->name, TG_SYSTEM_TIME) || !strcmp(reading->name, TG_CYCLES))
			cpu_ns = fmax(cpu_ns, (double)reading->line.value);
	}
	for (size_t i = 0; i < result->count; i++) {
		struct tg_stat_line *line = &result->readings[i].line;

		if (line->bare && strstr(result->readings[i].name, "-clock") && line->value > 0 &&
		    line->value < TG_TIME_MAX / TG_MS && (double)line->value * 1000 < cpu_ns)
			line->value *= TG_MS;
	}
}

/* Any text may hold a line like "3 times". */
static bool is_from_perf(const struct result *result)
{
	for (size_t i = 0; i < result->count; i++)
		if (tg_counter_is_basic(result->readings[i].name) ||
		    result->readings[i].line.running_ns != TG_UNKNOWN)
			return true;
	return result->headed;
}

struct tg_error *tg_perf_stat_parse(const char *text, size_t length, struct tg_counters **ret)
{
	__attribute__((cleanup(release_result))) struct result result = {};
	size_t number = 1;

	*ret = NULL;
	if (length > TG_MAX_PERF_STAT_SIZE || memchr(text, '\0', length))
		return NULL;

	TG_FREE char *copy = tg_strndup(text, length);
	const char *line_end = strchr(copy, '\n') ? "\n" : "\r";

	for (char *rest = copy; rest; number++) {
		struct tg_error *error = read_line(&result, tidy(strsep(&rest, line_end)));

		if (error)
			return tg_error_at(error, "line %zu", number);
	}
	scale_bare_clocks(&result);
	if (is_from_perf(&result))
		*ret = build_counters(&result);
	return NULL;
}

/* Adds the file to a string, unless it is binary or would make that too long. */
static struct tg_error *append_text(char **text, const struct tg_file *file)
{
	if (strlen(*text) + file->size > TG_MAX_PERF_STAT_SIZE)
		return NULL;

	TG_FREE char *bytes = tg_alloc(file->size + 1, 1);

	TG_TRY(tg_file_read(file, 0, bytes, file->size));
	if (strlen(bytes) == file->size)
		tg_concat(text, "%s%s", **text ? "\n" : "", bytes);
	return NULL;
}

static struct tg_error *append_part(void *text, struct tg_file **part)
{
	return append_text(text, *part);
}

static struct tg_error *read_counters(const struct tg_file *file, struct tg_counters **ret)
{
	TG_FREE char *text = tg_strdup(""), *body = tg_strdup("");
	TG_AUTO(tg_file) *recoded = NULL;

	TG_TRY(tg_recode(file, &recoded));
	if (recoded)
		file = recoded;
	TG_TRY(append_text(&text, file));

	struct tg_slice all = { text, strlen(text) };

	if (tg_is_mail(all))
		TG_TRY(tg_mail_read(file, append_part, &body));
	else if (tg_is_quoted_printable(all))
		TG_TRY(tg_quoted_printable_read(file, append_part, &body));
	else
		return tg_perf_stat_parse(text, strlen(text), ret);
	return tg_perf_stat_parse(body, strlen(body), ret);
}

struct tg_error *tg_perf_stat_read(const struct tg_file *file, struct tg_counters **ret)
{
	*ret = NULL;
	if (file->size > TG_MAX_PERF_STAT_SIZE)
		return NULL;

	struct tg_error *error = read_counters(file, ret);

	/* What was cut off a damaged file may have been the line that mattered. */
	if (!error && *ret && file->warning) {
		tg_counters_destroy(tg_take(*ret));
		error = tg_error(TG_ERR_BAD_INPUT, "%s", file->warning);
	}
	return error ? tg_error_at(error, "%s", file->name) : NULL;
}
