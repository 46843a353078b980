/* Works out what a recording's counters and regions add to an analysis. */
#pragma once

#include "analyzer/driver/analyze.h"
#include "model/measurements.h"

/*
 * whole says that the window is all of the recording, and selected is the region that it is, or
 * NULL. Reads the source up to three more times, and not at all unless it is a recording.
 */
struct tg_error *tg_measure(struct tg_source *source, const struct tg_analysis *analysis,
			    bool whole, const struct tg_region *selected,
			    struct tg_measurements **ret);
void tg_measurements_destroy(struct tg_measurements *measurements);
TG_DEFINE_AUTO(tg_measurements)
