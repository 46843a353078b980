/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `record --repeat`: many runs in one set-up, of which the fastest and the slowest are kept. */
#pragma once

#include "analyzer/compare/series.h"
#include "capture/host/factors.h"
#include "commands/instruments.h"
#include "reports/render/document.h"

/* All zero is a single run. */
struct tg_repeat_options {
	int64_t count, warmup;
	double until_slower; /* a share; 0 runs to the end */
	const struct tg_factor *factor;
};

struct tg_repeat {
	struct tg_repeat_options options;
	/* Has the instruments attached. */
	const struct tg_run_options *run;
	/* "run.dat" gives run.fastest.dat and run.slowest.dat. A run that fails is saved under it.
	 */
	const char *path;
	bool redact;
};

/* Makes the runs. *status is what record is to exit with; *ret may have no runs at all. */
struct tg_error *tg_repeat_run(const struct tg_repeat *repeat, struct tg_session *session,
			       struct tg_instruments *instruments, int *status,
			       struct tg_series **ret);

/* Sums up a series of at least one run, and compares the two that were kept. */
struct tg_error *tg_repeat_describe(const struct tg_repeat *repeat, struct tg_series *series,
				    struct tg_doc **ret);

/* Whether a series that is saved as path keeps a trace in other, which may be NULL. */
bool tg_repeat_keeps(const char *path, const char *other);
