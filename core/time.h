/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times and durations: integer nanoseconds, as users type them and as reports print them. */
#pragma once

#include <stdint.h>

#include "core/error.h"

#define TG_US INT64_C(1000)
#define TG_MS INT64_C(1000000)
#define TG_SECOND INT64_C(1000000000)

/* A time, duration or count that is not known. JSON prints it as null. */
#define TG_UNKNOWN INT64_MIN
/* The latest time that a trace may hold, so that sums of two cannot overflow: 146 years. */
#define TG_TIME_MAX (INT64_MAX / 2)

enum tg_time_unit {
	TG_UNIT_NS,
	TG_UNIT_TICKS,
	TG_UNIT_NONE,
};

/* A short string by value, so that it can be an argument of printf(): tg_duration(ns).text */
struct tg_label {
	char text[32];
};

/* "412 us", "1.072 ms"; "?" for TG_UNKNOWN. */
struct tg_label tg_duration(int64_t ns);

/* Exactly, as a flag takes it: "178.389ms". */
struct tg_label tg_duration_argument(int64_t ns);

/* Seconds with six decimals, or nine where six would lose some: "15.924119". */
struct tg_label tg_timestamp(int64_t ns);

/* "3.7 %"; a share that rounds to 0 or 100 without being so is "<0.1 %" or ">99.9 %". */
struct tg_label tg_percent(double share);

/* Reads a number with a unit: "50us", "178.389ms", "2 s", "1min". */
struct tg_error *tg_parse_duration(const char *text, int64_t *ns);

/* Reads a bare number in units of scale, exactly: "1.5" at TG_SECOND is 1500000000. */
struct tg_error *tg_parse_scaled(const char *text, int64_t scale, int64_t *value);

/* Rounds down, and saturates at TG_TIME_MAX. */
int64_t tg_ticks_to_ns(int64_t ticks, int64_t hz);
