// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/tune-losses.h"

#include "reports/cures/cure.h"

static void add_loss(struct tg_losses *losses, const struct tg_result *result,
		     const struct tg_cause *cause)
{
	const struct tg_analysis *analysis = losses->study->analysis;
	struct tg_cure cure;

	tg_cure_find(analysis, result, cause, &cure);
	*tg_append(losses->losses, losses->count) = (struct tg_loss){
		cause,
		tg_setting_find(cure.setting),
		analysis->input->time_unit == TG_UNIT_NS ? cause->total : TG_UNKNOWN,
	};
	tg_cure_deinit(&cure);
}

struct tg_error *tg_losses_read(char *path, struct tg_losses **ret)
{
	TG_AUTO(tg_losses) *losses = tg_alloc(1, sizeof(*losses));
	struct tg_selection selection = TG_SELECTION_DEFAULT;

	selection.trace = (struct tg_trace_options){ .paths = &path, .path_count = 1 };
	selection.all_if_several = true;
	TG_TRY(tg_study_create(&selection, &losses->study));

	const struct tg_analysis *analysis = losses->study->analysis;

	for (const struct tg_result *result = analysis->results;
	     result < analysis->results + analysis->result_count; result++) {
		const struct tg_wakeups *wakeups = &result->wakeups;

		for (size_t i = 0; i < result->cause_count; i++) {
			if (tg_is_interruption(result->causes[i].kind, result->causes[i].name))
				add_loss(losses, result, &result->causes[i]);
		}
		/* The other parts of a wake-up are among the causes. */
		for (size_t i = 0; i < wakeups->cause_count; i++) {
			if (wakeups->causes[i].kind == TG_KIND_TIMER_DELAY)
				add_loss(losses, result, &wakeups->causes[i]);
		}
	}
	*ret = tg_take(losses);
	return NULL;
}

void tg_losses_destroy(struct tg_losses *losses)
{
	if (losses->study)
		tg_study_destroy(losses->study);
	free(losses->losses);
	free(losses);
}
