#include "analyzer/compare/compare.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/output.h"
#include "cli/selection.h"
#include "commands/writable.h"
#include "parsers/io/file.h"
#include "parsers/perfstat/perf-stat.h"
#include "reports/pages/compare.h"

/* One of A and B: its part of the command line, and what was read. */
struct input {
	char *path;
	/* A command line of selection flags. */
	char **words;
	size_t word_count;
	struct tg_file *file;
	struct tg_counters *counters;
	struct tg_study *study;
	struct tg_side side;
};

struct arguments {
	struct input inputs[2];
	struct tg_output output;
	struct tg_aliases *aliases; /* NULL without --redact */
};

/* Each key is an index into this list, past the printable ones. */
enum { OPTION_REDACT = 256, FIRST_KEY = 512 };

static const struct argp_option options[] = {
	{ "cpu", FIRST_KEY, "CPU", 0, "Look at this CPU" },
	{ "pid", FIRST_KEY + 1, "PID", 0, "Take this task as the target" },
	{ "comm", FIRST_KEY + 2, "NAME", 0, "Take the task of this name as the target" },
	{ "from", FIRST_KEY + 3, "TIME", 0, "Start the window here" },
	{ "to", FIRST_KEY + 4, "TIME", 0, "End the window here" },
	{ "runtime", FIRST_KEY + 5, "DURATION", 0, "Find the window that is this long" },
	{ "region", FIRST_KEY + 6, "REGION", 0, "Take this marked region as the window" },
	{ "clock-hz", FIRST_KEY + 7, "RATE", 0, "The rate of a trace that is stamped in ticks" },
	{ "arch", FIRST_KEY + 8, "ARCH", 0, "The architecture, for syscall numbers" },
	{ "redact", OPTION_REDACT, NULL, 0, "Hide file names and other tasks' names" },
	{ "jobs", 'j', "N", 0, "Read with N threads" },
	{},
};

static void add_word(struct input *input, char *word)
{
	*tg_append(input->words, input->word_count) = word;
}

/* "X" is for both; in "X,Y", X is for A and Y for B, and either may be empty. */
static void pass_on(struct input inputs[2], const char *option, const char *value)
{
	const char *comma = strchr(value, ',');
	int length = comma ? (int)(comma - value) : (int)strlen(value);

	if (length || !comma)
		add_word(&inputs[0], tg_format("--%s=%.*s", option, length, value));
	if (!comma || comma[1])
		add_word(&inputs[1], tg_format("--%s=%s", option, comma ? comma + 1 : value));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct input *inputs = arguments->inputs;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->output;
		return 0;
	case OPTION_REDACT:
		arguments->aliases = arguments->aliases ?: tg_aliases_create();
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num >= 2)
			argp_error(state, "give two files, not more");
		else
			inputs[state->arg_num].path = arg;
		return 0;
	case ARGP_KEY_END:
		if (!inputs[1].path)
			argp_error(state, "give two files: the normal run, then the slow one");
		else if (strcmp(inputs[0].path, "-") == 0 && strcmp(inputs[1].path, "-") == 0)
			argp_error(state, "only one of the two can be standard input");
		return 0;
	}
	for (const struct argp_option *option = options; option->name; option++) {
		if (option->key == key) {
			pass_on(inputs, option->name, arg);
			return 0;
		}
	}
	return ARGP_ERR_UNKNOWN;
}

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
	return NULL;
}

static struct tg_error *read_input(struct input *input, struct tg_aliases *aliases)
{
	struct tg_selection selection = TG_SELECTION_DEFAULT;

	selection.redact = aliases;
	selection.aliases = aliases;
	argp_parse(&tg_selection_argp, (int)input->word_count, input->words, 0, NULL, &selection);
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
	for (size_t i = 0; i < input->word_count; i++)
		free(input->words[i]);
	free(input->words);
	tg_study_cleanup(&input->study);
	tg_counters_cleanup(&input->counters);
	tg_file_cleanup(&input->file);
}

static struct tg_error *compare(struct arguments *arguments)
{
	TG_AUTO(tg_comparison) *comparison = NULL;

	for (int side = 0; side < 2; side++) {
		TG_TRY(tg_check_output(arguments->output.path, &arguments->inputs[side].path, 1));
		TG_TRY(read_input(&arguments->inputs[side], arguments->aliases));
		if (arguments->aliases)
			arguments->inputs[side].side.name = side ? "FILE2" : "FILE1";
	}
	TG_TRY(tg_compare(arguments->inputs[0].side, arguments->inputs[1].side, &comparison));

	TG_AUTO(tg_doc) *doc = tg_compare_build(comparison);

	return tg_output_write(&arguments->output, &doc, 1);
}

int tg_compare_main(int argc, char **argv)
{
	static const struct argp_child children[] = { { &tg_output_argp }, {} };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "A B",
		.doc = "Explain why run B took longer than run A. Each is a recording, a trace or "
		       "the output of perf stat.\v"
		       "The options that select apply to both traces. For a value each, write "
		       "A's,B's.\n\n"
		       "Examples:\n"
		       "  tracegap compare run.fastest.dat run.slowest.dat\n"
		       "  tracegap compare --runtime 163.84ms,178.389ms good.txt bad.txt",
		.children = children,
	};
	struct arguments arguments = {};

	for (int side = 0; side < 2; side++)
		add_word(&arguments.inputs[side], tg_strdup(argv[0]));
	argp_parse(&argp, argc, argv, 0, NULL, &arguments);

	struct tg_error *error = compare(&arguments);

	for (int side = 0; side < 2; side++)
		release_input(&arguments.inputs[side]);
	tg_aliases_cleanup(&arguments.aliases);
	return error ? tg_fail(error, TG_EXIT_BAD_INPUT) : TG_EXIT_DONE;
}
