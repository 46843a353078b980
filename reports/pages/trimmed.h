/* The header of a trimmed file, and the test that such a file tells the same story. */
#pragma once

#include "model/result.h"

/*
 * Comment lines for people, then those for the parser. dropped completes "Left out: ...", or is
 * NULL. keeps_start says that the records go back to where a recording began. The caller frees it.
 */
char *tg_trimmed_header(const struct tg_analysis *analysis, const struct tg_trim *trim,
			const char *dropped, bool keeps_start);

/* What differs, such as "gaps"; NULL if nothing does. The names may be of different tables. */
const char *tg_trimmed_difference(const struct tg_result *whole, const struct tg_result *trimmed);
