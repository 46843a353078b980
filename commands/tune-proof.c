// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/tune-proof.h"

#include <fcntl.h>
#include <unistd.h>

#include "analyzer/compare/proof.h"
#include "commands/messages.h"
#include "commands/record.h"
#include "commands/tune-losses.h"

struct prover {
	const struct tg_tune_options *options;
	struct tg_tuning *tuning;
	struct tg_trial *trial;
	char *path; /* of the latest recording */
	int *status;
};

/* Our standard output is the proof alone, so COMMAND's goes to standard error. */
static struct tg_error *record(const struct prover *prover)
{
	struct tg_record_options options = TG_RECORD_DEFAULT;
	int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);

	options.path = prover->path;
	options.arguments = prover->options->command.argv;
	options.tracee.session.cpus = prover->tuning->cpus;
	/* The function tracer would lengthen what is being measured. */
	options.tracee.session.functions = false;
	options.tracee.run.command = prover->options->command;
	dup2(STDERR_FILENO, STDOUT_FILENO);

	struct tg_error *error = tg_record_capture(&options, prover->status);

	dup2(out, STDOUT_FILENO);
	close(out);
	return error;
}

static struct tg_error *measure(const struct prover *prover, enum tg_trial_side side)
{
	size_t runs = prover->options->runs;

	for (size_t run = 0; run < runs && !*prover->status; run++) {
		TG_AUTO(tg_losses) *losses = NULL;

		tg_warn("recording run %zu of %zu %s the tuning", run + 1, runs,
			side == TG_TRIAL_BEFORE ? "without" : "with");
		TG_TRY(record(prover));
		if (*prover->status)
			break;
		TG_TRY(tg_losses_read(prover->path, &losses));
		tg_trial_add_run(prover->trial, side, run, losses->study->analysis);
		for (const struct tg_loss *loss = losses->losses;
		     loss < losses->losses + losses->count; loss++)
			tg_trial_add_cause(prover->trial, side, run, loss->cause, loss->setting);
	}
	return NULL;
}

/* An applied step is undone, unless the undo has something else to say of it. */
static struct tg_error *undo(struct tg_tuner *tuner, struct tg_tuning *tuning)
{
	TG_AUTO(tg_tuning) *undone = tg_alloc(1, sizeof(*undone));
	struct tg_error *error = tg_tuner_undo(tuner, undone);

	for (size_t i = 0; i < tuning->step_count; i++) {
		struct tg_tune_step *step = &tuning->steps[i];
		const struct tg_tune_step *back = tg_tuning_find(undone, step->setting);

		if (step->status == TG_STEP_APPLIED)
			step->status = back ? back->status : TG_STEP_UNDONE;
		if (back && back->note)
			tg_step_note(step, "on undoing: %s", back->note);
	}
	for (size_t i = 0; i < undone->warning_count; i++)
		tg_tuning_warn(tuning, "%s", undone->warnings[i]);
	free(tg_take(tuning->partition));
	return error;
}

static struct tg_error *run_trial(const struct prover *prover, struct tg_tuner *tuner)
{
	TG_TRY(measure(prover, TG_TRIAL_BEFORE));
	if (*prover->status)
		return NULL;
	TG_TRY(tg_tuner_apply(tuner, prover->tuning));
	TG_TRY(measure(prover, TG_TRIAL_AFTER));
	if (!*prover->status)
		tg_trial_judge(prover->trial, prover->tuning);
	return NULL;
}

struct tg_error *tg_tune_prove(const struct tg_tune_options *options, struct tg_tuner *tuner,
			       struct tg_tuning *tuning, int *status)
{
	const char *parent = getenv("TMPDIR");
	TG_FREE char *folder =
		tg_format("%s/tracegap-tune-XXXXXX", parent && *parent ? parent : "/tmp");

	if (tg_tuner_has_changes(tuner))
		return tg_error(TG_ERR_USAGE, "the machine is tuned already, so there is no run "
					      "to compare with; run tracegap tune --undo first");
	if (!mkdtemp(folder))
		return tg_error_errno("%s", folder);

	TG_FREE char *path = tg_format("%s/run.dat", folder);
	TG_AUTO(tg_trial) *trial = tg_trial_create(options->runs);
	struct tg_error *error =
		run_trial(&(struct prover){ options, tuning, trial, path, status }, tuner);
	TG_AUTO(tg_error) *undo_error = undo(tuner, tuning);

	unlink(path);
	rmdir(folder);
	return error ? error : tg_take(undo_error);
}
