/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Notices when someone else switches our instances off, as `trace-cmd stop -a` does. */
#pragma once

#include "capture/ftrace/setup.h"

struct tg_pause_watch {
	const struct tg_setup *setup;
	int inotify; /* or -1 */
	bool paused;
	int64_t checked_ns;
};

void tg_pause_watch_init(struct tg_pause_watch *watch, const struct tg_setup *setup);
void tg_pause_watch_deinit(struct tg_pause_watch *watch);

/* We have just switched them on ourselves. */
void tg_pause_watch_start(struct tg_pause_watch *watch);

/* Adds the time since the last check to the recording's pauses, unless they were on throughout. */
void tg_pause_watch_check(struct tg_pause_watch *watch, struct tg_recording *recording);
