/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One renderer per format. A write error stays in the stream, for whoever closes it. */
#pragma once

#include <stdio.h>

#include "model/timeline.h"
#include "reports/render/document.h"

struct tg_style {
	bool verbose;
	bool color;
};

/* ASCII within 72 columns. Unless verbose, it drops the lowest ranks to fit 40 lines. */
void tg_render_text(const struct tg_doc *doc, struct tg_style style, FILE *out);

/* Leaves out the verbose rank, unless verbose or in a fold. */
void tg_render_markdown(const struct tg_doc *doc, struct tg_style style, FILE *out);

/* One line. */
void tg_render_json(const struct tg_doc *doc, struct tg_style style, FILE *out);

/* The next two draw all documents of one trace together, and need its timeline. */

/* Under 2 MB, given a timeline within these limits. */
void tg_render_html(struct tg_doc *const *docs, size_t count, FILE *out);
#define TG_HTML_LIMITS                                     \
	{                                                  \
		.lanes = 256, .slices = 9000, .bins = 2048 \
	}

void tg_render_perfetto(struct tg_doc *const *docs, size_t count, FILE *out);
#define TG_PERFETTO_LIMITS                                 \
	{                                                  \
		.lanes = TG_MAX_CPUS + 1, .slices = 250000 \
	}
/* What it leaves out, or NULL. The caller frees it. */
char *tg_perfetto_warning(const struct tg_timeline *timeline);
