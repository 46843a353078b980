// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/spikes.h"

#include <inttypes.h>

#include "reports/pages/causes.h"

enum { HISTOGRAM_ROWS = 6 };

static struct tg_label ticks_as_time(const struct tg_timing *timing, int64_t ticks)
{
	return tg_duration(tg_ticks_to_ns(ticks, timing->hz));
}

static char *word_verdict(const struct tg_spikes_run *run)
{
	const struct tg_timing *timing = run->timing;
	const struct tg_spike_findings *findings = run->findings;
	struct tg_label threshold = tg_duration(timing->threshold_ns);
	int64_t length = tg_ticks_to_ns(timing->sum, timing->hz);

	if (!timing->spike_count)
		return tg_format(
			"CPU %d had no spike of %s or more in %s; the longest sample took %s.",
			timing->cpu, threshold.text, tg_duration(length).text,
			ticks_as_time(timing, findings->samples.max).text);

	char *text =
		tg_format("CPU %d had %" PRId64 " spike%s of %s or more, which took %s of %s (%s).",
			  timing->cpu, timing->spike_count, tg_plural(timing->spike_count),
			  threshold.text, tg_duration(timing->spike_ns).text,
			  tg_duration(length).text,
			  tg_percent((double)timing->spike_ns / (double)length).text);
	const struct tg_cause *first = findings->causes;

	if (!findings->result) {
		tg_concat(&text, " Without a trace, their causes are not known.");
	} else if (!first || first->total < findings->unexplained_ns) {
		tg_concat(&text, " The trace does not cover the largest part of that.");
	} else {
		TG_FREE char *words = tg_cause_words(first->kind, first->name);

		tg_concat(&text, " The largest cause, with %s of that: %s.",
			  tg_percent((double)first->total / (double)timing->spike_ns).text, words);
	}
	return text;
}

static void add_figures(struct tg_doc *doc, const struct tg_spikes_run *run)
{
	static const struct tg_column columns[] = {
		{ "samples", true }, { "min", true },	    { "median", true },
		{ "mean", true },    { "deviation", true }, { "max", true },
	};
	const struct tg_timing *timing = run->timing;
	const struct tg_distribution *samples = &run->findings->samples;
	TG_FREE char *caption = tg_format("In %s ticks at %.1f MHz, not core cycles; fenced by %s:",
					  timing->fence == TG_FENCE_ISB ? "counter" : "TSC",
					  (double)timing->hz / 1e6, tg_fence_key(timing->fence));

	tg_doc_table(doc, caption, columns, ARRAY_SIZE(columns));
	tg_doc_row(doc);
	tg_doc_count(doc, samples->count);
	tg_doc_count(doc, samples->min);
	tg_doc_count(doc, samples->median);
	tg_doc_number(doc, samples->mean, "%.1f", samples->mean);
	tg_doc_number(doc, samples->deviation, "%.1f", samples->deviation);
	tg_doc_count(doc, samples->max);
}

/* Each row spans as many powers of two as keep the picture short. */
static void add_histogram(struct tg_doc *doc, const struct tg_spikes_run *run)
{
	const struct tg_distribution *samples = &run->findings->samples;
	int first = 63 - __builtin_clzll((uint64_t)samples->min | 1);
	int last = 63 - __builtin_clzll((uint64_t)samples->max | 1);
	int step = (last - first) / HISTOGRAM_ROWS + 1;

	tg_doc_add(doc, TG_BLOCK_HISTOGRAM, NULL);
	for (int low = first; low <= last; low += step) {
		int64_t count = 0, ticks = low ? INT64_C(1) << low : 0;

		for (int i = low; i < low + step && i <= last; i++)
			count += samples->histogram[i];
		tg_doc_row(doc);
		tg_doc_cell(doc, "%" PRId64 "+ (%s)", ticks,
			    ticks_as_time(run->timing, ticks).text);
		tg_doc_count(doc, count);
	}
}

static void add_causes(struct tg_doc *doc, const struct tg_spike_findings *findings)
{
	struct tg_result in_spikes = *findings->result;

	in_spikes.causes = findings->causes;
	in_spikes.cause_count = findings->cause_count;
	tg_causes_describe(doc, findings->analysis, &in_spikes);
}

static void add_longest(struct tg_doc *doc, const struct tg_spikes_run *run)
{
	static const struct tg_column columns[] = {
		{ "after", true }, { "ticks", true }, { "length", true }, { "cause" }
	};
	const struct tg_spike_findings *findings = run->findings;

	doc->rank = TG_RANK_MEDIUM;
	tg_doc_table(doc, "The longest spikes:", columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < findings->listed; i++) {
		const struct tg_judged_spike *judged = &findings->longest[i];
		TG_FREE char *words = tg_cause_words(judged->kind, judged->name);
		TG_FREE char *sender =
			judged->sender.known ? tg_sender_words(&judged->sender) : NULL;

		doc->rank = i < 1 ? TG_RANK_MEDIUM : i < 3 ? TG_RANK_LOW : TG_RANK_SPARE;
		tg_doc_row(doc);
		tg_doc_duration(doc, tg_span_length((struct tg_span){ run->timing->window.start,
								      judged->spike.span.start }));
		tg_doc_count(doc, judged->spike.ticks);
		tg_doc_duration(doc, tg_span_length(judged->spike.span));
		tg_doc_cell(doc, "%s", judged->explained ? words : "unexplained");
		doc->rank = TG_RANK_VERBOSE;
		if (sender)
			tg_doc_note(doc, "from %s", sender);
	}
}

static void add_evidence(struct tg_doc *doc, const struct tg_spikes_run *run)
{
	const struct tg_spike_findings *findings = run->findings;
	bool functions = findings->result->functions;

	if (findings->unexplained_count)
		tg_doc_fact(doc, "Unexplained", "%" PRId64 " spike%s (%s), where the trace %s",
			    findings->unexplained_count, tg_plural(findings->unexplained_count),
			    tg_duration(findings->unexplained_ns).text,
			    findings->result->evidence == TG_EVIDENCE_LOSSY ?
				    "lost records" :
				    "is unclear or the loop was stopped");
	tg_doc_fact(doc, "Evidence", "%s",
		    functions ? "function tracer, which lengthens each visit to the kernel" :
		    findings->hidden_ns ?
				"trace events; kernel code without one also looks hidden, "
				"which --functions would show" :
				"trace events");
	doc->rank = run->timing->spike_count ? TG_RANK_LOW : TG_RANK_ESSENTIAL;
	if (findings->brief_count)
		tg_doc_fact(doc, "Shorter", "%" PRId64 " interruption%s stayed under --threshold",
			    findings->brief_count, tg_plural(findings->brief_count));
}

static void add_limits(struct tg_doc *doc, const struct tg_spikes_run *run)
{
	const struct tg_timing *timing = run->timing;

	doc->rank = TG_RANK_ESSENTIAL;
	if (timing->crowded)
		tg_doc_fact(doc, "Warning",
			    "tracegap had no other CPU, so it caused spikes itself");
	if (timing->dropped_count)
		tg_doc_fact(doc, "Warning",
			    "%" PRId64 " spikes came too fast to be kept; raise --threshold",
			    timing->dropped_count);
	if (run->findings->result) {
		add_evidence(doc, run);
		return;
	}
	tg_doc_fact(doc, "No trace", "%s", run->untraced);
	if (!run->privileged)
		tg_doc_fact(doc, "As root",
			    "tracegap would name each spike's cause, sender and cure, and count "
			    "SMIs and halted cycles");
}

struct tg_doc *tg_spikes_build(const struct tg_spikes_run *run)
{
	const struct tg_spike_findings *findings = run->findings;
	struct tg_doc *doc = tg_doc_create("Spikes on CPU %d", run->timing->cpu);
	TG_FREE char *verdict = word_verdict(run);

	tg_doc_verdict(doc,
		       !run->timing->spike_count ? TG_TONE_GOOD :
		       findings->result		 ? TG_TONE_BAD :
						   TG_TONE_DOUBT,
		       verdict);
	add_figures(doc, run);
	add_histogram(doc, run);
	if (findings->result)
		add_causes(doc, findings);
	if (findings->listed)
		add_longest(doc, run);
	add_limits(doc, run);

	/* Without a trace the spikes may all be the kernel's, so the suspects are an aside. */
	doc->rank = findings->hidden_ns ? TG_RANK_ESSENTIAL : TG_RANK_SPARE;
	if (findings->hidden_ns || findings->unexplained_ns) {
		tg_doc_add(doc, TG_BLOCK_HEADING, "Stalls that no trace shows");
		tg_suspects_describe(doc, run);
	}
	tg_spikes_add_data(doc, run, verdict);
	return doc;
}
