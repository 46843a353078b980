// SPDX-License-Identifier: GPL-2.0-or-later
/* The order of the steps, forward and back. */
#include "capture/tune/tuner.h"

#include <string.h>
#include <unistd.h>

#include "capture/host/starvation.h"

#define EXAMPLES 3

/*
 * Files come first, since a partition hides what the workqueue mask was. What lets a real-time
 * task starve a CPU comes last and is undone first, since other writes would wait for that CPU.
 */
enum phase { PHASE_FILES, PHASE_TASKS, PHASE_REAL_TIME, PHASES };

struct tg_error *tg_tuner_create(const struct tg_tune_request *request, bool to_write,
				 struct tg_tuner **ret)
{
	TG_AUTO(tg_tuner) *tuner = tg_alloc(1, sizeof(*tuner));
	const char *sysroot = request->sysroot ? request->sysroot : "/";

	tuner->request = request;
	tuner->root = realpath(sysroot, NULL);
	if (!tuner->root)
		return tg_error_errno("%s", sysroot);
	if (strcmp(tuner->root, "/") == 0)
		*tuner->root = '\0';
	if (!tg_sysroot_list(tuner->root, TG_CPU_DIR "/online", &tuner->online))
		return tg_error_errno("%s" TG_CPU_DIR "/online", tuner->root);
	if (to_write && !*tuner->root && geteuid() != 0)
		return tg_error(TG_ERR_HOST,
				"only root can change these settings: run it with sudo");
	TG_TRY(tg_journal_open(tuner->root, to_write, &tuner->journal));
	*ret = tg_take(tuner);
	return NULL;
}

void tg_tuner_destroy(struct tg_tuner *tuner)
{
	if (tuner->journal)
		tg_journal_destroy(tuner->journal);
	if (tuner->audit)
		tg_audit_destroy(tuner->audit);
	free(tuner->root);
	free(tuner);
}

bool tg_tuner_has_changes(const struct tg_tuner *tuner)
{
	return tuner->journal->count > 0;
}

void tg_step_fail(struct tg_tune_step *step, struct tg_error *error)
{
	if (!error)
		return;
	step->status = TG_STEP_FAILED;
	tg_step_note(step, "%s", error->message);
	tg_error_destroy(error);
}

void tg_examples_add(struct tg_examples *examples, const char *format, ...)
{
	va_list args;

	if (examples->count++ >= EXAMPLES)
		return;
	va_start(args, format);
	TG_FREE char *example = tg_vformat(format, args);
	va_end(args);
	tg_concat(&examples->text, "%s%s", examples->text ? ", " : "", example);
}

void tg_examples_note(struct tg_examples *examples, struct tg_tune_step *step, const char *lead)
{
	if (examples->count > EXAMPLES)
		tg_concat(&examples->text, " and %zu more", examples->count - EXAMPLES);
	if (examples->count)
		tg_step_note(step, "%s: %s", lead, examples->text);
	free(examples->text);
}

static enum phase phase_of(const struct tg_setting *setting)
{
	if (tg_matches("rt-throttling|fair-server", setting->id))
		return PHASE_REAL_TIME;
	return setting->method == TG_BY_TASKS ? PHASE_TASKS : PHASE_FILES;
}

static bool would_hang(const struct tg_tuner *tuner, struct tg_tune_step *step)
{
	if (!step->setting->waits || *tuner->root)
		return false;

	struct tg_cpuset starved = tg_starved_cpus();
	TG_FREE char *list = tg_cpuset_format_list(&starved);

	if (*list)
		tg_step_note(step, "a real-time task starves CPU %s, so this write would hang",
			     list);
	return *list;
}

static bool may_apply(const struct tg_tuner *tuner, struct tg_tune_step *step)
{
	if (step->setting->risk && !tuner->request->risky)
		tg_step_note(step, "needs --risky");
	else if (step->setting->method == TG_BY_TASKS && *tuner->root)
		tg_step_note(step, "a saved machine has no tasks to move");
	else
		return !would_hang(tuner, step);
	return false;
}

static struct tg_error *begin_run(struct tg_tuner *tuner, const struct tg_tuning *tuning)
{
	TG_FREE char *cpus = tg_cpuset_format_list(&tuning->cpus);

	return tg_journal_append(tuner->journal,
				 &(struct tg_entry){ TG_ENTRY_RUN, .cpus = cpus,
						     .boot_add = tuning->boot_add,
						     .boot_remove = tuning->boot_remove });
}

struct tg_error *tg_tuner_apply(struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	bool has_begun = false;

	for (size_t i = 0; i < PHASES * tg_setting_count; i++) {
		const struct tg_setting *setting = &tg_settings[i % tg_setting_count];
		struct tg_tune_step *step = tg_tuning_find(tuning, setting);

		if (!step || phase_of(setting) != i / tg_setting_count ||
		    step->status != TG_STEP_PLANNED || setting->method == TG_BY_REBOOT)
			continue;
		step->status = may_apply(tuner, step) ? TG_STEP_APPLIED : TG_STEP_SKIPPED;
		if (step->status == TG_STEP_SKIPPED)
			continue;
		if (!has_begun)
			TG_TRY(begin_run(tuner, tuning));
		has_begun = true;
		if (setting->method == TG_BY_TASKS)
			tg_tasks_apply(tuner, tuning, step);
		else
			tg_files_apply(tuner, tuning, step);
	}
	return NULL;
}

static void undo_run(const struct tg_tuner *tuner, const struct tg_journal_run *run,
		     struct tg_tuning *tuning)
{
	const struct tg_setting *last = NULL;
	bool is_blocked = false;

	for (const struct tg_entry *entry = run->end - 1; entry > run->begin; entry--) {
		const struct tg_setting *setting = tg_setting_find(entry->step);
		struct tg_tune_step *step = tg_tuning_add(tuning, setting);

		if (step->status == TG_STEP_PLANNED)
			step->status = TG_STEP_UNDONE;
		if (setting != last) {
			is_blocked = would_hang(tuner, step);
			if (setting->method == TG_BY_TASKS && !*tuner->root)
				tg_tasks_undo(tuner, run, step);
		}
		last = setting;
		if (is_blocked)
			step->status = TG_STEP_FAILED;
		else if (entry->type == TG_ENTRY_FILE)
			tg_file_undo(tuner, run, entry, step);
	}
}

struct tg_error *tg_tuner_undo(struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	for (struct tg_journal_run run = {}; tg_journal_previous(tuner->journal, &run);)
		tg_cpuset_or(&tuning->cpus, &run.cpus);
	for (struct tg_journal_run run = {}; tg_journal_previous(tuner->journal, &run);)
		undo_run(tuner, &run, tuning);
	if (!tg_tuner_has_changes(tuner))
		return NULL;
	if (!tg_tuning_count(tuning, TG_STEP_FAILED))
		return tg_journal_clear(tuner->journal);
	tg_tuning_warn(tuning, "the old values stay in %s, so --undo can be run again",
		       tuner->journal->path);
	return NULL;
}
