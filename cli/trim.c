// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/trim.h"

#include <string.h>

#include "cli/selection.h"

enum { OPTION_MAX_SIZE = 256 };
/* The default is under 100 KB however one counts. The file is made in memory. */
enum { DEFAULT_KB = 97, MAX_KB = 1 << 20 };

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Write to FILE instead of stdout" },
	{ "max-size", OPTION_MAX_SIZE, "SIZE", 0, "The most to write, such as 500K or 2M (97K)" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_trim_options *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->selection;
		return 0;
	case 'o':
		arguments->path = strcmp(arg, "-") == 0 ? NULL : arg;
		return 0;
	case OPTION_MAX_SIZE: {
		int64_t kb = tg_option_kb(state, "--max-size", arg);

		if (kb > MAX_KB)
			argp_error(state, "--max-size: the most is 1G");
		arguments->limit = (size_t)kb << 10;
		return 0;
	}
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[FILE...]",
	.doc = "Cut the window out of a trace, as ftrace text that is small enough to attach and "
	       "holds no kernel address. report finds the same lead, causes and waits in it. If no "
	       "option selects a window and the whole is too large, it takes the part "
	       "around the lead."
	       "\vExamples:\n"
	       "  tracegap trim tracegap.dat -o small.txt\n"
	       "  tracegap trim --runtime 178.389ms tracegap.dat -o small.txt\n"
	       "  tracegap trim --redact --from 15.924 --to 15.953 trace.txt -o small.txt",
	.children = (const struct argp_child[]){ { &tg_selection_argp, 0, "Selection:", 1 }, {} },
};

int tg_trim_main(int argc, char **argv)
{
	struct tg_trim_options arguments = { TG_SELECTION_DEFAULT, .limit = DEFAULT_KB << 10 };

	/* As in report, where that can change the lead. */
	arguments.selection.query.compares_regions = true;
	argp_parse(&argp, argc, argv, 0, NULL, &arguments);

	struct tg_error *error = tg_trim_command(&arguments);

	return error ? tg_fail(error, TG_EXIT_BAD_INPUT) : TG_EXIT_DONE;
}
