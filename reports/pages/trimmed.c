#include "reports/pages/trimmed.h"

#include <string.h>

#include "core/escape.h"
#include "reports/pages/wording.h"
#include "reports/render/ftrace.h"

static bool has_site_in(const struct tg_result *result, const struct tg_mapping *mapping)
{
	for (size_t i = 0; mapping->pid == result->pid && i < result->cause_count; i++) {
		for (size_t j = 0; j < result->causes[i].site_count; j++) {
			uint64_t address = result->causes[i].sites[j].address;

			if (address >= (uint64_t)mapping->start && address < (uint64_t)mapping->end)
				return true;
		}
	}
	return false;
}

/* Without what describes the whole run, other CPUs, or nothing that the report uses. */
static char *encode_recording(const struct tg_recording *whole, const struct tg_result *result,
			      bool keeps_start)
{
	struct tg_recording part = *whole;
	struct tg_recorded_cpu cpu = { result->cpu, .pid = -1 };
	TG_FREE struct tg_recorded_check *checks = tg_alloc(whole->check_count, sizeof(*checks));
	TG_FREE struct tg_mapping *mappings = tg_alloc(whole->mapping_count, sizeof(*mappings));

	for (size_t i = 0; i < whole->cpu_count; i++)
		if (whole->cpus[i].cpu == result->cpu)
			cpu = whole->cpus[i];
	cpu.interrupts = TG_UNKNOWN;
	if (!keeps_start) {
		cpu.pid = -1;
		cpu.comm = NULL;
	}
	part.cpus = &cpu;
	part.cpu_count = 1;

	for (size_t i = 0; i < whole->check_count; i++)
		checks[i] =
			(struct tg_recorded_check){ whole->checks[i].id, whole->checks[i].status };
	part.checks = checks;

	part.mappings = mappings;
	part.mapping_count = 0;
	for (size_t i = 0; i < whole->mapping_count; i++)
		if (has_site_in(result, &whole->mappings[i]))
			mappings[part.mapping_count++] = whole->mappings[i];

	part.counters = (struct tg_counters){};
	part.task_count = part.region_count = 0;
	part.dropped_regions = 0;
	return tg_recording_encode(&part);
}

char *tg_trimmed_header(const struct tg_analysis *analysis, const struct tg_trim *trim,
			const char *dropped, bool keeps_start)
{
	const struct tg_input *input = analysis->input;
	const struct tg_result *result = analysis->results;
	TG_FREE char *words = tg_target_words(result);
	TG_FREE char *target = tg_escape_ascii(words);
	TG_FREE char *json = tg_trim_encode(trim);
	TG_FREE char *latency = tg_ftrace_latency_header(&input->latency);
	char *text = tg_format("# tracer: %s\n#\n# Trimmed for `tracegap report`: %s",
			       trim->functions ? "function" : "nop", target);

	if (trim->start != TG_UNKNOWN)
		tg_concat(&text, ",\n# from %s to %s", tg_moment(input, trim->start).text,
			  tg_moment(input, trim->end).text);
	tg_concat(&text,
		  ".\n# Of other CPUs and times it has only the senders. Tasks have their last\n"
		  "# names, pointers are tokens, and unused fields are gone.\n");
	if (dropped)
		tg_concat(&text, "# Left out: %s.\n", dropped);
	tg_concat(&text, "#\n%s" TG_TRIM_COMMENT "%s\n", latency, json);
	if (input->recording) {
		TG_FREE char *recording = encode_recording(input->recording, result, keeps_start);

		tg_concat(&text, TG_RECORDING_COMMENT "%s\n", recording);
	}
	return text;
}

static bool is_same_name(const struct tg_name *a, const struct tg_name *b)
{
	TG_FREE char *left = tg_ftrace_name(a);
	TG_FREE char *right = tg_ftrace_name(b);

	return strcmp(left, right) == 0;
}

/* One task may be in the list several times, for what it was doing. */
static int64_t count_sent(const struct tg_cause *cause, const struct tg_actor *actor)
{
	int64_t count = 0;

	for (size_t i = 0; i < cause->sender_count; i++) {
		const struct tg_actor *other = &cause->senders[i].sender.direct;

		if (other->cpu == actor->cpu && other->pid == actor->pid &&
		    is_same_name(other->comm, actor->comm))
			count += cause->senders[i].count;
	}
	return count;
}

static bool has_senders_of(const struct tg_cause *cause, const struct tg_cause *other)
{
	for (size_t i = 0; i < other->sender_count; i++) {
		const struct tg_actor *actor = &other->senders[i].sender.direct;

		if (count_sent(cause, actor) != count_sent(other, actor))
			return false;
	}
	return true;
}

static const char *cause_difference(const struct tg_cause *a, const struct tg_cause *b)
{
	if (a->kind != b->kind || !is_same_name(a->name, b->name) || a->count != b->count ||
	    a->total != b->total || a->max != b->max)
		return "causes";
	return has_senders_of(a, b) && has_senders_of(b, a) ? NULL : "senders";
}

const char *tg_trimmed_difference(const struct tg_result *whole, const struct tg_result *trimmed)
{
	if (whole->cpu != trimmed->cpu || whole->pid != trimmed->pid ||
	    !is_same_name(whole->comm, trimmed->comm))
		return "target";
	if (whole->window.start != trimmed->window.start ||
	    whole->window.end != trimmed->window.end)
		return "window";
	if (whole->edges != trimmed->edges || whole->gap_count != trimmed->gap_count ||
	    whole->listed_gaps != trimmed->listed_gaps ||
	    (whole->listed_gaps &&
	     memcmp(whole->gaps, trimmed->gaps, whole->listed_gaps * sizeof(*whole->gaps)) != 0))
		return "gaps";
	if (memcmp(whole->time, trimmed->time, sizeof(whole->time)) != 0)
		return "times";
	if (whole->cause_count != trimmed->cause_count)
		return "causes";
	for (size_t i = 0; i < whole->cause_count; i++) {
		const char *difference = cause_difference(&whole->causes[i], &trimmed->causes[i]);

		if (difference)
			return difference;
	}
	if ((whole->evidence == TG_EVIDENCE_LOSSY) != (trimmed->evidence == TG_EVIDENCE_LOSSY))
		return "losses";
	return whole->verdict == trimmed->verdict ? NULL : "verdict";
}
