/* Which tracepoints a recording holds, and how those of other CPUs are narrowed to the targets. */
#pragma once

#include "capture/ftrace/tracefs.h"
#include "core/cpuset.h"

/* An event's format file, without which its records cannot be read. */
struct tg_event_format {
	char *system, *text;
};

struct tg_event_formats {
	struct tg_event_format *list; /* those of one system are neighbours */
	size_t count;
};

void tg_event_formats_deinit(struct tg_event_formats *formats);

/*
 * Enables each of our events that this kernel has, with kprobes in place of those that it lacks.
 * senders is the instance of the other CPUs, or NULL.
 */
struct tg_error *tg_events_enable(const struct tg_instance *targets,
				  const struct tg_instance *senders, const struct tg_cpuset *cpus,
				  struct tg_event_formats *formats);
