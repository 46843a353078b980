// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes one CPU's records in turn, and follows which task is running. */
#include "analyzer/engine/state.h"

static bool is_marker(struct tg_symbol symbol)
{
	return symbol.class >= TG_SYM_USER_ENTER && symbol.class <= TG_SYM_OLD_USER_EXIT;
}

static bool is_handler_or_guest(const struct tg_level *level)
{
	return tg_traits[level->type].context != TG_CONTEXT_TASK || level->type == TG_ACT_GUEST;
}

static void leave_cpu(struct tg_cpu *cpu, int64_t time, bool end_seen)
{
	struct tg_task *task = cpu->task;
	int count = cpu->stack.count;

	if (cpu->is_switching)
		tg_wakeup_follow(cpu, NULL, time);
	while (count > TG_ENTRY && is_handler_or_guest(&cpu->stack.levels[count - 1]))
		count--;
	tg_stack_pop(cpu, count, cpu->now > cpu->nmi_last ? cpu->now : cpu->nmi_last, false);
	if (cpu->mode == TG_IN_KERNEL && task->thread.pid > 0)
		tg_stack_park(cpu, time);
	tg_stack_pop(cpu, 0, time, end_seen);
	task->on = NULL;
	cpu->task = NULL;
	cpu->mode = TG_IN_EITHER;
	cpu->presumed = cpu->in_section = false;
}

void tg_cpu_abandon(struct tg_cpu *cpu)
{
	struct tg_task *task = cpu->task;

	tg_osnoise_flush(cpu);
	leave_cpu(cpu, cpu->now, false);
	task->state = TG_TASK_UNKNOWN;
}

/* What a kworker was doing when it lost the CPU is what it is in the way for now. */
static void resume_work(struct tg_cpu *cpu)
{
	struct tg_frame *work = tg_top_frame(cpu), *period = tg_period(cpu);

	if (work->kind != TG_KIND_WORK || !cpu->stack.levels[TG_ON_CPU].carries)
		return;
	cpu->stack.levels[TG_ON_CPU].carries = 0;
	work->names_period = true;
	period->kind = TG_KIND_WORK;
	period->name = work->name;
	period->begin_seen = period->sender.known = false;
}

/* Without a switch, time is that of the task's first record, which may be of any mode. */
static void take_cpu(struct tg_cpu *cpu, struct tg_task *task, int64_t time, bool by_switch)
{
	struct tg_thread *thread = &task->thread;

	if (task->on)
		tg_cpu_abandon(task->on);
	tg_stack_advance(cpu, time);
	/* A CPU that shows only senders does not show all of a syscall. */
	if (task->parked_count &&
	    cpu->engine->cpus[task->parked->frame.cpu + 1]->info.senders_only !=
		    cpu->info.senders_only)
		tg_stack_drop_parked(cpu->engine, task);

	const struct tg_sender *waker = tg_wakeup_waker(task);
	int64_t woken_at = task->since;

	tg_sched_in(cpu, task, cpu->clock, by_switch);
	task->on = cpu;
	cpu->task = task;
	cpu->now = time;
	cpu->context = TG_CONTEXT_UNKNOWN;
	cpu->function = NULL;
	cpu->in_kernel_thread = thread->class != TG_COMM_USER;

	struct tg_level *period = tg_stack_push(cpu, TG_ACT_ON_CPU, -1, time);

	if (thread->class == TG_COMM_KWORKER)
		period->carries = TG_BIT(TG_ACT_WORK);
	if (by_switch && waker && waker->known) {
		period->frame.sender = *waker;
		period->frame.sent_time = woken_at;
	}
	if (task->parked_count) {
		tg_stack_unpark(cpu);
		cpu->mode = TG_IN_KERNEL;
		cpu->marked = tg_cpu_has_markers(cpu) || cpu->in_kernel_thread;
		resume_work(cpu);
	} else if (by_switch) {
		tg_mode_resume(cpu, time);
	}
}

/* It asked for other CPUs, and gave this one to the migration thread that took over at time. */
static bool moved_itself(struct tg_engine *engine, const struct tg_task *task, int64_t time)
{
	const struct tg_frame *call = tg_task_call(task);

	return task->since == time && call &&
	       tg_class_of_call(engine, call->kind, call->name) == TG_CALL_PIN;
}

/* If the CPU idles after its migration thread ran, those it preempted are no longer there. */
static void see_off_migrants(struct tg_cpu *cpu, bool idles, struct tg_span ran)
{
	for (struct tg_task *task = cpu->queue, *next; task; task = next) {
		next = task->next;
		if (task->state == TG_TASK_RUNNABLE && !task->is_woken && !task->has_moved &&
		    (idles || moved_itself(cpu->engine, task, ran.start)))
			tg_sched_migrate(cpu->engine, task, TG_NO_CPU, ran.end);
	}
}

static void switch_tasks(struct tg_cpu *cpu, const struct tg_switch *change, int64_t time)
{
	struct tg_task *prev = cpu->task;
	/* Outside a syscall or fault, a task cannot have gone to sleep. */
	bool displaces = !cpu->in_kernel_thread &&
			 (change->prev_state == 'R' ||
			  (change->prev_state == '?' && change->next_pid && !tg_task_call(prev) &&
			   tg_cpu_has(cpu, TG_HAS_BEGINS(TG_ACT_SYSCALL))));
	int32_t outgoing = prev->thread.pid;

	/* The wakeup tracers print the task column here. */
	if (change->prev_comm && cpu->info.enabled & TG_HAS_SWITCHES)
		tg_task_name(prev, change->prev_comm);
	prev->thread.prio = change->prev_prio;
	if (change->prev_prio < tg_period(cpu)->prio)
		tg_period(cpu)->prio = change->prev_prio;
	leave_cpu(cpu, time, true);
	if (cpu->info.records == 1 && cpu->history_count && !cpu->engine->losses &&
	    !cpu->engine->input->recording)
		tg_history_backdate(cpu);
	if (change->next_pid == 0)
		cpu->idled_at = time;
	if (prev->thread.class == TG_COMM_MIGRATION)
		see_off_migrants(cpu, !change->next_pid, (struct tg_span){ prev->since, time });
	if (change->prev_state == 'X' && outgoing > 0) {
		prev->state = TG_TASK_UNKNOWN;
		prev->thread.has_exited = true;
		tg_task_end(cpu->engine, prev);
	} else {
		tg_sched_out(cpu, prev, change, cpu->clock);
	}

	struct tg_task *next = tg_task_get(cpu, change->next_pid, change->next_comm);

	tg_task_name(next, change->next_comm);
	next->thread.prio = change->next_prio;
	take_cpu(cpu, next, time, true);
	tg_period(cpu)->displaces = displaces;
	cpu->outgoing = outgoing == change->next_pid ? TG_NO_PID : outgoing;
}

/* sched_switch is logged before the switch, so the rest of that still bears the old pid. */
static bool is_rest_of_switch(const struct tg_cpu *cpu, const struct tg_event *event,
			      struct tg_symbol symbol)
{
	return cpu->outgoing != TG_NO_PID && event->pid == cpu->outgoing && !is_marker(symbol) &&
	       event->type != TG_EVENT_BEGIN && event->type != TG_EVENT_END &&
	       event->type != TG_EVENT_SWITCH && event->type != TG_EVENT_WAKING;
}

static bool reports_noise(const struct tg_event *event)
{
	return event->type == TG_EVENT_PAST && event->activity.type != TG_ACT_STALL;
}

/* The task was there for all of an activity that it reports. */
static int64_t begin_of(const struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	if (!reports_noise(event) || cpu->engine->input->time_unit != TG_UNIT_NS)
		return time;
	return time - event->activity.duration > cpu->now ? time - event->activity.duration :
							    cpu->now;
}

static void replace_task(struct tg_cpu *cpu, const struct tg_event *event, int32_t pid,
			 int64_t time)
{
	struct tg_task *old = cpu->task;

	if (old) {
		leave_cpu(cpu, cpu->now, false);
		tg_sched_vanish(cpu, old);
		if (old->is_exiting && old->thread.pid > 0 && old->thread.pid != pid)
			tg_task_end(cpu->engine, old);
	}
	cpu->unseen_ends++;
	if (event->pid != TG_NO_PID)
		cpu->info.enabled |= TG_HAS_PIDS;
	take_cpu(cpu, tg_task_get(cpu, pid, event->comm), begin_of(cpu, event, time), false);
}

static void follow_task(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
			int64_t time)
{
	int32_t pid = event->pid == TG_NO_PID && cpu->task ? cpu->task->thread.pid : event->pid;

	cpu->outgoing = TG_NO_PID;
	cpu->column = event->comm;
	/* Under a pid filter, this function is all that shows that the task was away. */
	if (!cpu->task || cpu->task->thread.pid != pid ||
	    (symbol.class == TG_SYM_SWITCHED_IN && !tg_cpu_has(cpu, TG_HAS_SWITCHES)))
		replace_task(cpu, event, pid, time);

	struct tg_task *task = cpu->task;

	if (event->comm != task->thread.comm && event->comm && event->pid == pid)
		tg_task_note_column(task, event->comm);
	if (event->tgid > 0)
		task->thread.tgid = event->tgid;
	task->thread.records.end = time;
}

/* Returns whether the record is a marker of the kind that this CPU goes by. */
static bool feed_marker(struct tg_cpu *cpu, struct tg_symbol symbol, bool is_function, int64_t time)
{
	if (cpu->info.edges != (is_function ? TG_EDGES_VTIME : TG_EDGES_CONTEXT_TRACKING))
		return false;
	/* This function had other callers too. */
	if (symbol.class == TG_SYM_OLD_USER_EXIT && cpu->mode == TG_IN_KERNEL && cpu->marked &&
	    cpu->stack.levels[TG_ENTRY].frame.begin_seen)
		return false;
	tg_mode_marker(cpu, symbol.class == TG_SYM_USER_ENTER, time);
	return true;
}

static void run_event(struct tg_cpu *cpu, const struct tg_event *event,
		      const struct tg_begin *begin, int64_t time)
{
	switch (event->type) {
	case TG_EVENT_BEGIN:
		tg_activity_begin(cpu, begin, event, time);
		if (begin->type == TG_ACT_SYSCALL)
			tg_wait_feed(cpu, event, time);
		break;
	case TG_EVENT_END:
		if (event->activity.type == TG_ACT_SYSCALL)
			tg_wait_feed(cpu, event, time);
		tg_activity_end(cpu, event, time);
		break;
	case TG_EVENT_SHOOTDOWN:
		tg_activity_shootdown(cpu, event);
		break;
	case TG_EVENT_GUEST_ENTER:
	case TG_EVENT_GUEST_EXIT:
		tg_activity_guest(cpu, event, time);
		break;
	case TG_EVENT_SWITCH:
		switch_tasks(cpu, &event->sched_switch, time);
		break;
	default:
		break;
	}
}

void tg_cpu_run_record(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		       int64_t time)
{
	bool is_call = event->type == TG_EVENT_FUNCTION;
	bool is_function = is_call || event->type == TG_EVENT_RETURN;
	struct tg_begin found, *begin = NULL;

	if (event->type == TG_EVENT_BEGIN) {
		found = tg_activity_of_event(cpu, event);
		begin = &found;
	} else if (is_call && tg_activity_of_function(cpu, event, symbol, &found)) {
		begin = &found;
	}
	/* With interrupts or preemption off, no silence is user mode. */
	if (cpu->function && time - cpu->now > TG_EVENT_SILENCE && cpu->mode == TG_IN_KERNEL &&
	    (cpu->marked || (cpu->irqs_off && event->flags & TG_FLAG_IRQS_OFF && !begin) ||
	     cpu->engine->input->latency.tracer))
		tg_wakeup_note_silence(cpu, cpu->function, cpu->irqs_off,
				       (struct tg_span){ cpu->now, time });
	if (!tg_mode_reach(cpu, event, symbol, begin, time))
		return;

	if (event->context == TG_CONTEXT_HARDIRQ && cpu->context != TG_CONTEXT_HARDIRQ)
		tg_activity_enter_context(cpu, event, begin, time);
	cpu->context = event->context;
	if (is_function)
		tg_function_run(cpu, event, symbol, time);
	else
		run_event(cpu, event, begin, time);
	cpu->was_function = is_function;
	cpu->function = is_call && !event->call.duration ? event->name : NULL;
	cpu->irqs_off = event->flags & TG_FLAG_IRQS_OFF;
	cpu->now = time;
	if (is_call && event->call.duration && !cpu->marked) {
		cpu->now = tg_function_end(event, time);
		/* Durations are finer than most stamps, and must not reach past the next record. */
		if (time % TG_US == 0)
			cpu->now -= cpu->now % TG_US;
	}
}

static struct tg_symbol symbol_of_record(struct tg_cpu *cpu, const struct tg_event *event)
{
	if (event->type == TG_EVENT_FUNCTION)
		return tg_symbol_of(cpu->engine->symbols, event->name);
	if (event->type == TG_EVENT_USER_ENTER)
		return (struct tg_symbol){ TG_SYM_USER_ENTER };
	if (event->type == TG_EVENT_USER_EXIT)
		return (struct tg_symbol){ TG_SYM_USER_EXIT };
	return (struct tg_symbol){ TG_SYM_NONE };
}

/* Returns whether the record is one that says nothing about the CPU's mode. */
static bool feed_annotation(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	bool is_stack = event->type == TG_EVENT_STACK || event->type == TG_EVENT_USER_STACK;

	if (is_stack && cpu->outgoing != TG_NO_PID) {
		tg_wait_note_stack(cpu->engine, tg_task_find(cpu->engine, cpu->outgoing), event);
	} else if (event->type == TG_EVENT_USER_STACK) {
		struct tg_frame *frame = tg_top_frame(cpu);

		if (tg_is_own_call(frame->kind) && !frame->site)
			frame->site = event->user_address;
	} else if (event->type == TG_EVENT_SAMPLE) {
		tg_wakeup_timerlat(cpu, &event->sample, time);
	} else if (event->type == TG_EVENT_PAST) {
		tg_osnoise_stall(cpu, event, time);
	} else {
		return is_stack;
	}
	return true;
}

static bool may_be_nmi(const struct tg_cpu *cpu, const struct tg_event *event,
		       struct tg_symbol symbol)
{
	return event->context == TG_CONTEXT_NMI || symbol.class == TG_SYM_CAUSE ||
	       tg_top(cpu)->type == TG_ACT_NMI;
}

void tg_cpu_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_symbol symbol = symbol_of_record(cpu, event);
	bool is_function = event->type == TG_EVENT_FUNCTION;
	bool is_landmark = is_function ?
				   symbol.class >= TG_SYM_GUEST && symbol.class != TG_SYM_IRQ_EXIT :
				   event->name != NULL;

	if (time < cpu->now)
		time = cpu->now;
	if (is_landmark || !(cpu->shown & TG_HAS_FUNCTIONS))
		tg_enabled_note(cpu, event, symbol);
	if (is_landmark)
		tg_notify(cpu->engine, on_record, &cpu->info, event, time);
	if (reports_noise(event) && tg_osnoise_is_aside(cpu, event)) {
		cpu->task->thread.records.end = time;
		tg_osnoise_feed(cpu, event, time);
		return;
	}
	if (cpu->osnoise.held)
		tg_osnoise_flush(cpu);
	cpu->osnoise.task_left = false;
	/* A wakeup tracer and sched_switch may both log a switch. */
	if (event->type == TG_EVENT_SWITCH && event->pid == cpu->outgoing && cpu->task &&
	    cpu->engine->input->latency.tracer)
		return;
	if (cpu->task && is_rest_of_switch(cpu, event, symbol))
		cpu->task->thread.records.end = time;
	else
		follow_task(cpu, event, symbol, time);
	if (cpu->is_switching)
		tg_wakeup_follow(cpu, event, time);
	if (cpu->engine->input->latency.tracer && tg_section_feed(cpu, event, time))
		return;

	if (reports_noise(event))
		tg_osnoise_feed(cpu, event, time);
	else if (!feed_annotation(cpu, event, time) &&
		 !(may_be_nmi(cpu, event, symbol) && tg_nmi_feed(cpu, event, symbol, time)) &&
		 !(is_marker(symbol) && feed_marker(cpu, symbol, is_function, time)))
		tg_cpu_run_record(cpu, event, symbol, time);
}

void tg_cpu_start_recording(struct tg_cpu *cpu, const struct tg_recorded_cpu *recorded)
{
	int64_t start = cpu->engine->input->recording->start_ns;

	if (recorded->pid < 0 || cpu->task)
		return;
	take_cpu(cpu,
		 tg_task_get(cpu, recorded->pid, tg_names_get(cpu->engine->names, recorded->comm)),
		 start, false);
	if (!cpu->in_kernel_thread) {
		cpu->mode = TG_IN_USER;
		cpu->gap_start = start;
		cpu->presumed = true;
	}
}

/* An open gap has no known end, and is dropped. */
void tg_cpu_lose_records(struct tg_cpu *cpu)
{
	struct tg_task *task = cpu->task;

	cpu->losses++;
	cpu->lost_at = cpu->now;
	cpu->expiry.frame = 0;
	if (task) {
		tg_cpu_abandon(cpu);
		tg_sched_lose(cpu->engine, task, cpu->now);
	}
	while (cpu->queue)
		tg_sched_lose(cpu->engine, cpu->queue, cpu->now);
}

void tg_cpu_finish(struct tg_cpu *cpu)
{
	const struct tg_recording *recording = cpu->engine->input->recording;

	if (!cpu->task)
		return;
	/* A recording went on to its end, so silence up to there means that nothing changed. */
	if (recording && !cpu->info.senders_only && recording->end_ns > cpu->now) {
		if (tg_top(cpu)->type == TG_ACT_NMI)
			tg_stack_pop(cpu, cpu->stack.count - 1, cpu->nmi_last, false);
		tg_mode_catch_up(cpu, recording->end_ns);
		if (cpu->mode == TG_IN_USER)
			tg_mode_end_gap(cpu, recording->end_ns);
		cpu->now = cpu->task->thread.records.end = recording->end_ns;
	}
	tg_cpu_abandon(cpu);
}
