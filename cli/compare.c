#include "commands/compare.h"

#include <string.h>

#include "cli/output.h"
#include "cli/selection.h"

/* The selection flags of A or B, as a command line of their own. */
struct words {
	char **words;
	size_t count;
};

struct arguments {
	struct tg_compare_options options;
	struct words sides[2];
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

static void add_word(struct words *side, char *word)
{
	*tg_append(side->words, side->count) = word;
}

/* "X" is for both; in "X,Y", X is for A and Y for B, and either may be empty. */
static void pass_on(struct words sides[2], const char *option, const char *value)
{
	const char *comma = strchr(value, ',');
	int length = comma ? (int)(comma - value) : (int)strlen(value);

	if (length || !comma)
		add_word(&sides[0], tg_format("--%s=%.*s", option, length, value));
	if (!comma || comma[1])
		add_word(&sides[1], tg_format("--%s=%s", option, comma ? comma + 1 : value));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	char **paths = arguments->options.paths;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->options.output;
		return 0;
	case OPTION_REDACT:
		arguments->options.redact = true;
		return 0;
	case ARGP_KEY_ARG:
		if (state->arg_num >= 2)
			argp_error(state, "give two files, not more");
		else
			paths[state->arg_num] = arg;
		return 0;
	case ARGP_KEY_END:
		if (!paths[1])
			argp_error(state, "give two files: the normal run, then the slow one");
		else if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
			argp_error(state, "only one of the two can be standard input");
		return 0;
	}
	for (const struct argp_option *option = options; option->name; option++) {
		if (option->key == key) {
			pass_on(arguments->sides, option->name, arg);
			return 0;
		}
	}
	return ARGP_ERR_UNKNOWN;
}

static void release_words(struct words *side)
{
	for (size_t i = 0; i < side->count; i++)
		free(side->words[i]);
	free(side->words);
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
		add_word(&arguments.sides[side], tg_strdup(argv[0]));
	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	for (int side = 0; side < 2; side++) {
		arguments.options.selections[side] = TG_SELECTION_DEFAULT;
		argp_parse(&tg_selection_argp, (int)arguments.sides[side].count,
			   arguments.sides[side].words, 0, NULL,
			   &arguments.options.selections[side]);
	}

	struct tg_error *error = tg_compare_command(&arguments.options);

	for (int side = 0; side < 2; side++)
		release_words(&arguments.sides[side]);
	return error ? tg_fail(error, TG_EXIT_BAD_INPUT) : TG_EXIT_DONE;
}
