/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a report that come from a recording's counters and regions. */
#pragma once

#include <math.h>

#include "model/measurements.h"
#include "reports/render/document.h"

/* For the window of a whole recording. */
void tg_report_counters(struct tg_doc *doc, const struct tg_recording *recording,
			const struct tg_result *result, const struct tg_transitions *transitions);

/* For a run that has no trace. */
void tg_report_bare_counters(struct tg_doc *doc, const struct tg_counters *counters);

/* Adds whatever of the two there is. The document borrows from the recording. */
void tg_report_measurements(struct tg_doc *doc, const struct tg_measurements *measurements,
			    const struct tg_result *result);

/* A new object: count, min_ns, median_ns, mean_ns, stddev_ns, max_ns. */
json_t *tg_spread_data(const struct tg_spread *spread);

/* NAN gives null. */
static inline json_t *tg_json_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}
