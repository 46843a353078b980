/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a tuning bought, from as many runs with it as without. */
#pragma once

#include "model/result.h"
#include "model/tuning.h"

enum tg_trial_side { TG_TRIAL_BEFORE, TG_TRIAL_AFTER, TG_TRIAL_SIDES };

struct tg_trial;

struct tg_trial *tg_trial_create(size_t runs);
void tg_trial_destroy(struct tg_trial *trial);
TG_DEFINE_AUTO(tg_trial)

/* These copy what they need. setting is the one that bears on the cause, or NULL. */
void tg_trial_add_run(struct tg_trial *trial, enum tg_trial_side side, size_t run,
		      const struct tg_analysis *analysis);
void tg_trial_add_cause(struct tg_trial *trial, enum tg_trial_side side, size_t run,
			const struct tg_cause *cause, const struct tg_setting *setting);

/* Fills in the tuning's proof, and that of each step. Call it while the steps are applied. */
void tg_trial_judge(const struct tg_trial *trial, struct tg_tuning *tuning);
