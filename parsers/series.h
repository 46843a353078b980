/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The JSON that `record --repeat` wrote, read back. */
#pragma once

#include "model/contrast.h"
#include "parsers/io/file.h"

/* Leaves the set empty if the file is something else. The caller frees its runs. */
struct tg_error *tg_series_read(const struct tg_file *file, struct tg_run_set *set);
