/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits the difference between two run times among the accounts. */
#pragma once

#include "model/comparison.h"

/* From the runs, fills in everything from the times to the doubts. */
struct tg_error *tg_ledger_draw_up(struct tg_comparison *comparison);
