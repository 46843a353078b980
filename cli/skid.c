#include "analyzer/skid/skid.h"

#include <limits.h>
#include <string.h>
#include <sys/resource.h>

#include "capture/host/child.h"
#include "capture/host/signals.h"
#include "capture/perf/sampler.h"
#include "cli/output.h"
#include "commands/program.h"
#include "commands/writable.h"
#include "core/escape.h"
#include "core/time.h"
#include "parsers/x86.h"
#include "reports/pages/skid.h"

struct skid {
	struct tg_child_options command;
	struct tg_cpuset cpus;
	enum tg_sample_event event;
	int64_t period;
	size_t top;
	struct tg_output output;
};

enum { OPTION_EVENT = 512, OPTION_PERIOD, OPTION_TOP };

/* The kernel would raise a shorter cpu-clock period to this without a word. */
enum { MIN_PERIOD = 10000 };

static const struct argp_option options[] = {
	{ "cpu", 'c', "CPUS", 0, "Pin COMMAND to these CPUs" },
	{ "event", OPTION_EVENT, "EVENT", 0,
	  "precise, cycles or cpu-clock (default: the first that works)" },
	{ "period", OPTION_PERIOD, "N", 0, "Sample every N cycles, or N nanoseconds of cpu-clock" },
	{ "top", OPTION_TOP, "N", 0, "List N instructions and N functions (default 10)" },
	{},
};

static struct tg_error *parse_event(const char *text, enum tg_sample_event *event)
{
	for (*event = 0; *event < TG_SAMPLE_EVENTS; ++*event)
		if (strcmp(text, tg_sample_event_key(*event)) == 0)
			return NULL;
	return tg_error(TG_ERR_USAGE, "'%s' is none of precise, cycles, cpu-clock", text);
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct skid *skid = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &skid->output;
		return 0;
	case 'c':
		tg_check_option(state, "--cpu", tg_cpuset_parse_list(arg, &skid->cpus));
		skid->command.cpus = &skid->cpus;
		return 0;
	case OPTION_EVENT:
		tg_check_option(state, "--event", parse_event(arg, &skid->event));
		return 0;
	case OPTION_PERIOD:
		skid->period = tg_option_integer(state, "--period", arg, MIN_PERIOD, INT_MAX);
		return 0;
	case OPTION_TOP:
		skid->top = (size_t)tg_option_integer(state, "--top", arg, 1, INT_MAX);
		return 0;
	case ARGP_KEY_ARGS:
		skid->command.argv = state->argv + state->next;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "which program? Try: tracegap skid -- ./a.out");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "-- COMMAND [ARG...]",
	.doc = "Profile COMMAND, and give each sample back to the instruction that caused it.\v"
	       "Example:\n  tracegap skid -- ./a.out",
	.children = (const struct argp_child[]){ { &tg_output_argp }, {} },
};

/* Whatever would spoil the report must show before COMMAND has run for an hour. */
static struct tg_error *check_prospects(const struct skid *skid)
{
	TG_TRY(tg_sampler_check());
	TG_TRY(tg_x86_check());
	TG_TRY(tg_symbols_check());
	return tg_check_writable(skid->output.path);
}

/* Each CPU and each sampled file takes a descriptor. COMMAND keeps the limit that it had. */
static void allow_more_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* Adds the processor time of the children that have ended so far, or with -1 takes it off. */
static void add_child_time(struct tg_skid_run *run, int sign)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	run->user_ns += sign * (usage.ru_utime.tv_sec * TG_SECOND + usage.ru_utime.tv_usec * TG_US);
	run->system_ns +=
		sign * (usage.ru_stime.tv_sec * TG_SECOND + usage.ru_stime.tv_usec * TG_US);
}

static struct tg_error *report(const struct skid *skid, struct tg_processes *processes,
			       struct tg_skid_run run)
{
	TG_FREE char *command = tg_escape_command(skid->command.argv);
	TG_FREE const char **warnings = NULL;

	tg_processes_drop_changed(processes);

	TG_AUTO(tg_program) *program = tg_program_create(processes);
	struct tg_code code = tg_program_code(program);
	TG_AUTO(tg_blame) *blame = tg_blame_create(run.profile, &code);

	for (size_t i = 0; i < blame->instruction_count; i++)
		tg_program_describe(program, &blame->instructions[i]);
	for (size_t i = 0; i < blame->function_count; i++) {
		const struct tg_error *error =
			tg_processes_file(processes, blame->functions[i].routine->place)->error;

		if (error)
			*tg_append(warnings, run.warning_count) = error->message;
	}
	run.command = command;
	run.blame = blame;
	run.warnings = warnings;

	TG_AUTO(tg_doc) *doc = tg_skid_build(&run);

	return tg_output_write(&skid->output, &doc, 1);
}

static struct tg_error *profile(const struct skid *skid, int *status)
{
	TG_AUTO(tg_processes) *processes = tg_processes_create();
	TG_AUTO(tg_child) *child = NULL;
	TG_AUTO(tg_sampler) *sampler = NULL;
	struct tg_skid_run run = { .top = skid->top };

	TG_TRY(check_prospects(skid));
	tg_signals_hold();
	TG_TRY(tg_child_create(&skid->command, &child));
	allow_more_files();
	TG_TRY(tg_sampler_open(child->pid, skid->event, skid->period, processes, &sampler));

	add_child_time(&run, -1);
	tg_child_release(child);
	while (!tg_child_wait(child, TG_SAMPLER_DRAIN_MS * TG_MS))
		tg_sampler_drain(sampler);
	add_child_time(&run, 1);
	run.profile = tg_sampler_finish(sampler);
	run.exit_status = *status = child->status;

	if (child->exec_error) {
		tg_warn("%s", child->exec_error->message);
		return NULL;
	}
	return report(skid, processes, run);
}

int tg_skid_main(int argc, char **argv)
{
	struct skid skid = { .event = TG_SAMPLE_BEST, .top = 10 };
	int status = 0;

	argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &skid);

	struct tg_error *error = profile(&skid, &status);

	return error ? tg_fail(error, TG_EXIT_OWN_FAILURE) : status;
}
