/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's records in a perf.data to events. They must come in order of time. */
#pragma once

#include "parsers/perfdata/record.h"
#include "parsers/raw/record.h"

/* A record makes at most this many events beyond TG_MAX_RECORD_EVENTS: its two stacks. */
#define TG_PERF_EXTRA_EVENTS 2

/* Start with all but the decoder zeroed. */
struct tg_perf_converter {
	struct tg_raw_decoder *decoder;
	/* The living tasks, by perf's tid. */
	struct tg_perf_task *tasks;
	/* perf ran in a pid namespace, so its pids are not those in the tracepoints' fields. */
	bool foreign_pids;
	int64_t damaged_samples;
};

void tg_perf_convert(struct tg_perf_converter *converter, const struct tg_perf_record *record,
		     struct tg_raw_output *output);

/* Forgets all records, and frees what it holds. */
void tg_perf_converter_reset(struct tg_perf_converter *converter);
