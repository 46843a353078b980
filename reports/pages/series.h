/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The document of `tracegap record --repeat`. */
#pragma once

#include "model/series.h"
#include "reports/render/document.h"

/* comparison sets the fastest run, as A, against the slowest. command is quoted for a shell. */
struct tg_doc *tg_series_build(const struct tg_series *series,
			       const struct tg_comparison *comparison, const char *command);
