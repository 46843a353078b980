// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes down what counts: the sums, the lists of the longest, and what an observer sees. */
#include "analyzer/account/account.h"

void tg_flush_stretch(struct tg_account *account)
{
	const struct tg_observer *observer = account->terms->observer;
	struct tg_stretch *stretch = &account->stretch;

	if (!tg_span_length(stretch->span))
		return;
	tg_roster_complete(account->terms->final_roster, &stretch->waker);
	if (observer->stretch)
		observer->stretch(observer->context, account->scope.observed, stretch);
	stretch->span.start = stretch->span.end;
}

void tg_enter_stretch(struct tg_account *account, const struct tg_stretch *stretch)
{
	struct tg_stretch *last = &account->stretch;
	struct tg_span span =
		tg_span_clip(stretch->span, (struct tg_span){ last->span.end, TG_TIME_MAX });

	if (!tg_span_length(span))
		return;
	if (stretch->state != last->state || span.start != last->span.end ||
	    stretch->state == TG_STATE_USER || stretch->state == TG_STATE_SLEEPING) {
		tg_flush_stretch(account);
		*last = *stretch;
		last->span.start = span.start;
	}
	last->span.end = span.end;
}

static int by_length(const void *left, const void *right)
{
	const struct tg_span *a = left, *b = right;

	if (tg_span_length(*a) != tg_span_length(*b))
		return TG_COMPARE(tg_span_length(*b), tg_span_length(*a));
	return TG_COMPARE(a->start, b->start);
}

static int by_duration(const void *left, const void *right)
{
	const struct tg_occurrence *a = &((const struct tg_interruption *)left)->occurrence;
	const struct tg_occurrence *b = &((const struct tg_interruption *)right)->occurrence;

	if (a->duration != b->duration)
		return TG_COMPARE(b->duration, a->duration);
	return a->span.start != b->span.start ? TG_COMPARE(a->span.start, b->span.start) :
						TG_COMPARE(a->kind, b->kind);
}

/* A list grows to twice its length and is then cut back, which keeps the cost per entry low. */
static void prune_gaps(struct tg_account *account)
{
	struct tg_result *result = &account->result;
	size_t top = account->terms->top;

	tg_sort(result->gaps, result->listed_gaps, sizeof(*result->gaps), by_length);
	if (result->listed_gaps > top) {
		result->listed_gaps = top;
		account->gap_bar = tg_span_length(result->gaps[top - 1]);
	}
}

static void prune_interruptions(struct tg_account *account)
{
	struct tg_result *result = &account->result;
	struct tg_interruption *list = result->interruptions;
	size_t top = account->terms->top;

	tg_sort(list, result->listed_interruptions, sizeof(*list), by_duration);
	while (result->listed_interruptions > top) {
		free(list[--result->listed_interruptions].calls);
		account->interruption_bar = list[top - 1].occurrence.duration;
	}
}

void tg_enter_gap(struct tg_account *account, int cpu, struct tg_span gap, struct tg_span whole)
{
	struct tg_cpu_log *log = account->terms->logs[cpu + 1];
	struct tg_result *result = &account->result;
	int64_t length = tg_span_length(gap);

	result->gap_count++;
	if (account->runtime.wanted != TG_UNKNOWN)
		tg_runtime_search_add(&account->runtime, gap);
	if (length <= account->gap_bar)
		return;

	*tg_append(result->gaps, result->listed_gaps) = gap;
	if (length > account->gap_record && log) {
		account->gap_record = length;
		tg_excerpt_gap(&account->gap_excerpt, &log->recent, whole);
	}
	if (result->listed_gaps == 2 * account->terms->top)
		prune_gaps(account);
}

static void list_interruption(struct tg_account *account, const struct tg_frame *frame,
			      const struct tg_occurrence *occurrence)
{
	struct tg_cpu_log *log = account->terms->logs[frame->cpu + 1];
	struct tg_result *result = &account->result;
	struct tg_interruption *entry =
		tg_append(result->interruptions, result->listed_interruptions);

	entry->occurrence = *occurrence;
	entry->in_startup = frame->in_startup;
	entry->thread = tg_frame_namesake(frame);
	entry->pid = entry->thread ? frame->pid : TG_NO_PID;
	if (log && frame->kind != TG_KIND_TASK && frame->kind != TG_KIND_THROTTLE &&
	    tg_has_all_functions(account->terms->input, occurrence->span))
		tg_calls_profile(&log->calls, frame->serial, entry);
	if (log && occurrence->duration > account->interruption_record) {
		account->interruption_record = occurrence->duration;
		tg_excerpt_interruption(&account->interruption_excerpt, &log->recent, occurrence);
	}
	if (result->listed_interruptions == 2 * account->terms->top)
		prune_interruptions(account);
}

static struct tg_occurrence describe(const struct tg_frame *frame, struct tg_span span,
				     int64_t duration)
{
	struct tg_occurrence occurrence = { frame->kind, frame->name, span, duration,
					    .sent_time = TG_UNKNOWN };

	if (frame->sender.known) {
		occurrence.sender = frame->sender;
		occurrence.sent_time = frame->sent_time;
	}
	return occurrence;
}

static void complete(struct tg_occurrence *occurrence, uint32_t namesake,
		     const struct tg_roster *roster)
{
	if (namesake)
		occurrence->name = tg_roster_label(roster, namesake);
	tg_roster_complete(roster, &occurrence->sender);
}

void tg_enter_occurrence(struct tg_account *account, const struct tg_frame *frame,
			 struct tg_span span, int64_t duration, bool counted)
{
	const struct tg_observer *observer = account->terms->observer;
	struct tg_result *result = &account->result;
	struct tg_occurrence occurrence;

	if (account->scope.observed && observer->occurrence) {
		occurrence = describe(frame, span, duration);
		complete(&occurrence, tg_frame_namesake(frame), account->terms->final_roster);
		observer->occurrence(observer->context, account->scope.observed, &occurrence);
	}
	tg_causes_add(&account->causes, frame, span, duration, counted);
	if (!tg_is_interruption(frame->kind, frame->name))
		return;

	result->interruption_count += counted;
	result->nested_count += counted && frame->in_call;
	result->startup_count += counted && frame->in_startup;
	if (duration == TG_UNKNOWN)
		return;
	result->disturbed += duration;
	result->startup_total += frame->in_startup ? duration : 0;
	result->histogram[tg_bucket_of(duration)]++;
	if (duration > account->interruption_bar) {
		occurrence = describe(frame, span, duration);
		list_interruption(account, frame, &occurrence);
	}
}

void tg_enter_startup(struct tg_account *account)
{
	struct tg_result *result = &account->result;

	result->startup_count = result->interruption_count;
	result->startup_total = result->disturbed;
	for (size_t i = 0; i < result->listed_interruptions; i++)
		result->interruptions[i].in_startup = true;
	for (size_t i = 0; i < result->wait_count; i++) {
		result->waits[i].startup_count = result->waits[i].count;
		result->waits[i].startup_total = result->waits[i].total;
		result->waits[i].steady_max = TG_UNKNOWN;
	}
	tg_causes_to_startup(&account->causes);
	if (account->wakeups)
		tg_wakeup_sums_destroy(tg_take(account->wakeups));
}

void tg_finish_entries(struct tg_account *account, const struct tg_roster *roster)
{
	struct tg_result *result = &account->result;

	prune_gaps(account);
	prune_interruptions(account);
	for (size_t i = 0; i < result->listed_interruptions; i++)
		complete(&result->interruptions[i].occurrence, result->interruptions[i].thread,
			 roster);
	tg_excerpt_quote(result->listed_interruptions ? &account->interruption_excerpt :
							&account->gap_excerpt,
			 result);
}
