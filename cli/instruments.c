// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/instruments.h"
#include "cli/record.h"

enum { OPTION_NO_COUNTERS = 256 };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_instrument_options *options = state->input;

	switch (key) {
	case 'e':
		if (options->event_count == ARRAY_SIZE(options->events))
			argp_error(state, "-e: at most %d times", TG_MAX_EXTRA_EVENTS);
		else
			options->events[options->event_count++] = arg;
		return 0;
	case OPTION_NO_COUNTERS:
		options->no_counters = true;
		return 0;
	case ARGP_KEY_END:
		if (options->no_counters && options->event_count)
			argp_error(state, "-e and --no-counters exclude each other");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option argp_options[] = {
	{ "event", 'e', "NAME,...", 0, "Count these events too, such as branch-misses or r02c3" },
	{ "no-counters", OPTION_NO_COUNTERS, NULL, 0, "Leave the performance counters to COMMAND" },
	{},
};

const struct argp tg_instrument_argp = { .options = argp_options, .parser = parse_option };
