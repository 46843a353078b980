// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/trim/window.h"

static struct tg_span focus_of(const struct tg_result *result)
{
	struct tg_span focus = result->listed_gaps ? *result->gaps : result->window;

	if (tg_has_lead(&result->lead) && result->lead.longest.end > 0) {
		focus = result->lead.longest;
		focus.end += focus.end == focus.start;
	}
	return tg_span_clip(focus, result->window);
}

bool tg_narrow_window(const struct tg_result *whole, double share, struct tg_span *window)
{
	struct tg_span focus = focus_of(whole);
	int64_t last = tg_span_length(*window), least = tg_span_length(focus);
	int64_t length = (int64_t)((double)last * share);

	if (last > least && length < least + least / 8)
		length = least;
	if (!length)
		return false;
	if (length >= least) {
		window->start = focus.start - (length - least) / 2;
		if (window->start > whole->window.end - length)
			window->start = whole->window.end - length;
		if (window->start < whole->window.start)
			window->start = whole->window.start;
	} else {
		/* A wake-up counts where it ends. */
		bool is_part = whole->lead.kind == TG_KIND_TIMER_DELAY ||
			       whole->lead.kind == TG_KIND_SWITCH ||
			       whole->lead.kind == TG_KIND_WAKEUP;

		window->start = is_part ? focus.end - length : focus.start;
	}
	window->end = window->start + length;
	return true;
}

static struct tg_error *head_next(struct tg_source *source, struct tg_batch *batch)
{
	struct tg_head *head = (struct tg_head *)source;

	TG_TRY(head->whole->next(head->whole, batch));
	if (batch->count > head->count - head->given)
		batch->count = head->count - head->given;
	head->given += batch->count;
	return NULL;
}

static struct tg_error *head_rewind(struct tg_source *source)
{
	struct tg_head *head = (struct tg_head *)source;

	head->given = 0;
	return head->whole->rewind(head->whole);
}

void tg_head_init(struct tg_head *head, struct tg_source *whole, size_t count)
{
	*head = (struct tg_head){ { head_next, head_rewind, NULL, whole->names, whole->input },
				  whole,
				  count };
	head->source.input.excerpt = true;
	/* They last only until the next reading. */
	head->source.input.warning_count = 0;
}
