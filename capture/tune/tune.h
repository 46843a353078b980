/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes a machine's settings in a way that can be taken back exactly. */
#pragma once

#include "model/tuning.h"

/* A task as a trace or the user names it. A pid of 0 or a NULL name matches any. */
struct tg_task_id {
	int pid;
	const char *name;
};

/* The time that a trace lost to what one setting would prevent. */
struct tg_gain {
	const struct tg_setting *setting;
	int64_t total; /* or TG_UNKNOWN */
};

struct tg_tune_request {
	const char *sysroot; /* or NULL */
	const struct tg_cpuset *cpus; /* NULL for those that doctor would audit */
	const char *only; /* patterns for the ids of the steps, or NULL */
	bool risky, no_partition;

	/* The plan is made of these alone, instead of doctor's warnings. */
	bool from_trace;
	const struct tg_gain *gains;
	size_t gain_count;

	/* The program stays where it is, with its descendants. A culprit is never taken for it. */
	const struct tg_task_id *program, *culprits;
	size_t program_count, culprit_count;
	/* Otherwise, a task that is pinned to the CPUs may be the program, and stays as well. */
	bool knows_program;
};

struct tg_tuner;

/* Borrows the request. Unless it is to write, it needs no root and changes nothing. */
struct tg_error *tg_tuner_create(const struct tg_tune_request *request, bool to_write,
				 struct tg_tuner **ret);
void tg_tuner_destroy(struct tg_tuner *tuner);
TG_DEFINE_AUTO(tg_tuner)

/* Whether the journal has changes that are not undone. */
bool tg_tuner_has_changes(const struct tg_tuner *tuner);

/* Fills in an empty tuning. Fails if no CPU would be left for the system's work. */
struct tg_error *tg_tuner_plan(struct tg_tuner *tuner, struct tg_tuning *tuning);

/* Applies the planned steps, and sets their status. Fails only if nothing could be tried. */
struct tg_error *tg_tuner_apply(struct tg_tuner *tuner, struct tg_tuning *tuning);

/* Undoes all of the journal, and fills in an empty tuning. If a step fails, the journal stays. */
struct tg_error *tg_tuner_undo(struct tg_tuner *tuner, struct tg_tuning *tuning);
