/* Counts ring transitions. They differ from causes: one interrupt may carry several of those. */
#pragma once

#include "model/measurements.h"

/* Reads the source once more, and fills in an element of ret for each result. */
struct tg_error *tg_count_transitions(struct tg_source *source, const struct tg_analysis *analysis,
				      struct tg_transitions *ret);
