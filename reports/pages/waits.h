/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a thread waited for, and for whom. Each call leaves the document's rank as it was. */
#pragma once

#include "reports/pages/wording.h"

/* The longest instance from the waiter down its chain, and the cure. */
void tg_wait_explain(struct tg_doc *doc, const struct tg_analysis *analysis,
		     const struct tg_result *result, const struct tg_wait *wait);

/* A table of all of them. */
void tg_waits_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
		       const struct tg_result *result);

json_t *tg_waits_json(const struct tg_analysis *analysis, const struct tg_result *result);
