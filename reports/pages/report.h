/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The document of `tracegap report`, which `record` prints too. */
#pragma once

#include "model/measurements.h"
#include "model/outliers.h"
#include "reports/render/document.h"

/* What the reports on one trace have in common, so that each CPU does not pay for all. */
struct tg_report_shared {
	json_t *cpus;
	char *tasks;
};

void tg_report_shared_deinit(struct tg_report_shared *shared);

struct tg_report_options {
	int64_t expected; /* the normal run time, or TG_UNKNOWN */
	bool verbose;
	/* It is one of a report for each CPU, and leaves out the threads of the others. */
	bool by_cpu;
	/* The window is a region or a run time of the target's, so no other thread comes first. */
	bool has_own_window;
	/* The user asked for the longest interruptions and wake-ups, so none gives way. */
	bool lists_top;
	/* The command line that gives this report again, or NULL. */
	const char *reproduce;
	const struct tg_measurements *measurements; /* or NULL */
	const struct tg_outliers *outliers; /* or NULL */
	struct tg_report_shared *shared; /* or NULL; starts as zero, and outlives the documents */
};

/* The document borrows from the analysis. */
struct tg_doc *tg_report_build(const struct tg_analysis *analysis, const struct tg_result *target,
			       const struct tg_report_options *options);
