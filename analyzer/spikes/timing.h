/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the figures of a timing loop say without a trace. */
#pragma once

#include "model/timing.h"

/* There must be a sample. */
struct tg_distribution tg_timing_distribution(const struct tg_timing *timing);

/* Whether the machine's counters point at the suspect, for this much hidden time. */
enum tg_suspicion tg_timing_suspicion(const struct tg_timing *timing, enum tg_suspect suspect,
				      int64_t hidden_ns);
