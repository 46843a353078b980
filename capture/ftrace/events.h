/* SPDX-License-Identifier: GPL-2.0-or-later */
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

/* Those of the tracer's own records, and of the events that the instance has enabled. */
void tg_event_formats_init(struct tg_event_formats *formats, const struct tg_instance *instance);
void tg_event_formats_deinit(struct tg_event_formats *formats);

/* Adds kprobes in place of the events for sending an IPI, if this kernel lacks those. */
void tg_events_add_probes(pid_t owner);

/* Enables each of our events that this kernel has or, if gentle, the few that matter most. */
struct tg_error *tg_events_enable(const struct tg_instance *instance, bool gentle);

/* Only those that aim something at one of the targets. */
struct tg_error *tg_events_enable_senders(const struct tg_instance *instance,
					  const struct tg_cpuset *targets);

/* Only the switches at which a task blocks. */
struct tg_error *tg_events_enable_blocking(const struct tg_instance *instance);
