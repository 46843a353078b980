/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The header of a trimmed file, and the test that such a file tells the same story. */
#pragma once

#include "model/result.h"

/*
 * Comment lines for people, then those for the parser. dropped completes "Left out: ...", or is
 * NULL. The caller frees it.
 */
char *tg_trimmed_header(const struct tg_analysis *analysis, const struct tg_trim *trim,
			const char *dropped);

/* In these two, the names of the results may be of different tables. */
bool tg_is_same_lead(const struct tg_result *a, const struct tg_result *b);
/* What differs, such as "gaps"; NULL if nothing does. */
const char *tg_trimmed_difference(const struct tg_result *whole, const struct tg_result *trimmed,
				  bool has_chains);
