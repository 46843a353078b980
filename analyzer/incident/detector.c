// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/incident/detector.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/engine/engine.h"
#include "analyzer/incident/family.h"
#include "analyzer/incident/overlap.h"
#include "analyzer/incident/totals.h"

#define SWEEP_INTERVAL (600 * TG_SECOND)
#define MAX_OPEN_CALLS 16

struct open_call {
	const struct tg_call_trigger *trigger;
	int64_t start;
};

struct watched {
	struct tg_nesting frames, obstacles;
	int64_t slept_at;
	/* A wait for a CPU that is over, until its last obstacle says whether it lay in start-up.
	 */
	struct tg_span preemption;
	/* The stall that was handed out while it went on. Its end is TG_TIME_MAX until it has one.
	 */
	struct tg_span told;
	/* longjmp() leaves some open for ever, so the oldest gives way. */
	struct open_call *calls;
	size_t call_count;
};

struct tg_detector {
	struct tg_sink sink;
	struct tg_detector_options options;
	struct tg_recording *recording;
	struct tg_input input;
	struct tg_engine *engine;
	bool sees_all_cpus;
	const struct tg_name **call_events; /* for each trigger, its call and its return */

	struct tg_family *program, *own;
	struct tg_overlaps overlaps;
	struct tg_stall_totals totals;
	int64_t earlier_records; /* those of the engines before this one */
	int64_t lost_until, swept_at;
};

static struct tg_detector *detector_of(struct tg_sink *sink)
{
	return (struct tg_detector *)sink;
}

static bool is_chosen(const struct tg_detector *detector, int32_t pid)
{
	return pid > 0 && !tg_family_has(detector->own, pid) &&
	       (!detector->options.has_program || tg_family_has(detector->program, pid));
}

/* NULL if nobody asked about that thread. */
static struct watched *watched_of(const struct tg_detector *detector, struct tg_thread *thread)
{
	void **data = &thread->data[detector->sink.slot];

	if (!thread->wants_obstacles ||
	    (thread->class != TG_COMM_USER && !detector->options.has_program))
		return NULL;
	if (!*data)
		*data = tg_alloc(1, sizeof(struct watched));
	return *data;
}

static void forget(void *context, struct tg_thread *thread, const struct tg_delay *delay)
{
	const struct tg_detector *detector = context;
	TG_FREE struct watched *watched = tg_take(thread->data[detector->sink.slot]);

	if (watched)
		free(watched->calls);
}

static struct tg_stall stall_of(enum tg_trigger trigger, const struct tg_thread *thread, int cpu,
				struct tg_span span)
{
	struct tg_stall stall = {
		trigger, span, tg_span_length(span), span.start, .pid = thread->pid, .cpu = cpu
	};

	snprintf(stall.comm, sizeof(stall.comm), "%s", tg_name_text(thread->comm) ?: "");
	return stall;
}

static bool trips(const struct tg_detector *detector, enum tg_trigger trigger, int64_t duration,
		  bool in_startup)
{
	const struct tg_detector_options *options = &detector->options;

	return duration > options->limit && options->triggers & 1U << trigger &&
	       (!in_startup || options->counts_startup);
}

static void add_stall(struct tg_detector *detector, const struct watched *watched,
		      const struct tg_stall *stall)
{
	if (stall->span.start >= watched->told.end)
		tg_overlaps_add(&detector->overlaps, stall);
}

static void add_time(struct tg_detector *detector, int cpu, enum tg_kind kind,
		     const struct tg_name *name, int64_t time)
{
	tg_totals_add(&detector->totals, cpu, kind, name, time, time > detector->options.limit);
}

static void add_frame(struct tg_detector *detector, const struct watched *watched,
		      const struct tg_thread *thread, const struct tg_frame *frame, int64_t own)
{
	if (own <= 0 || !tg_is_interruption(frame->kind, frame->name))
		return;
	tg_buckets_add(&detector->totals.interruptions, own);
	add_time(detector, frame->cpu, frame->kind, frame->name, own);
	if (!trips(detector, TG_TRIGGER_INTERRUPTION, own, frame->in_startup))
		return;

	struct tg_stall stall = stall_of(TG_TRIGGER_INTERRUPTION, thread, frame->cpu, frame->span);

	stall.duration = own;
	add_stall(detector, watched, &stall);
}

static void on_frame(struct tg_sink *sink, struct tg_thread *thread, const struct tg_frame *frame)
{
	struct watched *watched = watched_of(detector_of(sink), thread);

	if (!watched)
		return;

	int64_t own = tg_nesting_own(&watched->frames, frame, tg_span_length(frame->span));

	if (frame->depth && !frame->is_guest)
		add_frame(detector_of(sink), watched, thread, frame, own);
}

static void on_obstacle(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_frame *frame)
{
	struct tg_detector *detector = detector_of(sink);
	struct watched *watched = watched_of(detector, thread);

	if (!watched)
		return;
	add_frame(detector, watched, thread, frame,
		  tg_nesting_own(&watched->obstacles, frame, tg_span_length(frame->span)));
	if (trips(detector, TG_TRIGGER_PREEMPTION, tg_span_length(watched->preemption),
		  frame->in_startup)) {
		struct tg_stall stall =
			stall_of(TG_TRIGGER_PREEMPTION, thread, frame->cpu, watched->preemption);

		add_stall(detector, watched, &stall);
	}
	watched->preemption = (struct tg_span){};
}

static void on_interval(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_thread_interval *interval)
{
	struct tg_detector *detector = detector_of(sink);
	struct watched *watched = watched_of(detector, thread);
	bool sleeps = interval->state == TG_STATE_SLEEPING;

	if (!watched || (!sleeps && interval->state != TG_STATE_PREEMPTED))
		return;
	if (sleeps)
		watched->slept_at = interval->span.start;
	else
		watched->preemption = interval->span;
	if (watched->told.end != TG_TIME_MAX || interval->span.start != watched->told.start)
		return;

	struct tg_stall stall = stall_of(sleeps ? TG_TRIGGER_WAIT : TG_TRIGGER_PREEMPTION, thread,
					 interval->cpu->id, interval->span);

	watched->told.end = interval->span.end;
	if (detector->options.on_recovery)
		detector->options.on_recovery(detector->options.context, &stall);
}

static void on_wait(struct tg_sink *sink, struct tg_thread *thread,
		    const struct tg_ended_wait *ended)
{
	struct tg_detector *detector = detector_of(sink);
	const struct watched *watched = watched_of(detector, thread);
	const struct tg_wait *wait = &ended->wait;

	if (!watched || ended->is_doubtful || tg_wait_is_blocked(wait->type) == TG_BLOCKED_NO)
		return;
	add_time(detector, wait->cpu, TG_KIND_WAIT, wait->name, tg_span_length(wait->longest));
	if (trips(detector, TG_TRIGGER_WAIT, tg_span_length(wait->longest), ended->in_startup)) {
		struct tg_stall stall = stall_of(TG_TRIGGER_WAIT, thread, wait->cpu, wait->longest);

		add_stall(detector, watched, &stall);
	}
}

static void on_wakeup(struct tg_sink *sink, struct tg_thread *thread,
		      const struct tg_ended_wakeup *ended)
{
	struct tg_detector *detector = detector_of(sink);
	const struct watched *watched = watched_of(detector, thread);
	const struct tg_wakeup *wakeup = &ended->wakeup;
	int64_t timer_delay = 0;

	if (!watched || wakeup->is_partial)
		return;
	tg_buckets_add(&detector->totals.wakeups, wakeup->duration);
	if (wakeup->part_count && wakeup->parts->kind == TG_KIND_TIMER_DELAY) {
		timer_delay = wakeup->parts->total;
		add_time(detector, wakeup->cpu, TG_KIND_TIMER_DELAY, wakeup->parts->name,
			 timer_delay);
	}
	if (!trips(detector, TG_TRIGGER_WAKEUP, wakeup->duration, false))
		return;

	struct tg_stall stall = stall_of(TG_TRIGGER_WAKEUP, thread, wakeup->cpu, wakeup->span);

	/* Only the timer's start says when it was due. */
	if (timer_delay > wakeup->duration / 10 && watched->slept_at)
		stall.since = MIN(stall.since, watched->slept_at);
	add_stall(detector, watched, &stall);
}

static void add_call(struct tg_detector *detector, const struct tg_thread *thread,
		     const struct tg_call_trigger *trigger, struct tg_span span)
{
	struct tg_stall stall = stall_of(TG_TRIGGER_CALL, thread, thread->cpu, span);

	snprintf(stall.name, sizeof(stall.name), "%s", trigger->function);
	tg_overlaps_add(&detector->overlaps, &stall);
}

static void open_call(struct watched *watched, struct open_call call)
{
	if (!watched->calls)
		watched->calls = tg_alloc(MAX_OPEN_CALLS, sizeof(call));
	if (watched->call_count == MAX_OPEN_CALLS)
		memmove(watched->calls, watched->calls + 1, --watched->call_count * sizeof(call));
	watched->calls[watched->call_count++] = call;
}

/* Returns when it began, or TG_TIME_MAX if that is not known. */
static int64_t close_call(struct watched *watched, const struct tg_call_trigger *trigger)
{
	for (size_t i = watched->call_count; i--;) {
		if (watched->calls[i].trigger == trigger) {
			watched->call_count = i;
			return watched->calls[i].start;
		}
	}
	return TG_TIME_MAX;
}

static void follow_call(struct tg_detector *detector, size_t index, int32_t pid, int64_t time)
{
	const struct tg_call_trigger *trigger = &detector->options.calls[index / 2];
	struct tg_thread *thread = tg_engine_thread(detector->engine, pid);
	struct watched *watched = thread ? watched_of(detector, thread) : NULL;

	if (!watched)
		return;
	if (!trigger->return_event) {
		add_call(detector, thread, trigger, (struct tg_span){ time, time });
	} else if (index % 2 == 0) {
		open_call(watched, (struct open_call){ trigger, time });
	} else {
		struct tg_span span = { close_call(watched, trigger), time };

		/* Among lost records, it may have returned and been called again. */
		if (tg_span_length(span) > trigger->limit && span.start >= detector->lost_until)
			add_call(detector, thread, trigger, span);
	}
}

static void on_record(struct tg_sink *sink, const struct tg_cpu_info *cpu,
		      const struct tg_event *event, int64_t time)
{
	struct tg_detector *detector = detector_of(sink);
	const char *first_exec = detector->options.first_exec;

	if (event->type == TG_EVENT_FORK) {
		tg_family_note_fork(detector->program, event->pid, event->task.pid);
		tg_family_note_fork(detector->own, event->pid, event->task.pid);
	} else if (event->type == TG_EVENT_EXEC && first_exec && event->task.comm &&
		   strncmp(event->task.comm->text, first_exec, 15) == 0) {
		detector->options.first_exec = NULL;
		tg_detector_set_program(detector, &event->pid, 1);
	} else if (event->type == TG_EVENT_OTHER) {
		for (size_t i = 0; i < 2 * detector->options.call_count; i++)
			if (event->name == detector->call_events[i])
				follow_call(detector, i, event->pid, time);
	}
}

static void choose(void *detector, struct tg_thread *thread, const struct tg_delay *delay)
{
	thread->wants_obstacles = is_chosen(detector, thread->pid);
}

static void on_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	choose(sink, thread, NULL);
}

static void on_thread_exit(struct tg_sink *sink, struct tg_thread *thread)
{
	/* A task whose exit was missed ends at the fork that takes its pid. */
	if (thread->has_exited)
		tg_family_note_exit(detector_of(sink)->program, thread->pid, thread->records.end);
	forget(sink, thread, NULL);
}

static void on_loss(struct tg_sink *sink, int cpu, struct tg_span span)
{
	struct tg_detector *detector = detector_of(sink);

	detector->lost_until = MAX(detector->lost_until, span.end);
}

static void start_engine(struct tg_detector *detector, struct tg_names *names)
{
	detector->engine = tg_engine_create(&detector->input, names, NULL);
	tg_engine_attach(detector->engine, &detector->sink);
	for (size_t i = 0; i < detector->options.call_count; i++) {
		const struct tg_call_trigger *trigger = &detector->options.calls[i];

		detector->call_events[2 * i] = tg_names_get(names, trigger->call_event);
		detector->call_events[2 * i + 1] = tg_names_get(names, trigger->return_event);
	}
}

static void stop_engine(struct tg_detector *detector)
{
	detector->earlier_records += tg_engine_totals(detector->engine)->records;
	tg_engine_visit(detector->engine, forget, detector);
	tg_engine_destroy(detector->engine);
}

struct tg_detector *tg_detector_create(const struct tg_detector_options *options,
				       const struct tg_recording *recording, struct tg_names *names)
{
	struct tg_detector *detector = tg_alloc(1, sizeof(*detector));

	*detector = (struct tg_detector){
		.sink = { .on_thread = on_thread,
			  .on_interval = on_interval,
			  .on_frame = on_frame,
			  .on_obstacle = on_obstacle,
			  .on_wait = on_wait,
			  .on_wakeup = on_wakeup,
			  .on_exit = on_thread_exit,
			  .on_record = on_record,
			  .on_loss = on_loss },
		.options = *options,
		.recording = tg_recording_copy(recording),
		.sees_all_cpus = recording->follows_program || recording->others_scheduled,
		.call_events = tg_alloc(2 * options->call_count + 1, sizeof(struct tg_name *)),
		.program = tg_family_create(),
		.own = tg_family_create(),
		.overlaps = { options->limit, options->on_incident, options->context },
	};
	/* Then sinks hear nothing of the other CPUs. */
	detector->recording->others_scheduled = false;
	detector->input.recording = detector->recording;
	tg_family_set(detector->own, &options->own_pid, 1);
	start_engine(detector, names);
	return detector;
}

void tg_detector_destroy(struct tg_detector *detector)
{
	stop_engine(detector);
	tg_totals_deinit(&detector->totals);
	tg_overlaps_deinit(&detector->overlaps);
	tg_family_destroy(detector->own);
	tg_family_destroy(detector->program);
	tg_recording_destroy(detector->recording);
	free(detector->call_events);
	free(detector);
}

void tg_detector_rename(struct tg_detector *detector, struct tg_names *names)
{
	stop_engine(detector);
	tg_totals_rename(&detector->totals, names);
	start_engine(detector, names);
}

void tg_detector_set_program(struct tg_detector *detector, const int32_t *pids, size_t count)
{
	tg_family_set(detector->program, pids, count);
	tg_engine_visit(detector->engine, choose, detector);
}

void tg_detector_describe_program(const struct tg_detector *detector,
				  struct tg_recording *recording)
{
	if (detector->options.has_program)
		tg_family_describe(detector->program, recording);
}

void tg_detector_feed(struct tg_detector *detector, const struct tg_event *events, size_t count)
{
	for (size_t i = 0; i < count; i++)
		detector->totals.losses += events[i].type == TG_EVENT_LOST;
	tg_engine_feed(detector->engine, events, count);
}

void tg_detector_count_lost(struct tg_detector *detector, int64_t total)
{
	/* Whoever empties the buffers resets that count. */
	detector->totals.lost_records = MAX(detector->totals.lost_records, total);
}

void tg_detector_skip(struct tg_detector *detector, int64_t until)
{
	detector->totals.losses++;
	detector->lost_until = until;
	tg_engine_feed(detector->engine, &(struct tg_event){ .type = TG_EVENT_CUT }, 1);
}

void tg_detector_add(struct tg_detector *detector, enum tg_trigger trigger,
		     const struct tg_region *region)
{
	struct tg_span span = { region->start_ns, region->end_ns };

	if (trigger == TG_TRIGGER_REGION && !trips(detector, trigger, tg_span_length(span), false))
		return;

	/* In a pid namespace, a thread knows itself by another number than the trace does. */
	const struct tg_thread thread = { .pid = detector->options.own_pid ? region->pid :
									     TG_NO_PID };
	struct tg_stall stall = stall_of(trigger, &thread, TG_NO_CPU, span);

	snprintf(stall.name, sizeof(stall.name), "%s", region->name ?: "");
	tg_overlaps_add(&detector->overlaps, &stall);
}

struct look {
	struct tg_detector *detector;
	int64_t now, overdue;
	int64_t oldest; /* of the delays that go on, and may yet become stalls */
};

static void look_at_thread(void *context, struct tg_thread *thread, const struct tg_delay *delay)
{
	struct look *look = context;
	struct tg_detector *detector = look->detector;
	struct watched *watched = thread->data[detector->sink.slot];

	if (watched && watched->told.end == TG_TIME_MAX &&
	    (!delay || delay->since != watched->told.start))
		watched->told.end = look->now;
	watched = delay ? watched_of(detector, thread) : NULL;
	/* Where records are missing, it may long have been running. */
	if (!watched || watched->told.end == TG_TIME_MAX || !detector->sees_all_cpus ||
	    delay->since < detector->lost_until)
		return;
	look->oldest = MIN(look->oldest, delay->since);
	if (delay->since >= look->overdue)
		return;

	struct tg_stall stall = stall_of(TG_TRIGGER_WAIT, thread, thread->cpu,
					 (struct tg_span){ delay->since, look->now });

	if (!delay->is_blocked)
		stall.trigger = detector->options.triggers & 1U << TG_TRIGGER_PREEMPTION ?
					TG_TRIGGER_PREEMPTION :
					TG_TRIGGER_INTERRUPTION;
	if (!trips(detector, stall.trigger, stall.duration, delay->in_startup))
		return;
	stall.is_ongoing = true;
	tg_overlaps_add(&detector->overlaps, &stall);
	watched->told = (struct tg_span){ delay->since, TG_TIME_MAX };
}

bool tg_detector_advance(struct tg_detector *detector, int64_t now, int64_t overdue)
{
	struct look look = { detector, now, overdue, TG_TIME_MAX };

	tg_engine_visit(detector->engine, look_at_thread, &look);
	tg_overlaps_release(&detector->overlaps, now,
			    MIN(look.oldest, now - detector->options.patience), overdue);
	if (now - detector->swept_at > SWEEP_INTERVAL) {
		detector->swept_at = now;
		tg_totals_sweep(&detector->totals);
	}
	return look.oldest != TG_TIME_MAX;
}

void tg_detector_finish(struct tg_detector *detector, int64_t now)
{
	tg_detector_advance(detector, now, now);
	tg_overlaps_release(&detector->overlaps, TG_TIME_MAX, TG_TIME_MAX, TG_TIME_MAX);
}

const struct tg_stall_totals *tg_detector_totals(struct tg_detector *detector)
{
	detector->totals.records =
		detector->earlier_records + tg_engine_totals(detector->engine)->records;
	detector->totals.incidents = detector->overlaps.handed_out;
	return &detector->totals;
}
