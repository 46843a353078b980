// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether each task runs, sleeps or waits for a CPU, and for which. */
#include <utlist.h>

#include "analyzer/engine/state.h"

static void enqueue(struct tg_task *task, struct tg_cpu *cpu, int64_t time)
{
	task->queue = cpu;
	task->queued_at = task->replayed_until = time;
	task->replayed = tg_history_since(cpu, time);
	task->thread.cpu = cpu->info.id;
	task->thread.is_lost = cpu->info.senders_only;
	DL_APPEND(cpu->queue, task);
}

static void unlink_task(struct tg_task *task)
{
	DL_DELETE(task->queue->queue, task);
	task->queue = NULL;
}

/* Takes a task off its queue, and tells the sinks what it waited behind. */
static void dequeue(struct tg_task *task, int64_t time)
{
	struct tg_cpu *cpu = task->queue;

	if (!cpu)
		return;
	if (time < task->replayed_until)
		time = task->replayed_until;

	struct tg_span span = { task->queued_at, time };

	if (task->state == TG_TASK_RUNNABLE && !cpu->info.senders_only) {
		tg_wait_settle(cpu->engine, task, time, true);
		tg_wait_preempted(task, span);
		tg_notify(cpu->engine, on_interval, &task->thread,
			  &(struct tg_thread_interval){ TG_STATE_PREEMPTED, &cpu->info, span,
							.is_woken = task->is_woken });
	}
	tg_history_replay(task, time);
	unlink_task(task);
}

static void make_runnable(struct tg_task *task, struct tg_cpu *cpu, int64_t time, bool is_woken)
{
	task->state = TG_TASK_RUNNABLE;
	task->since = time;
	task->is_woken = is_woken;
	task->is_placed = !is_woken;
	task->has_moved = false;
	enqueue(task, cpu, time);
}

/* Before Linux 5.18, a task that is woken on its way to sleep is logged as still runnable. */
static bool was_woken_on_its_way(const struct tg_task *task, const struct tg_switch *change,
				 int64_t time)
{
	return change->next_pid == 0 && task->woken_running_at != TG_UNKNOWN &&
	       time - task->woken_running_at <= TG_FUNCTION_SILENCE;
}

void tg_sched_out(struct tg_cpu *cpu, struct tg_task *task, const struct tg_switch *change,
		  int64_t time)
{
	task->state = TG_TASK_UNKNOWN;
	if (task->thread.pid <= 0 || cpu->info.senders_only || task->thread.is_filtered)
		return;
	if (change->prev_state == '?') {
		tg_sched_vanish(cpu, task);
	} else if (change->prev_state == 'R') {
		make_runnable(task, cpu, time, was_woken_on_its_way(task, change, time));
		task->is_placed = true;
		if (task->is_woken)
			tg_wakeup_begin(cpu, task, tg_wakeup_early_waker(task), time);
	} else {
		task->state = TG_TASK_SLEEPING;
		task->since = time;
		tg_wait_sleep(cpu, task, change->prev_state, time);
	}
	task->woken_running_at = TG_UNKNOWN;
}

void tg_sched_vanish(struct tg_cpu *cpu, struct tg_task *task)
{
	task->state = TG_TASK_UNKNOWN;
	if (task->thread.pid <= 0 || cpu->info.senders_only)
		return;
	task->state = TG_TASK_VANISHED;
	task->since = cpu->clock;
	task->is_woken = false;
	task->may_sleep = tg_task_call(task);
	if (!task->may_sleep && task->thread.wants_obstacles)
		enqueue(task, cpu, cpu->clock);
}

static void note_move(struct tg_engine *engine, struct tg_task *task, int to, int64_t time)
{
	if (task->thread.records.end != TG_UNKNOWN)
		tg_notify(engine, on_migration, &task->thread, to, time);
	if (to != TG_NO_CPU) {
		task->thread.cpu = to;
		task->thread.is_lost = tg_cpu_get(engine, to)->info.senders_only;
	}
}

/* Moves a runnable task. One that was only presumed to be in its queue never waited there. */
static void requeue(struct tg_engine *engine, struct tg_task *task, int to, int64_t time)
{
	if (!task->queue) {
		time = task->queued_at;
	} else if (task->is_placed) {
		dequeue(task, time);
		time = time > task->replayed_until ? time : task->replayed_until;
	} else {
		time = task->queued_at;
		unlink_task(task);
	}
	note_move(engine, task, to, time);
	task->has_moved = task->is_placed = true;
	task->queued_at = time;
	task->thread.is_lost = true;
	if (to != TG_NO_CPU)
		enqueue(task, tg_cpu_get(engine, to), time);
}

void tg_sched_migrate(struct tg_engine *engine, struct tg_task *task, int to, int64_t time)
{
	if (!task || (to == task->thread.cpu && (task->queue || task->state != TG_TASK_RUNNABLE)))
		return;
	if (task->state == TG_TASK_RUNNABLE)
		requeue(engine, task, to, time);
	else if (task->state == TG_TASK_SLEEPING)
		note_move(engine, task, to, time);
}

/* With no event for the move: if its CPU has gone idle since, it had been taken away by then. */
static int64_t left_queue_at(const struct tg_task *task, int64_t time)
{
	const struct tg_cpu *cpu = task->queue;

	if (cpu && cpu->task && cpu->task == cpu->idle && tg_period(cpu)->begin < time)
		return tg_period(cpu)->begin;
	return time;
}

void tg_sched_in(struct tg_cpu *cpu, struct tg_task *task, int64_t time, bool by_switch)
{
	struct tg_engine *engine = cpu->engine;
	struct tg_thread *thread = &task->thread;

	/* On a CPU that shows nothing, it may have run. */
	if (task->state == TG_TASK_RUNNABLE && task->queue && task->queue != cpu &&
	    task->is_placed && (task->queue->info.senders_only || !task->queue->info.records))
		tg_sched_lose(engine, task, task->queued_at);

	bool was_preempted = task->state == TG_TASK_RUNNABLE && !tg_wakeup_waker(task);
	bool was_woken = task->state == TG_TASK_RUNNABLE && !was_preempted;

	if (task->state == TG_TASK_RUNNABLE && task->queue != cpu)
		requeue(engine, task, cpu->info.id, left_queue_at(task, time));
	/* With no switch to it, a preempted task may have been back for long. */
	dequeue(task, by_switch || was_woken || task->queue != cpu ? time : cpu->now);
	tg_wait_settle(engine, task, by_switch || was_woken ? time : task->since, by_switch);
	if (thread->cpu != cpu->info.id)
		note_move(engine, task, cpu->info.id, time);

	if (!was_preempted && (by_switch || was_woken) && thread->pid > 0)
		tg_wakeup_switch_in(cpu, task, was_woken, time);
	if (task->state == TG_TASK_UNKNOWN || task->state == TG_TASK_VANISHED)
		task->known_since = time;
	task->state = cpu->info.senders_only ? TG_TASK_UNKNOWN : TG_TASK_RUNNING;
	task->since = time;
	task->is_new = task->is_throttled = false;
	thread->is_lost = cpu->info.senders_only;
	if (thread->records.start == TG_UNKNOWN)
		thread->records.start = time;
	thread->records.end = time;
}

/* sched_wakeup may run on the woken task's own CPU, on the time of any task there. */
static struct tg_sender waker_of(struct tg_cpu *cpu, const struct tg_event *event)
{
	struct tg_sender sender = tg_current_sender(cpu, event);
	const struct tg_frame *frame = tg_top_frame(cpu);

	if (event->type == TG_EVENT_WAKING)
		return sender;
	if (frame->kind == TG_KIND_IPI)
		return frame->sender.known ? frame->sender : (struct tg_sender){};
	if (!sender.direct.within &&
	    (event->context != TG_CONTEXT_TASK || cpu->task == cpu->idle) &&
	    event->context <= TG_CONTEXT_TASK)
		sender.known = false;
	return sender;
}

/* A recording of a running program began with it asleep, as its first wake-up shows. */
static void assume_sleep(struct tg_cpu *cpu, struct tg_task *task, int64_t time)
{
	const struct tg_recording *recording = cpu->engine->input->recording;

	if (recording && !recording->command && !cpu->engine->losses && !task->is_new &&
	    task->thread.records.start == TG_UNKNOWN && !cpu->info.senders_only)
		tg_notify(cpu->engine, on_interval, &task->thread,
			  &(struct tg_thread_interval){
				  TG_STATE_SLEEPING, &cpu->info, { recording->start_ns, time } });
}

/* It is woken again, so it has run and slept unseen, and did not wait for all that time. */
static void note_unseen_run(struct tg_engine *engine, struct tg_task *task)
{
	const struct tg_cpu *cpu = task->queue;

	/* Once may be a buffer that starts later than the others. */
	if (cpu && !cpu->info.senders_only && cpu->info.records && !engine->losses)
		task->thread.is_filtered |= ++task->unseen_runs > 1;
	tg_sched_lose(engine, task, task->queued_at);
}

void tg_sched_wake(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	const struct tg_task_fields *fields = &event->task;
	struct tg_engine *engine = cpu->engine;

	if (fields->pid <= 0)
		return;

	struct tg_task *task = tg_task_get(cpu, fields->pid, fields->comm);
	int to = fields->cpu != TG_NO_CPU ? fields->cpu : task->thread.cpu;
	bool is_placed = event->type == TG_EVENT_WAKEUP && fields->cpu != TG_NO_CPU;

	/* Without switches, a task stays its CPU's until another shows. */
	if (task->on && task->on != cpu && task->on->info.senders_only)
		tg_cpu_abandon(task->on);
	if (task->on) {
		if (event->type == TG_EVENT_WAKING || task->woken_running_at == TG_UNKNOWN)
			*tg_wakeup_early_waker(task) = waker_of(cpu, event);
		task->woken_running_at = time;
		tg_wait_wake(cpu, task, NULL, time);
		return;
	}
	if (task->state == TG_TASK_RUNNABLE && task->is_woken && event->type == TG_EVENT_WAKING &&
	    time - task->since > TG_EVENT_SILENCE)
		note_unseen_run(engine, task);
	if (task->thread.is_filtered) {
		tg_sched_lose(engine, task, task->since);
		return;
	}
	if (task->state == TG_TASK_RUNNABLE) {
		if (is_placed && task->is_woken)
			tg_sched_migrate(engine, task, to, time);
		if (is_placed && task->is_woken && task->queue && task->queue != cpu &&
		    time - task->since > TG_MS)
			tg_history_skip(task, time);
		task->is_placed |= is_placed;
		return;
	}
	if (task->state == TG_TASK_SLEEPING && time < task->since - TG_EVENT_SILENCE)
		return;

	struct tg_sender waker = waker_of(cpu, event);
	struct tg_cpu *queue = tg_cpu_get(engine, to);

	/* The waker's clock may be a little behind. */
	if (task->state == TG_TASK_SLEEPING && time < task->since)
		time = task->since;
	dequeue(task, time);
	task->thread.prio = fields->prio;
	if (task->state == TG_TASK_SLEEPING)
		tg_wait_wake(cpu, task, &waker, time);
	if (to != task->thread.cpu)
		note_move(engine, task, to, time);
	if (task->state == TG_TASK_UNKNOWN)
		assume_sleep(queue, task, time);
	if (task->thread.records.start == TG_UNKNOWN)
		task->thread.records.start = time;
	if (task->state != TG_TASK_SLEEPING)
		task->known_since = time;
	tg_wakeup_begin(cpu, task, &waker, time);
	tg_senders_note_wake(cpu, fields->pid);
	make_runnable(task, queue, time, true);
	task->is_placed = is_placed;
}

void tg_sched_lose(struct tg_engine *engine, struct tg_task *task, int64_t time)
{
	dequeue(task, time);
	tg_wait_settle(engine, task, time, false);
	tg_wakeup_forget(task);
	tg_wait_forget_lock(task);
	tg_stack_drop_parked(engine, task);
	task->state = TG_TASK_UNKNOWN;
	task->is_starting = false;
	task->thread.is_lost = true;
}

void tg_sched_finish(struct tg_engine *engine, struct tg_task *task)
{
	const struct tg_cpu *cpu = task->queue ?: engine->cpus[task->thread.cpu + 1];

	/* Its CPU has found nothing to run since, so it has been and gone unseen. */
	if (task->queue && task->is_woken && cpu->idled_at - task->since > TG_MS &&
	    !task->is_throttled)
		tg_sched_lose(engine, task, task->queued_at);

	bool was_queued = task->queue;

	dequeue(task, cpu->now);
	tg_wait_settle(engine, task, cpu->now, false);
	if (was_queued && !cpu->info.senders_only)
		tg_wakeup_cut_off(engine, task, cpu->now);
}
