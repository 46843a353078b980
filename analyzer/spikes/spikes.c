// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/spikes/spikes.h"

#include "analyzer/spikes/join.h"
#include "analyzer/spikes/timing.h"

/* Past this many, the last one grows to cover the rest. */
enum { MAX_BLIND_SPOTS = 4096 };

struct inquiry {
	const struct tg_timing *timing;
	struct tg_spike_source spikes;
	struct tg_source *trace;
	struct tg_query query;
	struct tg_join *join;
	/* Those that the last reading found, and those that this one finds. */
	struct tg_blind_spots known, found;
	int64_t watched_until;
};

static void note_blind_until(struct inquiry *inquiry, int64_t end)
{
	struct tg_blind_spots *found = &inquiry->found;

	if (end <= inquiry->watched_until)
		return;
	if (found->count < MAX_BLIND_SPOTS)
		tg_append(found->spans, found->count)->start = inquiry->watched_until;
	found->spans[found->count - 1].end = end;
}

static void see_stretch(void *context, const struct tg_result *result,
			const struct tg_stretch *stretch)
{
	struct inquiry *inquiry = context;
	struct tg_span span = stretch->span;

	/* The loop sleeps only if it is stopped or frozen, which has no cause and is no stall. */
	if (stretch->state == TG_STATE_SLEEPING)
		return;
	note_blind_until(inquiry, span.start);
	if (span.end > inquiry->watched_until)
		inquiry->watched_until = span.end;
}

static void see_occurrence(void *context, const struct tg_result *result,
			   const struct tg_occurrence *occurrence)
{
	tg_join_occurrence(((struct inquiry *)context)->join, occurrence);
}

/* Whether a cause recurs, and who a task was and why it ran, shows only in the whole trace. */
static void adopt_traits(struct tg_spike_findings *findings)
{
	for (size_t i = 0; i < findings->cause_count; i++) {
		struct tg_cause *cause = &findings->causes[i];

		for (size_t j = 0; j < findings->result->cause_count; j++) {
			const struct tg_cause *whole = &findings->result->causes[j];

			if (whole->kind == cause->kind && whole->name == cause->name) {
				cause->period = whole->period;
				cause->why = whole->why;
				cause->tasks = whole->tasks;
				cause->task_count = whole->task_count;
			}
		}
	}
}

static struct tg_error *read_once(struct inquiry *inquiry, struct tg_spike_findings **ret)
{
	TG_AUTO(tg_spike_findings) *findings = tg_alloc(1, sizeof(*findings));
	TG_AUTO(tg_join) *join = tg_join_create(inquiry->timing, inquiry->spikes, &inquiry->known,
						inquiry->query.top, findings);
	const struct tg_observer observer = { inquiry, .stretch = see_stretch,
					      .occurrence = see_occurrence };
	struct tg_query query = inquiry->query;

	query.observer = &observer;
	query.from = inquiry->watched_until = inquiry->timing->window.start;
	query.to = inquiry->timing->window.end;
	inquiry->join = join;
	if (inquiry->trace)
		TG_TRY(tg_analyze(inquiry->trace, &query, &findings->analysis));
	tg_join_finish(join);
	if (inquiry->trace) {
		note_blind_until(inquiry, query.to);
		findings->result = findings->analysis->results;
		adopt_traits(findings);
	}
	*ret = tg_take(findings);
	return NULL;
}

struct tg_error *tg_spikes_explain(const struct tg_timing *timing, struct tg_spike_source spikes,
				   struct tg_source *trace, struct tg_query query,
				   struct tg_spike_findings **ret)
{
	struct inquiry inquiry = { timing, spikes, trace, query };
	TG_AUTO(tg_spike_findings) *findings = NULL;

	if (!trace)
		*tg_append(inquiry.known.spans, inquiry.known.count) =
			(struct tg_span){ INT64_MIN, INT64_MAX };

	struct tg_error *error = read_once(&inquiry, &findings);

	/* A loss shows only after the spikes in it were judged, so they are judged again. */
	if (!error && inquiry.found.count) {
		tg_spike_findings_destroy(tg_take(findings));
		inquiry.known = inquiry.found;
		inquiry.found = (struct tg_blind_spots){};
		error = read_once(&inquiry, &findings);
	}
	free(inquiry.known.spans);
	free(inquiry.found.spans);
	if (error)
		return error;

	findings->samples = tg_timing_distribution(timing);
	for (enum tg_suspect suspect = 0; suspect < TG_SUSPECTS; suspect++)
		findings->suspicions[suspect] =
			tg_timing_suspicion(timing, suspect, findings->hidden_ns);
	*ret = tg_take(findings);
	return NULL;
}

void tg_spike_findings_destroy(struct tg_spike_findings *findings)
{
	for (size_t i = 0; i < findings->cause_count; i++)
		free(findings->causes[i].senders);
	if (findings->analysis)
		tg_analysis_destroy(findings->analysis);
	free(findings->causes);
	free(findings->longest);
	free(findings);
}
