// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * osnoise reports an activity when it is over, and leaves out of its duration what nested in it.
 * It logs no switches: a thread that got in the way reports itself, under its own pid.
 */
#include "analyzer/engine/state.h"

#define MAX_HELD 1024

struct tg_osnoise_report {
	struct tg_event event;
	int64_t time;
};

static bool is_about_thread(const struct tg_event *event)
{
	return event->activity.type == TG_ACT_THREAD;
}

bool tg_osnoise_is_aside(struct tg_cpu *cpu, const struct tg_event *event)
{
	const struct tg_thread *thread = cpu->task ? &cpu->task->thread : NULL;

	if (!thread || event->pid == thread->pid || cpu->osnoise.task_left)
		return false;
	/* Only osnoise's own loop is sure to come back. */
	return is_about_thread(event) ||
	       (event->pid != TG_NO_PID && thread->comm &&
		strncmp(thread->comm->text, "osnoise/", strlen("osnoise/")) == 0 &&
		!tg_cpu_has(cpu, TG_HAS_SWITCHES));
}

static void run_edge(struct tg_cpu *cpu, struct tg_event event, enum tg_event_type type,
		     int64_t time)
{
	event.type = (uint8_t)type;
	event.context = TG_CONTEXT_UNKNOWN;
	event.activity.object = 0;
	tg_cpu_run_record(cpu, &event, (struct tg_symbol){ TG_SYM_NONE },
			  time > cpu->now ? time : cpu->now);
}

/* The activity's own events, if it has any, are more exact. */
static bool is_redundant(struct tg_cpu *cpu, const struct tg_activity_fields *past)
{
	uint32_t types = TG_BIT(past->type);

	if (past->type == TG_ACT_IRQ)
		types |= TG_BIT(tg_handler_type(past->name));
	return tg_cpu_has(cpu, past->type == TG_ACT_THREAD ? TG_HAS_SWITCHES : types);
}

static void replay_interrupt(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	if (tg_nmi_feed(cpu, event, (struct tg_symbol){ TG_SYM_NONE }, time) ||
	    is_redundant(cpu, &event->activity))
		return;
	run_edge(cpu, *event, TG_EVENT_BEGIN, time - event->activity.duration);
	cpu->now = time;
	tg_top_frame(cpu)->is_stated = true;
	run_edge(cpu, *event, TG_EVENT_END, time);
}

void tg_osnoise_flush(struct tg_cpu *cpu)
{
	struct tg_osnoise *noise = &cpu->osnoise;

	for (size_t i = 0; i < noise->held_count; i++)
		replay_interrupt(cpu, &noise->held[i].event, noise->held[i].time);
	free(tg_take(noise->held));
	noise->held_count = 0;
}

static void replay_thread(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	int64_t begin = time - event->activity.duration;

	for (size_t i = 0; i < cpu->osnoise.held_count && begin > 0; i++)
		begin -= cpu->osnoise.held[i].event.activity.duration;
	run_edge(cpu, *event, TG_EVENT_BEGIN, begin);

	/* No silence inside it is user mode. */
	bool marked = cpu->marked;

	cpu->marked = true;
	tg_osnoise_flush(cpu);
	run_edge(cpu, *event, TG_EVENT_END, time);
	cpu->marked = marked;
}

void tg_osnoise_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_osnoise *noise = &cpu->osnoise;

	if (!is_about_thread(event) && tg_osnoise_is_aside(cpu, event)) {
		if (noise->held_count == MAX_HELD)
			tg_osnoise_flush(cpu);
		*tg_append(noise->held, noise->held_count) =
			(struct tg_osnoise_report){ *event, time };
	} else if (!is_about_thread(event)) {
		replay_interrupt(cpu, event, time);
	} else if (event->activity.number == cpu->task->thread.pid) {
		/* It was in the way of timerlat, or of nothing. Its work ends with it. */
		if (tg_top(cpu)->type == TG_ACT_WORK) {
			tg_top_frame(cpu)->is_stated = true;
			tg_stack_pop(cpu, cpu->stack.count - 1, time, true);
		}
		if (!tg_cpu_has(cpu, TG_HAS_SWITCHES)) {
			tg_stack_pop(cpu, TG_ENTRY, cpu->now, false);
			cpu->mode = TG_IN_EITHER;
			cpu->now = time;
		}
		noise->task_left = true;
	} else if (!is_redundant(cpu, &event->activity)) {
		replay_thread(cpu, event, time);
	}
}

/* hwlat logs a stall only when its sampling window ends, so a stall has a length but no place. */
void tg_osnoise_stall(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_frame stall = {
		TG_KIND_HIDDEN,
		.span = { time, time },
		.begin = time - event->activity.duration,
		.cpu = (int16_t)cpu->info.id,
		.first_cpu = (int16_t)cpu->info.id,
		.depth = TG_MAX_DEPTH,
		.end_seen = true,
		.is_stated = true,
	};

	if (!cpu->info.senders_only)
		tg_notify(cpu->engine, on_frame, &cpu->task->thread, &stall);
}
