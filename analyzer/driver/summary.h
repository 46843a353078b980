/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an analysis says of the whole trace, beside its results. */
#pragma once

#include "analyzer/account/roster.h"

/* The results must be there. Takes the roster's tasks, and leaves them unsorted. */
void tg_summarize(struct tg_analysis *analysis, struct tg_roster *roster, bool is_whole);
void tg_sort_tasks(struct tg_analysis *analysis);
