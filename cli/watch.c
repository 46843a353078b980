// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/watch.h"

#include <string.h>

#include "cli/record.h"

enum {
	OPTION_BEFORE = 512,
	OPTION_DIR,
	OPTION_FORMAT,
	OPTION_FUNCTIONS,
	OPTION_HISTORY,
	OPTION_KEEP,
	OPTION_MAX_SIZE,
	OPTION_METRICS,
	OPTION_ON_INCIDENT,
	OPTION_ONLY,
	OPTION_OVER,
	OPTION_RATE,
	OPTION_TRIGGER,
};

static const struct argp_option options[] = {
	{ "duration", 'd', "DURATION", 0, "Stop after this long, such as 12h", 1 },
	{ .doc = "What an incident is:", .group = 4 },
	{ "over", OPTION_OVER, "DURATION", 0, "A stall or a region that is longer, such as 5ms" },
	{ "only", OPTION_ONLY, "KINDS", 0,
	  "Some of interruption, preemption, wait, wakeup and region" },
	{ "trigger", OPTION_TRIGGER, "FUNCTION", 0,
	  "A call of it; with FUNCTION:DURATION, one that takes longer" },
	{ .doc = "What becomes of it:", .group = 5 },
	{ "format", OPTION_FORMAT, "FORMAT", 0, "text (default) or json" },
	{ "dir", OPTION_DIR, "DIR", 0, "Save it here (default: tracegap-incidents)" },
	{ "keep", OPTION_KEEP, "N", 0, "Keep the newest N files (default: 100)" },
	{ "max-size", OPTION_MAX_SIZE, "SIZE", 0, "And no more than this in all (default: 256M)" },
	{ "rate", OPTION_RATE, "N", 0, "Past N in a minute, only count them (default: 20)" },
	{ "on-incident", OPTION_ON_INCIDENT, "COMMAND", 0,
	  "Run it with the JSON on stdin and the file in $TRACEGAP_FILE" },
	{ "metrics", OPTION_METRICS, "FILE", 0, "Keep totals here for Prometheus" },
	{ .doc = "What its file holds:", .group = 6 },
	{ "before", OPTION_BEFORE, "DURATION", 0, "This much of what led up to it (default: 1s)" },
	{ "history", OPTION_HISTORY, "SIZE", 0, "If that fits in this much memory (default: 16M)" },
	{ "functions", OPTION_FUNCTIONS, NULL, 0, "With -c, also the function tracer's records" },
	{},
};

static int64_t positive_duration(struct argp_state *state, const char *option, const char *text)
{
	int64_t ns = tg_option_duration(state, option, text);

	if (ns <= 0)
		argp_error(state, "%s: the duration must be above zero", option);
	return ns;
}

static unsigned int parse_kinds(struct argp_state *state, const char *text)
{
	TG_FREE char *copy = tg_strdup(text);
	unsigned int kinds = 0;

	for (char *rest = copy; rest;) {
		const char *word = strsep(&rest, ",");
		enum tg_trigger kind = 0;

		while (kind < TG_TRIGGERS && strcmp(tg_trigger_key(kind), word) != 0)
			kind++;
		if (!(TG_TIMED_TRIGGERS & 1U << kind))
			tg_check_option(state, "--only",
					tg_error(TG_ERR_USAGE,
						 "'%s' is not one of interruption, preemption, "
						 "wait, wakeup and region",
						 word));
		kinds |= 1U << kind;
	}
	return kinds;
}

static void add_trigger(struct argp_state *state, struct tg_watch_options *watch, const char *text)
{
	if (watch->trigger_count == TG_MAX_TRIGGERS)
		argp_error(state, "--trigger: %d is the most", TG_MAX_TRIGGERS);
	tg_check_option(state, "--trigger",
			tg_trigger_parse(text, &watch->triggers[watch->trigger_count++]));
}

static void check_usage(struct argp_state *state, const struct tg_watch_options *watch)
{
	const struct tg_session_options *session = &watch->tracee.session;

	if (!watch->limit_ns && !watch->trigger_count)
		argp_error(state, "say what an incident is, as in --over 5ms");
	if (!watch->limit_ns && watch->only != TG_TIMED_TRIGGERS)
		argp_error(state, "--only needs --over");
	if (session->functions && (session->gentle || !tg_cpuset_count(&session->cpus)))
		argp_error(state, "--functions needs -c, and excludes --gentle");
	for (size_t i = 0; i < watch->trigger_count; i++)
		if (!*watch->triggers[i].file && !tg_tracee_is_program(&watch->tracee))
			argp_error(state, "--trigger: without a program, name the function's file, "
					  "as in ./a.out:main");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_watch_options *watch = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &watch->tracee;
		break;
	case 'd':
		watch->tracee.run.duration_ns = positive_duration(state, "-d", arg);
		break;
	case OPTION_OVER:
		watch->limit_ns = positive_duration(state, "--over", arg);
		break;
	case OPTION_ONLY:
		watch->only = parse_kinds(state, arg);
		break;
	case OPTION_TRIGGER:
		add_trigger(state, watch, arg);
		break;
	case OPTION_FORMAT:
		watch->save.json = strcmp(arg, "json") == 0;
		if (!watch->save.json && strcmp(arg, "text") != 0)
			argp_error(state, "--format: an incident is a line of text or json");
		break;
	case OPTION_DIR:
		watch->save.folder.path = arg;
		break;
	case OPTION_KEEP:
		watch->save.folder.keep = tg_option_integer(state, "--keep", arg, 0, 100000);
		break;
	case OPTION_MAX_SIZE:
		watch->save.folder.max_bytes = tg_option_kb(state, "--max-size", arg) << 10;
		break;
	case OPTION_RATE:
		watch->per_minute = tg_option_integer(state, "--rate", arg, 1, 6000);
		break;
	case OPTION_ON_INCIDENT:
		watch->hook = arg;
		break;
	case OPTION_METRICS:
		watch->metrics_path = arg;
		break;
	case OPTION_BEFORE:
		watch->save.before_ns = positive_duration(state, "--before", arg);
		break;
	case OPTION_HISTORY:
		watch->history_bytes = tg_option_kb(state, "--history", arg) << 10;
		break;
	case OPTION_FUNCTIONS:
		watch->tracee.session.functions = true;
		break;
	case ARGP_KEY_END:
		check_usage(state, watch);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "--over DURATION -c CPUS\n"
		    "--over DURATION [-c CPUS] -p PID|--cgroup PATH|--unit NAME\n"
		    "--over DURATION [-c CPUS] [--] COMMAND [ARG...]",
	.doc = "Keep tracing. For each incident, print a line that says what caused it, and save a "
	       "recording of it.\v"
	       "Examples:\n"
	       "  sudo tracegap watch -c 3 --over 200us\n"
	       "  sudo tracegap watch --unit nginx --gentle --over 20ms --format json\n"
	       "  sudo tracegap watch --trigger render:16ms -- ./game\n\n"
	       "SIGUSR1 makes an incident of the last moments. Exits with 0 at -d, SIGINT or "
	       "SIGTERM, with COMMAND's status if that ends, or with 125 if tracegap itself fails.",
	.children = (const struct argp_child[]){ { &tg_tracee_argp }, {} },
};

int tg_watch_main(int argc, char **argv)
{
	struct tg_watch_options watch = TG_WATCH_DEFAULT;
	int status = 0;

	watch.arguments = argv + 1;
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &watch);

	struct tg_error *error = tg_watch_command(&watch, &status);

	return error ? tg_fail(error, TG_EXIT_OWN_FAILURE) : status;
}
