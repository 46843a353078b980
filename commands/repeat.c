// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/repeat.h"

#include <string.h>
#include <unistd.h>

#include "analyzer/compare/compare.h"
#include "capture/ftrace/datfile.h"
#include "capture/host/coin.h"
#include "commands/messages.h"
#include "commands/study.h"
#include "commands/writable.h"
#include "core/escape.h"
#include "reports/pages/series.h"

enum file { FASTEST, SLOWEST, CURRENT, FILES };

struct loop {
	const struct tg_repeat *repeat;
	struct tg_session *session;
	struct tg_instruments *instruments;
	char *paths[FILES];
	struct tg_series *series;
	bool stopped;
	int status;
};

static char *insert_before_extension(const char *path, const char *word)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	if (!dot || dot == name)
		return tg_format("%s.%s", path, word);
	return tg_format("%.*s.%s%s", (int)(dot - path), path, word, dot);
}

bool tg_repeat_keeps(const char *path, const char *other)
{
	TG_FREE char *fastest = insert_before_extension(path, "fastest");
	TG_FREE char *slowest = insert_before_extension(path, "slowest");

	return tg_is_same_path(other, fastest) || tg_is_same_path(other, slowest);
}

static struct tg_error *study_file(char *path, struct tg_aliases *aliases, struct tg_study **ret)
{
	struct tg_selection selection = TG_SELECTION_DEFAULT;

	selection.redact = aliases;
	selection.aliases = aliases;
	selection.trace.paths = &path;
	selection.trace.path_count = 1;
	return tg_study_create(&selection, ret);
}

/* A run that failed or was cut short would pass for a fast one, so it ends the series. */
static struct tg_error *run_once(struct loop *loop)
{
	const struct tg_repeat *repeat = loop->repeat;
	struct tg_run run = {};
	struct tg_error *error = tg_run(loop->session, repeat->run, &run);

	if (run.child && run.child->exec_error)
		tg_warn("%s", run.child->exec_error->message);
	loop->status = tg_run_finish(&run);
	if (run.stop_signal)
		loop->status = 128 + run.stop_signal;
	loop->stopped = loop->status != 0;
	if (error || !loop->stopped || run.stop_signal || !run.recorded)
		return error;

	tg_show_progress(1);
	TG_TRY(tg_session_save(loop->session, repeat->path));
	tg_warn("COMMAND ended with status %d, so that run does not count and was the last; its "
		"trace is %s",
		loop->status, repeat->path);
	return NULL;
}

static struct tg_error *keep_if_extreme(struct loop *loop)
{
	const struct tg_series *series = loop->series;
	size_t last = series->count - 1;

	if (last != series->fastest && last != series->slowest)
		return NULL;
	if (last == 0)
		TG_TRY(tg_session_save(loop->session, loop->paths[SLOWEST]));

	const char *kept = loop->paths[last == series->fastest ? FASTEST : SLOWEST];

	if (rename(loop->paths[CURRENT], kept) != 0)
		return tg_error_errno("cannot create %s", kept);
	return NULL;
}

static struct tg_error *measure(struct loop *loop, bool varied)
{
	TG_AUTO(tg_study) *study = NULL;

	TG_TRY(tg_session_save(loop->session, loop->paths[CURRENT]));
	TG_TRY(study_file(loop->paths[CURRENT], NULL, &study));

	struct tg_side side = tg_side_of(loop->paths[CURRENT], study->analysis, true);

	if (!side.result->timed)
		return tg_error(TG_ERR_USAGE, "COMMAND left no sign in the trace of run %zu",
				loop->series->count + 1);
	tg_series_add(loop->series, &side, varied);
	return keep_if_extreme(loop);
}

static bool is_slow_enough(const struct tg_series *series, double share)
{
	return share > 0 &&
	       series->times[series->count - 1] >= series->times[series->fastest] * (1 + share);
}

static struct tg_error *run_all(struct loop *loop)
{
	const struct tg_repeat_options *options = &loop->repeat->options;
	int64_t total = options->count * (options->factor ? 2 : 1);
	struct tg_coin coin = tg_coin_new();
	bool varied = false;

	loop->series->trial.seed = coin.seed;
	for (int64_t i = -options->warmup; i < total; i++) {
		if (i >= 0 && options->factor)
			varied = i % 2 ? !varied : tg_coin_toss(&coin);
		tg_instruments_vary(loop->instruments, options->factor, varied,
				    i < 0 ? 0 : (size_t)i / 2);
		tg_show_progress((double)(options->warmup + i) / (double)(options->warmup + total));
		TG_TRY(run_once(loop));
		if (loop->stopped)
			return NULL;
		if (i < 0)
			continue;
		TG_TRY(measure(loop, varied));
		if (is_slow_enough(loop->series, options->until_slower))
			return NULL;
	}
	tg_show_progress(1);
	if (options->until_slower > 0)
		tg_warn("no run was %g %% slower than the fastest before it",
			options->until_slower * 100);
	return NULL;
}

struct tg_error *tg_repeat_run(const struct tg_repeat *repeat, struct tg_session *session,
			       struct tg_instruments *instruments, int *status,
			       struct tg_series **ret)
{
	const struct tg_factor *factor = repeat->options.factor;

	if (factor && factor->check)
		TG_TRY(factor->check());

	TG_AUTO(tg_series) *series = tg_series_create(factor);
	TG_FREE char *fastest = insert_before_extension(repeat->path, "fastest");
	TG_FREE char *slowest = insert_before_extension(repeat->path, "slowest");
	/* A fixed name, so that the next series takes over what a killed one left. */
	TG_FREE char *current = tg_format("%s.tracegap-current", repeat->path);
	struct loop loop = { repeat, session, instruments, { fastest, slowest, current }, series };

	TG_TRY(tg_datfile_check_path(fastest));
	TG_TRY(tg_datfile_check_path(slowest));

	struct tg_error *error = run_all(&loop);

	tg_show_progress(1);
	unlink(current);
	*status = loop.status;
	if (!error)
		*ret = tg_take(series);
	return error;
}

struct tg_error *tg_repeat_describe(const struct tg_repeat *repeat, struct tg_series *series,
				    struct tg_doc **ret)
{
	TG_FREE char *fastest_path = insert_before_extension(repeat->path, "fastest");
	TG_FREE char *slowest_path = insert_before_extension(repeat->path, "slowest");
	TG_FREE char *command = repeat->redact ? tg_strdup("PROGRAM") :
						 tg_escape_command(repeat->run->command.argv);
	TG_AUTO(tg_aliases) *aliases = repeat->redact ? tg_aliases_create() : NULL;
	TG_AUTO(tg_study) *fastest = NULL;
	TG_AUTO(tg_study) *slowest = NULL;
	TG_AUTO(tg_comparison) *comparison = NULL;

	tg_series_sum_up(series);
	TG_TRY(study_file(fastest_path, aliases, &fastest));
	TG_TRY(study_file(slowest_path, aliases, &slowest));
	TG_TRY(tg_compare(tg_side_of(aliases ? "FILE1" : fastest_path, fastest->analysis, true),
			  tg_side_of(aliases ? "FILE2" : slowest_path, slowest->analysis, true),
			  &comparison));
	*ret = tg_series_build(series, comparison, command);
	return NULL;
}
