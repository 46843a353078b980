/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whom an analysis is about. It is chosen from the roster, before any result is filled in. */
#pragma once

#include "analyzer/account/account.h"
#include "analyzer/driver/query.h"

#define TG_MAX_LISTED_THREADS 64
#define TG_MAX_EXPLAINED_RUNS 8
#define TG_MAX_FURTHER_RESULTS (TG_MAX_LISTED_THREADS + TG_MAX_EXPLAINED_RUNS + 2)

struct tg_choosing {
	const struct tg_query *query;
	struct tg_roster *roster;
	struct tg_analysis *analysis;
	struct tg_window window;
	struct tg_scope *scopes; /* one for each of the analysis's stored results */
	uint32_t target; /* or 0 */
};

/* target.c: sets aside the analysis's results and its target. Fails if there are none. */
struct tg_error *tg_choose_targets(struct tg_choosing *choosing);
/* Sets aside a result for the thread, on the CPUs that the query selects, unless there is one. */
const struct tg_result *tg_choose_thread(struct tg_choosing *choosing, uint32_t thread);
bool tg_has_comm(const struct tg_roster_row *row, const char *comm);

/* program.c: its threads and the victim, and once the results are there, their order. */
void tg_choose_program(struct tg_choosing *choosing);
/* Sets in_program in the roster. Returns whether the trace shows which threads that has. */
bool tg_mark_program(struct tg_roster *roster, uint32_t target);
void tg_order_program(struct tg_analysis *analysis);

/* runs.c: the runs under a launcher, and the regions to compare. */
void tg_choose_runs(struct tg_choosing *choosing);
void tg_choose_regions(struct tg_choosing *choosing, const struct tg_region *const regions[2]);
/* Once the results are there: gives the slow ones the lead that a usual one reveals. */
void tg_contrast_runs(struct tg_analysis *analysis);
