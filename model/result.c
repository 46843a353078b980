// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/result.h"

const char *tg_edges_key(enum tg_edges edges)
{
	static const char *const keys[] = { "none", "inferred", "context-tracking", "vtime" };

	return keys[edges];
}

const char *tg_evidence_key(enum tg_evidence evidence)
{
	static const char *const keys[] = { "lossy", "excerpt", "functions", "events" };

	return keys[evidence];
}

const char *tg_verdict_key(enum tg_verdict verdict)
{
	static const char *const keys[] = { "undisturbed", "disturbed", "inconclusive" };

	return keys[verdict];
}

const char *tg_size_key(enum tg_size size)
{
	static const char *const keys[] = { "none", "negligible", "significant" };

	return keys[size];
}

const char *tg_state_key(enum tg_state state)
{
	static const char *const keys[] = { "user", "kernel", "preempted", "sleeping", "unknown" };

	return keys[state];
}

enum tg_blocked tg_wait_is_blocked(enum tg_wait_type type)
{
	if (type == TG_WAIT_CHOICE || type == TG_WAIT_CHILD)
		return TG_BLOCKED_NO;
	return type == TG_WAIT_UNKNOWN || type == TG_WAIT_FUTEX ? TG_BLOCKED_MAYBE : TG_BLOCKED_YES;
}

int64_t tg_result_sure_loss(const struct tg_result *result)
{
	int64_t lost = result->lost;

	for (size_t i = 0; i < result->wait_count; i++)
		if (result->waits[i].is_doubtful && !tg_wait_is_blank(&result->waits[i]) &&
		    result->waits[i].total != TG_UNKNOWN)
			lost -= result->waits[i].total - result->waits[i].startup_total;
	return lost;
}

enum tg_size tg_result_size(const struct tg_result *result, int64_t excess)
{
	if (result->verdict != TG_VERDICT_DISTURBED)
		return TG_SIZE_NONE;
	/* What has no time cannot be called small. */
	if (result->lost == TG_UNKNOWN)
		return TG_SIZE_SIGNIFICANT;

	const struct tg_wait *wait = result->lead.wait;
	int64_t lost = wait && wait->is_doubtful ? result->lost : tg_result_sure_loss(result);
	bool is_significant = lost >= tg_span_length(result->window) / 100;

	if (excess != TG_UNKNOWN)
		is_significant = lost >= excess / 10;
	else if (result->wakeups.period)
		is_significant = result->worst >= result->wakeups.period / 10;
	return is_significant && lost ? TG_SIZE_SIGNIFICANT : TG_SIZE_NEGLIGIBLE;
}

void tg_wakeups_deinit(struct tg_wakeups *wakeups)
{
	for (size_t i = 0; i < wakeups->listed; i++)
		free(wakeups->longest[i].parts);
	for (size_t i = 0; i < wakeups->cause_count; i++)
		tg_cause_deinit(&wakeups->causes[i]);
	free(wakeups->longest);
	free(wakeups->causes);
}

void tg_result_deinit(struct tg_result *result)
{
	for (size_t i = 0; i < result->listed_interruptions; i++)
		free(result->interruptions[i].calls);
	for (size_t i = 0; i < result->cause_count; i++)
		tg_cause_deinit(&result->causes[i]);
	for (size_t i = 0; i < result->wait_count; i++) {
		free(result->waits[i].wakers);
		free(result->waits[i].sites);
	}
	for (size_t i = 0; i < result->quote_count; i++)
		free((char *)result->quotes[i].event.text);
	tg_wakeups_deinit(&result->wakeups);
	free(result->waits);
	free(result->cpus);
	free(result->alternatives);
	free(result->gaps);
	free(result->interruptions);
	free(result->causes);
	free(result->tick_dependencies);
	free(result->quotes);
}

void tg_analysis_destroy(struct tg_analysis *analysis)
{
	for (size_t i = 0; i < analysis->stored_results; i++)
		tg_result_deinit(&analysis->results[i]);
	free(analysis->results);
	free(analysis->threads);
	free(analysis->runs);
	free(analysis->tasks);
	free(analysis->cpus);
	free(analysis);
}
