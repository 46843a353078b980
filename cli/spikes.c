#include "analyzer/spikes/spikes.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "capture/ftrace/session.h"
#include "capture/host/host.h"
#include "capture/host/signals.h"
#include "capture/host/undo.h"
#include "capture/spikes/stopwatch.h"
#include "cli/output.h"
#include "commands/writable.h"
#include "parsers/trace.h"
#include "reports/pages/spikes.h"

#define DEFAULT_DURATION (5 * TG_SECOND)

struct spikes {
	struct tg_loop_options loop;
	bool no_trace, functions;
	const char *save;
	size_t top;
	struct tg_output output;
};

/* A trace is a bonus: whatever goes wrong with it, the measurement stands. */
struct tracing {
	char *folder, *scratch; /* a temporary folder, and a file in it */
	const char *path;
	struct tg_session *session;
	struct tg_names *names;
	struct tg_source *source;
	struct tg_error *error;
};

enum {
	OPTION_THRESHOLD = 512,
	OPTION_FENCE,
	OPTION_NO_TRACE,
	OPTION_FUNCTIONS,
	OPTION_SAVE,
	OPTION_TOP,
};

static const struct argp_option options[] = {
	{ "cpu", 'c', "CPU", 0, "The CPU to measure" },
	{ "duration", 'd', "DURATION", 0, "Measure this long (default: 5s)" },
	{ "count", 'n', "COUNT", 0, "Take this many samples instead" },
	{ "threshold", OPTION_THRESHOLD, "DURATION", 0, "The shortest spike (default: 5us)" },
	{ "fence", OPTION_FENCE, "FENCE", 0, "lfence (the default) or cpuid; on arm64, isb" },
	{ "no-trace", OPTION_NO_TRACE, NULL, 0, "Only measure" },
	{ "functions", OPTION_FUNCTIONS, NULL, 0, "Trace kernel functions as well as events" },
	{ "save", OPTION_SAVE, "FILE", 0, "Keep the trace, for `tracegap report`" },
	{ "top", OPTION_TOP, "N", 0, "List the N longest spikes (default: 10)" },
	{},
};

static struct tg_error *parse_fence(const char *text, enum tg_fence *fence)
{
	TG_FREE char *known = NULL;

	for (*fence = TG_FENCE_DEFAULT; *fence <= TG_FENCE_LAST; ++*fence) {
		if (strcmp(text, tg_fence_key(*fence)) == 0)
			return NULL;
		tg_concat(&known, " %s", tg_fence_key(*fence));
	}
	return tg_error(TG_ERR_USAGE, "'%s' is none of this architecture's:%s", text,
			known ? known : " none");
}

static int64_t positive_duration(struct argp_state *state, const char *option, const char *text)
{
	int64_t ns = tg_option_duration(state, option, text);

	if (!ns)
		argp_error(state, "%s: must be more than 0", option);
	return ns;
}

static void check_usage(struct argp_state *state, struct spikes *spikes)
{
	struct tg_loop_options *loop = &spikes->loop;

	if (loop->cpu == TG_NO_CPU)
		argp_error(state, "which CPU? Try: tracegap spikes -c 1");
	if (loop->count && loop->duration_ns)
		argp_error(state, "give either -d or -n");
	if (spikes->no_trace && (spikes->functions || spikes->save))
		argp_error(state, "--functions and --save need a trace; leave out --no-trace");
	if (tg_is_same_path(spikes->save, spikes->output.path))
		argp_error(state, "-o would overwrite the trace; name another file");
	if (!loop->count && !loop->duration_ns)
		loop->duration_ns = DEFAULT_DURATION;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct spikes *spikes = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &spikes->output;
		return 0;
	case 'c':
		spikes->loop.cpu = (int)tg_option_integer(state, "--cpu", arg, 0, TG_MAX_CPUS - 1);
		return 0;
	case 'd':
		spikes->loop.duration_ns = positive_duration(state, "--duration", arg);
		return 0;
	case 'n':
		spikes->loop.count = tg_option_integer(state, "--count", arg, 1, INT64_MAX);
		return 0;
	case OPTION_THRESHOLD:
		spikes->loop.threshold_ns = positive_duration(state, "--threshold", arg);
		return 0;
	case OPTION_FENCE:
		tg_check_option(state, "--fence", parse_fence(arg, &spikes->loop.fence));
		return 0;
	case OPTION_NO_TRACE:
		spikes->no_trace = true;
		return 0;
	case OPTION_FUNCTIONS:
		spikes->functions = true;
		return 0;
	case OPTION_SAVE:
		spikes->save = arg;
		return 0;
	case OPTION_TOP:
		spikes->top = (size_t)tg_option_integer(state, "--top", arg, 0, 10000);
		return 0;
	case ARGP_KEY_END:
		check_usage(state, spikes);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "-c CPU",
	.doc = "Time an empty loop on one CPU, and explain each outlier.\v"
	       "Example:\n  sudo tracegap spikes -c 3 -d 10s",
	.children = (const struct argp_child[]){ { &tg_output_argp }, {} },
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

static struct tg_error *start_tracing(const struct spikes *spikes, struct tracing *tracing)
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

static struct tg_error *report(const struct spikes *spikes, struct tg_stopwatch *stopwatch,
			       struct tracing *tracing)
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

static struct tg_error *run(const struct spikes *spikes, struct tracing *tracing)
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

int tg_spikes_main(int argc, char **argv)
{
	struct spikes spikes = { .loop = { .cpu = TG_NO_CPU, .fence = TG_FENCE_DEFAULT },
				 .top = 10 };

	argp_parse(&argp, argc, argv, 0, NULL, &spikes);

	struct tracing tracing = { .names = tg_names_create() };
	struct tg_error *error = run(&spikes, &tracing);

	tracing_deinit(&tracing);
	return error ? tg_fail(error, TG_EXIT_BAD_INPUT) : TG_EXIT_DONE;
}
