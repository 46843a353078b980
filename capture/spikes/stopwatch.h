/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the timing loop on one CPU, and collects its spikes from another. */
#pragma once

#include "capture/spikes/loop.h"

struct tg_stopwatch;

/* Spikes wait in a nameless file in the folder. Also moves the caller off the CPU, if it can. */
struct tg_error *tg_stopwatch_start(const struct tg_loop_options *options, const char *folder,
				    struct tg_stopwatch **ret);
void tg_stopwatch_destroy(struct tg_stopwatch *stopwatch);
TG_DEFINE_AUTO(tg_stopwatch)

/* To be called every few milliseconds, until it fails or sets *ended. Never blocks. */
struct tg_error *tg_stopwatch_poll(struct tg_stopwatch *stopwatch, bool *ended);

/* Asks the loop to end early. */
void tg_stopwatch_stop(struct tg_stopwatch *stopwatch);

/* Once it has ended. Both borrow from the stopwatch. */
const struct tg_timing *tg_stopwatch_timing(const struct tg_stopwatch *stopwatch);
struct tg_spike_source tg_stopwatch_spikes(struct tg_stopwatch *stopwatch);
