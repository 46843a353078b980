/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How late a thread woke, and why. Each call leaves the document's rank as it was. */
#pragma once

#include "reports/pages/wording.h"

/* Their statistics, and the worst one's parts. They rank high only if they matter. */
void tg_wakeups_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
			 const struct tg_result *result);

/* A table of the longest, at the document's rank. */
void tg_wakeups_list(struct tg_doc *doc, const struct tg_input *input,
		     const struct tg_wakeups *wakeups);

json_t *tg_wakeups_json(const struct tg_analysis *analysis, const struct tg_result *result);
