/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Events in, results out. Nothing under analyzer/ does I/O. */
#pragma once

#include "analyzer/driver/query.h"

/*
 * Reads the source from its start, more than once if it has to. Fails if the
 * source does, or if the query selects nothing. The analysis borrows from the source.
 */
struct tg_error *tg_analyze(struct tg_source *source, const struct tg_query *query,
			    struct tg_analysis **ret);
