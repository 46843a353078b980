/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/tuning.h"
#include "reports/render/document.h"

struct tg_doc *tg_tune_build(const struct tg_tuning *tuning);

/* A tuned.conf with the steps that change something. The caller frees it. */
char *tg_tuned_profile(const struct tg_tuning *tuning, bool risky);
