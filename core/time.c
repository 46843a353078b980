// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/time.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static const struct {
	const char *suffix;
	int64_t ns;
} units[] = {
	{ "ns", 1 },	    { "us", TG_US },	       { "\u00b5s", TG_US },	  { "ms", TG_MS },
	{ "s", TG_SECOND }, { "min", 60 * TG_SECOND }, { "h", 3600 * TG_SECOND },
};

TG_PRINTF(1, 2) static struct tg_label label(const char *format, ...)
{
	struct tg_label result;
	va_list args;

	va_start(args, format);
	vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}

struct tg_label tg_duration(int64_t ns)
{
	if (ns == TG_UNKNOWN)
		return label("?");

	int64_t size = llabs(ns);

	if (size < TG_US)
		return label("%" PRId64 " ns", ns);
	if (size < 100 * TG_US && size % TG_US)
		return label("%.1f us", (double)ns / 1e3);
	if (size < TG_MS - TG_US / 2)
		return label("%.0f us", (double)ns / 1e3);
	if (size < TG_SECOND - TG_US / 2)
		return label("%.3f ms", (double)ns / 1e6);
	return label("%.3f s", (double)ns / 1e9);
}

struct tg_label tg_duration_argument(int64_t ns)
{
	if (ns % TG_US)
		return label("%" PRId64 "ns", ns);
	if (ns < TG_MS)
		return label("%" PRId64 "us", ns / TG_US);
	if (ns % TG_MS)
		return label("%" PRId64 ".%03" PRId64 "ms", ns / TG_MS, ns % TG_MS / TG_US);
	return label("%" PRId64 "ms", ns / TG_MS);
}

struct tg_label tg_timestamp(int64_t ns)
{
	if (ns % TG_US)
		return label("%" PRId64 ".%09" PRId64, ns / TG_SECOND, ns % TG_SECOND);
	return label("%" PRId64 ".%06" PRId64, ns / TG_SECOND, ns % TG_SECOND / TG_US);
}

struct tg_label tg_percent(double share)
{
	if (share > 0 && share < 0.0005)
		return label("<0.1 %%");
	if (share < 1 && share >= 0.9995)
		return label(">99.9 %%");
	return label("%.1f %%", share * 100);
}

/* Integer arithmetic throughout: a double cannot hold a timestamp to the nanosecond. */
static bool scale_decimal(const char *text, size_t length, int64_t scale, int64_t *value)
{
	const char *end = text + length;
	bool has_digits = false;
	int64_t sum = 0;

	for (; text < end && isdigit((unsigned char)*text); text++, has_digits = true)
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, (*text - '0') * scale, &sum) || sum > TG_TIME_MAX)
			return false;
	if (text < end && *text == '.')
		for (text++; text < end && isdigit((unsigned char)*text); text++, has_digits = true)
			sum += (*text - '0') * (scale /= 10);
	*value = sum;
	return has_digits && text == end && sum <= TG_TIME_MAX;
}

struct tg_error *tg_parse_duration(const char *text, int64_t *ns)
{
	size_t digits = strspn(text, "0123456789.");
	const char *suffix = text + digits + strspn(text + digits, " ");

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strcmp(suffix, units[i].suffix) == 0 &&
		    scale_decimal(text, digits, units[i].ns, ns))
			return NULL;
	return tg_error(TG_ERR_USAGE,
			"'%s' is not a duration: give a number and a unit "
			"(ns, us, ms, s, min or h), such as 50us or 178.389ms",
			text);
}

struct tg_error *tg_parse_scaled(const char *text, int64_t scale, int64_t *value)
{
	if (!scale_decimal(text, strlen(text), scale, value))
		return tg_error(TG_ERR_USAGE, "'%s' is not a number, or is too large", text);
	return NULL;
}

int64_t tg_ticks_to_ns(int64_t ticks, int64_t hz)
{
	__int128 ns = (__int128)ticks * TG_SECOND / hz;

	return ns > TG_TIME_MAX ? TG_TIME_MAX : (int64_t)ns;
}
