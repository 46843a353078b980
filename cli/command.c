// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "core/escape.h"
#include "core/time.h"

static void print_message(const char *text)
{
	TG_FREE char *message = tg_strdup(text);

	fputs("tracegap: ", stderr);
	for (char *rest = message; rest;) {
		TG_FREE char *line = tg_escape_ascii(strsep(&rest, "\n"));

		fprintf(stderr, "%s\n", line);
	}
}

/* Only on a terminal, and only once the work has proved long. */
static void draw_progress(double share)
{
	static const char bar[] = "##############################";
	static const int width = sizeof(bar) - 1;
	static int64_t next_draw;
	static bool drawn;
	struct timespec clock;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
	int64_t now = clock.tv_sec * TG_SECOND + clock.tv_nsec;

	if (!next_draw)
		next_draw = now + 500 * TG_MS;
	if (share >= 1 && drawn) {
		fputs("\r\033[K", stderr);
		drawn = false;
	} else if (share < 1 && now >= next_draw) {
		next_draw = now + 100 * TG_MS;
		drawn = isatty(STDERR_FILENO);
		if (drawn)
			fprintf(stderr, "\r[%-*.*s] %3.0f %%", width, (int)(share * width), bar,
				share * 100);
	}
}

const struct tg_listener tg_stderr_listener = { print_message, draw_progress };

int tg_fail(struct tg_error *error, int status)
{
	tg_warn("%s", error->message);
	tg_error_destroy(error);
	return status;
}

void tg_check_option(struct argp_state *state, const char *option, struct tg_error *error)
{
	if (!error)
		return;

	TG_FREE char *message = tg_escape_ascii(error->message);
	tg_error_destroy(error);
	argp_error(state, "%s: %s", option, message);
}

int64_t tg_option_integer(struct argp_state *state, const char *option, const char *text,
			  int64_t min, int64_t max)
{
	char *end;

	errno = 0;
	int64_t value = strtoll(text, &end, 10);

	if (errno || end == text || *end || value < min || value > max)
		tg_check_option(state, option,
				tg_error(TG_ERR_USAGE,
					 "'%s' is not a whole number from %" PRId64 " to %" PRId64,
					 text, min, max));
	return value;
}

int64_t tg_option_duration(struct argp_state *state, const char *option, const char *text)
{
	int64_t ns = 0;

	tg_check_option(state, option, tg_parse_duration(text, &ns));
	return ns;
}

int64_t tg_option_kb(struct argp_state *state, const char *option, const char *text)
{
	static const char units[] = "KMG";
	char *end;
	int64_t number = strtoll(text, &end, 10);
	const char *unit = *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;

	if (unit && number >= 1 && number <= INT32_MAX)
		return number << 10 * (unit - units);
	tg_check_option(state, option,
			tg_error(TG_ERR_USAGE, "'%s' is not a size such as 512K, 64M or 1G", text));
	return 0;
}

double tg_option_share(struct argp_state *state, const char *option, const char *text)
{
	char *end;
	double share = strtod(text, &end) / 100;

	if (!(share > 0 && share < 1e6) || strcmp(end + strspn(end, " "), "%") != 0)
		tg_check_option(state, option,
				tg_error(TG_ERR_USAGE,
					 "'%s' is not a percentage above zero, such as 5%%", text));
	return share;
}
