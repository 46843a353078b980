// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/compare.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/compare/compare.h"
#include "analyzer/compare/contrast.h"
#include "analyzer/compare/judge.h"
#include "capture/host/coin.h"
#include "capture/host/timed-run.h"
#include "commands/messages.h"
#include "commands/writable.h"
#include "parsers/io/file.h"
#include "parsers/perfstat/perf-stat.h"
#include "parsers/series.h"
#include "reports/pages/compare.h"
#include "reports/pages/contrast.h"

/* One of A and B, and what was read of it. */
struct input {
	char *path;
	struct tg_file *file;
	struct tg_counters *counters;
	struct tg_study *study;
	struct tg_side side;
	struct tg_run_set set; /* empty unless it is many runs */
};

static struct tg_error *rename_in(struct tg_error *error, const char *path, const char *name)
{
	TG_FREE char *old = error->message;
	size_t length = strlen(path);

	error->message = strncmp(old, path, length) == 0 ? tg_format("%s%s", name, old + length) :
							   tg_strdup(old);
	return error;
}

/* from has the file, and may be the input itself. */
static struct tg_error *read_trace(struct input *input, const struct input *from,
				   struct tg_selection selection, struct tg_aliases *aliases)
{
	struct stat status;
	/* A pipe cannot be read twice, but its copy can. */
	bool is_pipe = strcmp(from->path, "-") == 0 || stat(from->path, &status) != 0 ||
		       !S_ISREG(status.st_mode);
	TG_FREE char *path =
		is_pipe ? tg_format("/proc/self/fd/%d", from->file->fd) : tg_strdup(from->path);

	selection.redact = aliases;
	selection.aliases = aliases;
	selection.trace.paths = &path;
	selection.trace.path_count = 1;

	struct tg_error *error = tg_study_create(&selection, &input->study);

	if (error)
		return rename_in(error, path, from->file->name);
	input->side = tg_side_of(from->file->name, input->study->analysis,
				 !tg_selection_is_narrowed(&selection));
	if (selection.query.pid != TG_NO_PID || selection.query.comm)
		tg_side_narrow_to_task(&input->side);
	return NULL;
}

static struct tg_error *read_input(struct input *input, struct tg_selection selection,
				   struct tg_aliases *aliases)
{
	TG_TRY(tg_file_open(input->path, &input->file));
	TG_TRY(tg_series_read(input->file, &input->set));
	if (!input->set.count)
		TG_TRY(tg_perf_stat_read(input->file, &input->counters));
	if (!input->set.count && !input->counters)
		return read_trace(input, input, selection, aliases);
	if (tg_selection_is_narrowed(&selection))
		return tg_error(TG_ERR_USAGE, "%s is %s, which has no window to choose",
				input->file->name,
				input->counters ? "perf stat's output" : "a series");
	input->side = (struct tg_side){ .name = input->file->name, .counters = input->counters };
	return NULL;
}

static void release_input(struct input *input)
{
	free(input->set.runs);
	tg_study_cleanup(&input->study);
	tg_counters_cleanup(&input->counters);
	tg_file_cleanup(&input->file);
}

static struct tg_error *run_round(struct input inputs[2], int first, bool counts)
{
	for (int turn = 0; turn < 2; turn++) {
		struct input *input = &inputs[first ^ turn];
		struct tg_run_times times;

		TG_TRY(tg_time_command(input->path, &times));
		if (counts)
			*tg_append(input->set.runs, input->set.count) = times;
	}
	return NULL;
}

static struct tg_error *run_commands(const struct tg_compare_options *options,
				     struct input inputs[2], struct tg_coin coin)
{
	int64_t total = options->warmup + options->rounds;

	TG_TRY(tg_check_writable(options->output.path));
	for (int64_t i = 0; i < total; i++) {
		tg_show_progress((double)i / (double)total);
		TG_TRY(run_round(inputs, tg_coin_toss(&coin), i >= options->warmup));
	}
	for (int side = 0; side < 2; side++)
		inputs[side].side.name = inputs[side].path;
	return NULL;
}

static struct tg_error *read_files(const struct tg_compare_options *options, struct input inputs[2],
				   struct tg_aliases *aliases)
{
	TG_TRY(tg_check_output(options->output.path, options->paths, options->paths[1] ? 2 : 1));
	TG_TRY(read_input(&inputs[0], options->selections[0], aliases));
	if (options->paths[1]) {
		TG_TRY(read_input(&inputs[1], options->selections[1], aliases));
	} else if (inputs[0].study) {
		TG_TRY(read_trace(&inputs[1], &inputs[0], options->selections[1], aliases));
	} else {
		return tg_error(TG_ERR_USAGE, "%s is no trace, so it takes a second file",
				inputs[0].file->name);
	}
	if (!inputs[0].set.count != !inputs[1].set.count)
		return tg_error(TG_ERR_USAGE,
				"%s is a series, which can be compared only with another",
				inputs[!inputs[0].set.count].file->name);
	return NULL;
}

static struct tg_error *compare_runs(const struct tg_compare_options *options,
				     const struct input inputs[2], enum tg_judgement *judgement)
{
	TG_AUTO(tg_comparison) *comparison = NULL;

	TG_TRY(tg_compare(inputs[0].side, inputs[1].side, &comparison));
	tg_judge(comparison, options->limit);
	*judgement = comparison->judgement;

	TG_AUTO(tg_doc) *doc = tg_compare_build(comparison);

	return tg_output_write(&options->output, &doc, 1);
}

static struct tg_error *compare_sets(const struct tg_compare_options *options,
				     const struct input inputs[2], int64_t seed,
				     enum tg_judgement *judgement)
{
	struct tg_contrast contrast = { { inputs[0].side.name, inputs[1].side.name },
					{ inputs[0].set, inputs[1].set },
					seed,
					options->limit };

	tg_contrast_judge(&contrast);
	*judgement = contrast.judgement;

	TG_AUTO(tg_doc) *doc = tg_contrast_build(&contrast);

	return tg_output_write(&options->output, &doc, 1);
}

struct tg_error *tg_compare_command(const struct tg_compare_options *options,
				    enum tg_judgement *judgement)
{
	TG_AUTO(tg_aliases) *aliases = options->redact ? tg_aliases_create() : NULL;
	struct input inputs[2] = { { options->paths[0] }, { options->paths[1] } };
	struct tg_coin coin = tg_coin_new();
	struct tg_error *error = options->rounds ? run_commands(options, inputs, coin) :
						   read_files(options, inputs, aliases);

	tg_show_progress(1);
	for (int side = 0; options->redact && side < 2; side++)
		inputs[side].side.name = side ? "FILE2" : "FILE1";
	if (!error && inputs[0].set.count)
		error = compare_sets(options, inputs, options->rounds ? coin.seed : TG_UNKNOWN,
				     judgement);
	else if (!error)
		error = compare_runs(options, inputs, judgement);
	for (int side = 0; side < 2; side++)
		release_input(&inputs[side]);
	return error;
}
