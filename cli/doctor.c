// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/doctor.h"

#include "cli/output.h"

enum { OPTION_SYSROOT = 0x100 };

static const struct argp_option flags[] = {
	{ "cpus", 'c', "CPUS", 0,
	  "The CPUs to audit, such as 3 or 2,4-7 (default: the isolated ones, else the last)" },
	{ "sysroot", OPTION_SYSROOT, "DIR", 0,
	  "Audit the machine whose proc and sys are saved in DIR" },
	{},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct tg_doctor_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->output;
		return 0;
	case 'c':
		tg_check_option(state, "--cpus", tg_cpuset_parse_list(value, &options->cpus));
		if (!tg_cpuset_count(&options->cpus))
			argp_error(state, "--cpus: the list is empty");
		return 0;
	case OPTION_SYSROOT:
		options->sysroot = value;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = flags,
	.parser = parse_option,
	.doc = "Check whether CPUs are set up to run a program undisturbed, and say what to change. "
	       "It changes nothing and needs no root.\v"
	       "Examples:\n"
	       "  tracegap doctor -c 3\n"
	       "  tracegap doctor -c 2-3 -v",
	.children = (const struct argp_child[]){ { &tg_output_argp }, {} },
};

int tg_doctor_main(int argc, char **argv)
{
	struct tg_doctor_options options = {};

	argp_parse(&argp, argc, argv, 0, NULL, &options);

	struct tg_error *error = tg_doctor_command(&options);

	return error ? tg_fail(error, TG_EXIT_BAD_INPUT) : TG_EXIT_DONE;
}
