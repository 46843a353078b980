/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a report that lists the runs under a launcher, and explains the slow ones. */
#pragma once

#include "model/outliers.h"
#include "reports/render/document.h"

/* Adds blocks and data. Does nothing if outliers is NULL. */
void tg_runs_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
		      const struct tg_outliers *outliers);
