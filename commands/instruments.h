/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What record measures beside the trace: counters, regions and the kernel's interrupt counts. */
#pragma once

#include "capture/ftrace/run.h"
#include "capture/perf/counters.h"
#include "model/series.h"

/* All zero is the default. The names point into the command line. */
struct tg_instrument_options {
	char *events[TG_MAX_EXTRA_EVENTS];
	size_t event_count;
	bool no_counters;
};

struct tg_instruments;

/* Serves any number of runs. Creating and destroying them interrupt every CPU. */
struct tg_error *tg_instruments_create(const struct tg_instrument_options *options,
				       const struct tg_cpuset *cpus, struct tg_instruments **ret);
void tg_instruments_destroy(struct tg_instruments *instruments);
TG_DEFINE_AUTO(tg_instruments)

/* Wraps the hooks of a run, and takes over the preparation of its child. */
void tg_instruments_attach(struct tg_instruments *instruments, struct tg_run_options *run);

/* Makes the next child one half of an experiment. */
void tg_instruments_vary(struct tg_instruments *instruments, const struct tg_factor *factor,
			 bool varied, size_t round);
