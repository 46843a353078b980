// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/tune.h"

#include "cli/output.h"
#include "model/recording.h"

#define MAX_RUNS 1000

enum {
	OPTION_FROM = 0x100,
	OPTION_APPLY,
	OPTION_UNDO,
	OPTION_RISKY,
	OPTION_ONLY,
	OPTION_NO_PARTITION,
	OPTION_REPEAT,
	OPTION_RT,
	OPTION_USER,
	OPTION_TUNED,
	OPTION_SYSROOT,
};

static const struct argp_option flags[] = {
	{ "cpus", 'c', "CPUS", 0,
	  "The program's CPUs (default: those of the trace, else the isolated ones, else the last)" },
	{ "from", OPTION_FROM, "FILE", 0, "Plan only for the causes that this trace shows" },
	{ "pid", 'p', "PID", 0, "The program, which stays; any other pinned task is then moved" },
	{ "only", OPTION_ONLY, "STEPS", 0, "Take only these steps, such as thp,vmstat" },
	{ "apply", OPTION_APPLY, NULL, 0, "Apply the plan" },
	{ "undo", OPTION_UNDO, NULL, 0, "Put back everything that was applied" },
	{ "risky", OPTION_RISKY, NULL, 0, "Also take the steps that have a risk" },
	{ "no-partition", OPTION_NO_PARTITION, NULL, 0,
	  "Move tasks by their affinity alone, so that taskset still reaches the CPUs" },
	{ "tuned", OPTION_TUNED, "FILE", 0, "Write the plan as a profile for tuned" },
	{ "sysroot", OPTION_SYSROOT, "DIR", 0,
	  "Tune the machine whose proc and sys are saved in DIR" },
	{ NULL, 0, NULL, 0, "With COMMAND:", 1 },
	{ "repeat", OPTION_REPEAT, "N", 0, "Record N runs without the tuning and N with it" },
	{ "rt", OPTION_RT, "PRIORITY", 0, "Run it under SCHED_FIFO" },
	{ "user", OPTION_USER, "USER", 0, "Run it as USER" },
	{},
};

static void choose(struct argp_state *state, enum tg_tune_action action)
{
	struct tg_tune_options *tune = state->input;

	if (tune->action != TG_TUNE_PLAN && tune->action != action)
		argp_error(state, "give only one of --apply, --undo and COMMAND");
	tune->action = action;
}

static void check(struct argp_state *state, struct tg_tune_options *tune)
{
	if (tune->action != TG_TUNE_PROVE &&
	    (tune->runs || tune->command.rt_priority || tune->command.user))
		argp_error(state, "--repeat, --rt and --user need a COMMAND");
	if (tune->action == TG_TUNE_PROVE && tune->sysroot)
		argp_error(state, "COMMAND cannot run on a saved machine");
	if (tune->action == TG_TUNE_UNDO && (tune->trace || tune->only || tune->profile))
		argp_error(state,
			   "--undo puts back everything, and takes no --from, --only or --tuned");
	if (!tune->runs)
		tune->runs = 1;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct tg_tune_options *tune = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &tune->output;
		break;
	case 'c':
		tg_check_option(state, "--cpus", tg_cpuset_parse_list(value, &tune->cpus));
		if (!tg_cpuset_count(&tune->cpus))
			argp_error(state, "--cpus: the list is empty");
		break;
	case 'p':
		tune->pid = (int)tg_option_integer(state, "--pid", value, 1, TG_MAX_PID);
		break;
	case OPTION_FROM:
		tune->trace = value;
		break;
	case OPTION_ONLY:
		tune->only = value;
		break;
	case OPTION_APPLY:
		choose(state, TG_TUNE_APPLY);
		break;
	case OPTION_UNDO:
		choose(state, TG_TUNE_UNDO);
		break;
	case OPTION_RISKY:
		tune->risky = true;
		break;
	case OPTION_NO_PARTITION:
		tune->no_partition = true;
		break;
	case OPTION_TUNED:
		tune->profile = value;
		break;
	case OPTION_SYSROOT:
		tune->sysroot = value;
		break;
	case OPTION_REPEAT:
		tune->runs = (size_t)tg_option_integer(state, "--repeat", value, 1, MAX_RUNS);
		break;
	case OPTION_RT:
		tune->command.rt_priority = (int)tg_option_integer(state, "--rt", value, 1, 99);
		break;
	case OPTION_USER:
		tune->command.user = value;
		break;
	case ARGP_KEY_ARGS:
		choose(state, TG_TUNE_PROVE);
		tune->command.argv = state->argv + state->next;
		break;
	case ARGP_KEY_SUCCESS:
		check(state, tune);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options = flags,
	.parser = parse_option,
	.args_doc = "[-- COMMAND...]",
	.doc = "Set CPUs apart for a program, in a way that can be undone exactly. Without --apply, "
	       "--undo or COMMAND, it prints the plan and changes nothing. With COMMAND, it records "
	       "that, applies the plan, records it again and undoes the plan.\v"
	       "Examples:\n"
	       "  tracegap tune -c 3\n"
	       "  sudo tracegap tune -c 3 -- ./a.out\n"
	       "  sudo tracegap tune --from tracegap.dat --apply\n"
	       "  sudo tracegap tune --undo",
	.children = (const struct argp_child[]){ { &tg_output_argp, 0, "Output:", 2 }, {} },
};

int tg_tune_main(int argc, char **argv)
{
	struct tg_tune_options tune = {};
	int status = 0;

	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &tune);

	struct tg_error *error = tg_tune_command(&tune, &status);

	if (error)
		return tg_fail(error, tune.command.argv ? TG_EXIT_OWN_FAILURE : TG_EXIT_BAD_INPUT);
	return status;
}
