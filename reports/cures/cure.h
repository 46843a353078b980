/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Known sources of noise, and how to stop each one on the machine that a trace came from. */
#pragma once

#include "model/result.h"
#include "reports/render/document.h"

struct tg_cure {
	/* These tell what the cause is, also where there is nothing to advise. Or NULL. */
	const char *id;
	const char *title; /* a few words: "TLB shootdown" */
	const char *explanation;
	const char *setting; /* the id of the row of model/setting.h that bears on it, or NULL */

	/* What to do, in about 130 characters of our own: none comes from the trace. */
	char *text;
	char *command; /* lines that run as pasted into a root shell, or NULL */
	char *risk; /* what it can break, or NULL */
	const char *cost;
};

/* False if there is nothing to advise. Either way, *ret is then fit for tg_cure_deinit(). */
bool tg_cure_find(const struct tg_analysis *analysis, const struct tg_result *result,
		  const struct tg_cause *cause, struct tg_cure *ret);
bool tg_cure_find_wait(const struct tg_analysis *analysis, const struct tg_result *result,
		       const struct tg_wait *wait, struct tg_cure *ret);
bool tg_cure_find_lead(const struct tg_analysis *analysis, const struct tg_result *result,
		       struct tg_cure *ret);
void tg_cure_deinit(struct tg_cure *cure);

/*
 * Add the words, the command and the risk, which give way only together: under the last row of a
 * table, or as blocks of their own. Both do nothing if there is nothing to advise.
 */
void tg_cure_add_notes(struct tg_doc *doc, const struct tg_cure *cure);
void tg_cure_add_blocks(struct tg_doc *doc, const struct tg_cure *cure);

/* JSON's null if there is nothing to advise. */
json_t *tg_cure_json(const struct tg_cure *cure);
