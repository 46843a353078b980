/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sums occurrences into one row for each cause. */
#pragma once

#include "analyzer/account/roster.h"

struct tg_causes {
	struct tg_cause_row *rows;
};

void tg_causes_deinit(struct tg_causes *causes);

/* duration may be TG_UNKNOWN. One that began outside the window adds it, but is not counted. */
void tg_causes_add(struct tg_causes *causes, const struct tg_frame *frame, struct tg_span span,
		   int64_t duration, bool counted);

void tg_causes_to_startup(struct tg_causes *causes);

/* Moves the rows out, most time first, with tasks under their last names. */
struct tg_cause *tg_causes_finish(struct tg_causes *causes, const struct tg_roster *roster,
				  size_t *count);

/* The thread whose name such a frame bears, or 0. */
static inline uint32_t tg_frame_namesake(const struct tg_frame *frame)
{
	bool is_task = frame->kind == TG_KIND_TASK || frame->kind == TG_KIND_TIMER_DELAY;

	return is_task && !frame->depth && frame->pid > 0 ? frame->thread : 0;
}

/* For a list of causes that is made from an observer's occurrences. */
void tg_cause_add_occurrence(struct tg_cause *cause, const struct tg_occurrence *occurrence);
void tg_causes_sort(struct tg_cause *causes, size_t count);

/* The lists that causes and waits have in common. Each is bounded, and keeps the first comers. */
void tg_sites_add(struct tg_site **sites, size_t *count, uint64_t address);
void tg_sites_sort(struct tg_site *sites, size_t count);
void tg_shares_add(struct tg_task_share **shares, size_t *count, struct tg_task_share share);
void tg_shares_complete(struct tg_task_share *shares, size_t count, const struct tg_roster *roster);
