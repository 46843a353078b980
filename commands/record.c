// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/record.h"

#include <string.h>

#include "capture/ftrace/datfile.h"
#include "capture/ftrace/tracefs.h"
#include "capture/host/host.h"
#include "capture/host/signals.h"
#include "commands/messages.h"
#include "commands/untraced.h"
#include "commands/writable.h"
#include "core/escape.h"

#define MAX_INVOCATION_LENGTH 16384

static struct tg_error *begin_watch(void *context, struct tg_child *child)
{
	struct tg_record_options *record = context;

	tg_stop_over_begin(&record->stop, &record->tracee.run);
	return NULL;
}

static struct tg_error *watch_for_stop(void *context, struct tg_session *session, bool *enough)
{
	return tg_stop_over_drain(&((struct tg_record_options *)context)->stop, enough);
}

static struct tg_error *complete_recording(void *context, struct tg_recording *recording)
{
	struct tg_record_options *record = context;
	TG_FREE char *arguments = tg_escape_command(record->arguments);

	recording->invocation = tg_format("tracegap record %.*s", MAX_INVOCATION_LENGTH, arguments);
	return record->stop.limit_ns ? tg_stop_over_finish(&record->stop, recording) : NULL;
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
	struct tg_tracee *tracee = &record->tracee;
	struct tg_instrument_options counting = record->instruments;
	struct tg_cpuset cpus = tg_cpuset_count(&tracee->session.cpus) ? tracee->session.cpus :
									 tg_host_cpus("online");

	tracee->run.hooks = (struct tg_run_hooks){ .context = record, .after = complete_recording };
	if (record->stop.limit_ns) {
		tracee->run.hooks.before = begin_watch;
		tracee->run.hooks.drain = watch_for_stop;
	} else {
		tracee->session.spool_beside = record->path;
	}
	/* The first perf event patches the scheduler. */
	counting.no_counters |= tracee->session.gentle && !counting.event_count;
	TG_TRY(tg_datfile_check_path(record->path));
	TG_TRY(tg_check_writable(record->path));
	TG_TRY(tg_check_writable(report_file(record)));
	TG_TRY(tg_instruments_create(&counting, &cpus, instruments));
	tg_instruments_attach(*instruments, &tracee->run);
	return tg_tracee_open(tracee, session);
}

/* Everything that needs tracing. The machine is as before when this returns. */
static struct tg_error *capture(struct tg_record_options *record, struct tg_run *run)
{
	TG_AUTO(tg_instruments) *instruments = NULL;
	struct tg_session *session = NULL;
	struct tg_error *error = set_up(record, &session, &instruments);

	record->stop.session = session;
	if (!error)
		error = tg_run(session, &record->tracee.run, run);
	tg_flight_cleanup(&record->stop.flight);
	if (!error && run->recorded)
		error = tg_session_save(session, record->path);
	tg_tracee_close(session);
	if (!error && run->child && run->child->exec_error)
		tg_warn("%s", run->child->exec_error->message);
	return error;
}

struct tg_error *tg_record_capture(struct tg_record_options *record, int *status)
{
	struct tg_run run = {};
	struct tg_error *error = capture(record, &run);

	*status = tg_run_finish(&run);
	if (run.stop_signal)
		*status = 128 + run.stop_signal;
	return error;
}

static void say_how_it_ended(const struct tg_record_options *record, const struct tg_run *run)
{
	if (run->child && run->child->status < 0)
		tg_warn("%s (pid %d) is still running; tracegap ends when it does",
			record->tracee.run.command.argv[0], run->child->pid);
	tg_warn("saved %s", record->path);
}

static struct tg_error *report(const struct tg_record_options *record, bool *tripped)
{
	struct tg_reporting reporting = record->reporting;
	TG_AUTO(tg_study) *study = NULL;

	if (record->stop.limit_ns)
		tg_stop_over_conclude(&record->stop);
	reporting.selection.trace.paths = &record->path;
	reporting.selection.trace.path_count = 1;
	reporting.selection.shows_warnings = tg_output_is_on_terminal(&reporting.output);
	TG_TRY(tg_reporting_study(&reporting, &study));
	if (record->report_path) {
		reporting.output.path = report_file(record);
		TG_TRY(tg_reporting_write(&reporting, study));
		reporting.output = (struct tg_output){ .verbose = reporting.output.verbose };
	}
	reporting.output.stream = stderr;
	TG_TRY(tg_reporting_write(&reporting, study));
	*tripped = tg_gate_trips(&reporting.gate, study->analysis);
	return NULL;
}

static struct tg_error *record_and_report(struct tg_record_options *record, int *status)
{
	struct tg_run run = {};
	struct tg_error *error = capture(record, &run);
	bool tripped = false;

	if (!error && run.recorded) {
		say_how_it_ended(record, &run);
		/* Nothing is left to put back, so Ctrl-C may end a long analysis. */
		if (!run.child || run.child->status >= 0)
			tg_signals_release();
		error = report(record, &tripped);
	}
	*status = tg_run_finish(&run);
	if (!*status && tripped)
		*status = 1;
	return error;
}

static struct tg_error *capture_series(struct tg_record_options *record, int *status,
				       struct tg_series **series)
{
	TG_AUTO(tg_instruments) *instruments = NULL;
	struct tg_session *session = NULL;
	struct tg_error *error = set_up(record, &session, &instruments);

	if (!error)
		error = tg_repeat_run(&record->repeat, session, instruments, status, series);
	tg_tracee_close(session);
	return error;
}

/* To the --report file, if there is one, and on stderr. */
static struct tg_error *publish(const struct tg_record_options *record, struct tg_doc *doc)
{
	struct tg_output output = record->reporting.output;

	if (record->report_path) {
		output.path = report_file(record);
		TG_TRY(tg_output_write(&output, &doc, 1));
		output = (struct tg_output){ .verbose = output.verbose };
	}
	output.stream = stderr;
	return tg_output_write(&output, &doc, 1);
}

static struct tg_error *repeat_and_report(struct tg_record_options *record, int *status)
{
	TG_AUTO(tg_series) *series = NULL;
	TG_AUTO(tg_doc) *doc = NULL;

	record->repeat.run = &record->tracee.run;
	record->repeat.path = record->path;
	record->repeat.redact = record->reporting.selection.redact;
	TG_TRY(capture_series(record, status, &series));
	tg_signals_release();
	if (!series->count)
		return NULL;
	TG_TRY(tg_repeat_describe(&record->repeat, series, &doc));
	return publish(record, doc);
}

/* Anything more was asked for because of what only a trace shows. */
static bool can_do_without_trace(const struct tg_record_options *record)
{
	const struct tg_tracee *tracee = &record->tracee;

	return tracee->run.command.argv && !tg_cpuset_count(&tracee->session.cpus) &&
	       !record->repeat.options.count && !record->stop.limit_ns &&
	       !record->reporting.selection.redact &&
	       !tg_output_draws_timeline(&record->reporting.output);
}

static struct tg_error *run_untraced(struct tg_record_options *record,
				     const struct tg_error *refusal, int *status)
{
	TG_AUTO(tg_doc) *doc = NULL;
	struct tg_run run = {};

	TG_TRY(tg_check_writable(report_file(record)));
	record->tracee.run.hooks = (struct tg_run_hooks){ record, .after = complete_recording };

	struct tg_error *error = tg_untraced_run(record, refusal, &run, &doc);

	if (doc)
		error = publish(record, doc);
	*status = tg_run_finish(&run);
	if (doc && !*status && record->reporting.gate.is_set) {
		tg_warn("--fail-over: cannot tell, as there is no trace");
		*status = 1;
	}
	return error;
}

struct tg_error *tg_record_command(struct tg_record_options *record, int *status)
{
	tg_signals_hold();
	if (can_do_without_trace(record)) {
		tg_tracefs_mount();

		TG_AUTO(tg_error) *refusal = tg_tracefs_check();

		if (refusal)
			return run_untraced(record, refusal, status);
	}
	return record->repeat.options.count ? repeat_and_report(record, status) :
					      record_and_report(record, status);
}
