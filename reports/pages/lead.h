/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What cost a thread most, for whoever names it. The caller frees each string. */
#pragma once

#include "reports/pages/wording.h"

/* Whether it made the thread wait or wake late, rather than interrupt it. */
static inline bool tg_lead_is_delay(const struct tg_lead *lead)
{
	return lead->wait || lead->in_wakeups;
}

/* Whether it is a wait that the program may have wanted. */
static inline bool tg_lead_may_be_choice(const struct tg_lead *lead)
{
	return lead->wait && tg_wait_is_blocked(lead->wait->type) != TG_BLOCKED_YES;
}

/* Whether it most likely did. */
static inline bool tg_lead_is_doubtful(const struct tg_lead *lead)
{
	return lead->wait && lead->wait->is_doubtful;
}

/* "IPI flush_tlb_func from control", "futex held by holder"; NULL if there is no lead. */
char *tg_lead_words(const struct tg_result *result);
/* The same within a sentence: "the scheduler tick", "task hog (pid 7)", "waiting for a futex". */
char *tg_lead_object(const struct tg_input *input, const struct tg_result *result);

/* The cause's words, with the task behind most of its occurrences if there is one. */
char *tg_culprit_words(const struct tg_cause *cause);

/* null if there is no lead. */
json_t *tg_lead_json(const struct tg_input *input, const struct tg_lead *lead);
