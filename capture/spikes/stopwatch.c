// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/spikes/stopwatch.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/host/placement.h"

/* Anchors that are closer would give a poor rate. */
#define MIN_BASELINE (5 * TG_MS)

struct tg_stopwatch {
	struct tg_loop_options options;
	struct tg_loop *loop;
	pid_t pid;
	bool running, crowded;
	char *path;
	FILE *spikes;
	int64_t spike_count, spike_ns;

	/*
	 * Reading the trace's clock can be a syscall, so the loop leaves that to us. NTP bends
	 * that clock, so each spike is placed between the anchors of the polls around it.
	 */
	struct tg_anchor origin, older, newer;
	/* How far the loop's CPU counts ahead of ours; TG_UNKNOWN until the loop has started. */
	int64_t lead_ns;
	int64_t clock_error;
};

static _Noreturn void become_loop(struct tg_stopwatch *stopwatch, pid_t parent)
{
	struct tg_loop *loop = stopwatch->loop;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, TG_LOOP_COMM);
	/* With the recorder's priority it would lose less to other tasks than a program does. */
	tg_hurry(false);

	struct tg_error *error =
		getppid() == parent ? tg_loop_run(loop, &stopwatch->options) : NULL;

	if (error)
		snprintf(loop->error, sizeof(loop->error), "%s", error->message);
	_exit(0);
}

static struct tg_error *create_file(struct tg_stopwatch *stopwatch, const char *folder)
{
	stopwatch->path = tg_format("%s/spikes", folder);
	stopwatch->spikes = fopen(stopwatch->path, "w+xe");
	if (!stopwatch->spikes || unlink(stopwatch->path))
		return tg_error_errno("cannot create %s", stopwatch->path);
	return NULL;
}

struct tg_error *tg_stopwatch_start(const struct tg_loop_options *options, const char *folder,
				    struct tg_stopwatch **ret)
{
	TG_AUTO(tg_stopwatch) *stopwatch = tg_alloc(1, sizeof(*stopwatch));
	struct tg_cpuset cpus = {};
	pid_t parent = getpid();

	stopwatch->options = *options;
	stopwatch->lead_ns = TG_UNKNOWN;
	TG_TRY(create_file(stopwatch, folder));
	stopwatch->loop = mmap(NULL, sizeof(*stopwatch->loop), PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (stopwatch->loop == MAP_FAILED)
		tg_out_of_memory();

	tg_cpuset_add(&cpus, options->cpu);
	TG_AUTO(tg_error) *no_room = tg_step_aside(&cpus);

	stopwatch->crowded = no_room;
	stopwatch->origin = stopwatch->older = stopwatch->newer = tg_anchor_now();
	stopwatch->pid = fork();
	if (stopwatch->pid < 0)
		return tg_error_errno("cannot start the timing loop");
	if (!stopwatch->pid)
		become_loop(stopwatch, parent);
	stopwatch->running = true;
	*ret = tg_take(stopwatch);
	return NULL;
}

void tg_stopwatch_destroy(struct tg_stopwatch *stopwatch)
{
	if (stopwatch->running) {
		kill(stopwatch->pid, SIGKILL);
		waitpid(stopwatch->pid, NULL, 0);
	}
	if (stopwatch->loop)
		munmap(stopwatch->loop, sizeof(*stopwatch->loop));
	if (stopwatch->spikes)
		fclose(stopwatch->spikes);
	free(stopwatch->path);
	free(stopwatch);
}

void tg_stopwatch_stop(struct tg_stopwatch *stopwatch)
{
	stopwatch->loop->stop = true;
}

/* Counters that are in step differ only by the error of reading them, which is no lead. */
static void measure_lead(struct tg_stopwatch *stopwatch, struct tg_anchor now)
{
	struct tg_anchor theirs = stopwatch->loop->anchor;
	int64_t lead = tg_anchor_time(stopwatch->origin, now, theirs.ticks) - theirs.ns;
	int64_t error = theirs.error_ns + now.error_ns + stopwatch->origin.error_ns;

	stopwatch->lead_ns = llabs(lead) > error ? lead : 0;
	stopwatch->clock_error = error;
}

static void collect(struct tg_stopwatch *stopwatch)
{
	struct tg_loop *loop = stopwatch->loop;
	bool started = loop->started;
	uint64_t head = started ? loop->head : 0;
	struct tg_anchor now = tg_anchor_now();

	if (started && stopwatch->lead_ns == TG_UNKNOWN)
		measure_lead(stopwatch, now);

	uint64_t lead = started ? (uint64_t)llround((double)stopwatch->lead_ns * (double)loop->hz /
						    TG_SECOND) :
				  0;

	for (uint64_t next = loop->tail; next < head; next++) {
		struct tg_raw_spike raw = loop->ring[next % TG_LOOP_RING];
		int64_t end = tg_anchor_time(stopwatch->older, now, raw.end - lead);
		int64_t duration = tg_ticks_to_ns((int64_t)raw.ticks, loop->hz);
		struct tg_spike spike = { { end - duration, end }, (int64_t)raw.ticks };

		fwrite(&spike, sizeof(spike), 1, stopwatch->spikes);
		stopwatch->spike_count++;
		stopwatch->spike_ns += duration;
	}
	loop->tail = head;
	if (now.ns - stopwatch->newer.ns >= MIN_BASELINE) {
		stopwatch->older = stopwatch->newer;
		stopwatch->newer = now;
	}
}

static void complete_timing(struct tg_stopwatch *stopwatch)
{
	struct tg_timing *timing = &stopwatch->loop->timing;

	timing->cpu = stopwatch->options.cpu;
	timing->fence = stopwatch->options.fence;
	timing->pid = stopwatch->pid;
	timing->crowded = stopwatch->crowded;
	timing->clock_error = stopwatch->clock_error;
	timing->dropped_ns = tg_ticks_to_ns(stopwatch->loop->dropped_ticks, stopwatch->loop->hz);
	timing->spike_count = stopwatch->spike_count + timing->dropped_count;
	timing->spike_ns = stopwatch->spike_ns + timing->dropped_ns;
}

struct tg_error *tg_stopwatch_poll(struct tg_stopwatch *stopwatch, bool *ended)
{
	int status = 0;

	*ended = waitpid(stopwatch->pid, &status, WNOHANG) != 0;
	stopwatch->running = !*ended;
	collect(stopwatch);
	if (fflush(stopwatch->spikes) || ferror(stopwatch->spikes))
		return tg_error_errno("cannot write %s", stopwatch->path);
	if (!*ended)
		return NULL;
	if (WIFSIGNALED(status))
		return tg_error(TG_ERR_HOST, "the timing loop ended early: %s",
				strsignal(WTERMSIG(status)));
	if (*stopwatch->loop->error)
		return tg_error(TG_ERR_HOST, "%s", stopwatch->loop->error);
	complete_timing(stopwatch);
	return NULL;
}

const struct tg_timing *tg_stopwatch_timing(const struct tg_stopwatch *stopwatch)
{
	return &stopwatch->loop->timing;
}

static bool next_spike(void *file, struct tg_spike *spike)
{
	return fread(spike, sizeof(*spike), 1, file);
}

static void rewind_spikes(void *file)
{
	rewind(file);
}

struct tg_spike_source tg_stopwatch_spikes(struct tg_stopwatch *stopwatch)
{
	return (struct tg_spike_source){ next_spike, rewind_spikes, stopwatch->spikes };
}
