#include "commands/record.h"

#include <string.h>

#include "capture/ftrace/datfile.h"
#include "capture/host/signals.h"
#include "commands/messages.h"
#include "commands/writable.h"
#include "core/escape.h"

#define MAX_INVOCATION_LENGTH 16384

static struct tg_error *watch_for_stop(void *context, struct tg_session *session, bool *enough)
{
	struct tg_record_options *record = context;

	TG_TRY(tg_stop_over_drain(&record->stop, session));
	*enough = record->stop.found_ns > 0;
	return NULL;
}

static struct tg_error *note_invocation(void *context, struct tg_recording *recording)
{
	const struct tg_record_options *record = context;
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
static const char *report_file(const struct tg_record_options *record)
{
	return record->report_path && strcmp(record->report_path, "-") != 0 ? record->report_path :
									      NULL;
}

static struct tg_error *set_up(struct tg_record_options *record, struct tg_session **session,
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
static struct tg_error *capture(struct tg_record_options *record, struct tg_run *run)
{
	TG_AUTO(tg_session) *session = NULL;
	TG_AUTO(tg_instruments) *instruments = NULL;

	TG_TRY(set_up(record, &session, &instruments));
	TG_TRY(tg_run(session, &record->run, run));
	print_warnings(session);
	return run->recorded ? tg_session_save(session, record->path) : NULL;
}

static void say_how_it_ended(const struct tg_record_options *record, const struct tg_run *run)
{
	if (run->child && run->child->status < 0)
		tg_warn("%s (pid %d) is still running; tracegap ends when it does",
			record->run.command.argv[0], run->child->pid);
	tg_warn("saved %s", record->path);
}

static struct tg_error *report(const struct tg_record_options *record)
{
	struct tg_reporting reporting = record->reporting;
	TG_AUTO(tg_study) *study = NULL;

	if (record->stop.limit_ns)
		TG_TRY(tg_stop_over_conclude(&record->stop, record->path));
	reporting.selection.trace.paths = &record->path;
	reporting.selection.trace.path_count = 1;
	TG_TRY(tg_reporting_study(&reporting, &study));
	if (record->report_path) {
		reporting.output.path = report_file(record);
		TG_TRY(tg_reporting_write(&reporting, study));
		reporting.output = (struct tg_output){ .verbose = reporting.output.verbose };
	}
	reporting.output.stream = stderr;
	return tg_reporting_write(&reporting, study);
}

static struct tg_error *record_and_report(struct tg_record_options *record, int *status)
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
	*status = tg_run_finish(&run);
	return error;
}

static struct tg_error *capture_series(struct tg_record_options *record, int *status,
				       struct tg_series **series)
{
	TG_AUTO(tg_session) *session = NULL;
	TG_AUTO(tg_instruments) *instruments = NULL;

	TG_TRY(set_up(record, &session, &instruments));
	TG_TRY(tg_repeat_run(&record->repeat, session, instruments, status, series));
	print_warnings(session);
	return NULL;
}

static struct tg_error *repeat_and_report(struct tg_record_options *record, int *status)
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

struct tg_error *tg_record_command(struct tg_record_options *record, int *status)
{
	record->run.command.cpus = &record->session.cpus;
	record->run.hooks = (struct tg_run_hooks){ .context = record, .after = note_invocation };
	if (record->stop.limit_ns)
		record->run.hooks.drain = watch_for_stop;
	else
		record->session.spool_beside = record->path;
	tg_signals_hold();
	return record->repeat.options.count ? repeat_and_report(record, status) :
					      record_and_report(record, status);
}
