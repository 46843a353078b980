/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cgroups that have a cpu.max, and how much it throttles them. No event reports that. */
#pragma once

#include "model/recording.h"

struct tg_quotas;

/* Counts from now on. */
struct tg_quotas *tg_quotas_create(void);
void tg_quotas_destroy(struct tg_quotas *quotas);

/* Reads them all again. One that has been removed keeps its last counts. */
void tg_quotas_update(struct tg_quotas *quotas);

/* From now on, counts only since the call before this one. */
void tg_quotas_forget(struct tg_quotas *quotas);

/* Fills in the quota, its own or an ancestor's, that has throttled the cgroup most. */
void tg_quotas_describe(const struct tg_quotas *quotas, struct tg_recorded_cgroup *cgroup);
