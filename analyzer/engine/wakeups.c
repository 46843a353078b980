// SPDX-License-Identifier: GPL-2.0-or-later
/* A wake-up runs from when a task was due until it ran, and is split into parts that sum to it. */
#include "analyzer/engine/state.h"

/* Further parts are one, with no name. */
#define MAX_PARTS 64
/* The clock of a trace and that of the timers drift apart by a few microseconds in this time. */
#define TICK_HOLDS_FOR TG_SECOND

struct tg_waking {
	bool is_pending; /* the task has been woken, and has yet to run */
	struct tg_ended_wakeup ended;
	int64_t woken, switched_in;
	struct tg_sender early_waker; /* the last to wake it while it still ran */
	struct tg_frame *culprits;
	size_t room;
	struct tg_nesting nesting;
};

void tg_waking_free(struct tg_waking *waking)
{
	if (waking) {
		free(waking->ended.wakeup.parts);
		free(waking->culprits);
	}
	free(waking);
}

struct tg_sender *tg_wakeup_waker(const struct tg_task *task)
{
	return task->waking && task->waking->is_pending ? &task->waking->ended.wakeup.waker : NULL;
}

void tg_wakeup_forget(struct tg_task *task)
{
	if (task->waking)
		task->waking->is_pending = false;
}

static struct tg_waking *waking_of(struct tg_task *task)
{
	if (!task->waking)
		task->waking = tg_alloc(1, sizeof(*task->waking));
	return task->waking;
}

struct tg_sender *tg_wakeup_early_waker(struct tg_task *task)
{
	return &waking_of(task)->early_waker;
}

static struct tg_waking *start(struct tg_task *task, int64_t time)
{
	struct tg_waking *waking = waking_of(task);

	waking->ended =
		(struct tg_ended_wakeup){ .wakeup = { .span = { time, time },
						      .parts = waking->ended.wakeup.parts } };
	waking->woken = waking->switched_in = time;
	waking->nesting = (struct tg_nesting){};
	return waking;
}

/* Of the frames in a part, the longest stands for all, and the first says where the part goes. */
static void add_part(struct tg_waking *waking, const struct tg_frame *frame, int64_t time)
{
	struct tg_wakeup *wakeup = &waking->ended.wakeup;
	size_t i = 0;

	if (time <= 0)
		return;
	while (i < wakeup->part_count &&
	       (wakeup->parts[i].kind != frame->kind || wakeup->parts[i].name != frame->name))
		i++;
	if (i == wakeup->part_count && i >= MAX_PARTS && frame->name && frame->serial) {
		add_part(waking, &(struct tg_frame){ .span = frame->span }, time);
		return;
	}
	if (i < wakeup->part_count) {
		int64_t first = waking->culprits[i].span.start;

		if (2 * time > wakeup->parts[i].total + time)
			waking->culprits[i] = *frame;
		waking->culprits[i].span.start = first;
		wakeup->parts[i].total += time;
		return;
	}

	if (i == waking->room) {
		waking->room += 4;
		wakeup->parts = tg_realloc(wakeup->parts, waking->room, sizeof(*wakeup->parts));
		waking->culprits =
			tg_realloc(waking->culprits, waking->room, sizeof(*waking->culprits));
	}
	for (; i && waking->culprits[i - 1].span.start > frame->span.start; i--) {
		wakeup->parts[i] = wakeup->parts[i - 1];
		waking->culprits[i] = waking->culprits[i - 1];
	}
	wakeup->part_count++;
	wakeup->parts[i] = (struct tg_part){ frame->kind, frame->name, time };
	waking->culprits[i] = *frame;
}

void tg_wakeup_add_obstacle(struct tg_task *task, const struct tg_frame *frame)
{
	struct tg_waking *waking = task->waking;

	if (waking && waking->is_pending)
		add_part(waking, frame,
			 tg_nesting_own(&waking->nesting, frame, tg_span_length(frame->span)));
}

void tg_wakeup_note_timer(struct tg_cpu *cpu, const struct tg_event *event, int64_t expires,
			  int64_t started, int64_t time)
{
	enum tg_time_unit unit = cpu->engine->input->time_unit;
	int64_t now = event->activity.timer_ns;

	/* The kernel reads its clock once for a batch of timers. */
	if (now != cpu->timer_now)
		cpu->timer_batch = time;
	cpu->timer_now = now;
	if (unit == TG_UNIT_NS && now > 0 &&
	    tg_symbol_of(cpu->engine->symbols, event->activity.name).cause == cpu->engine->tick) {
		cpu->engine->last_tick = cpu->timer_batch;
		cpu->engine->tick_now = now;
	}
	if (now < 0 || expires < 0 || unit == TG_UNIT_TICKS)
		return;

	/* Within its slack a timer is not late. */
	int64_t delay = now > expires ? now - expires : 0;

	cpu->expiry = (struct tg_expiry){ tg_top_frame(cpu)->serial, time, time, delay };
	if (unit == TG_UNIT_NS) {
		cpu->expiry.is_overrun = cpu->timer_batch - started < delay;
		cpu->expiry.due = cpu->expiry.is_overrun ? time : cpu->timer_batch - delay;
		cpu->expiry.delay = time - cpu->expiry.due;
	}
}

/*
 * For an expiry that the trace will not show. Most timers run on the tick's clock, by which a
 * recording is stamped too. One on another clock comes to lie far outside its sleep.
 */
void tg_wakeup_note_alarm(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	const struct tg_engine *engine = cpu->engine;
	int64_t expires = event->activity.timer_ns;
	struct tg_task *task = cpu->task;

	if (event->activity.name != engine->hrtimer_wakeup || expires < 0 ||
	    expires > TG_TIME_MAX || tg_top_frame(cpu)->kind != TG_KIND_SYSCALL)
		return;
	task->losses_at_alarm = engine->losses;
	if (engine->input->recording)
		task->expires = expires;
	else if (engine->tick_now && time - engine->last_tick <= TICK_HOLDS_FOR)
		task->expires = expires - engine->tick_now + engine->last_tick;
	else
		task->expires = 0;
}

/* Among lost records it may have woken in time, and set another timer. */
static bool is_overdue(const struct tg_engine *engine, const struct tg_task *task, int64_t time)
{
	return task->state == TG_TASK_SLEEPING && task->expires > task->since &&
	       task->expires <= time && task->losses_at_alarm == engine->losses;
}

void tg_wakeup_note_silence(struct tg_cpu *cpu, const struct tg_name *function, bool irqs_off,
			    struct tg_span span)
{
	const struct tg_thread *thread = &cpu->task->thread;
	int64_t duration = tg_span_length(span);

	if (!thread->pid || cpu->engine->input->time_unit != TG_UNIT_NS ||
	    !tg_has_all_functions(cpu->engine->input, span) ||
	    duration + (span.start - cpu->holdup_end) < cpu->holdup.duration)
		return;
	cpu->holdup = (struct tg_holdup){ function, thread->comm, thread->pid, irqs_off,
					  .duration = duration };
	cpu->holdup_end = span.end;
}

static void find_holdup(struct tg_wakeup *wakeup, const struct tg_cpu *cpu, int32_t pid,
			struct tg_span span)
{
	struct tg_span holdup = { cpu->holdup_end - cpu->holdup.duration, cpu->holdup_end };

	if (cpu->holdup.function && cpu->holdup.pid != pid &&
	    cpu->holdup.duration > wakeup->holdup.duration &&
	    2 * tg_span_length(tg_span_clip(holdup, span)) >= tg_span_length(span) &&
	    tg_span_length(span))
		wakeup->holdup = cpu->holdup;
}

/* cpu is the one that held the timer up, or NULL if the trace does not show that. */
static void add_timer_delay(struct tg_cpu *cpu, struct tg_task *task, struct tg_span span,
			    int64_t delay)
{
	struct tg_wakeup *wakeup = &task->waking->ended.wakeup;

	wakeup->due_by_timer = task->waking->ended.by_timer = true;
	wakeup->span.start = span.start;
	wakeup->duration = task->waking->ended.timer_delay = delay;
	if (!task->thread.wants_obstacles || !delay)
		return;

	const struct tg_frame *period = cpu ? tg_history_period(cpu, span) : NULL;
	struct tg_frame part = { TG_KIND_TIMER_DELAY, .span = span };

	if (period) {
		part.name = period->pid ? tg_period_comm(cpu, period) : cpu->engine->idle;
		part.pid = period->pid;
		part.thread = period->thread;
		part.prio = period->prio;
		find_holdup(wakeup, cpu, task->thread.pid, span);
	}
	add_part(task->waking, &part, delay);
}

/*
 * The timer fired on a CPU whose timers are not traced. The sleeper's own CPU can have held it up
 * only from within the kernel.
 */
static void add_unseen_delay(struct tg_cpu *waker, struct tg_task *task, int64_t time)
{
	struct tg_cpu *home = waker->engine->cpus[task->thread.cpu + 1];
	struct tg_span span = { task->expires, time }, call = home->long_call;

	if (home->task && tg_task_call(home->task))
		call = (struct tg_span){ tg_task_call(home->task)->span.start, time };
	if (2 * tg_span_length(tg_span_clip(call, span)) < tg_span_length(span))
		home = NULL;
	add_timer_delay(home, task, span, tg_span_length(span));
}

void tg_wakeup_begin(struct tg_cpu *cpu, struct tg_task *task, const struct tg_sender *waker,
		     int64_t time)
{
	const struct tg_expiry *expiry = &cpu->expiry;
	const struct tg_frame *call = tg_task_call(task);
	struct tg_waking *waking = start(task, time);
	struct tg_ended_wakeup *ended = &waking->ended;
	bool is_timed = cpu->engine->input->time_unit == TG_UNIT_NS;

	waking->is_pending = true;
	ended->wakeup.waker = *waker;
	ended->by_timer =
		(waker->known && waker->direct.within_kind == TG_KIND_TIMER) ||
		(call && tg_class_of_call(cpu->engine, call->kind, call->name) == TG_CALL_TIMER);
	if (!cpu->task)
		return;
	if (expiry->frame == tg_top_frame(cpu)->serial &&
	    tg_top_frame(cpu)->kind == TG_KIND_TIMER) {
		ended->is_overrun =
			expiry->is_overrun ||
			(is_timed && task->state == TG_TASK_SLEEPING && expiry->due < task->since);
		if (!ended->is_overrun)
			add_timer_delay(cpu, task, (struct tg_span){ expiry->due, expiry->fired },
					expiry->delay);
	} else if (is_overdue(cpu->engine, task, time) && waker->direct.pid == TG_NO_PID) {
		add_unseen_delay(cpu, task, time);
	} else if (ended->by_timer && cpu->holdup.irqs_off &&
		   time - cpu->holdup_end <= TG_EVENT_SILENCE) {
		ended->wakeup.holdup = cpu->holdup;
		ended->wakeup.holdup.is_before = true;
	}
}

static void hand_out(struct tg_engine *engine, struct tg_task *task)
{
	struct tg_waking *waking = task->waking;
	struct tg_wakeup *wakeup = &waking->ended.wakeup;
	struct tg_span span = wakeup->span;

	if (engine->input->time_unit == TG_UNIT_NONE) {
		/* Only the timer's own clock says anything. */
		if (!wakeup->due_by_timer)
			return;
		wakeup->is_partial = true;
		wakeup->part_count = wakeup->part_count && wakeup->duration;
	} else {
		wakeup->duration = tg_span_length(span);
	}
	if (task->thread.wants_obstacles && engine->input->time_unit != TG_UNIT_NONE) {
		struct tg_frame part = { TG_KIND_SWITCH, .name = engine->kind_names[TG_KIND_SWITCH],
					 .span = { waking->switched_in, span.end } };
		int64_t rest = wakeup->duration;

		add_part(waking, &part, tg_span_length(part.span));
		for (size_t i = 0; i < wakeup->part_count; i++)
			rest -= wakeup->parts[i].total;
		part.kind = TG_KIND_WAKEUP;
		part.name = engine->kind_names[TG_KIND_WAKEUP];
		part.span.start = waking->woken;
		part.sender = wakeup->waker;
		add_part(waking, &part, rest);
	}
	waking->ended.culprits = waking->culprits;
	tg_notify(engine, on_wakeup, &task->thread, &waking->ended);
}

static void arrive(struct tg_cpu *cpu, struct tg_task *task, int64_t time)
{
	struct tg_waking *waking = task->waking;
	struct tg_wakeup *wakeup = &waking->ended.wakeup;

	waking->is_pending = false;
	/* The clocks of two CPUs may differ a little. */
	if (time < task->replayed_until)
		time = task->replayed_until;
	waking->switched_in = wakeup->span.end = time > waking->woken ? time : waking->woken;
	wakeup->cpu = cpu->info.id;
	find_holdup(wakeup, cpu, task->thread.pid, (struct tg_span){ waking->woken, time });
}

void tg_wakeup_switch_in(struct tg_cpu *cpu, struct tg_task *task, bool was_woken, int64_t time)
{
	if (is_overdue(cpu->engine, task, time)) {
		start(task, task->expires)->is_pending = true;
		add_timer_delay(cpu, task, (struct tg_span){ task->expires, task->expires }, 0);
		if (task->thread.wants_obstacles)
			tg_history_recall(cpu, task, (struct tg_span){ task->expires, time });
	} else if (!was_woken) {
		start(task, time)->ended.wakeup.is_partial = true;
	}
	arrive(cpu, task, time);
	cpu->is_switching =
		!task->is_new && !task->is_starting && !task->is_exiting && !cpu->info.senders_only;
}

/* Other syscalls have work to do before they return, which is no part of the switch. */
static bool only_returns(struct tg_cpu *cpu, const struct tg_name *call)
{
	enum tg_call_class class = tg_class_of_call(cpu->engine, TG_KIND_SYSCALL, call);

	return class >= TG_CALL_NUMBER && class <= TG_CALL_FUTEX;
}

static bool is_on_its_way_back(struct tg_cpu *cpu, const struct tg_event *event)
{
	switch (event->type) {
	case TG_EVENT_FUNCTION:
		return tg_symbol_of(cpu->engine->symbols, event->name).class == TG_SYM_SWITCHED_IN;
	case TG_EVENT_END:
		return event->activity.type == TG_ACT_SYSCALL &&
		       only_returns(cpu, tg_activity_of_event(cpu, event).name);
	case TG_EVENT_USER_ENTER:
		return tg_task_call(cpu->task) && only_returns(cpu, tg_task_call(cpu->task)->name);
	default:
		return false;
	}
}

void tg_wakeup_follow(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_wakeup *wakeup = &cpu->task->waking->ended.wakeup;
	bool is_rest_of_switch = event && cpu->outgoing != TG_NO_PID;

	if (event &&
	    (event->type == TG_EVENT_STACK || event->type == TG_EVENT_USER_STACK ||
	     (event->type == TG_EVENT_SAMPLE && event->sample.type == TG_SAMPLE_TIMERLAT_THREAD)))
		return;
	if (event && (is_rest_of_switch || is_on_its_way_back(cpu, event)) &&
	    time > wakeup->span.end)
		wakeup->span.end = time;
	if (is_rest_of_switch)
		return;
	cpu->is_switching = false;
	/* With no wake-up event, there is something to tell only if the switch took time. */
	if (!wakeup->is_partial || tg_span_length(wakeup->span))
		hand_out(cpu->engine, cpu->task);
}

/* Its samples state how long ago its timer was due, in the interrupt and then in the thread. */
void tg_wakeup_timerlat(struct tg_cpu *cpu, const struct tg_sample_fields *sample, int64_t time)
{
	struct tg_task *task = cpu->task;
	struct tg_expiry *irq = &cpu->timerlat;
	int64_t due = time - sample->latency;

	if (cpu->engine->input->time_unit != TG_UNIT_NS || sample->latency < 0 || due < 0)
		return;
	if (sample->type == TG_SAMPLE_TIMERLAT_IRQ)
		*irq = (struct tg_expiry){ .due = due, .fired = time, .delay = sample->latency };
	if (sample->type != TG_SAMPLE_TIMERLAT_THREAD)
		return;

	/* Stamps may be rounded to microseconds, but the samples are not. */
	int64_t delay = irq->fired >= due && irq->delay <= sample->latency ? irq->delay : 0;
	struct tg_waking *waking = start(task, due + delay);

	cpu->is_switching = false;
	waking->is_pending = true;
	add_timer_delay(cpu, task, (struct tg_span){ due, due + delay }, delay);
	if (task->thread.wants_obstacles)
		tg_history_recall(cpu, task, (struct tg_span){ due + delay, time });
	arrive(cpu, task, time);
	hand_out(cpu->engine, task);
}

void tg_wakeup_cut_off(struct tg_engine *engine, struct tg_task *task, int64_t time)
{
	const struct tg_latency_header *header = &engine->input->latency;

	if (!tg_wakeup_waker(task) || task->is_new)
		return;

	struct tg_wakeup *wakeup = &task->waking->ended.wakeup;
	bool is_stated = header->tracer && header->pid == task->thread.pid &&
			 header->latency_ns >= time - wakeup->span.start;

	arrive(engine->cpus[task->thread.cpu + 1], task,
	       is_stated ? wakeup->span.start + header->latency_ns : time);
	wakeup->is_partial = !is_stated;
	hand_out(engine, task);
}
