/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The marks with which people show that they left lines out. */
#pragma once

#include "parsers/text/scan.h"

/* Whether text that is no part of the trace has one: "...", "[snip]", "(300 lines omitted)". */
bool tg_marks_cut(struct tg_slice text);
