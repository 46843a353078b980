/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stream of events that can be read again: what parsers/ gives and analyzer/ takes. */
#pragma once

#include "model/event.h"
#include "model/recording.h"
#include "model/span.h"

/* The header of a latency tracer, which keeps only its worst case. */
struct tg_latency_header {
	const struct tg_name *tracer; /* "wakeup_rt", "irqsoff"; NULL if there is no such header */
	int64_t latency_ns;
	int cpu;
	/* The wakeup tracers name the victim, and the others the culprit. */
	int32_t pid;
	const struct tg_name *comm;
	const struct tg_name *started_at, *ended_at; /* or NULL */
};

/*
 * What is known of the input apart from its events. The unit, the latency header
 * and the recording are set on opening; the rest is complete at the end of each reading.
 */
struct tg_input {
	const char *format; /* such as "ftrace" or "trace.dat" */
	enum tg_time_unit time_unit;
	int64_t converted_hz; /* if its ticks have been made nanoseconds, their rate; else 0 */
	bool excerpt;
	int64_t skipped_lines;
	/* Records that a header says were overwritten, and that no LOST event counts. */
	int64_t overwritten;
	const char *kernel_release; /* or NULL */
	const char *arch; /* as uname -m has it, or NULL */
	struct tg_latency_header latency;
	const struct tg_recording *recording; /* NULL unless tracegap recorded it */
	const struct tg_trim *trim; /* NULL unless tracegap trimmed it */
	/* Sentences on damage: a cut-off file, the first skipped line that looked like a record. */
	char **warnings;
	size_t warning_count;
};

/* A function's time runs until the next record, so it is wrong where records were left out. */
static inline bool tg_has_all_functions(const struct tg_input *input, struct tg_span span)
{
	const struct tg_trim *trim = input->trim;

	return !trim || !trim->thinned ||
	       (span.start >= trim->whole_start && span.end < trim->whole_end);
}

struct tg_batch {
	const struct tg_event *events;
	size_t count;
	/* How much of the input has been read, from 0 to 1. */
	double progress;
};

struct tg_source {
	/*
	 * Gives the next events; a count of 0 is the end. They and their text last until the
	 * next call. Each CPU's come in file order, and files and buffers are merged by time.
	 */
	struct tg_error *(*next)(struct tg_source *source, struct tg_batch *batch);
	/* Starts again, from anywhere. Every reading gives the same events. */
	struct tg_error *(*rewind)(struct tg_source *source);
	void (*destroy)(struct tg_source *source);
	struct tg_names *names; /* borrowed */
	struct tg_input input;
};

static inline void tg_source_destroy(struct tg_source *source)
{
	source->destroy(source);
}
TG_DEFINE_AUTO(tg_source)
