// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/selection.h"

#include <unistd.h>

enum {
	OPTION_CPU = 256,
	OPTION_PID,
	OPTION_COMM,
	OPTION_FROM,
	OPTION_TO,
	OPTION_RUNTIME,
	OPTION_REGION,
	OPTION_CLOCK_HZ,
	OPTION_ARCH,
	OPTION_REDACT,
};

enum { MAX_JOBS = 256 };

static const struct argp_option options[] = {
	{ "cpu", OPTION_CPU, "CPU", 0, "Take the target from this CPU" },
	{ "pid", OPTION_PID, "PID", 0, "The target is this process or thread" },
	{ "comm", OPTION_COMM, "NAME", 0, "The target has this name" },
	{ "from", OPTION_FROM, "TIME", 0, "Start the window at this timestamp" },
	{ "to", OPTION_TO, "TIME", 0, "End the window at this timestamp" },
	{ "runtime", OPTION_RUNTIME, "DURATION", 0,
	  "The window is the gap, or run of gaps, that lasts about this long" },
	{ "region", OPTION_REGION, "REGION", 0,
	  "The window is this marked region: NAME, NUMBER or [NAME:]slowest|fastest" },
	{ "clock-hz", OPTION_CLOCK_HZ, "RATE", 0,
	  "Ticks per second, for a trace stamped in ticks" },
	{ "arch", OPTION_ARCH, "ARCH", 0, "Name syscall numbers as on x86_64, aarch64, ..." },
	{ "redact", OPTION_REDACT, NULL, 0,
	  "Hide host name, paths, arguments and other tasks' names" },
	{ "jobs", 'j', "N", 0, "Read the trace on N threads" },
	{},
};

static error_t parse_reading(int key, char *arg, struct argp_state *state)
{
	struct tg_selection *selection = state->input;

	if (key == OPTION_REDACT)
		selection->redact = true;
	else if (key == 'j')
		selection->trace.jobs = (int)tg_option_integer(state, "-j", arg, 1, MAX_JOBS);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	static char *const default_paths[] = { "tracegap.dat", "perf.data" };
	struct tg_selection *selection = state->input;
	struct tg_query *query = &selection->query;

	switch (key) {
	case OPTION_CPU:
		query->cpu = (int)tg_option_integer(state, "--cpu", arg, 0, TG_MAX_CPUS - 1);
		return 0;
	case OPTION_PID:
		query->pid = (int32_t)tg_option_integer(state, "--pid", arg, 1, INT32_MAX);
		return 0;
	case OPTION_COMM:
		query->comm = arg;
		return 0;
	case OPTION_FROM:
		selection->from = arg;
		return 0;
	case OPTION_TO:
		selection->to = arg;
		return 0;
	case OPTION_RUNTIME:
		query->runtime = tg_option_duration(state, "--runtime", arg);
		return 0;
	case OPTION_REGION:
		selection->region = arg;
		return 0;
	case OPTION_CLOCK_HZ:
		selection->trace.clock_hz =
			tg_option_integer(state, "--clock-hz", arg, 1, TG_TIME_MAX);
		return 0;
	case OPTION_ARCH:
		query->arch = arg;
		return 0;
	case ARGP_KEY_ARGS:
		selection->trace.paths = state->argv + state->next;
		selection->trace.path_count = (size_t)(state->argc - state->next);
		return 0;
	case ARGP_KEY_NO_ARGS:
		selection->trace.paths = default_paths + (access(default_paths[0], F_OK) &&
							  !access(default_paths[1], F_OK));
		selection->trace.path_count = 1;
		return 0;
	default:
		return parse_reading(key, arg, state);
	}
}

const struct argp tg_selection_argp = { .options = options, .parser = parse_option };
const struct argp tg_jobs_argp = { .options = &options[ARRAY_SIZE(options) - 3],
				   .parser = parse_reading };
