// SPDX-License-Identifier: GPL-2.0-or-later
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
	int operands;
	bool runs, gates, warms_up;
	bool selects_two; /* an option has a value for each side */
};

/* The keys from FIRST_KEY on, and -j, are passed on to each side. */
enum {
	OPTION_REDACT = 256,
	OPTION_FAIL_OVER,
	OPTION_RUN,
	OPTION_REPEAT,
	OPTION_WARMUP,
	FIRST_KEY = 512
};
enum { DEFAULT_ROUNDS = 30, DEFAULT_WARMUP = 1 };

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
	{ "fail-over", OPTION_FAIL_OVER, "P%", 0,
	  "Exit 1 for a regression of more than P %, and 3 if that is unclear" },
	{ "run", OPTION_RUN, NULL, 0, "A and B are commands: run them in pairs, in random order" },
	{ "repeat", OPTION_REPEAT, "N", 0, "With --run: N runs of each (30)" },
	{ "warmup", OPTION_WARMUP, "N", 0, "With --run: first N of each that do not count (1)" },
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

static void check_files(struct argp_state *state, const struct arguments *arguments)
{
	char *const *paths = arguments->options.paths;

	if (arguments->options.rounds || arguments->warms_up)
		argp_error(state, "--repeat and --warmup need --run");
	else if (arguments->operands > 2)
		argp_error(state, "give two files, not more");
	else if (arguments->operands < (arguments->selects_two ? 1 : 2))
		argp_error(state, "give two files: the normal run, then the slow one.\n"
				  "Or give one, and two of its tasks or windows, as in --pid A,B.");
	else if (paths[1] && strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
		argp_error(state, "only one of the two can be standard input");
}

static void check_commands(struct argp_state *state, struct arguments *arguments)
{
	if (arguments->operands != 2)
		argp_error(state,
			   "--run: give two commands, each in quotes: './old -n 9' './new -n 9'");
	if (arguments->sides[0].count > 1 || arguments->sides[1].count > 1)
		argp_error(
			state,
			"--run makes no trace to select from; to pin the commands, run tracegap under taskset");
	if (!arguments->options.rounds)
		arguments->options.rounds = DEFAULT_ROUNDS;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->options.output;
		return 0;
	case OPTION_REDACT:
		arguments->options.redact = true;
		return 0;
	case OPTION_FAIL_OVER:
		arguments->gates = true;
		arguments->options.limit = tg_option_share(state, "--fail-over", arg);
		return 0;
	case OPTION_RUN:
		arguments->runs = true;
		return 0;
	case OPTION_REPEAT:
		arguments->options.rounds =
			tg_option_integer(state, "--repeat", arg, 1, TG_MAX_RUNS);
		return 0;
	case OPTION_WARMUP:
		arguments->warms_up = true;
		arguments->options.warmup =
			tg_option_integer(state, "--warmup", arg, 0, TG_MAX_RUNS);
		return 0;
	case ARGP_KEY_ARGS:
		arguments->operands = state->argc - state->next;
		for (int side = 0; side < 2 && side < arguments->operands; side++)
			arguments->options.paths[side] = state->argv[state->next + side];
		return 0;
	case ARGP_KEY_END:
		if (arguments->runs)
			check_commands(state, arguments);
		else
			check_files(state, arguments);
		return 0;
	}
	for (const struct argp_option *option = options; option->name; option++) {
		if (option->key == key) {
			pass_on(arguments->sides, option->name, arg);
			arguments->selects_two |= key >= FIRST_KEY && strchr(arg, ',');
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

static int exit_status(const struct arguments *arguments, enum tg_judgement judgement)
{
	if (arguments->gates && judgement == TG_JUDGED_REGRESSION)
		return TG_EXIT_OVER;
	return arguments->gates && judgement == TG_JUDGED_UNCLEAR ? TG_EXIT_UNCLEAR : TG_EXIT_DONE;
}

int tg_compare_main(int argc, char **argv)
{
	static const struct argp_child children[] = { { &tg_output_argp }, {} };
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "A B\n--pid A,B FILE\n--run 'COMMAND A' 'COMMAND B'",
		.doc = "Explain why run B took longer than run A, and judge whether that is a regression or noise. "
		       "Each is a recording, a trace, the output of perf stat, or the JSON of record --repeat.\v"
		       "The options that select apply to both traces. For a value each, write "
		       "A's,B's; then one file will do.\n\n"
		       "Examples:\n"
		       "  tracegap compare run.fastest.dat run.slowest.dat\n"
		       "  tracegap compare --runtime 163.84ms,178.389ms good.txt bad.txt\n"
		       "  tracegap compare --region fastest,slowest tracegap.dat\n"
		       "  tracegap compare --fail-over 5% --run ./old ./new",
		.children = children,
	};
	struct arguments arguments = { .options = { .limit = TG_DEFAULT_LIMIT,
						    .warmup = DEFAULT_WARMUP } };
	enum tg_judgement judgement = TG_JUDGED_UNCLEAR;

	for (int side = 0; side < 2; side++)
		add_word(&arguments.sides[side], tg_strdup(argv[0]));
	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	for (int side = 0; side < 2; side++) {
		arguments.options.selections[side] = TG_SELECTION_DEFAULT;
		argp_parse(&tg_selection_argp, (int)arguments.sides[side].count,
			   arguments.sides[side].words, 0, NULL,
			   &arguments.options.selections[side]);
	}

	struct tg_error *error = tg_compare_command(&arguments.options, &judgement);

	for (int side = 0; side < 2; side++)
		release_words(&arguments.sides[side]);
	return error ? tg_fail(error, TG_EXIT_BAD_INPUT) : exit_status(&arguments, judgement);
}
