// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/explain.h"

#include <unistd.h>

#include "cli/output.h"

enum { OPTION_LIST = 0x100, EXIT_NONE_KNOWN = 1 };

static const struct argp_option flags[] = {
	{ "list", OPTION_LIST, NULL, 0, "Print the names and ids that it knows, one to a line" },
	{},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct tg_explain_options *explain = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &explain->output;
		return 0;
	case OPTION_LIST:
		explain->lists = true;
		return 0;
	case ARGP_KEY_ARGS:
		explain->names = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		if (!explain->lists && isatty(STDIN_FILENO))
			tg_warn("paste the text, and end it with Ctrl-D");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = flags,
	.parser = parse_option,
	.args_doc = "[NAME...]",
	.doc = "Say what a kernel function, vector, thread, setting or cure id is, who sends it and how "
	       "to stop it. Without NAME, explain each known name in the text on stdin.\v"
	       "Examples:\n"
	       "  tracegap explain vmstat_update flush_tlb_func\n"
	       "  tracegap explain <mail.txt",
	.children = (const struct argp_child[]){ { &tg_output_argp }, {} },
};

int tg_explain_main(int argc, char **argv)
{
	struct tg_explain_options explain = {};
	bool knows_any = false;

	argp_parse(&argp, argc, argv, 0, NULL, &explain);

	struct tg_error *error = tg_explain_command(&explain, &knows_any);

	if (error)
		return tg_fail(error, TG_EXIT_BAD_INPUT);
	return knows_any ? TG_EXIT_DONE : EXIT_NONE_KNOWN;
}
