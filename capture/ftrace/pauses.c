// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/pauses.h"

#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "capture/host/signals.h"

#define MAX_PAUSES 4096

/* Looking at the switch would miss a pause between two looks, and anyone emptying the buffers. */
void tg_pause_watch_init(struct tg_pause_watch *watch, const struct tg_setup *setup)
{
	*watch = (struct tg_pause_watch){ setup, inotify_init1(IN_NONBLOCK | IN_CLOEXEC) };
	tg_for_each_instance(instance, setup) {
		char *folder = tracefs_instance_get_dir(instance->handle);

		inotify_add_watch(watch->inotify, folder, IN_MODIFY);
		tracefs_put_tracing_file(folder);
	}
}

void tg_pause_watch_deinit(struct tg_pause_watch *watch)
{
	if (watch->setup && watch->inotify >= 0)
		close(watch->inotify);
}

static bool was_written_to(const struct tg_pause_watch *watch)
{
	char events[sizeof(struct inotify_event) + NAME_MAX + 1];
	bool written = false;

	while (read(watch->inotify, events, sizeof(events)) > 0)
		written = true;
	return written;
}

void tg_pause_watch_start(struct tg_pause_watch *watch)
{
	was_written_to(watch);
	watch->paused = false;
	watch->checked_ns = tg_now();
}

/* `trace-cmd reset -a` leaves an instance on, but with no events. */
static bool is_recording(const struct tg_setup *setup)
{
	tg_for_each_instance(instance, setup)
		if (!tg_instance_is_on(instance))
			return false;

	TG_FREE char *enabled = tracefs_event_file_read(setup->instances[TG_INSTANCE_MAIN].handle,
							"sched", "sched_switch", "enable", NULL);

	return enabled && *enabled == '1';
}

void tg_pause_watch_check(struct tg_pause_watch *watch, struct tg_recording *recording)
{
	int64_t since_ns = watch->checked_ns;

	watch->checked_ns = tg_now();

	bool doubtful = was_written_to(watch) || watch->paused;

	if (doubtful || !tg_instance_is_on(&watch->setup->instances[TG_INSTANCE_MAIN]))
		watch->paused = !is_recording(watch->setup);
	if (!doubtful && !watch->paused)
		return;

	size_t count = recording->pause_count;

	if (!count || (recording->pauses[count - 1].end_ns < since_ns && count < MAX_PAUSES))
		tg_append(recording->pauses, recording->pause_count)->start_ns = since_ns;
	recording->pauses[recording->pause_count - 1].end_ns = tg_now();
}
