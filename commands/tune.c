// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/tune.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "capture/host/signals.h"
#include "commands/tune-losses.h"
#include "commands/tune-proof.h"
#include "commands/writable.h"
#include "reports/pages/tune.h"

/* A request, with what it points to. */
struct brief {
	struct tg_tune_request request;
	struct tg_losses *losses;
	struct tg_cpuset cpus;
	struct tg_gain *gains;
	struct tg_task_id *program, *culprits;
	char *only;
};

static void brief_deinit(struct brief *brief)
{
	if (brief->losses)
		tg_losses_destroy(brief->losses);
	free(brief->gains);
	free(brief->program);
	free(brief->culprits);
	free(brief->only);
}

static void add_gain(struct brief *brief, const struct tg_loss *loss)
{
	for (struct tg_gain *gain = brief->gains; gain < brief->gains + brief->request.gain_count;
	     gain++) {
		if (gain->setting != loss->setting)
			continue;
		if (loss->total != TG_UNKNOWN)
			gain->total =
				gain->total == TG_UNKNOWN ? loss->total : gain->total + loss->total;
		return;
	}
	*tg_append(brief->gains, brief->request.gain_count) =
		(struct tg_gain){ loss->setting, loss->total };
}

static void add_culprits(struct brief *brief, const struct tg_cause *cause)
{
	for (const struct tg_task_share *task = cause->tasks;
	     task < cause->tasks + cause->task_count; task++) {
		if (task->pid > 0 && task->comm && !task->in_program)
			*tg_append(brief->culprits, brief->request.culprit_count) =
				(struct tg_task_id){ task->pid, task->comm->text };
	}
}

/* By name, since it may have been started again. */
static void add_program(struct brief *brief, const struct tg_result *result)
{
	if (result->comm)
		*tg_append(brief->program, brief->request.program_count) =
			(struct tg_task_id){ .name = result->comm->text };
}

static struct tg_error *read_trace(struct brief *brief, char *path)
{
	TG_TRY(tg_losses_read(path, &brief->losses));

	const struct tg_analysis *analysis = brief->losses->study->analysis;
	bool has_cpus = tg_cpuset_count(&brief->cpus);

	for (size_t i = 0; i < brief->losses->count; i++) {
		if (brief->losses->losses[i].setting)
			add_gain(brief, &brief->losses->losses[i]);
		add_culprits(brief, brief->losses->losses[i].cause);
	}
	for (size_t i = 0; i < analysis->result_count; i++) {
		add_program(brief, &analysis->results[i]);
		if (!has_cpus && analysis->results[i].cpu >= 0)
			tg_cpuset_add(&brief->cpus, analysis->results[i].cpu);
	}
	/* The threads of another tool's trace may be all the machine's tasks. */
	for (size_t i = 0; i < analysis->thread_count; i++) {
		if (analysis->threads[i]->tgid > 0 &&
		    analysis->threads[i]->tgid == analysis->results->tgid)
			add_program(brief, analysis->threads[i]);
	}
	if (!tg_cpuset_count(&brief->cpus))
		return tg_error(TG_ERR_USAGE, "%s names no CPU; choose one with -c", path);
	return NULL;
}

/* "thp,vmstat" as patterns. */
static struct tg_error *read_only(struct brief *brief, const char *list)
{
	TG_FREE char *copy = tg_strdup(list);

	for (char *rest = copy; rest;) {
		const char *id = strsep(&rest, ",");
		const struct tg_setting *setting = tg_setting_find(id);

		if (!setting || setting->method == TG_BY_HAND)
			return tg_error(TG_ERR_USAGE,
					"--only: '%s' is not a step; the plan lists them", id);
		tg_concat(&brief->only, "%s%s", brief->only ? "|" : "", id);
	}
	return NULL;
}

static struct tg_error *write_brief(const struct tg_tune_options *options, struct brief *brief)
{
	struct tg_tune_request *request = &brief->request;

	brief->cpus = options->cpus;
	if (options->only)
		TG_TRY(read_only(brief, options->only));
	if (options->trace)
		TG_TRY(read_trace(brief, options->trace));
	if (options->pid && !options->sysroot && kill(options->pid, 0) < 0 && errno == ESRCH)
		return tg_error(TG_ERR_USAGE, "there is no process %d", options->pid);
	if (options->pid)
		*tg_append(brief->program, request->program_count) =
			(struct tg_task_id){ options->pid };

	request->sysroot = options->sysroot;
	request->cpus = tg_cpuset_count(&brief->cpus) ? &brief->cpus : NULL;
	request->only = brief->only;
	request->risky = options->risky;
	request->no_partition = options->no_partition;
	request->from_trace = options->trace != NULL;
	request->gains = brief->gains;
	request->program = brief->program;
	request->culprits = brief->culprits;
	request->knows_program = options->pid || options->action == TG_TUNE_PROVE;
	return NULL;
}

static void check_origin(const struct brief *brief, struct tg_tuning *tuning)
{
	const char *traced = brief->losses->study->analysis->input->kernel_release;
	struct utsname here;

	if (traced && !brief->request.sysroot && uname(&here) == 0 &&
	    strcmp(traced, here.release) != 0)
		tg_tuning_warn(tuning,
			       "the trace is from Linux %s and this machine runs %s, so its "
			       "causes may not be here",
			       traced, here.release);
}

static struct tg_error *act(const struct tg_tune_options *options, const struct brief *brief,
			    struct tg_tuning *tuning, int *status)
{
	TG_AUTO(tg_tuner) *tuner = NULL;

	TG_TRY(tg_tuner_create(&brief->request, false, &tuner));
	if (options->action == TG_TUNE_UNDO && !tg_tuner_has_changes(tuner) && geteuid() != 0)
		return NULL;
	if (options->action != TG_TUNE_PLAN) {
		tg_tuner_destroy(tg_take(tuner));
		TG_TRY(tg_tuner_create(&brief->request, true, &tuner));
		tg_signals_hold();
	}
	if (options->action == TG_TUNE_UNDO)
		return tg_tuner_undo(tuner, tuning);
	TG_TRY(tg_tuner_plan(tuner, tuning));
	if (brief->losses)
		check_origin(brief, tuning);
	if (options->action == TG_TUNE_PROVE)
		return tg_tune_prove(options, tuner, tuning, status);
	return options->action == TG_TUNE_APPLY ? tg_tuner_apply(tuner, tuning) : NULL;
}

struct tg_error *tg_tune_command(const struct tg_tune_options *options, int *status)
{
	__attribute__((cleanup(brief_deinit))) struct brief brief = {};
	TG_AUTO(tg_tuning) *tuning = tg_alloc(1, sizeof(*tuning));
	struct tg_output output = options->output;

	tuning->action = options->action;
	TG_TRY(tg_check_output(output.path, &options->trace, options->trace != NULL));
	TG_TRY(tg_check_output(options->profile, &options->trace, options->trace != NULL));
	TG_TRY(write_brief(options, &brief));
	TG_TRY(act(options, &brief, tuning, status));
	tg_signals_release();
	if (!*status && tg_tuning_count(tuning, TG_STEP_FAILED))
		*status = 1;
	if (options->profile) {
		TG_FREE char *profile = tg_tuned_profile(tuning, options->risky);

		TG_TRY(tg_replace_file(options->profile, profile, strlen(profile)));
	}

	TG_AUTO(tg_doc) *doc = tg_tune_build(tuning);

	/* A list of changes is no use with some left out, so it may run past one screen. */
	output.verbose = true;
	return tg_output_write(&output, &doc, 1);
}
