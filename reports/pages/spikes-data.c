// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/causes.h"
#include "reports/pages/spikes.h"

static json_t *histogram_json(const struct tg_distribution *samples)
{
	json_t *list = json_array();

	for (int i = 0; i < TG_HISTOGRAM_BUCKETS; i++)
		if (samples->histogram[i])
			json_array_append_new(
				list,
				TG_JSON_OBJECT({ "min", json_integer(i ? 1LL << i : 0) },
					       { "max", json_integer(INT64_MAX >> (62 - i)) },
					       { "count", json_integer(samples->histogram[i]) }));
	return list;
}

static json_t *samples_json(const struct tg_timing *timing, const struct tg_distribution *samples)
{
	return TG_JSON_OBJECT(
		{ "count", json_integer(samples->count) }, { "min", json_integer(samples->min) },
		{ "median", json_integer(samples->median) }, { "mean", json_real(samples->mean) },
		{ "stddev", json_real(samples->deviation) }, { "max", json_integer(samples->max) },
		{ "unit", json_string("ticks") }, { "clock_hz", json_integer(timing->hz) },
		{ "fence", json_string(tg_fence_key(timing->fence)) },
		{ "histogram", histogram_json(samples) });
}

static json_t *spike_json(const struct tg_judged_spike *judged)
{
	struct tg_span span = judged->spike.span;

	return TG_JSON_OBJECT(
		{ "start_ns", json_integer(span.start) }, { "end_ns", json_integer(span.end) },
		{ "duration_ns", json_integer(tg_span_length(span)) },
		{ "ticks", json_integer(judged->spike.ticks) },
		{ "kind", tg_json_text(judged->explained ? tg_kind_key(judged->kind) : NULL) },
		{ "name", tg_json_name(judged->name) },
		{ "sender", tg_sender_json(&judged->sender) });
}

/* Without a trace, how many had a record and how many had none is not known. */
static json_t *if_traced(const struct tg_spike_findings *findings, int64_t value)
{
	return tg_json_integer(findings->result ? value : TG_UNKNOWN);
}

static json_t *spikes_json(const struct tg_timing *timing, const struct tg_spike_findings *findings)
{
	json_t *longest = json_array();

	for (size_t i = 0; i < findings->listed; i++)
		json_array_append_new(longest, spike_json(&findings->longest[i]));
	return TG_JSON_OBJECT({ "count", json_integer(timing->spike_count) },
			      { "total_ns", json_integer(timing->spike_ns) },
			      { "threshold_ns", json_integer(timing->threshold_ns) },
			      { "traced", if_traced(findings, findings->traced_count) },
			      { "hidden", if_traced(findings, findings->hidden_count) },
			      { "unexplained", json_integer(findings->unexplained_count) },
			      { "unexplained_ns", json_integer(findings->unexplained_ns) },
			      { "longest", longest });
}

void tg_spikes_add_data(struct tg_doc *doc, const struct tg_spikes_run *run, const char *verdict)
{
	const struct tg_timing *timing = run->timing;
	const struct tg_spike_findings *findings = run->findings;
	const struct tg_result *result = findings->result;
	json_t *causes = json_array();

	for (size_t i = 0; i < findings->cause_count; i++)
		json_array_append_new(causes, tg_cause_json(findings->analysis, result,
							    &findings->causes[i]));

	json_object_update_new(
		doc->data,
		TG_JSON_OBJECT(
			{ "cpu", json_integer(timing->cpu) },
			{ "window",
			  TG_JSON_OBJECT({ "start_ns", json_integer(timing->window.start) },
					 { "end_ns", json_integer(timing->window.end) }) },
			{ "verdict", TG_JSON_OBJECT({ "text", tg_json_text(verdict) }) },
			{ "evidence",
			  tg_json_text(result ? tg_evidence_key(result->evidence) : NULL) },
			{ "untraced", tg_json_text(run->untraced) },
			{ "samples", samples_json(timing, &findings->samples) },
			{ "spikes", spikes_json(timing, findings) }, { "causes", causes },
			{ "machine",
			  TG_JSON_OBJECT({ "smi_count", tg_json_integer(timing->smi_count) },
					 { "halted_ns", tg_json_integer(timing->halted_ns) },
					 { "steal_ns", tg_json_integer(timing->steal_ns) }) },
			{ "suspects", tg_suspects_json(run) }));
}
