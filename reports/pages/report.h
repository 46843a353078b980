/* The document of `tracegap report`, which `record` prints too. */
#pragma once

#include "model/measurements.h"
#include "reports/render/document.h"

struct tg_report_options {
	int64_t expected; /* the normal run time, or TG_UNKNOWN */
	bool verbose;
	/* The command line that gives this report again, or NULL. */
	const char *reproduce;
	const struct tg_measurements *measurements; /* or NULL */
};

/* The document borrows from the analysis. */
struct tg_doc *tg_report_build(const struct tg_analysis *analysis, const struct tg_result *result,
			       const struct tg_report_options *options);
