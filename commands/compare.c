#include "commands/compare.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/compare/compare.h"
#include "commands/writable.h"
#include "parsers/io/file.h"
#include "parsers/perfstat/perf-stat.h"
#include "reports/pages/compare.h"

/* One of A and B, and what was read of it. */
struct input {
	char *path;
	struct tg_file *file;
	struct tg_counters *counters;
	struct tg_study *study;
	struct tg_side side;
};

static struct tg_error *read_trace(struct input *input, struct tg_selection *selection)
{
	struct stat status;
	/* A pipe cannot be read twice, but its copy can. */
	bool is_pipe = strcmp(input->path, "-") == 0 || stat(input->path, &status) != 0 ||
		       !S_ISREG(status.st_mode);
	TG_FREE char *path =
		is_pipe ? tg_format("/proc/self/fd/%d", input->file->fd) : tg_strdup(input->path);

	selection->trace.paths = &path;
	selection->trace.path_count = 1;
	TG_TRY(tg_study_create(selection, &input->study));
	input->side = tg_side_of(input->file->name, input->study->analysis,
				 !tg_selection_is_narrowed(selection));
	if (selection->query.pid != TG_NO_PID || selection->query.comm)
		tg_side_narrow_to_task(&input->side);
	return NULL;
}

static struct tg_error *read_input(struct input *input, struct tg_selection selection,
				   struct tg_aliases *aliases)
{
	selection.redact = aliases;
	selection.aliases = aliases;
	TG_TRY(tg_file_open(input->path, &input->file));
	TG_TRY(tg_perf_stat_read(input->file, &input->counters));
	if (!input->counters)
		return read_trace(input, &selection);
	if (tg_selection_is_narrowed(&selection))
		return tg_error(TG_ERR_USAGE,
				"%s is perf stat's output, which has no window to choose",
				input->file->name);
	input->side = (struct tg_side){ .name = input->file->name, .counters = input->counters };
	return NULL;
}

static void release_input(struct input *input)
{
	tg_study_cleanup(&input->study);
	tg_counters_cleanup(&input->counters);
	tg_file_cleanup(&input->file);
}

static struct tg_error *compare(const struct tg_compare_options *options, struct input inputs[2],
				struct tg_aliases *aliases)
{
	TG_AUTO(tg_comparison) *comparison = NULL;

	TG_TRY(tg_check_output(options->output.path, options->paths, 2));
	for (int side = 0; side < 2; side++) {
		TG_TRY(read_input(&inputs[side], options->selections[side], aliases));
		if (aliases)
			inputs[side].side.name = side ? "FILE2" : "FILE1";
	}
	TG_TRY(tg_compare(inputs[0].side, inputs[1].side, &comparison));

	TG_AUTO(tg_doc) *doc = tg_compare_build(comparison);

	return tg_output_write(&options->output, &doc, 1);
}

struct tg_error *tg_compare_command(const struct tg_compare_options *options)
{
	TG_AUTO(tg_aliases) *aliases = options->redact ? tg_aliases_create() : NULL;
	struct input inputs[2] = { { options->paths[0] }, { options->paths[1] } };
	struct tg_error *error = compare(options, inputs, aliases);

	for (int side = 0; side < 2; side++)
		release_input(&inputs[side]);
	return error;
}
