/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The sink that keeps accounts. Whom the report is about is known only at the end, so it keeps
 * one for each likely thread while that is cheap. If one is missing then, the next reading gets
 * a list.
 */
#pragma once

#include "analyzer/account/account.h"

struct tg_accounts_plan {
	struct tg_terms terms;
	struct tg_window window;
	bool starts_at_exec; /* of a recorded command, if the trace has it */

	/* Either these, in order of thread and CPU, */
	const struct tg_scope *scopes;
	size_t scope_count;
	/* or those of each likely thread: on cpu, which may be TG_ALL_CPUS, and perhaps on each. */
	int cpu;
	bool by_cpu;
	int32_t pid; /* likely whatever it is; or TG_NO_PID */
	const struct tg_region *regions[2]; /* each gets an account of its own; or NULL */
};

struct tg_accounts;

/* Attaches itself to the roster's engine. The roster must outlive it. */
struct tg_accounts *tg_accounts_create(const struct tg_roster *roster,
				       const struct tg_accounts_plan *plan);
void tg_accounts_destroy(struct tg_accounts *accounts);
TG_DEFINE_AUTO(tg_accounts)

/* After tg_engine_finish(). Returns the window that the accounts have, unless listed. */
struct tg_window tg_accounts_close(struct tg_accounts *accounts);
/* NULL if none was kept. */
struct tg_account *tg_accounts_find(const struct tg_accounts *accounts,
				    const struct tg_scope *scope);

int tg_scope_compare(const void *left, const void *right);
