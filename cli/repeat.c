// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/record.h"

#include "commands/repeat.h"

enum { OPTION_REPEAT = 256, OPTION_WARMUP, OPTION_UNTIL_SLOWER, OPTION_VARY };
enum { DEFAULT_PAIRS = 30 };

static void complete_options(struct argp_state *state, struct tg_repeat_options *options)
{
	if (options->factor && options->until_slower > 0)
		argp_error(state, "--vary needs all of its runs, so it excludes --until-slower");
	if (!options->count && options->factor)
		options->count = DEFAULT_PAIRS;
	if (!options->count && options->until_slower > 0)
		options->count = TG_MAX_RUNS;
	if (!options->count && options->warmup)
		argp_error(state, "--warmup needs --repeat");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_repeat_options *options = state->input;

	switch (key) {
	case OPTION_REPEAT:
		options->count = tg_option_integer(state, "--repeat", arg, 1, TG_MAX_RUNS);
		return 0;
	case OPTION_WARMUP:
		options->warmup = tg_option_integer(state, "--warmup", arg, 0, TG_MAX_RUNS);
		return 0;
	case OPTION_UNTIL_SLOWER:
		options->until_slower = tg_option_share(state, "--until-slower", arg);
		return 0;
	case OPTION_VARY:
		if (options->factor)
			argp_error(state, "--vary: change one factor at a time");
		tg_check_option(state, "--vary", tg_factor_find(arg, &options->factor));
		return 0;
	case ARGP_KEY_END:
		complete_options(state, options);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option argp_options[] = {
	{ "repeat", OPTION_REPEAT, "N", 0,
	  "Run COMMAND N times; keep the fastest and the slowest" },
	{ "warmup", OPTION_WARMUP, "N", 0, "First run it N times without counting them" },
	{ "until-slower", OPTION_UNTIL_SLOWER, "P%", 0,
	  "Stop at the first run that is P % slower than the fastest so far" },
	{ "vary", OPTION_VARY, "FACTOR", 0,
	  "Pair each run with one that changes aslr, env-size or store-bypass" },
	{},
};

const struct argp tg_repeat_argp = { .options = argp_options, .parser = parse_option };
