// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/tuning.h"

#include "core/pattern.h"
#include "core/time.h"

const char *tg_step_status_key(enum tg_step_status status)
{
	static const char *const keys[] = { "planned", "applied", "undone", "skipped", "failed" };

	return keys[status];
}

const char *tg_payoff_key(enum tg_payoff effect)
{
	static const char *const keys[] = { NULL, "none", "better", "worse" };

	return keys[effect];
}

void tg_step_note(struct tg_tune_step *step, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	TG_FREE char *clause = tg_vformat(format, args);
	va_end(args);
	tg_concat(&step->note, "%s%s", step->note ? "; " : "", clause);
}

void tg_step_show(struct tg_tune_step *step, const char *old, const char *new)
{
	if (!step->new) {
		step->old = old ? tg_strdup(old) : NULL;
		step->new = tg_strdup(new);
	}
}

void tg_step_clear_writes(struct tg_tune_step *step)
{
	for (size_t i = 0; i < step->write_count; i++) {
		free(step->writes[i].path);
		free(step->writes[i].old);
		free(step->writes[i].new);
	}
	free(tg_take(step->writes));
	step->write_count = 0;
	free(tg_take(step->old));
	free(tg_take(step->new));
}

bool tg_step_sets_speed(const struct tg_tune_step *step)
{
	return tg_matches("governor|turbo", step->setting->id);
}

void tg_tuning_destroy(struct tg_tuning *tuning)
{
	for (size_t i = 0; i < tuning->step_count; i++) {
		tg_step_clear_writes(&tuning->steps[i]);
		free(tuning->steps[i].what);
		free(tuning->steps[i].note);
	}
	for (size_t i = 0; i < tuning->warning_count; i++)
		free(tuning->warnings[i]);
	for (size_t i = 0; i < tuning->proof.cause_count; i++)
		free(tuning->proof.causes[i].name);
	free(tuning->proof.causes);
	free(tuning->warnings);
	free(tuning->steps);
	free(tuning->partition);
	free(tuning->boot_add);
	free(tuning->boot_remove);
	free(tuning->by_hand);
	free(tuning);
}

struct tg_tune_step *tg_tuning_find(const struct tg_tuning *tuning,
				    const struct tg_setting *setting)
{
	for (size_t i = 0; i < tuning->step_count; i++) {
		if (tuning->steps[i].setting == setting)
			return &tuning->steps[i];
	}
	return NULL;
}

static char *describe(const char *key, const void *cpus)
{
	return tg_matches("boot", key) ? tg_strdup("a parameter") : tg_cpuset_format_list(cpus);
}

struct tg_tune_step *tg_tuning_add(struct tg_tuning *tuning, const struct tg_setting *setting)
{
	struct tg_tune_step *step = tg_tuning_find(tuning, setting);

	if (step)
		return step;
	step = tg_append(tuning->steps, tuning->step_count);
	step->setting = setting;
	step->what = tg_expand(setting->change, describe, &tuning->cpus);
	step->gain = TG_UNKNOWN;
	return step;
}

size_t tg_tuning_count(const struct tg_tuning *tuning, enum tg_step_status status)
{
	size_t count = 0;

	for (size_t i = 0; i < tuning->step_count; i++)
		count += tuning->steps[i].status == status;
	return count;
}

void tg_tuning_warn(struct tg_tuning *tuning, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*tg_append(tuning->warnings, tuning->warning_count) = tg_vformat(format, args);
	va_end(args);
}
