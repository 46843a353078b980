/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A result's causes with their senders and cures, for any command that lists them. */
#pragma once

#include "reports/pages/wording.h"

static inline bool tg_is_lead(const struct tg_result *result, const struct tg_cause *cause)
{
	return result->lead.cause && result->lead.kind == cause->kind &&
	       result->lead.name == cause->name;
}

/* Whether all of it lay in the thread's execve or exit. */
static inline bool tg_is_startup(const struct tg_cause *cause)
{
	return cause->count && cause->startup_count == cause->count;
}

/* Such a cause has an owner who can stop it. */
static inline bool tg_is_from_a_task(const struct tg_cause *cause)
{
	return cause->kind == TG_KIND_TASK ||
	       (cause->sender_count && cause->senders->sender.direct.pid > 0);
}

/*
 * Adds a table: the lead, what others did, the thread's own calls, and start-up and exit.
 * Its ranks start at the document's, which it leaves as it was.
 */
void tg_causes_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
			const struct tg_result *result);

/* Adds notes to the last row, the first of them at that rank. */
void tg_sites_describe(struct tg_doc *doc, const struct tg_site *sites, size_t count,
		       enum tg_rank rank);
/* "main (a.c:7)", or the address. The caller frees it. */
char *tg_site_words(const struct tg_site *site);

/* causes-data.c */
json_t *tg_cause_json(const struct tg_analysis *analysis, const struct tg_result *result,
		      const struct tg_cause *cause);
json_t *tg_actor_json(const struct tg_actor *actor);
/* null for a sender that is not known. */
json_t *tg_sender_json(const struct tg_sender *sender);
/* null for NULL. */
json_t *tg_stack_json(const struct tg_name *stack);
json_t *tg_sites_json(const struct tg_site *sites, size_t count);
/* With its cgroup, if the input is a recording that has it. */
json_t *tg_task_json(const struct tg_input *input, const struct tg_name *comm, int32_t pid);
json_t *tg_share_json(const struct tg_input *input, const struct tg_task_share *share);
json_t *tg_shares_json(const struct tg_input *input, const struct tg_task_share *shares,
		       size_t count);
json_t *tg_startup_json(const struct tg_input *input, int64_t count, int64_t total);
