/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "reports/cures/explain.h"

struct tg_doc *tg_explain_build(const struct tg_glossary *glossary, bool with_costs);
