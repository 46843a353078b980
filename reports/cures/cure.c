#include "reports/cures/cure.h"

#include <ctype.h>
#include <string.h>

#include "core/cpuset.h"
#include "core/pattern.h"
#include "model/audit.h"
#include "model/boot.h"
#include "reports/cures/rules.h"

const struct tg_cure_group *const tg_cure_groups[] = {
	&tg_tick_cures,
	&tg_scheduler_cures,
	&tg_memory_cures,
	&tg_system_cures,
	&tg_program_cures,
	&tg_general_cures,
	NULL,
};

/* A cause, and what the trace tells of the machine. */
struct scene {
	const struct tg_result *result;
	const struct tg_cause *cause;
	const struct tg_recording *recording; /* all zero if there is none */
	const char *arch; /* or NULL */
	int kernel; /* or 0 */
	unsigned int circumstances;
};

static bool has_cause(const struct tg_result *result, enum tg_kind kind, const char *names)
{
	for (size_t i = 0; i < result->cause_count; i++) {
		if (result->causes[i].kind == kind &&
		    tg_matches(names, tg_name_text(result->causes[i].name)))
			return true;
	}
	return false;
}

/* Markers fire only on a nohz_full CPU, but a trace can lack them on one too. */
static unsigned int tick_circumstance(const struct scene *scene)
{
	for (size_t i = 0; i < scene->recording->cpu_count; i++) {
		if (scene->recording->cpus[i].cpu == scene->result->cpu)
			return scene->recording->cpus[i].nohz_full ? TG_IF_TICKLESS : TG_IF_TICKING;
	}
	return scene->result->edges >= TG_EDGES_CONTEXT_TRACKING ? TG_IF_TICKLESS : 0;
}

static unsigned int find_circumstances(const struct scene *scene)
{
	const struct tg_result *result = scene->result;
	unsigned int found = tick_circumstance(scene);

	if (result->cpu == 0 && found != TG_IF_TICKLESS)
		found |= TG_IF_BOOT_CPU;
	if (result->real_time)
		found |= TG_IF_REAL_TIME;
	if (result->deadline)
		found |= TG_IF_DEADLINE;
	if (result->functions && !result->has_irq_events)
		found |= TG_IF_ONLY_FUNCTIONS;
	if (scene->cause->outranked_target)
		found |= TG_IF_OUTRANKED;
	if (scene->kernel)
		found |= scene->kernel >= TG_KERNEL(6, 12) ? TG_IF_FAIR_SERVER :
							     TG_IF_NO_FAIR_SERVER;
	if (has_cause(result, TG_KIND_TASK, "*") || has_cause(result, TG_KIND_WORK, "*"))
		found |= TG_IF_SHARED;
	if (scene->cause->in_program || (result->comm && scene->cause->name == result->comm))
		found |= TG_IF_KIN;
	return found;
}

static bool actor_matches(const char *patterns, const struct tg_actor *actor)
{
	TG_FREE char *path = actor->path ? tg_strdup(actor->path->text) : NULL;

	for (char *rest = path; rest;) {
		if (tg_matches(patterns, strsep(&rest, " ")))
			return true;
	}
	return tg_matches(patterns, tg_name_text(actor->comm)) ||
	       tg_matches(patterns, tg_name_text(actor->within));
}

static bool sender_matches(const char *patterns, const struct tg_cause *cause)
{
	const struct tg_sender *sender = cause->sender_count ? &cause->senders[0].sender : NULL;

	return sender && sender->known &&
	       (actor_matches(patterns, &sender->direct) ||
		(sender->has_origin && actor_matches(patterns, &sender->origin)));
}

static bool rule_matches(const struct tg_cure_rule *rule, const struct scene *scene)
{
	const struct tg_result *result = scene->result;
	const char *dependency = result->tick_dependency_count ?
					 tg_name_text(result->tick_dependencies[0].name) :
					 NULL;

	return rule->kinds >> scene->cause->kind & 1 &&
	       !(rule->circumstances & ~scene->circumstances) &&
	       (!rule->names || tg_matches(rule->names, tg_name_text(scene->cause->name))) &&
	       (!rule->senders || sender_matches(rule->senders, scene->cause)) &&
	       (!rule->dependency || tg_matches(rule->dependency, dependency));
}

/* Without an audit, the lowest CPU that is no target is the one that surely exists. */
static void find_housekeeping(const struct scene *scene, struct tg_cpuset *cpus)
{
	const char *list = scene->recording->housekeeping;
	TG_AUTO(tg_error) *error = tg_cpuset_parse_list(list ? list : "", cpus);

	if (error)
		*cpus = (struct tg_cpuset){};
	tg_cpuset_remove(cpus, scene->result->cpu < 0 ? 0 : scene->result->cpu);
	if (!tg_cpuset_count(cpus))
		tg_cpuset_add(cpus, scene->result->cpu == 0);
}

/* A name comes from the trace and goes into a command: all that is not plain becomes a wildcard. */
static char *name_pattern(const struct tg_name *name, char wildcard)
{
	char *pattern = tg_strdup(name ? name->text : "NAME");

	for (char *c = pattern; *c; c++) {
		if (!isalnum((unsigned char)*c) && *c != '_' && (*c != '-' || c == pattern))
			*c = wildcard;
	}
	return pattern;
}

struct wording {
	const struct scene *scene;
	const char *boot;
};

static char *placeholder_value(const char *key, const void *context)
{
	const struct wording *wording = context;
	const struct scene *scene = wording->scene;
	struct tg_cpuset others;

	if (strcmp(key, "cpu") == 0)
		return scene->result->cpu < 0 ? tg_strdup("N") :
						tg_format("%d", scene->result->cpu);
	if (strcmp(key, "boot") == 0 && wording->boot)
		return tg_boot_change(scene->recording->boot_line, wording->boot);
	if (strcmp(key, "glob") == 0)
		return name_pattern(scene->cause->name, '?');
	if (strcmp(key, "regex") == 0)
		return name_pattern(scene->cause->name, '.');
	find_housekeeping(scene, &others);
	return strcmp(key, "mask") == 0 ? tg_cpuset_format_mask(&others) :
					  tg_cpuset_format_list(&others);
}

static char *expand(const char *template, const char *boot, const struct scene *scene)
{
	return tg_expand(template, placeholder_value, &(struct wording){ scene, boot });
}

static bool check_is(const struct scene *scene, const char *id, enum tg_status status)
{
	for (size_t i = 0; id && i < scene->recording->check_count; i++) {
		if (strcmp(scene->recording->checks[i].id, id) == 0)
			return strcmp(scene->recording->checks[i].status, tg_status_key(status)) ==
			       0;
	}
	return false;
}

static bool exists(const struct tg_remedy *remedy, const struct scene *scene)
{
	return (!scene->kernel || scene->kernel >= remedy->since) &&
	       (!remedy->x86 || !scene->arch || tg_matches("x86*|i?86", scene->arch));
}

static bool in_force(const struct tg_remedy *remedy, const char *boot, const struct scene *scene)
{
	/* A switch that the boot line sets may have been turned back since. */
	if (check_is(scene, remedy->check, TG_STATUS_WARN) && !strstr(remedy->text, "{boot}"))
		return false;
	return check_is(scene, remedy->check, TG_STATUS_OK) ||
	       (boot && tg_boot_gives(scene->recording->boot_line, boot)) ||
	       (remedy->with_nohz_full && scene->circumstances & TG_IF_TICKLESS);
}

/* The first remedy that is left to try, after a word on the last that is already in force. */
static char *advise(const struct tg_cure_rule *rule, const struct scene *scene)
{
	TG_FREE char *preface = tg_strdup("");

	for (const struct tg_remedy *remedy = rule->remedies;; remedy++) {
		TG_FREE char *boot = remedy->boot ? expand(remedy->boot, NULL, scene) : NULL;

		if (!exists(remedy, scene))
			continue;
		if (boot && scene->result->cpu == 0 && tg_matches("isolcpus=*", boot) &&
		    tg_boot_isolates_tick(scene->recording->boot_line))
			return tg_strdup(
				"pin the program to an isolated CPU; the boot line cannot set CPU 0 apart");
		if (!in_force(remedy, boot, scene)) {
			TG_FREE char *text = expand(remedy->text, boot, scene);

			return tg_format("%s%s", preface, text);
		}
		free(preface);
		preface = remedy->already ? tg_format("%s; ", remedy->already) :
					    tg_format("%s is already set; ", boot);
	}
}

static const struct tg_cure_rule *find_rule(const struct scene *scene)
{
	for (const struct tg_cure_group *const *group = tg_cure_groups; *group; group++) {
		for (size_t i = 0; i < (*group)->rule_count; i++) {
			if (rule_matches(&(*group)->rules[i], scene))
				return &(*group)->rules[i];
		}
	}
	return NULL;
}

bool tg_cure_find(const struct tg_analysis *analysis, const struct tg_result *result,
		  const struct tg_cause *cause, struct tg_cure *ret)
{
	static const struct tg_recording no_recording;
	const struct tg_input *input = analysis->input;
	struct scene scene = {
		.result = result,
		.cause = cause,
		.recording = input->recording ? input->recording : &no_recording,
		.arch = analysis->arch ? analysis->arch : input->arch,
		.kernel = tg_kernel_version(input->kernel_release),
	};

	scene.circumstances = find_circumstances(&scene);
	const struct tg_cure_rule *rule = find_rule(&scene);

	*ret = (struct tg_cure){};
	if (rule)
		*ret = (struct tg_cure){ rule->id, rule->title, rule->explanation,
					 advise(rule, &scene), rule->cost };
	return rule != NULL;
}

void tg_cure_deinit(struct tg_cure *cure)
{
	free(cure->text);
	cure->text = NULL;
}
