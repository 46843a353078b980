#include <string.h>

#include "capture/ftrace/datfile.h"
#include "capture/ftrace/run.h"
#include "capture/host/signals.h"
#include "cli/output.h"
#include "cli/record-stop.h"
#include "cli/repeat.h"
#include "cli/selection.h"
#include "commands/report.h"
#include "commands/writable.h"
#include "core/escape.h"

#define MAX_INVOCATION_LENGTH 16384

struct record {
	struct tg_session_options session;
	struct tg_run_options run;
	struct tg_stop_over stop;
	struct tg_instrument_options instruments;
	struct tg_repeat repeat;
	struct tg_reporting reporting;
	char *path;
	const char *report_path;
	char **arguments; /* as typed, after the program's name */
};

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

static void check_repeat_usage(struct argp_state *state, const struct record *record)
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

static void check_usage(struct argp_state *state, const struct record *record)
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
	struct record *record = state->input;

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

static struct tg_error *watch_for_stop(void *context, struct tg_session *session, bool *enough)
{
	struct record *record = context;

	TG_TRY(tg_stop_over_drain(&record->stop, session));
	*enough = record->stop.found_ns > 0;
	return NULL;
}

static struct tg_error *note_invocation(void *context, struct tg_recording *recording)
{
	const struct record *record = context;
	TG_FREE char *arguments = tg_escape_command(record->arguments);

	recording->invocation = tg_format("tracegap record %.*s", MAX_INVOCATION_LENGTH, arguments);
	return NULL;
}

static void print_warnings(struct tg_session *session)
{
	TG_FREE char *warnings = tg_session_take_warnings(session);

	for (char *rest = warnings; rest;)
		tg_warn("%s", strsep(&rest, "\n"));
}

/* NULL for stdout, or if there is no --report. */
static const char *report_file(const struct record *record)
{
	return record->report_path && strcmp(record->report_path, "-") != 0 ? record->report_path :
									      NULL;
}

static struct tg_error *set_up(struct record *record, struct tg_session **session,
			       struct tg_instruments **instruments)
{
	TG_TRY(tg_datfile_check_path(record->path));
	TG_TRY(tg_check_writable(record->path));
	TG_TRY(tg_check_writable(report_file(record)));
	TG_TRY(tg_instruments_create(&record->instruments, &record->session.cpus, instruments));
	tg_instruments_attach(*instruments, &record->run);
	TG_TRY(tg_session_create(&record->session, session));
	print_warnings(*session);
	return NULL;
}

/* Everything that needs tracing. The machine is as before when this returns. */
static struct tg_error *capture(struct record *record, struct tg_run *run)
{
	TG_AUTO(tg_session) *session = NULL;
	TG_AUTO(tg_instruments) *instruments = NULL;

	TG_TRY(set_up(record, &session, &instruments));
	TG_TRY(tg_run(session, &record->run, run));
	print_warnings(session);
	return run->recorded ? tg_session_save(session, record->path) : NULL;
}

static void say_how_it_ended(const struct record *record, const struct tg_run *run)
{
	if (run->child && run->child->status < 0)
		tg_warn("%s (pid %d) is still running; tracegap ends when it does",
			record->run.command.argv[0], run->child->pid);
	tg_warn("saved %s", record->path);
}

static struct tg_error *report(const struct record *record)
{
	struct tg_reporting reporting = record->reporting;
	TG_AUTO(tg_study) *study = NULL;

	if (record->stop.limit_ns)
		TG_TRY(tg_stop_over_conclude(&record->stop, record->path));
	reporting.selection.trace.paths = &record->path;
	reporting.selection.trace.path_count = 1;
	reporting.selection.query.all = tg_cpuset_count(&record->session.cpus) > 1;
	TG_TRY(tg_reporting_study(&reporting, &study));
	if (record->report_path) {
		reporting.output.path = report_file(record);
		TG_TRY(tg_reporting_write(&reporting, study));
		reporting.output = (struct tg_output){ .verbose = reporting.output.verbose };
	}
	reporting.output.stream = stderr;
	return tg_reporting_write(&reporting, study);
}

static int record_and_report(struct record *record)
{
	struct tg_run run = {};
	struct tg_error *error = capture(record, &run);

	if (!error && run.child && run.child->exec_error)
		tg_warn("%s", run.child->exec_error->message);
	if (!error && run.recorded) {
		say_how_it_ended(record, &run);
		/* Nothing is left to put back, so Ctrl-C may end a long analysis. */
		if (!run.child || run.child->status >= 0)
			tg_signals_release();
		error = report(record);
	}

	int failure = error ? tg_fail(error, TG_EXIT_OWN_FAILURE) : 0;
	int status = tg_run_finish(&run);

	return failure ? failure : status;
}

static struct tg_error *capture_series(struct record *record, int *status,
				       struct tg_series **series)
{
	TG_AUTO(tg_session) *session = NULL;
	TG_AUTO(tg_instruments) *instruments = NULL;

	TG_TRY(set_up(record, &session, &instruments));
	TG_TRY(tg_repeat_run(&record->repeat, session, instruments, status, series));
	print_warnings(session);
	return NULL;
}

static struct tg_error *repeat_and_report(struct record *record, int *status)
{
	struct tg_output output = record->reporting.output;
	TG_AUTO(tg_series) *series = NULL;
	TG_AUTO(tg_doc) *doc = NULL;

	record->repeat.run = &record->run;
	record->repeat.path = record->path;
	record->repeat.redact = record->reporting.selection.redact;
	TG_TRY(capture_series(record, status, &series));
	tg_signals_release();
	if (!series->count)
		return NULL;
	TG_TRY(tg_repeat_describe(&record->repeat, series, &doc));
	if (record->report_path) {
		output.path = report_file(record);
		TG_TRY(tg_output_write(&output, &doc, 1));
		output = (struct tg_output){ .verbose = output.verbose };
	}
	output.stream = stderr;
	return tg_output_write(&output, &doc, 1);
}

int tg_record_main(int argc, char **argv)
{
	struct record record = {
		.session = { .functions = true, .senders = true },
		.run = { .command.cpus = &record.session.cpus,
			 .hooks = { .context = &record, .after = note_invocation } },
		.reporting = TG_REPORTING_DEFAULT,
		.path = "tracegap.dat",
		.arguments = argv + 1,
	};

	/* In order, so that COMMAND's own options are left to it even without "--". */
	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &record);
	if (record.stop.limit_ns)
		record.run.hooks.drain = watch_for_stop;
	else
		record.session.spool_beside = record.path;
	tg_signals_hold();
	if (!record.repeat.options.count)
		return record_and_report(&record);

	int status = 0;
	struct tg_error *error = repeat_and_report(&record, &status);

	return error ? tg_fail(error, TG_EXIT_OWN_FAILURE) : status;
}
