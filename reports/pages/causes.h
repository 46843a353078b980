/* A result's causes with their senders and cures, for any command that lists them. */
#pragma once

#include "reports/pages/wording.h"

/* Adds a table, with interruptions first. Leaves the document's rank as it was. */
void tg_causes_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
			const struct tg_result *result);

json_t *tg_cause_json(const struct tg_analysis *analysis, const struct tg_result *result,
		      const struct tg_cause *cause);
/* null for a sender that is not known. */
json_t *tg_sender_json(const struct tg_sender *sender);
