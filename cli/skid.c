// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/skid.h"

#include <limits.h>
#include <string.h>

#include "cli/output.h"

enum { OPTION_EVENT = 512, OPTION_PERIOD, OPTION_TOP };

/* The kernel would raise a shorter cpu-clock period to this without a word. */
enum { MIN_PERIOD = 10000 };

static const struct argp_option options[] = {
	{ "cpu", 'c', "CPUS", 0, "Pin COMMAND to these CPUs" },
	{ "event", OPTION_EVENT, "EVENT", 0,
	  "precise, cycles or cpu-clock (default: the first that works)" },
	{ "period", OPTION_PERIOD, "N", 0, "Sample every N cycles, or N nanoseconds of cpu-clock" },
	{ "top", OPTION_TOP, "N", 0, "List N instructions and N functions (default 10)" },
	{},
};

static struct tg_error *parse_event(const char *text, enum tg_sample_event *event)
{
	for (*event = 0; *event < TG_SAMPLE_EVENTS; ++*event)
		if (strcmp(text, tg_sample_event_key(*event)) == 0)
			return NULL;
	return tg_error(TG_ERR_USAGE, "'%s' is none of precise, cycles, cpu-clock", text);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_skid_options *skid = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &skid->output;
		return 0;
	case 'c':
		tg_check_option(state, "--cpu", tg_cpuset_parse_list(arg, &skid->cpus));
		skid->command.cpus = &skid->cpus;
		return 0;
	case OPTION_EVENT:
		tg_check_option(state, "--event", parse_event(arg, &skid->event));
		return 0;
	case OPTION_PERIOD:
		skid->period = tg_option_integer(state, "--period", arg, MIN_PERIOD, INT_MAX);
		return 0;
	case OPTION_TOP:
		skid->top = (size_t)tg_option_integer(state, "--top", arg, 1, INT_MAX);
		return 0;
	case ARGP_KEY_ARGS:
		skid->command.argv = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "which program? Try: tracegap skid -- ./a.out");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "-- COMMAND [ARG...]",
	.doc = "Profile COMMAND, and give each sample back to the instruction that caused it.\v"
	       "Example:\n  tracegap skid -- ./a.out",
	.children = (const struct argp_child[]){ { &tg_output_argp }, {} },
};

int tg_skid_main(int argc, char **argv)
{
	struct tg_skid_options skid = { .event = TG_SAMPLE_BEST, .top = 10 };
	int status = 0;

	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &skid);

	struct tg_error *error = tg_skid_command(&skid, &status);

	return error ? tg_fail(error, TG_EXIT_OWN_FAILURE) : status;
}
