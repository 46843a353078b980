/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Time by CPU and cause, under a bounded number of names. */
#pragma once

#include "model/incident.h"

/* For each CPU. The last third is kept for the causes of stalls, which brief ones would crowd out.
 */
#define TG_MAX_CAUSE_NAMES 48

void tg_totals_add(struct tg_stall_totals *totals, int cpu, enum tg_kind kind,
		   const struct tg_name *name, int64_t time, bool is_stall);

/* On a CPU that is short of room, drops the names that got no time since the last call. */
void tg_totals_sweep(struct tg_stall_totals *totals);

/* Moves the names to another table. */
void tg_totals_rename(struct tg_stall_totals *totals, struct tg_names *names);

void tg_totals_deinit(struct tg_stall_totals *totals);
