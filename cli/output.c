// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/output.h"

#include <string.h>

enum { OPTION_FORMAT = 256 };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_output *output = state->input;

	switch (key) {
	case OPTION_FORMAT:
		tg_check_option(state, "--format", tg_output_choose_format(output, arg));
		return 0;
	case 'v':
		output->verbose = true;
		return 0;
	case 'o':
		output->path = strcmp(arg, "-") == 0 ? NULL : arg;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option options[] = {
	{ "output", 'o', "FILE", 0, "Write to FILE instead of stdout" },
	{ "format", OPTION_FORMAT, "FORMAT", 0, "The format" },
	{ "verbose", 'v', NULL, 0, "Show everything, not just one screen" },
	{},
};

static char *filter_help(int key, const char *text, void *input)
{
	if (key == OPTION_FORMAT)
		return tg_output_list_formats(input);
	return text ? tg_strdup(text) : NULL;
}

const struct argp tg_output_argp = { options, parse_option, .help_filter = filter_help };
const struct argp tg_format_argp = { options + 1, parse_option, .help_filter = filter_help };
