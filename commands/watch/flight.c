// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/flight.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "capture/host/cgroup.h"
#include "capture/host/host.h"
#include "capture/host/signals.h"
#include "commands/messages.h"
#include "commands/watch/monitor.h"

/* A record is stamped before it can be read. */
#define COMMIT_TIME (2 * TG_MS)
/* Each reading pads a page for every CPU, so a quiet machine is read less often than a busy one. */
#define SLICE (50 * TG_MS)
#define BUSY_RECORDS 2000
#define MAX_STEP (250 * TG_MS)
/* A stall that goes on for longer is reported as it stands. */
#define MAX_DELAY (5 * TG_SECOND)
#define CGROUP_INTERVAL (200 * TG_MS)
#define LOSS_INTERVAL (10 * TG_SECOND)

struct tg_flight {
	struct tg_session *session;
	struct tg_recording *recording;
	const struct tg_run_options *run;
	size_t history;
	struct tg_tracing_data data;
	int *cpus;
	struct tg_live_buffers buffers;
	struct tg_monitor *monitor;

	int64_t clock; /* 0 before the first step */
	bool is_busy, is_paused;
	int64_t next_cgroup_ns, next_loss_ns;
	int64_t told_losses, told_lost_records;
};

static struct tg_error *read_pages(void *session, size_t buffer, int64_t until_ns, void *pages,
				   size_t *size)
{
	return tg_session_read(session, buffer, until_ns, pages, size);
}

struct tg_flight *tg_flight_create(struct tg_session *session, const struct tg_run_options *run,
				   struct tg_detector_options options, size_t history)
{
	struct tg_flight *flight = tg_alloc(1, sizeof(*flight));
	struct tg_session_buffers buffers;

	tg_session_describe_buffers(session, &buffers);
	*flight = (struct tg_flight){
		.session = session,
		.recording = tg_session_recording(session),
		.run = run,
		.history = history,
		.data = { .big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
			  .page_size = buffers.page_size,
			  .long_size = sizeof(long),
			  .formats = buffers.formats,
			  .format_count = buffers.format_count,
			  .kallsyms = buffers.kallsyms,
			  .printk_formats = buffers.printk_formats },
		.cpus = buffers.cpus,
		.buffers = { &flight->data, buffers.cpus, buffers.count, read_pages, session },
	};
	options.has_program = run->command.argv || run->pid || *run->cgroup;
	if (tg_host_has_kernel_pids())
		options.own_pid = getpid();
	else if (run->command.argv)
		options.first_exec = basename(run->command.argv[0]);
	flight->monitor = tg_monitor_create(&flight->buffers, &options, flight->recording);
	return flight;
}

void tg_flight_destroy(struct tg_flight *flight)
{
	tg_monitor_destroy(flight->monitor);
	tg_tracing_data_deinit(&flight->data);
	free(flight->cpus);
	free(flight);
}

struct tg_detector *tg_flight_detector(const struct tg_flight *flight)
{
	return flight->monitor->detector;
}

int64_t tg_flight_clock(const struct tg_flight *flight)
{
	return flight->clock;
}

static void start(struct tg_flight *flight)
{
	const struct tg_recording *recording = flight->recording;

	flight->clock = recording->start_ns;
	if (recording->task_count)
		tg_detector_set_program(flight->monitor->detector, recording->tasks,
					recording->task_count);
	else if (tg_host_has_kernel_pids())
		tg_detector_set_program(flight->monitor->detector, &recording->pid, 1);
}

/* No fork shows that a task has joined a cgroup, as a service does that is restarted. */
static void follow_cgroup(struct tg_flight *flight)
{
	struct tg_recording *recording = flight->recording;
	int64_t now = tg_now();

	if (!*flight->run->cgroup || now < flight->next_cgroup_ns)
		return;
	free(tg_take(recording->tasks));
	recording->task_count = 0;
	tg_cgroup_add_tasks(flight->run->cgroup, recording);
	tg_detector_set_program(flight->monitor->detector, recording->tasks, recording->task_count);
	/* However many threads it has, this takes a hundredth of our time. */
	flight->next_cgroup_ns = now + MAX(CGROUP_INTERVAL, 100 * (tg_now() - now));
}

/* Ends a slice where a pause begins or ends. Returns whether it lies in one. */
static bool heed_pauses(const struct tg_recording *recording, struct tg_span *slice)
{
	for (size_t i = 0; i < recording->pause_count; i++) {
		const struct tg_pause *pause = &recording->pauses[i];
		bool has_begun = pause->start_ns <= slice->start;

		if (pause->end_ns > slice->start) {
			slice->end = MIN(slice->end, has_begun ? pause->end_ns : pause->start_ns);
			return has_begun;
		}
	}
	return false;
}

static struct tg_error *read_slice(struct tg_flight *flight, int64_t until)
{
	struct tg_detector *detector = flight->monitor->detector;
	struct tg_span slice = { flight->clock, MIN(flight->clock + SLICE, until) };
	bool is_paused = heed_pauses(flight->recording, &slice);
	int64_t records = tg_detector_totals(detector)->records;
	int64_t losses = tg_detector_totals(detector)->losses;

	if (is_paused && !flight->is_paused)
		tg_warn("someone else has changed or stopped our tracing; nothing is seen meanwhile");
	flight->told_losses += is_paused;
	TG_TRY(tg_monitor_read(flight->monitor, slice.end, is_paused));
	if (tg_detector_totals(detector)->losses != losses)
		tg_detector_count_lost(detector, tg_session_lost(flight->session));
	flight->is_paused = is_paused;
	flight->is_busy = tg_detector_totals(detector)->records - records > BUSY_RECORDS;
	flight->clock = slice.end;
	return NULL;
}

/* An incident has to be saved while the history still reaches back to its start. */
static int64_t overdue(const struct tg_flight *flight)
{
	const struct tg_recording *recording = flight->recording;
	int64_t half = MAX(flight->clock - recording->start_ns, 0) / 2;

	return flight->clock - (recording->starts_midway ? MIN(half, MAX_DELAY) : MAX_DELAY);
}

static void tell_losses(struct tg_flight *flight)
{
	const struct tg_stall_totals *totals = tg_detector_totals(flight->monitor->detector);
	int64_t count = totals->lost_records - flight->told_lost_records;

	if (totals->losses == flight->told_losses)
		return;

	TG_FREE char *amount = count ? tg_format("%" PRId64, count) : tg_strdup("some");

	tg_warn("%s records were lost before tracegap could read them, and any stall among them "
		"is missed\n"
		"--buffer-size helps with bursts, and --gentle with a steady flood.",
		amount);
	flight->told_losses = totals->losses;
	flight->told_lost_records = totals->lost_records;
	flight->next_loss_ns = tg_now() + LOSS_INTERVAL;
}

struct tg_error *tg_flight_step(struct tg_flight *flight)
{
	int64_t now = tg_now(), until = now - COMMIT_TIME;
	struct tg_detector *detector = flight->monitor->detector;
	int64_t incidents = tg_detector_totals(detector)->incidents;

	if (!flight->clock)
		start(flight);
	tg_session_poll(flight->session);
	if (until - flight->clock < SLICE - TG_DRAIN_INTERVAL && !flight->is_busy)
		return NULL;
	/* Reading on could push an incident out of the history before the caller has saved it. */
	while (flight->clock < until && tg_now() - now < MAX_STEP &&
	       tg_detector_totals(detector)->incidents == incidents) {
		TG_TRY(read_slice(flight, until));
		TG_TRY(tg_session_forget(flight->session, flight->history, flight->clock));
		tg_monitor_settle(flight->monitor, flight->clock, overdue(flight));
	}
	if (flight->clock >= until)
		follow_cgroup(flight);
	if (now >= flight->next_loss_ns)
		tell_losses(flight);
	return NULL;
}

struct tg_error *tg_flight_finish(struct tg_flight *flight)
{
	int64_t end = flight->recording->end_ns;

	if (!flight->clock)
		start(flight);
	while (flight->clock < end)
		TG_TRY(read_slice(flight, end));
	tg_detector_finish(flight->monitor->detector, end);
	tell_losses(flight);
	return NULL;
}
