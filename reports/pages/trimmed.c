// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/trimmed.h"

#include <string.h>

#include "core/escape.h"
#include "reports/pages/wording.h"
#include "reports/render/ftrace.h"

static bool has_site_in(const struct tg_site *sites, size_t count, const struct tg_mapping *mapping)
{
	for (size_t i = 0; i < count; i++)
		if (sites[i].address >= (uint64_t)mapping->start &&
		    sites[i].address < (uint64_t)mapping->end)
			return true;
	return false;
}

static bool uses_mapping(const struct tg_result *result, const struct tg_mapping *mapping)
{
	bool uses = false;

	if (mapping->pid != result->pid && mapping->pid != result->tgid)
		return false;
	for (size_t i = 0; i < result->cause_count; i++)
		uses |= has_site_in(result->causes[i].sites, result->causes[i].site_count, mapping);
	for (size_t i = 0; i < result->wait_count; i++)
		uses |= has_site_in(result->waits[i].sites, result->waits[i].site_count, mapping);
	return uses;
}

static bool has_task(const struct tg_task_share *tasks, size_t count, int32_t pid)
{
	for (size_t i = 0; i < count; i++)
		if (tasks[i].pid == pid)
			return true;
	return false;
}

static bool names_task(const struct tg_result *result, int32_t pid)
{
	const struct tg_wakeups *wakeups = &result->wakeups;
	bool names = pid == result->pid;

	for (size_t i = 0; i < result->cause_count; i++)
		names |= has_task(result->causes[i].tasks, result->causes[i].task_count, pid);
	for (size_t i = 0; i < wakeups->cause_count; i++)
		names |= has_task(wakeups->causes[i].tasks, wakeups->causes[i].task_count, pid);
	for (size_t i = 0; i < result->wait_count; i++)
		names |= has_task(result->waits[i].wakers, result->waits[i].waker_count, pid);
	return names;
}

/* Keeps the tasks that the result names, with their cgroups. */
static void pick_tasks(struct tg_recording *part, const struct tg_recording *whole,
		       const struct tg_result *result)
{
	for (size_t i = 0; i < whole->known_task_count; i++) {
		struct tg_recorded_task task = whole->known_tasks[i];
		const struct tg_recorded_cgroup *cgroup = tg_recording_cgroup(whole, task.pid);
		size_t at = 0;

		if (!names_task(result, task.pid))
			continue;
		while (cgroup && at < part->cgroup_count && part->cgroups[at].path != cgroup->path)
			at++;
		if (cgroup && at == part->cgroup_count)
			*tg_append(part->cgroups, part->cgroup_count) = *cgroup;
		task.cgroup = cgroup ? (int32_t)at : -1;
		*tg_append(part->known_tasks, part->known_task_count) = task;
	}
}

static void pick_cpu(struct tg_recording *part, struct tg_recorded_cpu cpu,
		     const struct tg_trim *trim)
{
	for (size_t i = 0; i < trim->cpu_count; i++) {
		if (trim->cpus[i].cpu != cpu.cpu)
			continue;
		cpu.interrupts = TG_UNKNOWN;
		if (!trim->cpus[i].keeps_start) {
			cpu.pid = -1;
			cpu.comm = NULL;
		}
		*tg_append(part->cpus, part->cpu_count) = cpu;
	}
}

/* Without what describes the whole run, other CPUs, or nothing that the report uses. */
static char *encode_recording(const struct tg_recording *whole, const struct tg_result *result,
			      const struct tg_trim *trim)
{
	struct tg_recording part = *whole;

	part.cpu_count = part.check_count = part.mapping_count = 0;
	part.known_task_count = part.cgroup_count = 0;
	part.cpus = NULL;
	part.checks = NULL;
	part.mappings = NULL;
	part.known_tasks = NULL;
	part.cgroups = NULL;
	for (size_t i = 0; i < whole->cpu_count; i++)
		pick_cpu(&part, whole->cpus[i], trim);
	for (size_t i = 0; i < whole->check_count; i++)
		*tg_append(part.checks, part.check_count) =
			(struct tg_recorded_check){ whole->checks[i].id, whole->checks[i].status };
	for (size_t i = 0; i < whole->mapping_count; i++)
		if (uses_mapping(result, &whole->mappings[i]))
			*tg_append(part.mappings, part.mapping_count) = whole->mappings[i];
	pick_tasks(&part, whole, result);
	part.counters = (struct tg_counters){};
	part.task_count = part.region_count = part.pause_count = 0;
	part.dropped_regions = 0;

	char *text = tg_recording_encode(&part);

	free(part.cpus);
	free(part.checks);
	free(part.mappings);
	free(part.known_tasks);
	free(part.cgroups);
	return text;
}

char *tg_trimmed_header(const struct tg_analysis *analysis, const struct tg_trim *trim,
			const char *dropped)
{
	const struct tg_input *input = analysis->input;
	const struct tg_result *result = analysis->results;
	TG_FREE char *words = tg_target_words(result);
	TG_FREE char *target = tg_escape_ascii(words);
	TG_FREE char *json = tg_trim_encode(trim);
	TG_FREE char *latency = tg_ftrace_latency_header(&input->latency);
	char *text = tg_format("# tracer: %s\n#\n# Trimmed for `tracegap report`: %s",
			       analysis->functions ? "function" : "nop", target);

	if (trim->start != TG_UNKNOWN)
		tg_concat(&text, ",\n# from %s to %s", tg_moment(input, trim->start).text,
			  tg_moment(input, trim->end).text);
	tg_concat(&text, ".\n# Of other CPUs and times it has only senders and wakers. Tasks have\n"
			 "# their last names, pointers are tokens, and unused fields are gone.\n");
	if (dropped)
		tg_concat(&text, "# Left out: %s.\n", dropped);
	tg_concat(&text, "#\n%s" TG_TRIM_COMMENT "%s\n", latency, json);
	if (input->recording) {
		TG_FREE char *recording = encode_recording(input->recording, result, trim);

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

static const char *causes_difference(const struct tg_cause *a, size_t count,
				     const struct tg_cause *b, size_t other_count)
{
	if (count != other_count)
		return "causes";
	for (size_t i = 0; i < count; i++, a++, b++) {
		if (a->kind != b->kind || !is_same_name(a->name, b->name) || a->count != b->count ||
		    a->total != b->total || a->max != b->max || a->why != b->why ||
		    a->startup_total != b->startup_total)
			return "causes";
		if (!has_senders_of(a, b) || !has_senders_of(b, a))
			return "senders";
	}
	return NULL;
}

static bool is_same_chain(const struct tg_wait *a, const struct tg_wait *b)
{
	if (a->link_count != b->link_count || a->inversion != b->inversion)
		return false;
	for (size_t i = 0; i < a->link_count; i++) {
		const struct tg_link *left = &a->chain[i], *right = &b->chain[i];

		if (left->actor.pid != right->actor.pid || left->doing != right->doing ||
		    left->duration != right->duration || !is_same_name(left->what, right->what))
			return false;
	}
	return true;
}

static const char *delays_difference(const struct tg_result *whole, const struct tg_result *trimmed,
				     bool has_chains)
{
	const struct tg_wakeups *ours = &whole->wakeups, *theirs = &trimmed->wakeups;

	if (ours->count != theirs->count || ours->late != theirs->late ||
	    ours->max != theirs->max ||
	    causes_difference(ours->causes, ours->cause_count, theirs->causes, theirs->cause_count))
		return "wake-ups";
	if (whole->wait_count != trimmed->wait_count)
		return "waits";
	for (size_t i = 0; i < whole->wait_count; i++) {
		const struct tg_wait *a = &whole->waits[i], *b = &trimmed->waits[i];

		if (a->type != b->type || !is_same_name(a->name, b->name) || a->count != b->count ||
		    a->total != b->total || a->waker_count != b->waker_count)
			return "waits";
		if (has_chains && !is_same_chain(a, b))
			return "chains";
	}
	return NULL;
}

bool tg_is_same_lead(const struct tg_result *a, const struct tg_result *b)
{
	return tg_has_lead(&a->lead) == tg_has_lead(&b->lead) && a->lead.kind == b->lead.kind &&
	       is_same_name(a->lead.name, b->lead.name);
}

const char *tg_trimmed_difference(const struct tg_result *whole, const struct tg_result *trimmed,
				  bool has_chains)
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

	const char *difference =
		causes_difference(whole->causes, whole->cause_count, trimmed->causes, trimmed->cause_count) ?:
			delays_difference(whole, trimmed, has_chains);

	if (difference)
		return difference;
	if (!tg_is_same_lead(whole, trimmed))
		return "lead";
	if ((whole->evidence == TG_EVIDENCE_LOSSY) != (trimmed->evidence == TG_EVIDENCE_LOSSY))
		return "losses";
	return whole->verdict == trimmed->verdict ? NULL : "verdict";
}
