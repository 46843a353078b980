/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ring-buffer pages in, incidents out, for as long as they come. */
#pragma once

#include "analyzer/incident/detector.h"
#include "parsers/raw/live.h"

struct tg_monitor {
	struct tg_names *names;
	struct tg_live *live;
	struct tg_detector *detector;
};

/* Borrows the buffers. */
struct tg_monitor *tg_monitor_create(const struct tg_live_buffers *buffers,
				     const struct tg_detector_options *options,
				     const struct tg_recording *recording);
void tg_monitor_destroy(struct tg_monitor *monitor);
TG_DEFINE_AUTO(tg_monitor)

/* Reads the records up to that time. Those of a pause in tracing are thrown away. */
struct tg_error *tg_monitor_read(struct tg_monitor *monitor, int64_t until, bool is_paused);

/* After reading up to now: as tg_detector_advance(). */
void tg_monitor_settle(struct tg_monitor *monitor, int64_t now, int64_t overdue);
