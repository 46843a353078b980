// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/incident.h"

#include <inttypes.h>
#include <time.h>

#include "core/escape.h"
#include "reports/pages/lead.h"
#include "reports/render/render.h"

/* The verb is for a moment, which has no duration. */
static const struct {
	const char *verb, *before_duration, *after_duration;
} phrases[TG_TRIGGERS] = {
	[TG_TRIGGER_INTERRUPTION] = { NULL, "was interrupted for", "" },
	[TG_TRIGGER_PREEMPTION] = { NULL, "waited", " for a CPU" },
	[TG_TRIGGER_WAIT] = { NULL, "was blocked for", "" },
	[TG_TRIGGER_WAKEUP] = { NULL, "woke", " late" },
	[TG_TRIGGER_REGION] = { "marked", "took", " in the region" },
	[TG_TRIGGER_CALL] = { "called", "took", " in" },
	[TG_TRIGGER_MARK] = { "marked the incident" },
	[TG_TRIGGER_SIGNAL] = { "was looked at on SIGUSR1" },
};

static struct tg_label rfc3339(int64_t epoch_ns)
{
	struct tg_label label;
	struct tm parts;
	size_t length = strftime(label.text, sizeof(label.text), "%Y-%m-%dT%H:%M:%S",
				 gmtime_r(&(time_t){ epoch_ns / TG_SECOND }, &parts));

	snprintf(label.text + length, sizeof(label.text) - length, ".%06dZ",
		 (int)(epoch_ns % TG_SECOND / TG_US));
	return label;
}

/* The report's thread is the stall's, if that has one, and the file knows more about it. */
static struct tg_stall complete_stall(const struct tg_incident_line *line)
{
	struct tg_stall stall = line->incident->longest;
	const struct tg_result *target = line->analysis ? line->analysis->target : NULL;

	if (!target)
		return stall;
	stall.pid = target->pid;
	if (stall.cpu == TG_NO_CPU)
		stall.cpu = target->cpu;
	if (!*stall.comm && target->comm)
		snprintf(stall.comm, sizeof(stall.comm), "%s", target->comm->text);
	return stall;
}

char *tg_stall_thread_words(const struct tg_stall *stall)
{
	if (stall->pid == TG_NO_PID)
		return tg_strdup("the target");
	return *stall->comm ? tg_format("%s (pid %d)", stall->comm, stall->pid) :
			      tg_format("pid %d", stall->pid);
}

static void say_stall(const struct tg_stall *stall, char **text)
{
	TG_FREE char *thread = tg_stall_thread_words(stall);

	tg_concat(text, " %s", thread);
	if (stall->cpu != TG_NO_CPU)
		tg_concat(text, " on CPU %d", stall->cpu);
	if (stall->duration)
		tg_concat(text, " %s %s%s%s", phrases[stall->trigger].before_duration,
			  tg_duration(stall->duration).text, stall->is_ongoing ? " so far" : "",
			  phrases[stall->trigger].after_duration);
	else
		tg_concat(text, " %s", phrases[stall->trigger].verb);
	if (*stall->name)
		tg_concat(text, " %s", stall->name);
}

static void say_lead(const struct tg_incident_line *line, char **text)
{
	const struct tg_result *target = line->analysis ? line->analysis->target : NULL;
	const struct tg_stall *stall = &line->incident->longest;
	TG_FREE char *lead = target ? tg_lead_words(target) : NULL;

	/* A region or a call may be slow all by itself. */
	if (lead && *stall->name && target->lost < stall->duration / 4)
		tg_concat(text, ": it lost only %s to interruptions and delays",
			  tg_duration(target->lost).text);
	else if (lead)
		tg_concat(text, ": %s, %s", lead, tg_duration(target->lead.total).text);
	else if (target && target->verdict == TG_VERDICT_UNDISTURBED && !line->warning_count)
		tg_concat(text, ": the kernel did not disturb it");
	else
		tg_concat(text, target ? ": the trace shows no cause" : ": not explained");
}

void tg_incident_write_words(const struct tg_incident_line *line, FILE *out)
{
	struct tg_stall stall = complete_stall(line);
	int64_t length = tg_span_length(line->incident->span);
	TG_FREE char *text = tg_strdup(rfc3339(line->epoch_ns).text);

	say_stall(&stall, &text);
	if (stall.duration && length > stall.duration + stall.duration / 2)
		tg_concat(&text, ", the longest stall in %s", tg_duration(length).text);
	say_lead(line, &text);
	if (line->skipped)
		tg_concat(&text, "; %" PRId64 " earlier one%s skipped", line->skipped,
			  tg_plural(line->skipped));
	if (line->file)
		tg_concat(&text, "; saved %s", line->file);

	TG_FREE char *safe = tg_escape_ascii(text);

	fprintf(out, "%s\n", safe);
}

static json_t *target_json(const struct tg_incident_line *line, const struct tg_stall *stall)
{
	const struct tg_recorded_cgroup *cgroup = tg_recording_cgroup(
		line->analysis ? line->analysis->input->recording : NULL, stall->pid);

	return TG_JSON_OBJECT({ "cpu", tg_json_id(stall->cpu) }, { "pid", tg_json_id(stall->pid) },
			      { "comm", tg_json_text(*stall->comm ? stall->comm : NULL) },
			      { "cgroup", tg_json_text(cgroup ? cgroup->path : NULL) });
}

void tg_incident_write_json(const struct tg_incident_line *line, FILE *out)
{
	const struct tg_analysis *analysis = line->analysis;
	struct tg_stall stall = complete_stall(line);
	TG_AUTO(tg_doc) *doc = tg_doc_create("incident");
	json_t *warnings = json_array();

	for (size_t i = 0; i < line->warning_count; i++)
		json_array_append_new(warnings, tg_json_text(line->warnings[i]));
	json_object_update_new(
		doc->data,
		TG_JSON_OBJECT({ "host", tg_json_text(line->host) },
			       { "time", json_string(rfc3339(line->epoch_ns).text) },
			       { "duration_ns", tg_json_integer(stall.duration ?: TG_UNKNOWN) },
			       { "ongoing", json_boolean(stall.is_ongoing) },
			       { "trigger", json_string(tg_trigger_key(stall.trigger)) },
			       { "name", tg_json_text(*stall.name ? stall.name : NULL) },
			       { "target", target_json(line, &stall) },
			       { "lead",
				 analysis ? tg_lead_json(analysis->input, &analysis->target->lead) :
					    json_null() },
			       { "file", tg_json_text(line->file) },
			       { "skipped", json_integer(line->skipped) },
			       { "warnings", warnings }));
	tg_render_json(doc, (struct tg_style){}, out);
}
