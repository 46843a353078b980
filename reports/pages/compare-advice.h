/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a comparison cannot show, and the experiment to run next. */
#pragma once

#include "reports/pages/compare.h"

struct tg_experiment {
	char *text;
	char *command; /* or NULL */
	char *risk; /* or NULL */
};

/* Both are NULL if the runs took the same time. */
struct tg_experiment tg_next_experiment(const struct tg_comparison *comparison,
					const struct tg_compare_words *words);
void tg_experiment_deinit(struct tg_experiment *experiment);

/* A new array of sentences. */
json_t *tg_compare_caveats(const struct tg_comparison *comparison);

/* The cause that added most time to the slower run's account, or NULL. */
const struct tg_cause *tg_leading_cause(const struct tg_comparison *comparison);
