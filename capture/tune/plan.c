// SPDX-License-Identifier: GPL-2.0-or-later
/* From doctor's findings, or a trace's causes, to steps. */
#include <string.h>

#include "capture/doctor/audit.h"
#include "capture/tune/tuner.h"
#include "core/time.h"

/* These checks are about recording, and not about noise. */
#define FOR_TRACING "tracing|function-tracer|kernel-symbols"

static const struct rival {
	const char *name, *habit;
} rivals[] = {
	{ "irqbalance", "move interrupts back within seconds" },
	{ "tuned", "write its own values back" },
	{ "power-profiles-", "change the governor and turbo again" },
};

const struct tg_finding *tg_tuner_finding(const struct tg_tuner *tuner,
					  const struct tg_setting *setting)
{
	const struct tg_finding *finding = tuner->audit->findings;

	while (finding->id != setting->id)
		finding++;
	return finding;
}

struct tg_cpuset tg_narrowed(const struct tg_tuning *tuning, struct tg_cpuset mask)
{
	struct tg_cpuset usable;

	tg_cpuset_subtract(&mask, &tuning->cpus);
	usable = mask;
	tg_cpuset_and(&usable, &tuning->housekeeping);
	return tg_cpuset_count(&usable) ? mask : tuning->housekeeping;
}

/* Earlier runs have taken CPUs too, which an audit sees only if they are in a partition. */
static struct tg_error *choose_cpus(const struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	TG_FREE char *list = tg_cpuset_format_list(&tuner->audit->cpus);

	tuning->cpus = tuner->audit->cpus;
	tuning->housekeeping = tuner->audit->housekeeping;
	tg_cpuset_subtract(&tuning->housekeeping, &tuning->cpus);
	for (struct tg_journal_run run = {}; tg_journal_previous(tuner->journal, &run);)
		tg_cpuset_subtract(&tuning->housekeeping, &run.cpus);
	if (!tg_cpuset_count(&tuning->housekeeping))
		return tg_error(
			TG_ERR_USAGE,
			"tuning CPU %s would leave no housekeeping CPU for the system's work; "
			"choose fewer%s",
			list, tuner->journal->count ? ", or undo the earlier tuning" : "");
	return NULL;
}

static void skip(struct tg_tune_step *step, const char *reason)
{
	step->status = TG_STEP_SKIPPED;
	tg_step_note(step, "%s", reason);
}

/* Returns whether the step would change anything. */
static bool plan_step(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
		      struct tg_tune_step *step)
{
	const struct tg_finding *finding = tg_tuner_finding(tuner, step->setting);

	switch (step->setting->method) {
	case TG_BY_TASKS:
		return tg_tasks_plan(tuner, tuning, step);
	case TG_BY_IRQS:
		return tg_files_plan(tuner, tuning, step);
	case TG_BY_FILE:
		return finding->status == TG_STATUS_WARN && finding->path &&
		       tg_files_plan(tuner, tuning, step);
	case TG_BY_REBOOT:
		if (!finding->curable)
			return false;
		free(step->what);
		step->what = tg_strdup(finding->fix);
		tg_step_show(step, NULL, finding->wish);
		return true;
	default:
		return false;
	}
}

static void add_step(const struct tg_tuner *tuner, struct tg_tuning *tuning,
		     const struct tg_setting *setting, int64_t gain)
{
	const struct tg_finding *finding = tg_tuner_finding(tuner, setting);

	if (tuner->request->only && !tg_matches(tuner->request->only, setting->id))
		return;

	struct tg_tune_step *step = tg_tuning_add(tuning, setting);

	step->gain = gain;
	if (plan_step(tuner, tuning, step))
		return;
	if (setting->method == TG_BY_HAND)
		skip(step, "tune leaves this to you; the report has the command");
	else if (!step->note)
		skip(step,
		     finding->status == TG_STATUS_WARN && !finding->curable ? finding->fix :
		     finding->status == TG_STATUS_WARN ? "there is nothing that tune could change" :
							 finding->found);
	step->status = TG_STEP_SKIPPED;
}

static void add_warned_steps(const struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	for (const struct tg_setting *setting = tg_settings;
	     setting < tg_settings + tg_setting_count; setting++) {
		if (tg_tuner_finding(tuner, setting)->status != TG_STATUS_WARN)
			continue;
		if (setting->method != TG_BY_HAND)
			add_step(tuner, tuning, setting, TG_UNKNOWN);
		else if (!tg_matches(FOR_TRACING, setting->id))
			tg_concat(&tuning->by_hand, "%s%s", tuning->by_hand ? ", " : "",
				  setting->id);
	}
}

static int compare_gains(const void *a, const void *b)
{
	const struct tg_tune_step *x = a, *y = b;

	return x->gain != y->gain ? TG_COMPARE(y->gain, x->gain) :
				    TG_COMPARE(x->setting, y->setting);
}

/* What is in place passes its check, and would otherwise be missing from a profile. */
static void add_earlier_entry(struct tg_tuning *tuning, const struct tg_entry *entry)
{
	const struct tg_setting *setting = tg_setting_find(entry->step);
	struct tg_tune_step *step = tg_tuning_find(tuning, setting);

	if (entry->type == TG_ENTRY_PARTITION && !tuning->partition) {
		TG_FREE char *state = tg_sysroot_read("", "%s/cpuset.cpus.partition", entry->path);

		tuning->partition = state ? tg_strdup(entry->path) : NULL;
	}
	if (entry->type == TG_ENTRY_PARTITION || strcmp(entry->old, entry->new) == 0 ||
	    (step && step->status == TG_STEP_PLANNED))
		return;
	step = tg_tuning_add(tuning, setting);
	step->status = TG_STEP_APPLIED;
	step->is_earlier = true;

	TG_FREE char *old = tg_plain_value(entry->path, entry->old);

	tg_step_show(step, old, entry->new);
	if (entry->path)
		*tg_append(step->writes, step->write_count) =
			(struct tg_write){ tg_strdup(entry->path), tg_strdup(entry->old),
					   tg_strdup(entry->new) };
}

static char *copy(const char *text)
{
	return text ? tg_strdup(text) : NULL;
}

/* The boot line is that of the untuned machine, as a reboot ends the tuning. */
static void add_earlier_runs(const struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	const char *add = tuner->audit->boot_add, *remove = tuner->audit->boot_remove;

	for (struct tg_journal_run run = {}; tg_journal_previous(tuner->journal, &run);) {
		if (!tg_cpuset_equal(&run.cpus, &tuning->cpus)) {
			tg_tuning_warn(tuning, "CPU %s is tuned as well", run.begin->cpus);
			continue;
		}
		add = run.begin->boot_add;
		remove = run.begin->boot_remove;
		for (const struct tg_entry *entry = run.begin + 1; entry < run.end; entry++)
			add_earlier_entry(tuning, entry);
	}
	tuning->boot_add = copy(add);
	tuning->boot_remove = copy(remove);
}

static void warn_of_rivals(const struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	TG_AUTO(tg_live_tasks) *all = tg_live_tasks_read(tuner->root);

	for (const struct tg_live_task *task = all->tasks; task < all->tasks + all->count; task++) {
		for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
			if (task->pid == task->tgid && strcmp(task->name, rivals[i].name) == 0)
				tg_tuning_warn(tuning,
					       "%s (pid %d) runs, and may %s; stop it first",
					       task->name, task->pid, rivals[i].habit);
		}
	}
	if (!all->sees_kernel)
		tg_tuning_warn(tuning, "/proc does not show every task, as in a container");
}

struct tg_error *tg_tuner_plan(struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	const struct tg_tune_request *request = tuner->request;

	TG_TRY(tg_audit_machine(request->sysroot, request->cpus, &tuner->audit));
	TG_TRY(choose_cpus(tuner, tuning));
	for (size_t i = 0; i < request->gain_count; i++)
		add_step(tuner, tuning, request->gains[i].setting, request->gains[i].total);
	if (!request->from_trace)
		add_warned_steps(tuner, tuning);
	add_earlier_runs(tuner, tuning);
	tg_sort(tuning->steps, tuning->step_count, sizeof(*tuning->steps), compare_gains);
	warn_of_rivals(tuner, tuning);
	return NULL;
}
