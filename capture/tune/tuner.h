/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of capture/tune/ share. */
#pragma once

#include "capture/doctor/tasks.h"
#include "capture/host/sysroot.h"
#include "capture/tune/journal.h"
#include "capture/tune/tune.h"
#include "core/pattern.h"
#include "model/audit.h"

struct tg_tuner {
	const struct tg_tune_request *request;
	char *root; /* "" for this machine */
	struct tg_cpuset online;
	struct tg_journal *journal;
	struct tg_audit *audit; /* once there is a plan */
};

const struct tg_finding *tg_tuner_finding(const struct tg_tuner *tuner,
					  const struct tg_setting *setting);

/* What is left of a mask without the tuned CPUs; the housekeeping CPUs if nothing is. */
struct tg_cpuset tg_narrowed(const struct tg_tuning *tuning, struct tg_cpuset mask);

/* Notes the error, which it destroys, and marks the step as failed. Accepts NULL. */
void tg_step_fail(struct tg_tune_step *step, struct tg_error *error);

/* For a note on many things: "a, b, c and 5 more". Start from all zero. */
struct tg_examples {
	char *text;
	size_t count;
};

void tg_examples_add(struct tg_examples *examples, const char *format, ...) TG_PRINTF(2, 3);
/* Notes "LEAD: EXAMPLES" unless there are none, and frees them. */
void tg_examples_note(struct tg_examples *examples, struct tg_tune_step *step, const char *lead);

/* files.c: steps by TG_BY_FILE and TG_BY_IRQS. A plan returns whether anything would change. */
struct tg_error *tg_write_value(const char *root, const char *path, const char *value);
/* A file's text as it would be written: "madvise" for "always [madvise] never". */
char *tg_plain_value(const char *path, const char *text);
bool tg_files_plan(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
		   struct tg_tune_step *step);
void tg_files_apply(struct tg_tuner *tuner, const struct tg_tuning *tuning,
		    struct tg_tune_step *step);
void tg_file_undo(const struct tg_tuner *tuner, const struct tg_journal_run *run,
		  const struct tg_entry *entry, struct tg_tune_step *step);

/* affinity.c: the step by TG_BY_TASKS. */
bool tg_tasks_plan(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
		   struct tg_tune_step *step);
void tg_tasks_apply(struct tg_tuner *tuner, struct tg_tuning *tuning, struct tg_tune_step *step);
void tg_tasks_undo(const struct tg_tuner *tuner, const struct tg_journal_run *run,
		   struct tg_tune_step *step);

/* partition.c: an isolated cpuset partition, which is isolcpus=domain without a reboot. */
bool tg_partition_is_possible(const struct tg_tuner *tuner, const struct tg_cpuset *cpus);
/* Leaves nothing behind if it fails. *folder is the caller's to free. */
struct tg_error *tg_partition_create(struct tg_tuner *tuner, const char *step,
				     const struct tg_cpuset *cpus, char **folder);
/* Its tasks go to the root cgroup. It may be half made, or gone already. */
struct tg_error *tg_partition_remove(const struct tg_entry *entry);
bool tg_partition_has(const struct tg_entry *entry, const struct tg_live_task *task);
