// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/spikes.h"

#include <unistd.h>

#include "analyzer/spikes/spikes.h"
#include "capture/ftrace/session.h"
#include "capture/host/host.h"
#include "capture/host/signals.h"
#include "capture/host/undo.h"
#include "capture/spikes/stopwatch.h"
#include "commands/messages.h"
#include "commands/writable.h"
#include "parsers/trace.h"
#include "reports/pages/spikes.h"

/* A trace is a bonus: whatever goes wrong with it, the measurement stands. */
struct tracing {
	char *folder, *scratch; /* a temporary folder, and a file in it */
	const char *path;
	struct tg_session *session;
	struct tg_names *names;
	struct tg_source *source;
	struct tg_error *error;
};

static void remove_folder(void *context)
{
	const struct tracing *tracing = context;

	unlink(tracing->scratch);
	rmdir(tracing->folder);
}

/* Not /tmp, which is often memory. */
static struct tg_error *create_folder(struct tracing *tracing)
{
	const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : "/var/tmp";

	tracing->folder = tg_format("%s/tracegap-XXXXXX", parent);
	if (!mkdtemp(tracing->folder))
		return tg_error_errno("cannot create a folder in %s (TMPDIR can name another)",
				      parent);
	tracing->scratch = tg_format("%s/trace.dat", tracing->folder);
	tg_undo_add(remove_folder, tracing);
	return NULL;
}

static void tracing_deinit(struct tracing *tracing)
{
	if (tracing->session)
		tg_session_destroy(tracing->session);
	if (tracing->source)
		tg_source_destroy(tracing->source);
	tg_undo_now(tracing);
	tg_names_destroy(tracing->names);
	tg_error_destroy(tracing->error);
	free(tracing->folder);
	free(tracing->scratch);
}

static struct tg_error *start_tracing(const struct tg_spikes_options *spikes,
				      struct tracing *tracing)
{
	struct tg_session_options session = { .functions = spikes->functions, .senders = true };

	if (spikes->no_trace)
		return tg_error(TG_ERR_USAGE, "--no-trace was given");
	session.spool_beside = tracing->path = spikes->save ? spikes->save : tracing->scratch;
	tg_cpuset_add(&session.cpus, spikes->loop.cpu);
	TG_TRY(tg_session_create(&session, &tracing->session));
	return tg_session_open(tracing->session);
}

/* Leaves the trace open as the source. */
static struct tg_error *finish_tracing(struct tracing *tracing, pid_t pid)
{
	TG_AUTO(tg_session) *session = tg_take(tracing->session);
	char *paths[] = { (char *)tracing->path };

	tg_session_recording(session)->pid = tg_host_has_kernel_pids() ? pid : -1;
	TG_TRY(tg_session_close(session));
	TG_TRY(tg_session_save(session, tracing->path));

	TG_FREE char *warnings = tg_session_take_warnings(session);

	if (warnings)
		tg_warn("%s", warnings);
	return tg_trace_open(&(struct tg_trace_options){ paths, 1 }, tracing->names,
			     &tracing->source);
}

static struct tg_error *measure(struct tg_stopwatch *stopwatch, struct tracing *tracing)
{
	for (bool ended = false; !ended;) {
		if (tg_signals_wait(TG_DRAIN_INTERVAL).stops)
			tg_stopwatch_stop(stopwatch);
		TG_TRY(tg_stopwatch_poll(stopwatch, &ended));
		if (!tracing->error)
			tracing->error = tg_session_drain(tracing->session);
	}
	if (!tracing->error)
		tracing->error = finish_tracing(tracing, tg_stopwatch_timing(stopwatch)->pid);
	else if (tracing->session)
		tg_session_destroy(tg_take(tracing->session));
	return NULL;
}

static struct tg_error *report(const struct tg_spikes_options *spikes,
			       struct tg_stopwatch *stopwatch, struct tracing *tracing)
{
	const struct tg_timing *timing = tg_stopwatch_timing(stopwatch);
	struct tg_spike_source found = tg_stopwatch_spikes(stopwatch);
	TG_AUTO(tg_spike_findings) *findings = NULL;
	struct tg_query query = TG_QUERY_DEFAULT;

	query.cpu = timing->cpu;
	query.top = spikes->top;
	query.progress = tg_show_progress;
	/* In a container, the trace knows the loop by another pid. */
	if (tg_host_has_kernel_pids())
		query.pid = timing->pid;
	else
		query.comm = TG_LOOP_COMM;

	if (!tracing->error)
		tracing->error =
			tg_spikes_explain(timing, found, tracing->source, query, &findings);
	tg_show_progress(1);
	if (tracing->error)
		TG_TRY(tg_spikes_explain(timing, found, NULL, query, &findings));

	TG_AUTO(tg_doc) *doc = tg_spikes_build(&(struct tg_spikes_run){
		timing, findings, tracing->error ? tracing->error->message : NULL,
		geteuid() == 0 });

	return tg_output_write(&spikes->output, &doc, 1);
}

static struct tg_error *run(const struct tg_spikes_options *spikes, struct tracing *tracing)
{
	TG_AUTO(tg_stopwatch) *stopwatch = NULL;

	if (spikes->loop.fence == TG_FENCES)
		return tg_error(TG_ERR_USAGE, "spikes supports only x86-64 and arm64");
	TG_TRY(tg_check_writable(spikes->output.path));
	tg_signals_hold();
	TG_TRY(create_folder(tracing));
	tracing->error = start_tracing(spikes, tracing);
	if (tracing->error && spikes->save)
		return tg_take(tracing->error);
	TG_TRY(tg_stopwatch_start(&spikes->loop, tracing->folder, &stopwatch));
	TG_TRY(measure(stopwatch, tracing));

	/* Nothing is left to put back, so a long analysis can be interrupted. */
	tg_undo_now(tracing);
	tg_signals_release();
	return report(spikes, stopwatch, tracing);
}

struct tg_error *tg_spikes_command(const struct tg_spikes_options *spikes)
{
	struct tracing tracing = { .names = tg_names_create() };
	struct tg_error *error = run(spikes, &tracing);

	tracing_deinit(&tracing);
	return error;
}
