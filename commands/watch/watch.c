// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/watch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "capture/host/hook.h"
#include "capture/host/host.h"
#include "capture/host/regions.h"
#include "capture/host/service.h"
#include "capture/host/signals.h"
#include "commands/messages.h"
#include "commands/watch/queue.h"
#include "commands/writable.h"
#include "core/escape.h"
#include "reports/pages/incident.h"
#include "reports/render/document.h"
#include "reports/render/metrics.h"

/* The trace does not show a region that has yet to end, and it may hold a stall that has. */
#define PATIENCE (250 * TG_MS)
#define HEARTBEAT TG_SECOND
#define STORM_INTERVAL (60 * TG_SECOND)
#define HOOK_GRACE (2 * TG_SECOND)

struct watch {
	struct tg_watch_options *options;
	struct tg_triggers triggers;
	struct tg_region_log *regions;
	struct tg_session *session;
	struct tg_flight *flight;
	struct tg_queue queue;
	struct tg_saver saver;
	struct tg_hooks hooks;
	struct tg_incident_totals totals;
	struct tg_cpuset offline;
	int64_t next_heartbeat_ns, next_storm_ns;
	bool has_no_output, has_no_metrics;
};

static void on_incident(void *context, const struct tg_incident *incident)
{
	struct watch *watch = context;

	if (tg_queue_offer(&watch->queue, incident))
		return;
	watch->totals.skipped++;
	if (incident->span.end >= watch->next_storm_ns)
		tg_warn("incidents come faster than they may be saved, so some are only counted; "
			"raise --over or --rate");
	watch->next_storm_ns = incident->span.end + STORM_INTERVAL;
}

static void on_recovery(void *context, const struct tg_stall *stall)
{
	TG_FREE char *thread = tg_stall_thread_words(stall);

	tg_warn("the stall of %s ended after %s", thread, tg_duration(stall->duration).text);
}

static void on_region(void *detector, const struct tg_region *region, bool is_incident)
{
	/* COMMAND can write any time there. */
	if (region->end_ns <= tg_now())
		tg_detector_add(detector, is_incident ? TG_TRIGGER_MARK : TG_TRIGGER_REGION,
				region);
}

static bool on_signal(void *context, int number)
{
	const struct watch *watch = context;
	int64_t now = tg_now();

	if (number == SIGUSR1)
		tg_detector_add(tg_flight_detector(watch->flight), TG_TRIGGER_SIGNAL,
				&(struct tg_region){ NULL, now, now, TG_NO_PID });
	return number == SIGUSR1;
}

static void take_regions(const struct watch *watch)
{
	if (watch->regions)
		tg_region_log_take(watch->regions, on_region, tg_flight_detector(watch->flight));
}

static void render_metrics(const void *metrics, FILE *out)
{
	tg_render_metrics(metrics, out);
}

static struct tg_error *write_metrics(const struct watch *watch, bool is_watching)
{
	int64_t now = tg_now(), clock = tg_flight_clock(watch->flight);
	const struct tg_metrics metrics = {
		.stalls = tg_detector_totals(tg_flight_detector(watch->flight)),
		.incidents = &watch->totals,
		.is_watching = is_watching,
		.epoch_ns = tg_epoch_ns(now),
		.limit = watch->options->limit_ns,
		.lag = is_watching && clock ? now - clock : 0,
	};

	if (!watch->options->metrics_path)
		return NULL;
	return tg_write_file(watch->options->metrics_path,
			     (struct tg_writer){ render_metrics, &metrics });
}

static void update_metrics(struct watch *watch, bool is_watching)
{
	TG_AUTO(tg_error) *error = write_metrics(watch, is_watching);

	if (error && !watch->has_no_metrics)
		tg_warn("%s", error->message);
	watch->has_no_metrics = error;
}

static void check_cpus(struct watch *watch)
{
	const struct tg_recording *recording = tg_session_recording(watch->session);
	struct tg_cpuset online = tg_host_cpus("online"), offline = {};

	for (size_t i = 0; i < recording->cpu_count; i++) {
		int cpu = recording->cpus[i].cpu;
		bool is_offline = !tg_cpuset_has(&online, cpu);

		if (is_offline)
			tg_cpuset_add(&offline, cpu);
		if (is_offline != tg_cpuset_has(&watch->offline, cpu))
			tg_warn(is_offline ? "CPU %d went offline; the watch goes on" :
					     "CPU %d is online again",
				cpu);
	}
	watch->offline = offline;
}

static void beat(struct watch *watch)
{
	watch->next_heartbeat_ns = tg_now() + HEARTBEAT;
	tg_service_notify("WATCHDOG=1");
	update_metrics(watch, true);
	check_cpus(watch);
	/* The next write may be days away. */
	if (poll(&(struct pollfd){ STDOUT_FILENO }, 1, 0) > 0)
		watch->has_no_output = true;
}

static bool note_hook_failure(struct watch *watch, struct tg_error *error)
{
	if (!error)
		return false;
	tg_warn("the command of --on-incident %s", error->message);
	watch->totals.failed_hooks++;
	tg_error_destroy(error);
	return true;
}

static void reap_hooks(struct watch *watch)
{
	while (note_hook_failure(watch, tg_hooks_reap(&watch->hooks)))
		;
}

static void reap_saver(struct watch *watch, bool wait)
{
	struct tg_saver *saver = &watch->saver;
	int failures;

	if (!saver->pid || !tg_saver_has_ended(saver, wait, &failures))
		return;
	watch->totals.failed_saves += (failures & (TG_SAVE_NO_FILE | TG_SAVE_CRASHED)) != 0;
	watch->has_no_output |= (failures & TG_SAVE_NO_OUTPUT) != 0;
	if (failures & TG_SAVE_CRASHED)
		tg_warn("the process that saves and prints an incident died or got stuck");
	else if (watch->options->hook)
		note_hook_failure(
			watch,
			tg_hooks_start(
				&watch->hooks, watch->options->hook, saver->json, "TRACEGAP_FILE",
				saver->path && !(failures & TG_SAVE_NO_FILE) ? saver->path : ""));
	tg_saver_reset(saver, watch->session);
	watch->next_heartbeat_ns = 0;
}

/* One at a time, which keeps the lines in order. */
static void start_saver(struct watch *watch, int64_t until_ns)
{
	const struct tg_save_job *job =
		watch->saver.pid ? NULL : tg_queue_take(&watch->queue, until_ns);

	if (!job)
		return;
	/* Whoever reads the line finds it counted. */
	update_metrics(watch, true);

	TG_AUTO(tg_error) *error = tg_saver_start(&watch->saver, &watch->options->save,
						  watch->session, watch->flight, job);

	if (error) {
		tg_warn("%s", error->message);
		watch->totals.failed_saves++;
	}
}

static struct tg_error *check_output(const struct watch *watch)
{
	return watch->has_no_output ?
		       tg_error(TG_ERR_HOST,
				"standard output is closed or full, so the watch ends") :
		       NULL;
}

static void announce(const struct watch *watch)
{
	const struct tg_watch_options *options = watch->options;
	TG_FREE char *text = tg_strdup("watching for ");

	if (options->limit_ns)
		tg_concat(&text, "stalls over %s, ", tg_duration(options->limit_ns).text);
	for (size_t i = 0; i < options->trigger_count; i++)
		tg_concat(&text, "calls of %s, ", options->triggers[i].function);
	tg_warn("%sand SIGUSR1 to pid %d", text, getpid());
	tg_service_notify("READY=1");
}

static struct tg_error *step(void *context, struct tg_session *session, bool *enough)
{
	struct watch *watch = context;

	if (!tg_flight_clock(watch->flight))
		announce(watch);
	take_regions(watch);
	TG_TRY(tg_flight_step(watch->flight));
	reap_saver(watch, false);
	reap_hooks(watch);
	start_saver(watch, tg_flight_clock(watch->flight));
	if (tg_now() >= watch->next_heartbeat_ns)
		beat(watch);
	return check_output(watch);
}

static struct tg_error *begin(void *context, struct tg_child *child)
{
	struct watch *watch = context;
	const struct tg_watch_options *options = watch->options;
	struct tg_recording *recording = tg_session_recording(watch->session);
	TG_FREE char *arguments = tg_escape_command(options->arguments);
	const struct tg_detector_options detecting = {
		.limit = options->limit_ns,
		.triggers = options->limit_ns ? options->only : 0,
		.patience = PATIENCE,
		.calls = watch->triggers.calls,
		.call_count = watch->triggers.count,
		.on_incident = on_incident,
		.on_recovery = on_recovery,
		.context = watch,
	};

	recording->invocation = tg_format("tracegap watch %.16384s", arguments);
	recording->incident.limit_ns = options->limit_ns;
	watch->flight = tg_flight_create(watch->session, &options->tracee.run, detecting,
					 (size_t)options->history_bytes);
	return write_metrics(watch, true);
}

static struct tg_error *offer_regions(void *regions)
{
	return tg_region_log_offer(regions);
}

static struct tg_error *set_up(struct watch *watch)
{
	struct tg_watch_options *options = watch->options;
	struct tg_tracee *tracee = &options->tracee;

	TG_TRY(tg_check_writable(options->metrics_path));
	TG_TRY(tg_tracee_find(tracee));
	for (size_t i = 0; i < options->trigger_count; i++)
		TG_TRY(tg_triggers_add(&watch->triggers, &options->triggers[i], &tracee->run));
	tracee->session.uprobes = watch->triggers.uprobes;
	tracee->session.uprobe_count = watch->triggers.count;
	tracee->run.outlasts_cgroup = tracee->unit;
	tracee->run.hooks = (struct tg_run_hooks){ watch, begin, step, .signal = on_signal };
	if (tracee->run.command.argv) {
		TG_TRY(tg_region_log_create(&watch->regions));
		tg_region_log_watch(watch->regions);
		tracee->run.command.prepare = offer_regions;
		tracee->run.command.context = watch->regions;
	}
	return tg_tracee_open(tracee, &watch->session);
}

static void save_the_rest(struct watch *watch)
{
	reap_saver(watch, true);
	while (watch->queue.count && !watch->has_no_output && !tg_signals_pending_stop()) {
		reap_hooks(watch);
		start_saver(watch, TG_TIME_MAX);
		reap_saver(watch, true);
	}
	watch->totals.skipped += (int64_t)watch->queue.count;
}

static void say_how_it_ended(const struct watch *watch, const struct tg_run *run)
{
	const struct tg_run_options *options = &watch->options->tracee.run;
	const struct tg_incident_totals *totals = &watch->totals;
	int64_t count = tg_detector_totals(tg_flight_detector(watch->flight))->incidents;
	TG_FREE char *text = NULL;

	if (run->target_ended && run->child)
		tg_concat(&text, "%s has ended; ", options->command.argv[0]);
	else if (run->target_ended && options->pid)
		tg_concat(&text, "process %d has ended; ", options->pid);
	else if (run->target_ended)
		tg_concat(&text, "the cgroup %s has no process left; ", options->cgroup);
	tg_concat(&text, "saw %" PRId64 " incident%s", count, tg_plural(count));
	if (totals->skipped)
		tg_concat(&text, ", of which %" PRId64 " were only counted", totals->skipped);
	tg_warn("%s", text);
}

static struct tg_error *run_watch(struct watch *watch, struct tg_run *run)
{
	struct tg_error *error = tg_run(watch->session, &watch->options->tracee.run, run);

	if (!watch->flight)
		return error;
	tg_service_notify("STOPPING=1");
	if (!error && run->recorded) {
		take_regions(watch);
		error = tg_flight_finish(watch->flight);
	}
	save_the_rest(watch);
	for (int64_t end = tg_now() + HOOK_GRACE; watch->hooks.count && tg_now() < end;
	     usleep(10000))
		reap_hooks(watch);
	if (watch->hooks.count)
		tg_warn("the command of --on-incident is still running");
	update_metrics(watch, false);
	if (run->child && run->child->exec_error)
		tg_warn("%s", run->child->exec_error->message);
	if (run->recorded)
		say_how_it_ended(watch, run);
	return error ?: check_output(watch);
}

struct tg_error *tg_watch_command(struct tg_watch_options *options, int *status)
{
	TG_FREE struct watch *watch = tg_alloc(1, sizeof(*watch));
	struct tg_folder *folder = &options->save.folder;
	struct tg_run run = {};

	watch->options = options;
	watch->queue.per_minute = options->per_minute;
	tg_signals_hold();
	/* Or the first file that we open would get the lines. */
	if (fcntl(STDOUT_FILENO, F_GETFD) < 0)
		return tg_error(TG_ERR_HOST, "standard output is closed");
	if (folder->keep)
		TG_TRY(tg_folder_open(folder));
	else
		folder->path = NULL;

	struct tg_error *error = set_up(watch) ?: run_watch(watch, &run);

	tg_flight_cleanup(&watch->flight);
	tg_tracee_close(watch->session);
	tg_triggers_deinit(&watch->triggers);
	*status = tg_run_finish(&run);
	if (!run.target_ended)
		*status = 0;
	tg_region_log_cleanup(&watch->regions);
	free(folder->path);
	return error;
}
