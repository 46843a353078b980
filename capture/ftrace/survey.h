/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One walk over the records before they are saved, to learn what the file has to explain: whose
 * names, which kernel functions and which user code. The records are the running kernel's own.
 */
#pragma once

#include "capture/ftrace/events.h"
#include "capture/ftrace/kallsyms.h"
#include "capture/ftrace/spool.h"
#include "capture/host/census.h"
#include "capture/host/mappings.h"

struct tg_survey;

/* One serves all the walks over one window: it remembers forks that the spool has forgotten. */
struct tg_survey *tg_survey_create(const struct tg_event_formats *formats,
				   struct tg_census *census);
void tg_survey_destroy(struct tg_survey *survey);

/*
 * The spool's first streams must be those of the recording's CPUs, in their order.
 * Walks the pages since the recording's start, and marks the kernel functions in them. Where the
 * records tell better, it corrects the recording: the task on each CPU at the start, the pid of a
 * COMMAND in a container, and the tasks whose forks lie before the start or who joined its cgroup.
 * It also describes each task that it met.
 */
struct tg_error *tg_survey_walk(struct tg_survey *survey, const struct tg_spool *spool,
				struct tg_kallsyms *kallsyms, struct tg_recording *recording);

/* Adds the mappings that hold the user addresses of the last walk. */
void tg_survey_add_mappings(const struct tg_survey *survey, struct tg_mappings *mappings,
			    struct tg_recording *recording);

/* A line "PID NAME" for each task of the last walk. The caller frees them. */
char *tg_survey_task_names(const struct tg_survey *survey);
