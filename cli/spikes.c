// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/spikes.h"

#include <string.h>

#include "cli/output.h"
#include "commands/writable.h"
#include "core/time.h"
#include "model/event.h"

#define DEFAULT_DURATION (5 * TG_SECOND)

enum {
	OPTION_THRESHOLD = 512,
	OPTION_FENCE,
	OPTION_NO_TRACE,
	OPTION_FUNCTIONS,
	OPTION_SAVE,
	OPTION_TOP,
};

static const struct argp_option options[] = {
	{ "cpu", 'c', "CPU", 0, "The CPU to measure" },
	{ "duration", 'd', "DURATION", 0, "Measure this long (default: 5s)" },
	{ "count", 'n', "COUNT", 0, "Take this many samples instead" },
	{ "threshold", OPTION_THRESHOLD, "DURATION", 0, "The shortest spike (default: 5us)" },
	{ "fence", OPTION_FENCE, "FENCE", 0, "lfence (the default) or cpuid; on arm64, isb" },
	{ "no-trace", OPTION_NO_TRACE, NULL, 0, "Only measure" },
	{ "functions", OPTION_FUNCTIONS, NULL, 0, "Trace kernel functions as well as events" },
	{ "save", OPTION_SAVE, "FILE", 0, "Keep the trace, for `tracegap report`" },
	{ "top", OPTION_TOP, "N", 0, "List the N longest spikes (default: 10)" },
	{},
};

static struct tg_error *parse_fence(const char *text, enum tg_fence *fence)
{
	TG_FREE char *known = NULL;

	for (*fence = TG_FENCE_DEFAULT; *fence <= TG_FENCE_LAST; ++*fence) {
		if (strcmp(text, tg_fence_key(*fence)) == 0)
			return NULL;
		tg_concat(&known, " %s", tg_fence_key(*fence));
	}
	return tg_error(TG_ERR_USAGE, "'%s' is none of this architecture's:%s", text,
			known ? known : " none");
}

static int64_t positive_duration(struct argp_state *state, const char *option, const char *text)
{
	int64_t ns = tg_option_duration(state, option, text);

	if (!ns)
		argp_error(state, "%s: must be more than 0", option);
	return ns;
}

static void check_usage(struct argp_state *state, struct tg_spikes_options *spikes)
{
	struct tg_loop_options *loop = &spikes->loop;

	if (loop->cpu == TG_NO_CPU)
		argp_error(state, "which CPU? Try: tracegap spikes -c 1");
	if (loop->count && loop->duration_ns)
		argp_error(state, "give either -d or -n");
	if (spikes->no_trace && (spikes->functions || spikes->save))
		argp_error(state, "--functions and --save need a trace; leave out --no-trace");
	if (tg_is_same_path(spikes->save, spikes->output.path))
		argp_error(state, "-o would overwrite the trace; name another file");
	if (!loop->count && !loop->duration_ns)
		loop->duration_ns = DEFAULT_DURATION;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_spikes_options *spikes = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &spikes->output;
		return 0;
	case 'c':
		spikes->loop.cpu = (int)tg_option_integer(state, "--cpu", arg, 0, TG_MAX_CPUS - 1);
		return 0;
	case 'd':
		spikes->loop.duration_ns = positive_duration(state, "--duration", arg);
		return 0;
	case 'n':
		spikes->loop.count = tg_option_integer(state, "--count", arg, 1, INT64_MAX);
		return 0;
	case OPTION_THRESHOLD:
		spikes->loop.threshold_ns = positive_duration(state, "--threshold", arg);
		return 0;
	case OPTION_FENCE:
		tg_check_option(state, "--fence", parse_fence(arg, &spikes->loop.fence));
		return 0;
	case OPTION_NO_TRACE:
		spikes->no_trace = true;
		return 0;
	case OPTION_FUNCTIONS:
		spikes->functions = true;
		return 0;
	case OPTION_SAVE:
		spikes->save = arg;
		return 0;
	case OPTION_TOP:
		spikes->top = (size_t)tg_option_integer(state, "--top", arg, 0, 10000);
		return 0;
	case ARGP_KEY_END:
		check_usage(state, spikes);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "-c CPU",
	.doc = "Time an empty loop on one CPU, and explain each outlier.\v"
	       "Example:\n  sudo tracegap spikes -c 3 -d 10s",
	.children = (const struct argp_child[]){ { &tg_output_argp }, {} },
};

int tg_spikes_main(int argc, char **argv)
{
	struct tg_spikes_options spikes = { .loop = { .cpu = TG_NO_CPU, .fence = TG_FENCE_DEFAULT },
					    .top = 10 };

	argp_parse(&argp, argc, argv, 0, NULL, &spikes);

	struct tg_error *error = tg_spikes_command(&spikes);

	return error ? tg_fail(error, TG_EXIT_BAD_INPUT) : TG_EXIT_DONE;
}
