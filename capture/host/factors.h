/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `record --vary` can change. Each touches only the child. */
#pragma once

#include "model/series.h"

/* The error lists the names. */
struct tg_error *tg_factor_find(const char *name, const struct tg_factor **ret);
