// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/proof.h"

#include <math.h>
#include <string.h>

#include "analyzer/compare/statistics.h"

/* Less than this share of the larger figure, or less time than this, is taken for chance. */
#define CLEAR_SHARE 0.25
#define CLEAR_ELAPSED_SHARE 0.05
#define CLEAR_NS (50 * TG_US)

enum { DISTURBED, INTERRUPTIONS, LONGEST, ELAPSED, FIGURES };

/* A figure has one value for each run before, and then one for each run after. */
struct row {
	enum tg_kind kind;
	char *name;
	const struct tg_setting *setting;
	double *totals;
};

struct tg_trial {
	size_t runs;
	bool lossy;
	double *figures[FIGURES];
	double **by_setting;
	struct row *rows;
	size_t row_count;
};

static double *new_figure(const struct tg_trial *trial)
{
	return tg_alloc(TG_TRIAL_SIDES * trial->runs, sizeof(double));
}

struct tg_trial *tg_trial_create(size_t runs)
{
	struct tg_trial *trial = tg_alloc(1, sizeof(*trial));

	trial->runs = runs;
	for (size_t i = 0; i < FIGURES; i++)
		trial->figures[i] = new_figure(trial);
	trial->by_setting = tg_alloc(tg_setting_count, sizeof(double *));
	for (size_t i = 0; i < tg_setting_count; i++)
		trial->by_setting[i] = new_figure(trial);
	return trial;
}

void tg_trial_destroy(struct tg_trial *trial)
{
	for (size_t i = 0; i < FIGURES; i++)
		free(trial->figures[i]);
	for (size_t i = 0; i < tg_setting_count; i++)
		free(trial->by_setting[i]);
	for (size_t i = 0; i < trial->row_count; i++) {
		free(trial->rows[i].name);
		free(trial->rows[i].totals);
	}
	free(trial->by_setting);
	free(trial->rows);
	free(trial);
}

static double known(int64_t value)
{
	return value == TG_UNKNOWN ? 0 : (double)value;
}

void tg_trial_add_run(struct tg_trial *trial, enum tg_trial_side side, size_t run,
		      const struct tg_analysis *analysis)
{
	size_t at = side * trial->runs + run;

	trial->lossy |= analysis->lost_records > 0 || analysis->uncounted_loss;
	trial->figures[ELAPSED][at] = known(analysis->command_time);
	for (size_t i = 0; i < analysis->result_count; i++) {
		trial->figures[DISTURBED][at] += known(analysis->results[i].disturbed);
		trial->figures[INTERRUPTIONS][at] += known(analysis->results[i].interruption_count);
	}
}

static struct row *find_row(struct tg_trial *trial, const struct tg_cause *cause)
{
	const char *name = cause->name ? cause->name->text : "";

	for (struct row *row = trial->rows; row < trial->rows + trial->row_count; row++) {
		if (row->kind == cause->kind && strcmp(row->name, name) == 0)
			return row;
	}

	struct row *row = tg_append(trial->rows, trial->row_count);

	*row = (struct row){ cause->kind, tg_strdup(name), .totals = new_figure(trial) };
	return row;
}

void tg_trial_add_cause(struct tg_trial *trial, enum tg_trial_side side, size_t run,
			const struct tg_cause *cause, const struct tg_setting *setting)
{
	size_t at = side * trial->runs + run;
	struct row *row = find_row(trial, cause);

	row->setting = setting;
	row->totals[at] += known(cause->total);
	if (setting)
		trial->by_setting[setting - tg_settings][at] += known(cause->total);
	if (tg_is_interruption(cause->kind, cause->name))
		trial->figures[LONGEST][at] = fmax(trial->figures[LONGEST][at], known(cause->max));
}

/* A change counts if it is large, and no run of one side is as good as a run of the other. */
static struct tg_before_after judge(const struct tg_trial *trial, double *values, double share,
				    double least)
{
	struct tg_spread before = tg_spread_of(values, trial->runs);
	struct tg_spread after = tg_spread_of(values + trial->runs, trial->runs);
	struct tg_before_after figure = { llround(before.median), llround(after.median),
					  TG_PAYOFF_NONE };

	if (fabs(after.median - before.median) <
	    fmax(least, share * fmax(before.median, after.median)))
		return figure;
	if (after.max < before.min)
		figure.effect = TG_PAYOFF_BETTER;
	else if (after.min > before.max)
		figure.effect = TG_PAYOFF_WORSE;
	return figure;
}

static struct tg_before_after judge_time(const struct tg_trial *trial, double *values)
{
	return judge(trial, values, CLEAR_SHARE, CLEAR_NS);
}

static int compare_causes(const void *a, const void *b)
{
	const struct tg_proof_cause *x = a, *y = b;
	int order = TG_COMPARE(y->total.before + y->total.after, x->total.before + x->total.after);

	return order ? order : strcmp(x->name ? x->name : "", y->name ? y->name : "");
}

void tg_trial_judge(const struct tg_trial *trial, struct tg_tuning *tuning)
{
	struct tg_proof *proof = &tuning->proof;

	*proof = (struct tg_proof){
		.runs = trial->runs,
		.disturbed = judge_time(trial, trial->figures[DISTURBED]),
		.interruptions = judge(trial, trial->figures[INTERRUPTIONS], CLEAR_SHARE, 1),
		.max = judge_time(trial, trial->figures[LONGEST]),
		.elapsed = judge(trial, trial->figures[ELAPSED], CLEAR_ELAPSED_SHARE, CLEAR_NS),
		.lossy = trial->lossy,
	};
	for (const struct row *row = trial->rows; row < trial->rows + trial->row_count; row++) {
		struct tg_before_after total = judge_time(trial, row->totals);

		if (total.before || total.after)
			*tg_append(proof->causes, proof->cause_count) =
				(struct tg_proof_cause){ row->kind,
							 *row->name ? tg_strdup(row->name) : NULL,
							 row->setting, total };
	}
	tg_sort(proof->causes, proof->cause_count, sizeof(*proof->causes), compare_causes);

	for (struct tg_tune_step *step = tuning->steps; step < tuning->steps + tuning->step_count;
	     step++) {
		step->proof = judge_time(trial, trial->by_setting[step->setting - tg_settings]);
		/* A step that was not taken could still win what the others have left. */
		step->gain =
			step->status == TG_STEP_APPLIED ? step->proof.before : step->proof.after;
		if (step->status != TG_STEP_APPLIED)
			step->proof.effect = TG_PAYOFF_UNTESTED;
		else if (tg_step_sets_speed(step))
			step->proof = proof->elapsed;
	}
}
