#include <string.h>

#include "cli/output.h"
#include "cli/record.h"
#include "cli/selection.h"
#include "commands/record.h"
#include "commands/writable.h"

enum {
	OPTION_BUFFER_SIZE = 512,
	OPTION_EXPECTED,
	OPTION_NO_ASLR,
	OPTION_NO_FUNCTIONS,
	OPTION_NO_SENDERS,
	OPTION_REPORT,
	OPTION_RT,
	OPTION_STOP_OVER,
	OPTION_SYSCALL_SITES,
	OPTION_USER,
};

static const struct argp_option options[] = {
	{ .doc = "What to watch:" },
	{ "cpu", 'c', "CPUS", 0, "The CPUs to trace, such as 3 or 2,4-7" },
	{ "duration", 'd', "DURATION", 0, "Stop after this long, such as 10s" },
	{ "pid", 'p', "PID", 0, "Watch this running process and its children" },
	{ "stop-over", OPTION_STOP_OVER, "DURATION", 0,
	  "Keep only the recent past, and stop at the first interruption that is longer" },
	{ .doc = "How to run COMMAND:" },
	{ "rt", OPTION_RT, "PRIO", 0, "As SCHED_FIFO at this priority (1-99)" },
	{ "no-aslr", OPTION_NO_ASLR, NULL, 0, "Without address randomization" },
	{ "user", OPTION_USER, "NAME", 0, "As this user" },
	{ .doc = "What to trace:" },
	{ "no-functions", OPTION_NO_FUNCTIONS, NULL, 0,
	  "Events only: less detail, truer durations" },
	{ "no-senders", OPTION_NO_SENDERS, NULL, 0, "Nothing on the other CPUs" },
	{ "syscall-sites", OPTION_SYSCALL_SITES, NULL, 0,
	  "Also where each syscall is made; slows every kernel entry" },
	{ "buffer-size", OPTION_BUFFER_SIZE, "SIZE", 0,
	  "The kernel's buffer for each CPU, such as 64M" },
	{ .doc = "Results:" },
	{ "output", 'o', "FILE", 0, "Save the trace here (default: tracegap.dat)" },
	{ "report", OPTION_REPORT, "FILE", 0, "Also write the report to FILE; - is stdout" },
	{ "expected", OPTION_EXPECTED, "DURATION", 0, "The normal run time" },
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

	if (!record->run.command.argv)
		argp_error(state, "--repeat needs a COMMAND");
	if (record->run.duration_ns || record->stop.limit_ns ||
	    record->reporting.expected != TG_UNKNOWN)
		argp_error(state, "--repeat excludes -d, --stop-over and --expected");
	if (tg_output_draws_timeline(&record->reporting.output))
		argp_error(state, "a series has no timeline: use --format text, markdown or json");
	if (factor && record->run.command.no_aslr && strcmp(factor->name, "aslr") == 0)
		argp_error(state, "--vary aslr excludes --no-aslr");
}

static void check_usage(struct argp_state *state, const struct tg_record_options *record)
{
	const struct tg_child_options *command = &record->run.command;

	if (!tg_cpuset_count(&record->session.cpus))
		argp_error(state, "say which CPUs to trace, as in -c 3");
	if (!command->argv && !record->run.duration_ns && !record->run.pid &&
	    !record->stop.limit_ns)
		argp_error(state,
			   "give a COMMAND to run, or -d DURATION to watch what runs already");
	if (command->argv && record->run.pid)
		argp_error(state, "give a COMMAND or -p, not both");
	if (!command->argv && (command->rt_priority || command->no_aslr || command->user))
		argp_error(state, "--rt, --no-aslr and --user need a COMMAND");
	if (record->stop.limit_ns && record->instruments.event_count)
		argp_error(state, "--stop-over keeps no counters, so it excludes -e");
	if (!command->argv && record->instruments.event_count &&
	    tg_cpuset_count(&record->session.cpus) > 1)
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
		break;
	case 'c':
		tg_check_option(state, "-c", tg_cpuset_parse_list(arg, &record->session.cpus));
		break;
	case 'd':
		record->run.duration_ns = positive_duration(state, "-d", arg);
		break;
	case 'p':
		record->run.pid = (pid_t)tg_option_integer(state, "-p", arg, 1, TG_MAX_PID);
		break;
	case OPTION_STOP_OVER:
		record->stop.limit_ns = positive_duration(state, "--stop-over", arg);
		break;
	case OPTION_RT:
		record->run.command.rt_priority = (int)tg_option_integer(state, "--rt", arg, 1, 99);
		break;
	case OPTION_NO_ASLR:
		record->run.command.no_aslr = true;
		break;
	case OPTION_USER:
		record->run.command.user = arg;
		break;
	case OPTION_NO_FUNCTIONS:
		record->session.functions = false;
		break;
	case OPTION_NO_SENDERS:
		record->session.senders = false;
		break;
	case OPTION_SYSCALL_SITES:
		record->session.user_stacks = true;
		break;
	case OPTION_BUFFER_SIZE:
		record->session.buffer_kb = tg_option_kb(state, "--buffer-size", arg);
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
	case ARGP_KEY_ARGS:
		record->run.command.argv = state->argv + state->next;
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
	.args_doc = "-c CPUS [--] COMMAND [ARG...]\n-c CPUS [-p PID] -d DURATION",
	.doc = "Pin, trace and run COMMAND, or watch what runs already. Save the trace, and say on "
	       "stderr whether the kernel disturbed the program.\v"
	       "Examples:\n"
	       "  sudo tracegap record -c 3 -- ./a.out\n"
	       "  sudo tracegap record -c 3 --expected 164ms --user \"$USER\" -- ./a.out\n"
	       "  sudo tracegap record -c 2-3 -d 10s\n"
	       "  sudo tracegap record -c 3 -p 1234 --stop-over 50us\n\n"
	       "Exits with COMMAND's status, or with 125 if tracegap itself fails.",
	.children = (const struct argp_child[]){ { &tg_format_argp },
						 { &tg_jobs_argp },
						 { &tg_instrument_argp, 0, "What to count:", 5 },
						 { &tg_repeat_argp, 0, "To catch a slow run:", 6 },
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
