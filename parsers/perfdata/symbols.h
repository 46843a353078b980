/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A perf.data has no kernel symbols. This finds them where perf itself would. */
#pragma once

#include "parsers/perfdata/header.h"

/*
 * Sets the symbols of the header's tracing data: from /proc/kallsyms if the file is of the running
 * boot, else from perf's cache of that build. Without either, it leaves them as they are.
 */
void tg_perf_find_symbols(struct tg_perf_header *header);
