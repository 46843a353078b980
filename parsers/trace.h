/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bytes to events: the one way in for every input that docs/inputs.md lists. */
#pragma once

#include "model/source.h"

struct tg_trace_options {
	/* Parts of one trace; "-" is stdin. */
	char *const *paths;
	size_t path_count;
	/* Threads to use; 0 for as many as help. The events do not depend on it. */
	int jobs;
	/* Converts a trace that is stamped in ticks to nanoseconds; 0 leaves it in ticks. */
	int64_t clock_hz;
	/* Whether `tracegap explain` has something to say of a text without records. May be NULL.
	 */
	bool (*has_known_names)(const char *text);
};

/*
 * Opens the files as one source, whose names go into names. Input with no
 * records is an error, unless it is a recording: there silence is a result.
 */
struct tg_error *tg_trace_open(const struct tg_trace_options *options, struct tg_names *names,
			       struct tg_source **ret);
