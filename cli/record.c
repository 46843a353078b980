// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "cli/output.h"
#include "cli/record.h"
#include "cli/selection.h"
#include "commands/record.h"
#include "commands/writable.h"

enum { OPTION_EXPECTED = 512, OPTION_FAIL_OVER, OPTION_REPORT, OPTION_STOP_OVER };

static const struct argp_option options[] = {
	{ .doc = "When to stop:", .group = 4 },
	{ "duration", 'd', "DURATION", 0, "Stop after this long, such as 10s" },
	{ "stop-over", OPTION_STOP_OVER, "DURATION", 0,
	  "Keep only the recent past, and stop at the first interruption that is longer" },
	{ .doc = "Results:", .group = 5 },
	{ "output", 'o', "FILE", 0, "Save the trace here (default: tracegap.dat)" },
	{ "report", OPTION_REPORT, "FILE", 0, "Also write the report to FILE; - is stdout" },
	{ "expected", OPTION_EXPECTED, "DURATION", 0, "The normal run time" },
	{ "fail-over", OPTION_FAIL_OVER, "LIMIT", 0,
	  "Exit 1 if COMMAND succeeded, but lost more than this or the trace cannot tell" },
	{},
};

static int64_t positive_duration(struct argp_state *state, const char *option, const char *text)
{
	int64_t ns = tg_option_duration(state, option, text);

	if (ns <= 0)
		argp_error(state, "%s: the duration must be above zero", option);
	return ns;
}

static void check_repeat_usage(struct argp_state *state, const struct tg_record_options *record)
{
	const struct tg_factor *factor = record->repeat.options.factor;

	if (!record->tracee.run.command.argv)
		argp_error(state, "--repeat needs a COMMAND");
	if (record->tracee.run.duration_ns || record->stop.limit_ns ||
	    record->reporting.expected != TG_UNKNOWN)
		argp_error(state, "--repeat excludes -d, --stop-over and --expected");
	if (record->reporting.gate.is_set)
		argp_error(state, "--fail-over judges one run, so it excludes --repeat");
	if (tg_output_draws_timeline(&record->reporting.output))
		argp_error(state, "a series has no timeline: use --format text, markdown or json");
	if (factor && record->tracee.run.command.no_aslr && strcmp(factor->name, "aslr") == 0)
		argp_error(state, "--vary aslr excludes --no-aslr");
}

static void check_usage(struct argp_state *state, const struct tg_record_options *record)
{
	const struct tg_child_options *command = &record->tracee.run.command;

	if (!tg_tracee_is_program(&record->tracee) && !record->tracee.run.duration_ns &&
	    !record->stop.limit_ns)
		argp_error(state,
			   "give a COMMAND to run, or -d DURATION to watch what runs already");
	if (record->stop.limit_ns && record->instruments.event_count)
		argp_error(state, "--stop-over keeps no counters, so it excludes -e");
	if (!command->argv && record->instruments.event_count &&
	    tg_cpuset_count(&record->tracee.session.cpus) != 1)
		argp_error(state, "-e counts a COMMAND or one CPU, not several");
	if (record->repeat.options.count)
		check_repeat_usage(state, record);
	if (!*record->path || strcmp(record->path, "-") == 0)
		argp_error(state, "-o: a trace needs a file of its own");
	if (tg_is_same_path(record->report_path, record->path) ||
	    (record->repeat.options.count && tg_repeat_keeps(record->path, record->report_path)))
		argp_error(state, "--report would overwrite the trace; name another file");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_record_options *record = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &record->reporting.output;
		state->child_inputs[1] = &record->reporting.selection;
		state->child_inputs[2] = &record->instruments;
		state->child_inputs[3] = &record->repeat.options;
		state->child_inputs[4] = &record->tracee;
		break;
	case 'd':
		record->tracee.run.duration_ns = positive_duration(state, "-d", arg);
		break;
	case OPTION_STOP_OVER:
		record->stop.limit_ns = positive_duration(state, "--stop-over", arg);
		break;
	case 'o':
		record->path = arg;
		break;
	case OPTION_REPORT:
		record->report_path = arg;
		break;
	case OPTION_EXPECTED:
		record->reporting.expected = positive_duration(state, "--expected", arg);
		break;
	case OPTION_FAIL_OVER:
		tg_check_option(state, "--fail-over", tg_gate_parse(arg, &record->reporting.gate));
		break;
	case ARGP_KEY_END:
		check_usage(state, record);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[-c CPUS] [--] COMMAND [ARG...]\n"
		    "[-c CPUS] -p PID|--cgroup PATH|--unit NAME\n-c CPUS -d DURATION",
	.doc = "Trace COMMAND, or what runs already. Save the trace, and say on stderr whether the "
	       "kernel disturbed the program.\v"
	       "Examples:\n"
	       "  sudo tracegap record -- ./a.out\n"
	       "  sudo tracegap record --unit nginx -d 10s --gentle\n"
	       "  sudo tracegap record -c 3 --expected 164ms --user \"$USER\" -- ./a.out\n"
	       "  sudo tracegap record -c 2-3 -d 10s\n"
	       "  sudo tracegap record -c 3 -p 1234 --stop-over 50us\n\n"
	       "Exits with COMMAND's status, or with 125 if tracegap itself fails.",
	.children = (const struct argp_child[]){ { &tg_format_argp },
						 { &tg_jobs_argp },
						 { &tg_instrument_argp, 0, "What to count:", 6 },
						 { &tg_repeat_argp, 0, "To catch a slow run:", 7 },
						 { &tg_tracee_argp },
						 {} },
};

int tg_record_main(int argc, char **argv)
{
	struct tg_record_options record = TG_RECORD_DEFAULT;
	int status = 0;

	record.arguments = argv + 1;
	/* In order, so that COMMAND's own options are left to it even without "--". */
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &record);

	struct tg_error *error = tg_record_command(&record, &status);

	return error ? tg_fail(error, TG_EXIT_OWN_FAILURE) : status;
}
