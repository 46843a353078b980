// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/report.h"

#include "cli/output.h"
#include "cli/selection.h"

enum { OPTION_ALL = 256, OPTION_EXPECTED, OPTION_FAIL_OVER, OPTION_TOP };
enum { MAX_TOP = 100000 };

static const struct argp_option options[] = {
	{ "all", OPTION_ALL, NULL, 0, "One report for the busiest task of each CPU" },
	{ "expected", OPTION_EXPECTED, "DURATION", 0,
	  "The normal run time; the verdict says how much of the excess the kernel explains" },
	{ "fail-over", OPTION_FAIL_OVER, "LIMIT", 0,
	  "Exit 1 if an interruption, wait or wake-up took longer (50us), a thread lost more (5%), or the trace cannot tell" },
	{ "top", OPTION_TOP, "N", 0, "List the N longest interruptions, wake-ups and gaps (10)" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_reporting *reporting = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &reporting->selection;
		state->child_inputs[1] = &reporting->output;
		return 0;
	case OPTION_ALL:
		reporting->selection.query.all = true;
		return 0;
	case OPTION_EXPECTED:
		reporting->expected = tg_option_duration(state, "--expected", arg);
		return 0;
	case OPTION_FAIL_OVER:
		tg_check_option(state, "--fail-over", tg_gate_parse(arg, &reporting->gate));
		return 0;
	case OPTION_TOP:
		reporting->top = (size_t)tg_option_integer(state, "--top", arg, 1, MAX_TOP);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_child children[] = {
	{ &tg_selection_argp, 0, "Selection:", 1 },
	{ &tg_output_argp, 0, "Output:", 2 },
	{},
};

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "[FILE...]",
	.doc = "Say whether the kernel disturbed the program in a trace, who did it, and how to stop "
	       "it. Several files are parts of one trace; - is stdin; the default is tracegap.dat, or else perf.data."
	       "\vExamples:\n"
	       "  tracegap report trace.txt\n"
	       "  tracegap report --runtime 178.389ms --expected 163.84ms trace.0 trace.3\n"
	       "  tracegap report --fail-over 50us --format json",
	.children = children,
};

int tg_report_main(int argc, char **argv)
{
	struct tg_reporting reporting = TG_REPORTING_DEFAULT;
	bool tripped = false;

	argp_parse(&argp, argc, argv, 0, NULL, &reporting);

	struct tg_error *error = tg_report_command(&reporting, &tripped);

	if (error)
		return tg_fail(error, TG_EXIT_BAD_INPUT);
	return tripped ? TG_EXIT_OVER : TG_EXIT_DONE;
}
