/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is wrong with a trace: all that its reader or its analysis found. */
#pragma once

#include "model/result.h"
#include "reports/render/document.h"

/* The nth, or NULL past the last. The caller frees it. */
char *tg_warning(const struct tg_analysis *analysis, size_t index);

/* Adds them as facts. Leaves the document's rank as it was. */
void tg_warnings_describe(struct tg_doc *doc, const struct tg_analysis *analysis);

json_t *tg_warnings_json(const struct tg_analysis *analysis);
