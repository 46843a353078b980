// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/cures/cure.h"

#include <string.h>

#include "core/cpuset.h"
#include "core/escape.h"
#include "core/pattern.h"
#include "model/audit.h"
#include "model/boot.h"
#include "model/shell.h"
#include "reports/cures/rules.h"

#define MAX_PIDS 12
#define DEBUGFS "/sys/kernel/debug"

const struct tg_cure_group *const tg_cure_groups[] = {
	&tg_tick_cures,	    &tg_scheduler_cures,
	&tg_memory_cures,   &tg_system_cures,
	&tg_program_cures,  &tg_delay_cures,
	&tg_guest_cures,    &tg_general_cures,
	&tg_hardware_cures, NULL,
};

/* A cause, and what the trace tells of the machine. */
struct scene {
	const struct tg_analysis *analysis;
	const struct tg_result *result;
	const struct tg_cause *cause;
	const struct tg_wait *wait; /* if that is what the cause stands for */
	int cpu; /* where it struck */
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

static unsigned int wait_circumstances(const struct tg_wait *wait)
{
	unsigned int found = wait->inversion ? TG_IF_INVERSION : 0;

	if (!wait->link_count)
		return found;
	if (wait->chain[0].held)
		found |= TG_IF_HELD;
	if (wait->chain[0].doing == TG_DOING_WAITING)
		found |= TG_IF_WAKER_SLEPT;
	if (wait->chain[0].doing == TG_DOING_PREEMPTED)
		found |= TG_IF_WAKER_PREEMPTED;
	return found;
}

static bool is_there_to_move(const struct tg_task_share *task, const struct scene *scene)
{
	bool ended_with_command = task->in_program && scene->recording->command;

	return tg_is_real_pid(task->pid) && task->pid != scene->result->pid && !task->has_exited &&
	       !ended_with_command;
}

static bool is_movable(const struct scene *scene)
{
	const struct tg_cause *cause = scene->cause;

	return (cause->kind == TG_KIND_TASK || cause->kind == TG_KIND_TIMER_DELAY) &&
	       cause->name != scene->result->comm &&
	       !tg_matches(TG_PER_CPU_NAMES "|kworker/*|irq/*", tg_name_text(cause->name));
}

static bool has_exited(const struct tg_cause *cause)
{
	for (size_t i = 0; i < cause->task_count; i++) {
		if (!cause->tasks[i].has_exited)
			return false;
	}
	return cause->task_count > 0;
}

static unsigned int find_circumstances(const struct scene *scene)
{
	const struct tg_result *result = scene->result;
	unsigned int found = tick_circumstance(scene);

	if (result->cpu == 0 && found != TG_IF_TICKLESS)
		found |= TG_IF_BOOT_CPU;
	if (result->cpu_count > 1)
		found |= TG_IF_UNPINNED;
	if (result->functions && !result->has_irq_events)
		found |= TG_IF_ONLY_FUNCTIONS;
	/* Asked for each of many causes, this would take quadratic time. */
	if (scene->cause->kind == TG_KIND_TICK &&
	    (has_cause(result, TG_KIND_TASK, "*") || has_cause(result, TG_KIND_WORK, "*")))
		found |= TG_IF_SHARED;
	if (scene->cause->in_program)
		found |= TG_IF_KIN;
	if (is_movable(scene))
		found |= TG_IF_MOVABLE;
	if (has_exited(scene->cause))
		found |= TG_IF_EXITED;
	return scene->wait ? found | wait_circumstances(scene->wait) : found;
}

/* The timer of a sleeper on a tickless CPU usually fires on another. */
static int find_cpu(const struct tg_result *result, const struct tg_cause *cause)
{
	const struct tg_wakeups *wakeups = &result->wakeups;

	if (cause->kind == TG_KIND_TIMER_DELAY && wakeups->listed &&
	    wakeups->longest->waker.known && wakeups->longest->waker.direct.cpu >= 0)
		return wakeups->longest->waker.direct.cpu;
	return result->cpu;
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
	       (!rule->whys || rule->whys >> scene->cause->why & 1) &&
	       (!rule->waits || (scene->wait && rule->waits >> scene->wait->type & 1)) &&
	       !(rule->circumstances & ~scene->circumstances) &&
	       (!rule->names || tg_matches(rule->names, tg_name_text(scene->cause->name))) &&
	       (!rule->senders || sender_matches(rule->senders, scene->cause)) &&
	       (!rule->dependency || tg_matches(rule->dependency, dependency));
}

/* Without an audit, the CPUs that surely exist are CPU 0 and those that the trace shows. */
static struct tg_cpuset find_housekeeping(const struct scene *scene)
{
	const struct tg_analysis *analysis = scene->analysis;
	const char *list = scene->recording->housekeeping;
	struct tg_cpuset cpus;
	TG_AUTO(tg_error) *error = tg_cpuset_parse_list(list ? list : "", &cpus);

	if (error || tg_cpuset_count(&cpus) == tg_cpuset_has(&cpus, scene->cpu)) {
		cpus = (struct tg_cpuset){};
		tg_cpuset_add(&cpus, 0);
		for (size_t i = 0; i < analysis->cpu_count; i++) {
			if (analysis->cpus[i].cpu >= 0 &&
			    analysis->cpus[i].edges < TG_EDGES_CONTEXT_TRACKING)
				tg_cpuset_add(&cpus, analysis->cpus[i].cpu);
		}
	}
	if (scene->cpu >= 0)
		tg_cpuset_remove(&cpus, scene->cpu);
	return cpus;
}

/* A path with text from the trace in it, as one word that cannot leave its folder. Or NULL. */
static char *quote_path(const char *path)
{
	return tg_matches("..|../*|*/..|*/../*", path) ? NULL : tg_escape_shell(path);
}

/* The thread of an interrupt is named for its number. A handler has a folder in its interrupt's. */
static char *find_irq_folder(const struct tg_cause *cause)
{
	const char *name = tg_name_text(cause->name);

	if (cause->kind == TG_KIND_TASK && tg_matches("irq/[0-9]*", name))
		return tg_format("%ld", strtol(name + strlen("irq/"), NULL, 10));
	if (!name || tg_matches("|.|..|*/*", name))
		return NULL;

	TG_FREE char *word = tg_escape_shell(name);

	return tg_format("*/%s/..", word);
}

static char *find_quota_file(const struct scene *scene)
{
	const struct tg_recorded_cgroup *cgroup =
		tg_recording_cgroup(scene->recording, scene->result->pid);

	if (!cgroup || !tg_matches("/*", cgroup->quota_path))
		return NULL;

	TG_FREE char *path = tg_format("/sys/fs/cgroup%s/cpu.max", cgroup->quota_path);

	return quote_path(path);
}

/* NULL if the trace does not tell. */
static char *find_value(const char *key, const struct scene *scene)
{
	if (tg_matches("cpu|cpus", key))
		return scene->cpu < 0 ? NULL : tg_format("%d", scene->cpu);
	if (strcmp(key, "irq") == 0)
		return find_irq_folder(scene->cause);
	if (strcmp(key, "quota") == 0)
		return find_quota_file(scene);

	struct tg_cpuset others = find_housekeeping(scene);

	if (scene->cpu < 0 || !tg_cpuset_count(&others))
		return NULL;
	return strcmp(key, "mask") == 0 ? tg_cpuset_format_mask(&others) :
					  tg_cpuset_format_list(&others);
}

struct wording {
	const struct scene *scene;
	const char *boot;
	bool *has_gap;
};

static char *placeholder_value(const char *key, const void *context)
{
	const struct wording *wording = context;

	if (strcmp(key, "boot") == 0)
		return tg_boot_change(wording->scene->recording->boot_line, wording->boot);
	if (strcmp(key, "pid") == 0)
		return tg_strdup("{pid}");

	char *value = find_value(key, wording->scene);

	*wording->has_gap |= !value;
	return value ? value : tg_strdup("N");
}

static char *expand(const char *template, const char *boot, const struct scene *scene)
{
	return tg_expand(template, placeholder_value,
			 &(struct wording){ scene, boot, &(bool){ false } });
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

static char *for_each_task(const char *command, const struct scene *scene)
{
	const struct tg_cause *cause = scene->cause;
	int pids[MAX_PIDS];
	size_t count = 0;
	char *lines = NULL;

	for (size_t i = 0; i < cause->task_count && count < MAX_PIDS; i++) {
		if (is_there_to_move(&cause->tasks[i], scene))
			pids[count++] = cause->tasks[i].pid;
	}
	tg_shell_for_each(&lines, command, pids, count);
	return lines;
}

static char *fill_command(const char *template, const struct scene *scene)
{
	bool has_gap = false;
	TG_FREE char *command =
		tg_expand(template, placeholder_value, &(struct wording){ scene, NULL, &has_gap });

	if (has_gap)
		return NULL;
	return strstr(template, "{pid}") ? for_each_task(command, scene) : tg_take(command);
}

static char *change_setting(const struct tg_setting *setting, const struct scene *scene)
{
	struct tg_cpuset cpus = {}, others = find_housekeeping(scene);
	const char *path = tg_setting_switch(setting);
	char *lines = NULL;

	if (scene->cpu >= 0)
		tg_cpuset_add(&cpus, scene->cpu);
	else if (tg_matches("*{cpu}*", path) || tg_matches("{*}", setting->value))
		return NULL;
	if (tg_matches("{*}", setting->value) && !tg_cpuset_count(&others))
		return NULL;
	if (tg_matches(DEBUGFS "/*", path) && !check_is(scene, setting->id, TG_STATUS_WARN))
		tg_shell_add(&lines,
			     "grep -q debugfs /proc/mounts || mount -t debugfs none " DEBUGFS);
	tg_shell_change(&lines, setting, &cpus, &others);
	return lines;
}

static bool applies(const struct tg_remedy *remedy, const struct scene *scene)
{
	unsigned int circumstances = scene->circumstances;

	if (check_is(scene, remedy->check, TG_STATUS_WARN))
		circumstances |= TG_IF_WARNED;
	return !(remedy->circumstances & ~circumstances) &&
	       (!scene->kernel || scene->kernel >= remedy->since) &&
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

struct tg_remedy tg_rule_remedy(const struct tg_cure_rule *rule, size_t index)
{
	const struct tg_setting *setting = tg_setting_find(rule->setting);
	struct tg_remedy remedy = rule->remedies[index];

	if (remedy.changes_setting) {
		remedy.text = remedy.text ? remedy.text : setting->change;
		remedy.risk = setting->risk;
		remedy.boot = setting->boot;
		remedy.check = setting->id;
	}
	return remedy;
}

static char *find_risk(const struct tg_remedy *remedy, const struct tg_cure_rule *rule,
		       const struct scene *scene, const char *command)
{
	char *risk = NULL;

	/* The risk of a pid is only in the command. */
	if (remedy->risk && (command || !tg_matches("*{pid}*", remedy->command)))
		risk = tg_strdup(remedy->risk);
	if (command && remedy->changes_setting && !scene->recording->housekeeping &&
	    tg_matches("{*}", tg_setting_find(rule->setting)->value))
		tg_concat(&risk, "%sit also leaves out each CPU that the trace does not show",
			  risk ? "; " : "");
	return risk;
}

/* The first remedy that is left to try, after a word on the last that is already in force. */
static void advise(const struct tg_cure_rule *rule, const struct scene *scene, struct tg_cure *cure)
{
	TG_FREE char *preface = tg_strdup("");

	for (size_t i = 0; i < TG_REMEDIES && tg_is_remedy(&rule->remedies[i]); i++) {
		struct tg_remedy remedy = tg_rule_remedy(rule, i);
		TG_FREE char *boot = remedy.boot ? expand(remedy.boot, NULL, scene) : NULL;

		if (!applies(&remedy, scene))
			continue;
		if (in_force(&remedy, boot, scene)) {
			free(preface);
			preface = remedy.already ? tg_format("%s; ", remedy.already) :
						   tg_format("%s is already set; ", boot);
			continue;
		}
		if (scene->cpu == 0 && tg_matches("isolcpus=*", boot)) {
			if (remedy.command)
				continue;
			cure->text = tg_strdup("pin the program to a CPU other than 0, which no "
					       "boot line sets apart");
			return;
		}

		TG_FREE char *text = expand(remedy.text, boot, scene);

		cure->text = tg_format("%s%s", preface, text);
		if (remedy.command)
			cure->command = fill_command(remedy.command, scene);
		else if (remedy.changes_setting)
			cure->command = change_setting(tg_setting_find(rule->setting), scene);
		cure->risk = find_risk(&remedy, rule, scene, cure->command);
		if (tg_matches("*{pid}*", remedy.command))
			cure->setting = "other-tasks";
		return;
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

static bool find_cure(struct scene scene, struct tg_cure *ret)
{
	static const struct tg_recording no_recording;
	const struct tg_input *input = scene.analysis->input;

	scene.recording = input->recording ? input->recording : &no_recording;
	scene.arch = scene.analysis->arch ? scene.analysis->arch : input->arch;
	scene.kernel = tg_kernel_version(input->kernel_release);
	scene.cpu = find_cpu(scene.result, scene.cause);
	scene.circumstances = find_circumstances(&scene);

	const struct tg_cure_rule *rule = find_rule(&scene);

	*ret = (struct tg_cure){};
	if (!rule)
		return false;
	*ret = (struct tg_cure){ rule->id, rule->title, rule->explanation, rule->setting,
				 .cost = rule->cost };
	advise(rule, &scene, ret);
	return ret->text != NULL;
}

bool tg_cure_find(const struct tg_analysis *analysis, const struct tg_result *result,
		  const struct tg_cause *cause, struct tg_cure *ret)
{
	return find_cure((struct scene){ analysis, result, cause }, ret);
}

bool tg_cure_find_wait(const struct tg_analysis *analysis, const struct tg_result *result,
		       const struct tg_wait *wait, struct tg_cure *ret)
{
	const struct tg_cause cause = { TG_KIND_WAIT, .name = wait->name };

	return find_cure((struct scene){ analysis, result, &cause, wait }, ret);
}

bool tg_cure_find_lead(const struct tg_analysis *analysis, const struct tg_result *result,
		       struct tg_cure *ret)
{
	*ret = (struct tg_cure){};
	if (result->lead.wait)
		return tg_cure_find_wait(analysis, result, result->lead.wait, ret);
	return result->lead.cause && tg_cure_find(analysis, result, result->lead.cause, ret);
}

void tg_cure_deinit(struct tg_cure *cure)
{
	free(tg_take(cure->text));
	free(tg_take(cure->command));
	free(tg_take(cure->risk));
}
