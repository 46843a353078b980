// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/trim/redact.h"

#include <string.h>

#include "analyzer/kernel/comms.h"
#include "core/hash.h"
#include "core/pattern.h"

#define REDACTED "REDACTED"
#define NUMERIC "0123456789,-"

/* Boot parameters whose values bear on noise, and name nothing. Others keep only a number. */
static const char harmless_parameters[] =
	"isolcpus|nohz*|rcu*|irqaffinity|tsc|clocksource|idle|mitigations|preempt|nosmt|mce|"
	"transparent_hugepage|numa_balancing|cgroup_disable|*_pstate|*hugepagesz|*iommu|audit|"
	"cpufreq.*|cpuidle.*|workqueue.*|highres|spectre*|pti";

struct alias {
	UT_hash_handle hh;
	char *name, *alias;
};

struct tg_aliases {
	struct alias *table;
	unsigned int count;
};

struct redactor {
	struct tg_source source;
	struct tg_source *plain;
	struct tg_aliases *aliases;
	struct tg_recording *recording;
	/* The answers so far, by name id. */
	const struct tg_name **known;
	size_t known_count;
	struct tg_event *events;
	size_t capacity;
};

struct tg_aliases *tg_aliases_create(void)
{
	return tg_alloc(1, sizeof(struct tg_aliases));
}

static void release_alias(struct alias *entry)
{
	free(entry->name);
	free(entry->alias);
	free(entry);
}

void tg_aliases_destroy(struct tg_aliases *aliases)
{
	TG_HASH_RELEASE(aliases->table, release_alias);
	free(aliases);
}

static struct alias *find_alias(const struct tg_aliases *aliases, const char *name)
{
	struct alias *entry;

	HASH_FIND_STR(aliases->table, name, entry);
	return entry;
}

/* Numbers go by first appearance, so they tell nothing of the name. */
static const char *get_alias(struct tg_aliases *aliases, const char *name, bool keep)
{
	struct alias *entry = find_alias(aliases, name);

	if (!entry) {
		entry = tg_alloc(1, sizeof(*entry));
		entry->name = tg_strdup(name);
		HASH_ADD_KEYPTR(hh, aliases->table, entry->name, strlen(name), entry);
	}
	while (keep || !entry->alias || find_alias(aliases, entry->alias)) {
		if (entry->alias && strcmp(entry->alias, name) == 0)
			break;
		free(entry->alias);
		entry->alias = keep ? tg_strdup(name) : tg_format("task%u", ++aliases->count);
	}
	return entry->alias;
}

static const struct tg_name *alias_of(struct redactor *redactor, const struct tg_name *name)
{
	if (!name)
		return NULL;
	while (redactor->known_count <= name->id)
		*tg_append(redactor->known, redactor->known_count) = NULL;
	if (!redactor->known[name->id]) {
		bool is_kernel =
			tg_comm_class(name) != TG_COMM_USER || strcmp(name->text, "<idle>") == 0;

		redactor->known[name->id] =
			tg_names_get(redactor->source.names,
				     get_alias(redactor->aliases, name->text, is_kernel));
	}
	return redactor->known[name->id];
}

static void redact_event(struct redactor *redactor, struct tg_event *event)
{
	if (event->type >= TG_EVENT_LOST)
		return;
	if (event->type != TG_EVENT_STACK) {
		event->text = NULL;
		event->text_length = 0;
	}
	event->comm = alias_of(redactor, event->comm);
	if (event->type == TG_EVENT_SWITCH) {
		event->sched_switch.prev_comm = alias_of(redactor, event->sched_switch.prev_comm);
		event->sched_switch.next_comm = alias_of(redactor, event->sched_switch.next_comm);
	} else if (event->type >= TG_EVENT_WAKING && event->type <= TG_EVENT_SETPRIO) {
		event->task.comm = alias_of(redactor, event->task.comm);
	} else if (event->type == TG_EVENT_PAST && event->activity.type == TG_ACT_THREAD) {
		event->activity.name = alias_of(redactor, event->activity.name);
	}
}

/* Warnings quote lines and name files. */
static void copy_input(struct redactor *redactor)
{
	static char *warnings[] = {
		"Part of the input is damaged or doubtful; without --redact, this says how."
	};
	struct tg_input *input = &redactor->source.input;

	*input = redactor->plain->input;
	input->latency.comm = alias_of(redactor, input->latency.comm);
	input->recording = redactor->recording;
	if (redactor->recording)
		input->kernel_release = redactor->recording->kernel_release;
	input->warnings = warnings;
	input->warning_count = input->warning_count > 0;
}

static struct tg_error *redactor_next(struct tg_source *source, struct tg_batch *batch)
{
	struct redactor *redactor = (struct redactor *)source;

	TG_TRY(redactor->plain->next(redactor->plain, batch));
	if (batch->count > redactor->capacity) {
		redactor->capacity = batch->count;
		redactor->events =
			tg_realloc(redactor->events, batch->count, sizeof(*batch->events));
	}
	for (size_t i = 0; i < batch->count; i++) {
		redactor->events[i] = batch->events[i];
		redact_event(redactor, &redactor->events[i]);
	}
	batch->events = redactor->events;
	copy_input(redactor);
	return NULL;
}

static struct tg_error *redactor_rewind(struct tg_source *source)
{
	struct redactor *redactor = (struct redactor *)source;

	return redactor->plain->rewind(redactor->plain);
}

static void redactor_destroy(struct tg_source *source)
{
	struct redactor *redactor = (struct redactor *)source;

	tg_source_destroy(redactor->plain);
	tg_recording_destroy(redactor->recording);
	free(redactor->known);
	free(redactor->events);
	free(redactor);
}

/* Takes over the replacement. A string that was NULL stays so. */
static void replace(char **text, char *replacement)
{
	free(*text ? *text : replacement);
	*text = *text ? replacement : NULL;
}

/* Returns the end of the parameter, which may have spaces between quotes. */
static const char *add_parameter(char **line, const char *start)
{
	const char *end = start;

	for (bool quoted = false; *end && (quoted || *end != ' '); end++)
		quoted ^= *end == '"';

	TG_FREE char *name = tg_strndup(start, (size_t)(end - start));
	char *value = name;

	strsep(&value, "=");
	if (strpbrk(name, "/\\\":@")) {
		tg_concat(line, REDACTED);
	} else if (!value) {
		tg_concat(line, "%s", name);
	} else {
		bool is_small_number = !value[strspn(value, NUMERIC)] && strlen(value) <= 4;

		tg_concat(line, "%s=%s", name,
			  is_small_number || tg_matches(harmless_parameters, name) ? value :
										     REDACTED);
	}
	return end;
}

static char *redact_boot_line(const char *rest)
{
	char *line = tg_strdup("");

	/* What follows "--" is init's. */
	while (*(rest += strspn(rest, " ")) && strncmp(rest, "-- ", 3) != 0) {
		tg_concat(&line, "%s", *line ? " " : "");
		rest = add_parameter(&line, rest);
	}
	return line;
}

/* A kernel's release may be named after the machine. A short name would match by chance. */
static void remove_host(char **text, const char *host)
{
	size_t length = host ? strcspn(host, ".") : 0;
	char *clean = NULL;
	const char *rest = *text;

	if (!rest || length < 4)
		return;
	for (const char *at; (at = memmem(rest, strlen(rest), host, length)); rest = at + length)
		tg_concat(&clean, "%.*sHOST", (int)(at - rest), rest);
	tg_concat(&clean, "%s", rest);
	replace(text, clean);
}

static char *redact_invocation(const struct tg_recording *recording)
{
	struct tg_cpuset cpus = {};

	for (size_t i = 0; i < recording->cpu_count; i++)
		tg_cpuset_add(&cpus, recording->cpus[i].cpu);

	TG_FREE char *list = tg_cpuset_format_list(&cpus);

	return tg_format("tracegap record -c %s ...%s", list,
			 recording->command ? " -- PROGRAM" : "");
}

static void redact_recording(struct redactor *redactor, struct tg_recording *recording)
{
	replace(&recording->boot_line, redact_boot_line(recording->boot_line ?: ""));
	remove_host(&recording->boot_line, recording->host);
	remove_host(&recording->kernel_release, recording->host);
	replace(&recording->host, NULL);
	replace(&recording->invocation, redact_invocation(recording));
	replace(&recording->command, tg_strdup("PROGRAM"));
	replace(&recording->user, tg_strdup("USER"));
	replace(&recording->functions_refusal, tg_strdup("the function tracer was not available"));
	for (size_t i = 0; i < recording->cpu_count; i++) {
		char **comm = &recording->cpus[i].comm;
		const struct tg_name *name = tg_names_get(redactor->source.names, *comm);

		if (name)
			replace(comm, tg_strdup(alias_of(redactor, name)->text));
	}
	for (size_t i = 0; i < recording->check_count; i++) {
		replace(&recording->checks[i].found, NULL);
		replace(&recording->checks[i].fix, NULL);
	}
	replace(&recording->cgroup, tg_strdup("/CGROUP"));
	for (size_t i = 0; i < recording->cgroup_count; i++) {
		replace(&recording->cgroups[i].path, tg_format("/CGROUP%zu", i + 1));
		replace(&recording->cgroups[i].quota_path, tg_format("/CGROUP%zu", i + 1));
		replace(&recording->cgroups[i].words, NULL);
	}
	while (recording->mapping_count) {
		free(recording->mappings[--recording->mapping_count].path);
		free(recording->mappings[recording->mapping_count].build_id);
	}
}

struct tg_source *tg_redact(struct tg_source *source, const struct tg_analysis *analysis,
			    struct tg_aliases *aliases)
{
	struct redactor *redactor = tg_alloc(1, sizeof(*redactor));

	*redactor = (struct redactor){
		.source = { redactor_next, redactor_rewind, redactor_destroy, source->names },
		.plain = source,
		.aliases = aliases,
	};
	for (size_t i = 0; i < analysis->result_count; i++)
		if (analysis->results[i].comm)
			get_alias(aliases, analysis->results[i].comm->text, true);
	if (source->input.recording) {
		redactor->recording = tg_recording_copy(source->input.recording);
		redact_recording(redactor, redactor->recording);
	}
	copy_input(redactor);
	return &redactor->source;
}
