// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/skid.h"

#include <sys/resource.h>

#include "analyzer/skid/skid.h"
#include "capture/host/signals.h"
#include "commands/messages.h"
#include "commands/program.h"
#include "commands/writable.h"
#include "core/escape.h"
#include "core/time.h"
#include "parsers/x86.h"
#include "reports/pages/skid.h"

/* Whatever would spoil the report must show before COMMAND has run for an hour. */
static struct tg_error *check_prospects(const struct tg_skid_options *skid)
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

static struct tg_error *report(const struct tg_skid_options *skid, struct tg_processes *processes,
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

struct tg_error *tg_skid_command(const struct tg_skid_options *skid, int *status)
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
