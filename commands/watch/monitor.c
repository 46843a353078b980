// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/monitor.h"

/* Tasks can go on taking new names for ever. This is room for some 25,000. */
#define MAX_NAME_BYTES (2 << 20)

struct tg_monitor *tg_monitor_create(const struct tg_live_buffers *buffers,
				     const struct tg_detector_options *options,
				     const struct tg_recording *recording)
{
	struct tg_monitor *monitor = tg_alloc(1, sizeof(*monitor));

	monitor->names = tg_names_create();
	monitor->live = tg_live_create(buffers, monitor->names);
	monitor->detector = tg_detector_create(options, recording, monitor->names);
	return monitor;
}

void tg_monitor_destroy(struct tg_monitor *monitor)
{
	tg_detector_destroy(monitor->detector);
	tg_live_destroy(monitor->live);
	tg_names_destroy(monitor->names);
	free(monitor);
}

struct tg_error *tg_monitor_read(struct tg_monitor *monitor, int64_t until, bool is_paused)
{
	struct tg_batch batch;

	TG_TRY(tg_live_advance(monitor->live, until));
	do {
		TG_TRY(tg_live_next(monitor->live, &batch));
		if (!is_paused)
			tg_detector_feed(monitor->detector, batch.events, batch.count);
	} while (batch.count);
	if (is_paused)
		tg_detector_skip(monitor->detector, until);
	return NULL;
}

void tg_monitor_settle(struct tg_monitor *monitor, int64_t now, int64_t overdue)
{
	bool is_held_up = tg_detector_advance(monitor->detector, now, overdue);

	/* Starting afresh would lose sight of a delay that is going on, so it waits for a lull. */
	if (tg_names_size(monitor->names) <= (is_held_up ? 2 * MAX_NAME_BYTES : MAX_NAME_BYTES))
		return;

	struct tg_names *old = monitor->names;

	monitor->names = tg_names_create();
	tg_live_rename(monitor->live, monitor->names);
	tg_detector_rename(monitor->detector, monitor->names);
	tg_names_destroy(old);
}
