/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A watch's totals in Prometheus's text format. */
#pragma once

#include <stdio.h>

#include "model/incident.h"

struct tg_metrics {
	const struct tg_stall_totals *stalls;
	const struct tg_incident_totals *incidents;
	bool is_watching;
	int64_t epoch_ns;
	int64_t limit, lag;
};

void tg_render_metrics(const struct tg_metrics *metrics, FILE *out);
