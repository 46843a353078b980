/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The document of `tracegap compare`, and its parts for others that set two runs side by side. */
#pragma once

#include "model/comparison.h"
#include "reports/render/document.h"

struct tg_compare_words {
	/* The columns say "fastest" and "slowest", not "A" and "B". */
	bool extremes;
	/* A and B may be different programs, so the verdict opens with the judgement. */
	bool judges;
	/* For sentences, in lower case where they can be: "the fastest run". */
	const char *names[2];
	/* What follows "tracegap record ... --" in the next experiment; NULL if unknown. */
	const char *command;
	/* Takes the place of the next experiment, unless NULL. */
	const char *advice;
};

struct tg_doc *tg_compare_build(const struct tg_comparison *comparison);

/* A sentence, and its colour. */
const char *tg_judgement_words(enum tg_judgement judgement);
enum tg_tone tg_judgement_tone(enum tg_judgement judgement);

/* The answer in a sentence or two. The caller frees it. */
char *tg_compare_verdict(const struct tg_comparison *comparison,
			 const struct tg_compare_words *words);

/* Adds the ledger, what changed most, the doubts and the next experiment. */
void tg_compare_add_evidence(struct tg_doc *doc, const struct tg_comparison *comparison,
			     const struct tg_compare_words *words);

/* A new object with the keys of compare's JSON. */
json_t *tg_compare_data(const struct tg_comparison *comparison,
			const struct tg_compare_words *words);
