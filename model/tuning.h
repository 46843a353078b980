/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tracegap tune` plans, does and measures. */
#pragma once

#include "model/cause.h"
#include "model/setting.h"

enum tg_step_status {
	TG_STEP_PLANNED,
	TG_STEP_APPLIED,
	TG_STEP_UNDONE,
	TG_STEP_SKIPPED,
	TG_STEP_FAILED,
};

enum tg_payoff {
	TG_PAYOFF_UNTESTED,
	TG_PAYOFF_NONE,
	TG_PAYOFF_BETTER,
	TG_PAYOFF_WORSE,
};

/* As JSON spells them; NULL for an untested effect. */
const char *tg_step_status_key(enum tg_step_status status);
const char *tg_payoff_key(enum tg_payoff effect);

/* One figure without and with the tuning: the medians of the runs. */
struct tg_before_after {
	int64_t before, after;
	enum tg_payoff effect;
};

/* A file as it is, and as it is to be. */
struct tg_write {
	char *path, *old, *new;
};

struct tg_tune_step {
	const struct tg_setting *setting;
	enum tg_step_status status;
	char *what;
	char *old, *new; /* of its first file or task, or NULL */
	char *note; /* why it was skipped or failed, or what it left out; or NULL */
	struct tg_write *writes;
	size_t write_count;
	bool is_earlier; /* an earlier run applied it */
	int64_t gain; /* the time that its causes took in a trace, or TG_UNKNOWN */
	struct tg_before_after proof;
};

/* Adds a clause to the note. */
void tg_step_note(struct tg_tune_step *step, const char *format, ...) TG_PRINTF(2, 3);
/* Keeps the first values that it is given. */
void tg_step_show(struct tg_tune_step *step, const char *old, const char *new);
void tg_step_clear_writes(struct tg_tune_step *step);
/* It changes the clock rate, which shows in the run time and in no interruption. */
bool tg_step_sets_speed(const struct tg_tune_step *step);

struct tg_proof_cause {
	enum tg_kind kind;
	char *name; /* or NULL */
	const struct tg_setting *setting; /* that bears on it, or NULL */
	struct tg_before_after total;
};

struct tg_proof {
	size_t runs; /* on each side; 0 if there is no proof */
	struct tg_before_after disturbed, interruptions, max, elapsed;
	bool lossy; /* records were lost, so the figures are lower bounds */
	struct tg_proof_cause *causes; /* most time first */
	size_t cause_count;
};

enum tg_tune_action { TG_TUNE_PLAN, TG_TUNE_APPLY, TG_TUNE_UNDO, TG_TUNE_PROVE };

struct tg_tuning {
	enum tg_tune_action action;
	struct tg_cpuset cpus, housekeeping;
	struct tg_tune_step *steps;
	size_t step_count;
	char *partition; /* the folder of the cgroup that now has the CPUs, or NULL */
	char *boot_add, *boot_remove; /* as in struct tg_audit */
	char *by_hand; /* the ids of doctor's warnings that no step cures, or NULL */
	char **warnings;
	size_t warning_count;
	struct tg_proof proof;
};

void tg_tuning_destroy(struct tg_tuning *tuning);
TG_DEFINE_AUTO(tg_tuning)

/* NULL if there is no step for that setting. */
struct tg_tune_step *tg_tuning_find(const struct tg_tuning *tuning,
				    const struct tg_setting *setting);
/* Finds the step, or adds one that is planned. That moves the others. */
struct tg_tune_step *tg_tuning_add(struct tg_tuning *tuning, const struct tg_setting *setting);
size_t tg_tuning_count(const struct tg_tuning *tuning, enum tg_step_status status);
void tg_tuning_warn(struct tg_tuning *tuning, const char *format, ...) TG_PRINTF(2, 3);
