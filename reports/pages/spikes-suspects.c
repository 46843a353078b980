// SPDX-License-Identifier: GPL-2.0-or-later
/* What can stop a CPU without a record, what the counters say of each, and how to settle it. */
#include <inttypes.h>

#include "reports/pages/spikes.h"

static char *on_hypervisor(const struct tg_timing *timing, enum tg_suspicion suspicion)
{
	if (suspicion == TG_SUSPICION_SEEN)
		return tg_format("the host took about %s", tg_duration(timing->steal_ns).text);
	if (suspicion == TG_SUSPICION_RULED_OUT)
		return tg_strdup("the processor reports none");
	return tg_format("%s; steal time, which counts only some stalls, did not rise",
			 timing->guest > 0 ? "this is a guest" : "this may be a guest");
}

static char *on_smi(const struct tg_timing *timing, enum tg_suspicion suspicion)
{
	if (suspicion == TG_SUSPICION_UNKNOWN)
		return tg_strdup(timing->guest > 0 ? "a guest cannot count them" : "not counted");
	return tg_format("%" PRId64 " during the run", timing->smi_count);
}

static char *on_frequency(const struct tg_timing *timing, enum tg_suspicion suspicion)
{
	if (suspicion == TG_SUSPICION_SEEN)
		return tg_format(
			"reference cycles stopped for %s while the TSC ran on, as in a turbo "
			"transition%s",
			tg_duration(timing->halted_ns).text,
			timing->smi_count > 0 ? " or an SMI" : "");
	if (suspicion == TG_SUSPICION_RULED_OUT)
		return tg_strdup("reference cycles kept up with the TSC");
	return tg_strdup(timing->guest > 0 ? "a guest cannot tell" :
					     "no usable count of reference cycles");
}

static const struct suspect {
	const char *id, *label;
	char *(*found)(const struct tg_timing *timing, enum tg_suspicion suspicion);
	const char *experiment;
} suspects[] = {
	[TG_SUSPECT_HYPERVISOR] = { "hypervisor", "Hypervisor", on_hypervisor,
				    "run again on bare metal, or trace this vCPU's thread on the host" },
	[TG_SUSPECT_SMI] = { "smi", "SMIs", on_smi,
			     "turn off USB legacy support and power monitoring in the firmware, "
			     "and run again" },
	[TG_SUSPECT_FREQUENCY] = { "frequency", "Frequency", on_frequency,
				   "turn turbo off, fix the frequency, and run again" },
};

/* In a guest the others are the host's business, and where one was seen it comes first. */
static bool is_worth_trying(const struct tg_spikes_run *run, enum tg_suspect suspect)
{
	const enum tg_suspicion *suspicions = run->findings->suspicions;

	if (!run->findings->hidden_ns)
		return false;
	if (suspicions[suspect] != TG_SUSPICION_UNKNOWN)
		return suspicions[suspect] == TG_SUSPICION_SEEN;
	for (enum tg_suspect other = 0; other < TG_SUSPECTS; other++)
		if (suspicions[other] == TG_SUSPICION_SEEN)
			return false;
	return (suspect == TG_SUSPECT_HYPERVISOR) == (run->timing->guest > 0);
}

void tg_suspects_describe(struct tg_doc *doc, const struct tg_spikes_run *run)
{
	const struct tg_spike_findings *findings = run->findings;
	enum tg_rank rank = doc->rank;

	for (enum tg_suspect i = 0; i < TG_SUSPECTS; i++) {
		TG_FREE char *found = suspects[i].found(run->timing, findings->suspicions[i]);

		if (is_worth_trying(run, i))
			tg_concat(&found, ". To settle it, %s", suspects[i].experiment);
		doc->rank = is_worth_trying(run, i) ? rank : TG_RANK_SPARE;
		tg_doc_fact(doc, suspects[i].label, "%s", found);
	}
	doc->rank = rank;
}

json_t *tg_suspects_json(const struct tg_spikes_run *run)
{
	static const char *const keys[] = {
		[TG_SUSPICION_UNKNOWN] = "unknown",
		[TG_SUSPICION_SEEN] = "seen",
		[TG_SUSPICION_RULED_OUT] = "ruled-out",
	};
	json_t *list = json_array();

	for (enum tg_suspect i = 0; i < TG_SUSPECTS; i++) {
		enum tg_suspicion suspicion = run->findings->suspicions[i];
		TG_FREE char *found = suspects[i].found(run->timing, suspicion);

		json_array_append_new(
			list,
			TG_JSON_OBJECT({ "id", json_string(suspects[i].id) },
				       { "status", json_string(keys[suspicion]) },
				       { "found", json_string(found) },
				       { "experiment", json_string(suspects[i].experiment) }));
	}
	return list;
}
