/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The timeline as the page's script reads it; the typedefs in lanes.js describe it. */
#pragma once

#include <stdio.h>

#include "model/timeline.h"

/* Writes JSON for a script element, in at most room bytes. Names give way before slices do. */
void tg_html_put_data(const struct tg_timeline *timeline, const struct tg_result *subject,
		      size_t room, FILE *out);

/* As much of a name or a text as a page shows. */
#define TG_HTML_MAX_NAME 100
#define TG_HTML_MAX_TEXT 2000
