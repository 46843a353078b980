/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where to cut a window that is too large, so that its lead stays. */
#pragma once

#include "model/result.h"

/*
 * The next window to try after the last: around the longest instance of the lead, and about share
 * times as long. Returns false if there is no shorter one.
 */
bool tg_narrow_window(const struct tg_result *whole, double share, struct tg_span *window);

/* The first events of another source, as an excerpt: a trace without a clock has no windows. */
struct tg_head {
	struct tg_source source;
	struct tg_source *whole;
	size_t count, given;
};

void tg_head_init(struct tg_head *head, struct tg_source *whole, size_t count);
