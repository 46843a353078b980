/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of perf stat's output. */
#pragma once

#include "model/counters.h"

enum tg_stat_line_type {
	TG_STAT_OTHER,
	TG_STAT_HEADER,
	TG_STAT_COUNT,
};

struct tg_stat_line {
	enum tg_stat_line_type type;
	/* HEADER: it counted whole CPUs, not a task. */
	bool system_wide;
	/* COUNT: as perf spelled it. The caller frees it. */
	char *event;
	/* A count or nanoseconds, as perf scaled it; TG_UNKNOWN if not counted. */
	int64_t value;
	double coverage;
	double error; /* of a footer, as a share */
	/* It states no unit, and has no fraction. */
	bool bare;
	/* One of the lines in seconds that end the output. */
	bool footer;
	/* How long the counter ran, or TG_UNKNOWN: only -x and -j say. */
	int64_t running_ns;
};

/* The line has no quote marks or margins, and only plain spaces. */
struct tg_error *tg_stat_line_parse(const char *text, struct tg_stat_line *line);
