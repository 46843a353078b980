/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Joins the spikes of a timing loop to what a trace shows inside each. */
#pragma once

#include "analyzer/driver/analyze.h"
#include "model/timing.h"

/*
 * The query selects the loop's task and says how many spikes to list. With a NULL trace every
 * spike is unexplained, and nothing can fail. The findings borrow from the trace.
 */
struct tg_error *tg_spikes_explain(const struct tg_timing *timing, struct tg_spike_source spikes,
				   struct tg_source *trace, struct tg_query query,
				   struct tg_spike_findings **ret);
void tg_spike_findings_destroy(struct tg_spike_findings *findings);
TG_DEFINE_AUTO(tg_spike_findings)
