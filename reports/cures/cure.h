/* Known sources of noise, and how to stop each one on the machine that a trace came from. */
#pragma once

#include "model/result.h"

struct tg_cure {
	const char *id;
	const char *title; /* a few words: "TLB shootdown" */
	const char *explanation;
	/* The setting or code change, in about 130 characters. A command stands between backticks.
	 */
	char *text;
	const char *cost;
};

/* False if there is nothing to advise. Either way, *ret is then fit for tg_cure_deinit(). */
bool tg_cure_find(const struct tg_analysis *analysis, const struct tg_result *result,
		  const struct tg_cause *cause, struct tg_cure *ret);
void tg_cure_deinit(struct tg_cure *cure);
