/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One name in the table. */
#pragma once

#include "reports/cures/explain.h"

/* Fills in all but the name. False if the table lacks it. */
bool tg_look_up(const char *name, struct tg_entry_of_name *ret);
