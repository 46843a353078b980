#include "commands/reporting.h"
#include "reports/pages/wording.h"

enum { OPTION_ALL = 256, OPTION_EXPECTED, OPTION_FAIL_OVER, OPTION_TOP };
enum { MAX_TOP = 100000 };

struct arguments {
	struct tg_reporting reporting;
	int64_t fail_over;
};

static const struct argp_option options[] = {
	{ "all", OPTION_ALL, NULL, 0, "One report for the busiest task of each CPU" },
	{ "expected", OPTION_EXPECTED, "DURATION", 0,
	  "The normal run time; the verdict says how much of the excess the kernel explains" },
	{ "fail-over", OPTION_FAIL_OVER, "DURATION", 0,
	  "Exit 1 if an interruption lasted longer, or if the trace cannot tell" },
	{ "top", OPTION_TOP, "N", 0, "List the N longest gaps and interruptions (10)" },
	{},
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct tg_reporting *reporting = &arguments->reporting;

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
		arguments->fail_over = tg_option_duration(state, "--fail-over", arg);
		return 0;
	case OPTION_TOP:
		reporting->selection.query.top =
			(size_t)tg_option_integer(state, "--top", arg, 1, MAX_TOP);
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
	       "it. Several files are parts of one trace; - is stdin; the default is tracegap.dat."
	       "\vExamples:\n"
	       "  tracegap report trace.txt\n"
	       "  tracegap report --runtime 178.389ms --expected 163.84ms trace.0 trace.3\n"
	       "  tracegap report --fail-over 50us --format json",
	.children = children,
};

/* A gate passes only on proof, so an interruption of unknown length trips it too. */
static bool trips_gate(const struct tg_result *result, int64_t limit)
{
	TG_FREE char *target = tg_target_words(result);

	if (result->verdict == TG_VERDICT_INCONCLUSIVE) {
		tg_warn("--fail-over: %s: the verdict is inconclusive", target);
		return true;
	}
	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];
		int64_t longest = result->timed ? cause->max : TG_UNKNOWN;

		if (tg_is_interruption(cause->kind, cause->name) &&
		    (longest > limit || longest == TG_UNKNOWN)) {
			TG_FREE char *words = tg_cause_words(cause->kind, cause->name);

			tg_warn("--fail-over: %s: %s took %s", target, words,
				longest == TG_UNKNOWN ? "an unknown time" :
							tg_duration(longest).text);
			return true;
		}
	}
	return false;
}

int tg_report_main(int argc, char **argv)
{
	struct arguments arguments = { TG_REPORTING_DEFAULT, TG_UNKNOWN };
	TG_AUTO(tg_study) *study = NULL;
	int status = TG_EXIT_DONE;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);

	struct tg_error *error = tg_reporting_study(&arguments.reporting, &study);

	if (error || (error = tg_reporting_write(&arguments.reporting, study)))
		return tg_fail(error, TG_EXIT_BAD_INPUT);
	for (size_t i = 0; arguments.fail_over != TG_UNKNOWN && i < study->analysis->result_count;
	     i++)
		if (trips_gate(&study->analysis->results[i], arguments.fail_over))
			status = TG_EXIT_OVER;
	return status;
}
