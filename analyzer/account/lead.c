// SPDX-License-Identifier: GPL-2.0-or-later
/* What a thread lost to others, and the one thing that cost it most. */
#include "analyzer/account/account.h"

/* Faults have no exit event. Enough of them, at this much each, may be what made a run slow. */
#define LONGEST_UNTIMED (100 * TG_US)

static int64_t steady_total(int64_t total, int64_t startup)
{
	return total == TG_UNKNOWN ? TG_UNKNOWN : total - startup;
}

static struct tg_lead lead_of_cause(const struct tg_cause *cause)
{
	return (struct tg_lead){ .cause = cause,
				 .kind = cause->kind,
				 .name = cause->name,
				 .count = cause->count - cause->startup_count,
				 .total = steady_total(cause->total, cause->startup_total),
				 .max = cause->steady_max,
				 .longest = cause->longest };
}

static struct tg_lead lead_of_wait(const struct tg_wait *wait)
{
	return (struct tg_lead){ .wait = wait,
				 .kind = TG_KIND_WAIT,
				 .name = wait->name,
				 .count = wait->count - wait->startup_count,
				 .total = steady_total(wait->total, wait->startup_total),
				 .max = wait->steady_max,
				 .longest = wait->longest };
}

static bool is_blank(const struct tg_lead *lead)
{
	return lead->wait && tg_wait_is_blank(lead->wait);
}

static void offer(struct tg_lead *lead, struct tg_lead other)
{
	int order = TG_COMPARE(is_blank(lead), is_blank(&other));

	if (!order)
		order = TG_COMPARE(other.total, lead->total) ?:
							       TG_COMPARE(other.count, lead->count);
	if ((other.count || other.total > 0) && (order > 0 || !tg_has_lead(lead)))
		*lead = other;
}

static void add_loss(struct tg_result *result, int64_t total, int64_t max)
{
	if (total != TG_UNKNOWN)
		result->lost = (result->lost == TG_UNKNOWN ? 0 : result->lost) + total;
	if (max > result->worst)
		result->worst = max;
}

static const struct tg_cause *find_like(const struct tg_result *result, const struct tg_cause *part)
{
	for (size_t i = 0; i < result->cause_count; i++)
		if (result->causes[i].kind == part->kind && result->causes[i].name == part->name)
			return &result->causes[i];
	return NULL;
}

/* Most parts are among the causes too, but not those that lay before the wake-up event. */
static void weigh_wakeups(struct tg_result *result)
{
	const struct tg_wakeups *wakeups = &result->wakeups;
	struct tg_lead *lead = &result->lead;

	add_loss(result, TG_UNKNOWN, wakeups->max);
	for (size_t i = 0; i < wakeups->cause_count; i++) {
		const struct tg_cause *part = &wakeups->causes[i];
		const struct tg_cause *like =
			tg_is_interruption(part->kind, part->name) ? find_like(result, part) : NULL;
		int64_t counted = like && like->total != TG_UNKNOWN ? like->total : 0;
		struct tg_lead other = lead_of_cause(part);

		other.in_wakeups = true;
		if (part->total > counted) {
			add_loss(result, part->total - counted, TG_UNKNOWN);
			offer(lead, other);
		} else if (lead->cause == like) {
			lead->in_wakeups = 2 * part->total >= lead->total;
		}
	}
}

/* A worker that is mostly idle must not hide behind that what was done to it. */
static void weigh_waits(struct tg_result *result)
{
	struct tg_lead *lead = &result->lead, doubtful = {};

	for (size_t i = 0; i < result->wait_count && tg_wait_is_blocked(result->waits[i].type);
	     i++) {
		struct tg_lead wait = lead_of_wait(&result->waits[i]);

		add_loss(result, is_blank(&wait) ? TG_UNKNOWN : wait.total, result->waits[i].max);
		offer(result->waits[i].is_doubtful ? &doubtful : lead, wait);
	}
	if (lead->total <= tg_span_length(result->window) / 100)
		offer(lead, doubtful);
}

void tg_find_lead(struct tg_result *result)
{
	result->lost = steady_total(result->disturbed, result->startup_total);
	result->worst = result->lost == TG_UNKNOWN ? TG_UNKNOWN : 0;
	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];

		if (cause->kind == TG_KIND_HIDDEN)
			add_loss(result, cause->total, cause->max);
		else if (tg_is_interruption(cause->kind, cause->name))
			add_loss(result, TG_UNKNOWN, cause->max);
		else
			continue;
		offer(&result->lead, lead_of_cause(cause));
	}
	weigh_wakeups(result);
	weigh_waits(result);
}

void tg_find_lead_against(struct tg_result *result, const struct tg_result *usual)
{
	int64_t most = tg_has_lead(&result->lead) ? result->lead.total : 0;
	int64_t excess = tg_span_length(result->window) - tg_span_length(usual->window);

	for (size_t i = 0; i < result->cause_count && excess > 0; i++) {
		const struct tg_cause *cause = &result->causes[i], *like = find_like(usual, cause);
		struct tg_lead own = lead_of_cause(cause);
		struct tg_lead other = like ? lead_of_cause(like) : (struct tg_lead){};
		int64_t more = own.count - other.count, time = 0;

		if (!tg_is_own_call(cause->kind) || more <= 0)
			continue;
		if (own.total != TG_UNKNOWN && other.total != TG_UNKNOWN)
			time = own.total - other.total;
		else if (more >= excess / LONGEST_UNTIMED && more > other.count)
			time = excess / 2;
		if (time > most && time >= excess / 4) {
			most = time;
			result->lead = own;
		}
	}
}

void tg_lead_with_call(struct tg_result *result, const char *name)
{
	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];

		if (tg_is_own_call(cause->kind) && cause->name &&
		    strcmp(cause->name->text, name) == 0)
			result->lead = lead_of_cause(cause);
	}
}
