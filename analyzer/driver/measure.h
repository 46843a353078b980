/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out what a recording's counters and regions add to an analysis. */
#pragma once

#include "model/measurements.h"

/* whole says that the window is all of the recording; selected is the region that it is, or NULL.
 */
struct tg_measurements *tg_measure(const struct tg_analysis *analysis, bool whole,
				   const struct tg_region *selected);
void tg_measurements_destroy(struct tg_measurements *measurements);
TG_DEFINE_AUTO(tg_measurements)
