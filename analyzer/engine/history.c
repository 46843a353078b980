// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What kept a runnable task from its CPU. Which CPU that was is certain only when the task gets
 * one, so each CPU keeps its last frames, and they are replayed then.
 */
#include "analyzer/engine/state.h"

#define KEPT_FRAMES 256
#define SHORTEST_THROTTLING (2 * TG_MS)
/* A thread that first showed this shortly before a wait was made just then. */
#define NEWBORN TG_MS

static const struct tg_frame *frame_at(const struct tg_cpu *cpu, uint64_t number)
{
	return &cpu->history[number % KEPT_FRAMES];
}

static uint64_t oldest(const struct tg_cpu *cpu)
{
	return cpu->history_count > KEPT_FRAMES ? cpu->history_count - KEPT_FRAMES : 0;
}

void tg_history_backdate(struct tg_cpu *cpu)
{
	struct tg_frame *period = &cpu->history[(cpu->history_count - 1) % KEPT_FRAMES];

	period->begin = period->span.start = 0;
}

uint64_t tg_history_since(const struct tg_cpu *cpu, int64_t time)
{
	uint64_t number = cpu->history_count;

	while (number > oldest(cpu) && frame_at(cpu, number - 1)->span.end > time)
		number--;
	return number;
}

const struct tg_frame *tg_history_period(const struct tg_cpu *cpu, struct tg_span span)
{
	const struct tg_frame *best = cpu->task ? tg_period(cpu) : NULL;
	int64_t most = -1;

	if (best)
		most = span.end - (best->begin > span.start ? best->begin : span.start);
	for (uint64_t number = cpu->history_count; number > oldest(cpu); number--) {
		const struct tg_frame *frame = frame_at(cpu, number - 1);
		int64_t overlap = tg_span_length(tg_span_clip(frame->span, span));

		if (frame->span.end - span.start <= most)
			break;
		if (frame->depth == TG_ON_CPU && overlap > most) {
			best = frame;
			most = overlap;
		}
	}
	return best;
}

const struct tg_name *tg_period_comm(const struct tg_cpu *cpu, const struct tg_frame *period)
{
	const struct tg_task *task = tg_task_find(cpu->engine, period->pid);

	return task && task->thread.serial == period->thread ? task->thread.comm : period->name;
}

static bool was_refilled(const struct tg_engine *engine, enum tg_refill refill, int64_t time)
{
	return engine->refills[refill] != TG_UNKNOWN &&
	       llabs(time - engine->refills[refill]) <= TG_REFILL_LEAD;
}

static enum tg_why why_idle(const struct tg_task *task)
{
	if (task->thread.prio < 0)
		return TG_WHY_DEADLINE;
	return task->thread.prio < TG_FIRST_NORMAL_PRIO ? TG_WHY_RT_LIMIT : TG_WHY_QUOTA;
}

static enum tg_why why_behind(const struct tg_task *task, const struct tg_frame *period)
{
	const struct tg_engine *engine = task->queue->engine;
	int prio = task->thread.prio;

	if (task->is_throttled)
		return TG_WHY_QUOTA;
	if (period->prio < TG_FIRST_NORMAL_PRIO && period->prio <= prio)
		return TG_WHY_PRIORITY;
	if (prio >= TG_FIRST_NORMAL_PRIO)
		return TG_WHY_SHARING;
	if (prio < 0 && !task->is_woken)
		return TG_WHY_DEADLINE;
	if (tg_span_length(period->span) > SHORTEST_THROTTLING &&
	    was_refilled(engine, TG_REFILL_RT, period->span.end))
		return TG_WHY_RT_LIMIT;
	if (task->is_woken && period->begin < task->since)
		return TG_WHY_NOT_PREEMPTED;
	if (period->prio < TG_FIRST_NORMAL_PRIO || task->is_woken || !period->begin_seen)
		return TG_WHY_UNKNOWN;
	/* One turn of the server may run several tasks. */
	if (was_refilled(engine, TG_REFILL_DEADLINE, period->begin) ||
	    was_refilled(engine, TG_REFILL_DEADLINE, task->since))
		return TG_WHY_FAIR_SERVER;
	return TG_WHY_LIMIT_OR_SERVER;
}

/* The CPU idled: either the task was on its way, or it was not allowed to run. */
static void describe_idling(const struct tg_task *task, struct tg_frame *period)
{
	const struct tg_engine *engine = task->queue->engine;
	const struct tg_sender *waker = tg_wakeup_waker(task);
	enum tg_why why = why_idle(task);
	enum tg_refill refill = why == TG_WHY_QUOTA    ? TG_REFILL_QUOTA :
				why == TG_WHY_RT_LIMIT ? TG_REFILL_RT :
							 TG_REFILL_DEADLINE;
	bool is_throttled = (!task->is_woken && !task->has_moved) ||
			    (tg_span_length(period->span) > SHORTEST_THROTTLING &&
			     was_refilled(engine, refill, period->span.end));

	period->kind = is_throttled ? TG_KIND_THROTTLE : TG_KIND_WAKEUP;
	period->name = engine->kind_names[period->kind];
	period->why = is_throttled ? why : TG_WHY_UNKNOWN;
	period->sender.known = false;
	if (waker && !is_throttled) {
		period->sender = *waker;
		period->sent_time = task->since;
	}
}

/* The IPI that tells an idle CPU about the task's own wake-up. */
static bool delivers_wakeup(const struct tg_task *task, const struct tg_frame *frame)
{
	return (task->is_woken || task->has_moved) && frame->pid == 0 &&
	       frame->kind == TG_KIND_IPI && frame->name &&
	       (strcmp(frame->name->text, "reschedule") == 0 ||
		strcmp(frame->name->text, "sched_ttwu_pending") == 0 ||
		strncmp(frame->name->text, "call_function", strlen("call_function")) == 0);
}

/* Says what the frame is to the task. Returns whether it concerns the task at all. */
static bool describe(struct tg_task *task, struct tg_frame *frame)
{
	if (task->state == TG_TASK_VANISHED) {
		/* Once the CPU has idled, the task cannot have been waiting for it. */
		task->may_sleep |= frame->pid == 0;
		frame->is_untimed = true;
		frame->end_seen = false;
		frame->span.end = frame->span.start;
		return !task->may_sleep && !frame->is_folded;
	}
	if (frame->depth == TG_ON_CPU && frame->pid == 0)
		describe_idling(task, frame);
	else if (frame->depth == TG_ON_CPU || frame->kind == TG_KIND_WORK)
		frame->why = why_behind(task, frame);
	else if (frame->begin < task->queued_at || delivers_wakeup(task, frame))
		frame->is_folded = true;
	return true;
}

/* The task, or a thread that it has just made, asked to be moved: that is part of setting up. */
static bool is_pinning(const struct tg_task *task, const struct tg_frame *frame)
{
	struct tg_engine *engine = task->queue->engine;
	const struct tg_actor *actor = &frame->sender.direct;
	const struct tg_frame *call = tg_task_call(task);

	if (call && tg_class_of_call(engine, call->kind, call->name) == TG_CALL_PIN)
		return true;
	if (!frame->sender.known ||
	    tg_class_of_call(engine, actor->within_kind, actor->within) != TG_CALL_PIN)
		return false;

	const struct tg_task *other = tg_task_find(engine, actor->pid);

	return other &&
	       (other->thread.parent == task->thread.serial || actor->comm == task->thread.comm) &&
	       task->since - other->thread.records.start <= NEWBORN;
}

static void replay_frame(struct tg_task *task, const struct tg_frame *ran, int64_t time)
{
	struct tg_frame frame;

	if (ran->thread == task->thread.serial || ran->span.start > time)
		return;
	tg_frame_copy(&frame, ran);
	frame.span = tg_span_clip(frame.span, (struct tg_span){ task->queued_at, time });
	if (frame.span.end < frame.span.start || !describe(task, &frame))
		return;
	frame.in_gap = frame.pauses = false;
	frame.in_call = task->parked_count && tg_is_own_call(task->parked->frame.kind);
	frame.in_startup =
		task->is_new || task->is_starting || task->is_exiting || is_pinning(task, &frame);
	if (frame.span.end > task->replayed_until)
		task->replayed_until = frame.span.end;
	tg_wakeup_add_obstacle(task, &frame);
	tg_notify(task->queue->engine, on_obstacle, &task->thread, &frame);
}

static void replay_ended(struct tg_task *task, int64_t time)
{
	const struct tg_cpu *cpu = task->queue;

	if (task->replayed < oldest(cpu))
		task->replayed = oldest(cpu);
	for (; task->replayed < cpu->history_count; task->replayed++)
		replay_frame(task, frame_at(cpu, task->replayed), time);
}

void tg_history_replay(struct tg_task *task, int64_t time)
{
	struct tg_cpu *cpu = task->queue;

	if (!task->thread.wants_obstacles || cpu->info.senders_only)
		return;
	replay_ended(task, time);
	if (!cpu->task)
		return;

	/* The task leaves for another CPU, and the period goes on. Its interrupts may be over. */
	struct tg_frame period = *tg_period(cpu);

	period.span.end = task->state == TG_TASK_VANISHED ? cpu->now : time;
	if (period.kind == TG_KIND_TASK)
		period.name = cpu->task->thread.comm;
	replay_frame(task, &period, time);
}

void tg_history_skip(struct tg_task *task, int64_t time)
{
	struct tg_cpu *cpu = task->queue;
	struct tg_frame idling = { .span = { task->queued_at, time },
				   .begin = task->queued_at,
				   .cpu = (int16_t)cpu->info.id,
				   .begin_seen = true,
				   .end_seen = true };

	if (cpu->info.senders_only || cpu->task == cpu->idle ||
	    task->replayed_until != task->queued_at || time < task->queued_at)
		return;
	tg_wait_settle(cpu->engine, task, time, true);
	tg_notify(cpu->engine, on_interval, &task->thread,
		  &(struct tg_thread_interval){ TG_STATE_PREEMPTED, &cpu->info, idling.span,
						.is_woken = true });
	if (task->thread.wants_obstacles)
		replay_frame(task, &idling, time);
	task->queued_at = task->replayed_until = time;
	task->replayed = tg_history_since(cpu, time);
}

void tg_history_recall(struct tg_cpu *cpu, struct tg_task *task, struct tg_span span)
{
	for (uint64_t number = tg_history_since(cpu, span.start); number < cpu->history_count;
	     number++) {
		struct tg_frame frame;

		tg_frame_copy(&frame, frame_at(cpu, number));
		frame.span = tg_span_clip(frame.span, span);
		if (frame.depth == TG_ON_CPU && !frame.pid) {
			frame.kind = TG_KIND_WAKEUP;
			frame.name = cpu->engine->kind_names[TG_KIND_WAKEUP];
		}
		if (frame.depth == TG_ON_CPU && frame.pid)
			frame.why = frame.prio < TG_FIRST_NORMAL_PRIO &&
						    frame.prio <= task->thread.prio ?
					    TG_WHY_PRIORITY :
					    TG_WHY_UNKNOWN;
		if (frame.depth > TG_ON_CPU || frame.thread != task->thread.serial)
			tg_wakeup_add_obstacle(task, &frame);
	}
}

void tg_history_add(struct tg_cpu *cpu, const struct tg_frame *frame)
{
	/* To a thread that waits for the CPU, another's syscalls and faults are just that task. */
	bool is_folded = tg_is_own_call(frame->kind) || frame->kind == TG_KIND_OTHER ||
			 frame->kind == TG_KIND_VM_EXIT || frame->names_period;

	if (is_folded &&
	    (!cpu->history_count || frame_at(cpu, cpu->history_count - 1)->depth <= frame->depth))
		return;
	if (!cpu->history)
		cpu->history = tg_realloc(NULL, KEPT_FRAMES, sizeof(*cpu->history));
	tg_frame_copy(&cpu->history[cpu->history_count % KEPT_FRAMES], frame);
	cpu->history[cpu->history_count++ % KEPT_FRAMES].is_folded = is_folded;
	if (cpu->history_count % (KEPT_FRAMES / 2))
		return;

	/* Those that have waited for long take their frames before the ring loses them. */
	for (struct tg_task *task = cpu->queue; task; task = task->next) {
		if (!task->thread.wants_obstacles ||
		    cpu->history_count - task->replayed <= KEPT_FRAMES / 2)
			continue;
		task->is_placed = true;
		tg_wait_settle(cpu->engine, task, task->since, true);
		replay_ended(task, TG_TIME_MAX);
	}
}
