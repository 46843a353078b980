/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The document of `tracegap compare` for two series, and with --run. */
#pragma once

#include "model/contrast.h"
#include "reports/render/document.h"

struct tg_doc *tg_contrast_build(const struct tg_contrast *contrast);

/* A new object with a list for each measure. */
json_t *tg_run_set_data(const struct tg_run_set *set);
