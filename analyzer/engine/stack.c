// SPDX-License-Identifier: GPL-2.0-or-later
/* The levels of a CPU, whose frames go to the sinks as they end. */
#include "analyzer/engine/state.h"

static void start_frame(struct tg_cpu *cpu, struct tg_level *level, int depth)
{
	struct tg_frame *frame = &level->frame;
	const struct tg_thread *thread = &cpu->task->thread;

	/* Clearing the sender too would take longer than all the rest. */
	memset(frame, 0, offsetof(struct tg_frame, sender.direct));
	level->carries = tg_traits[level->type].carries;
	frame->kind = tg_traits[level->type].kind;
	frame->begin = frame->span.start = cpu->clock;
	frame->serial = ++cpu->engine->frames;
	frame->pid = thread->pid;
	frame->thread = thread->serial;
	frame->prio = (int16_t)thread->prio;
	frame->cpu = frame->first_cpu = (int16_t)cpu->info.id;
	frame->depth = (uint8_t)depth;
	frame->begin_seen = true;
	frame->in_gap = cpu->mode == TG_IN_USER;
	frame->in_call = depth > TG_ENTRY && tg_is_own_call(cpu->stack.levels[TG_ENTRY].frame.kind);
}

struct tg_level *tg_stack_push(struct tg_cpu *cpu, int type, int owner, int64_t time)
{
	struct tg_stack *stack = &cpu->stack;

	if (stack->count == TG_MAX_DEPTH) {
		tg_stack_pop(cpu, stack->count - 1, time, false);
		owner = -1;
	}
	tg_stack_advance(cpu, time);

	struct tg_level *level = &stack->levels[stack->count];

	level->type = (uint8_t)type;
	level->ends_with = TG_ACT_TYPES;
	level->signs = level->depth = 0;
	level->context = TG_CONTEXT_UNKNOWN;
	level->owner = (uint8_t)(owner < 0 ? stack->count : owner);
	if (owner < 0)
		start_frame(cpu, level, stack->count ? tg_top_frame(cpu)->depth + 1 : 0);
	stack->count++;
	return level;
}

static void hand_out(struct tg_cpu *cpu, struct tg_frame *frame)
{
	struct tg_task *task = cpu->task;

	if (cpu->info.senders_only)
		return;
	frame->span.end = cpu->clock;
	frame->entered = cpu->stack.levels[TG_ENTRY].frame.span.start;
	frame->in_startup = task->is_starting || task->is_exiting;
	frame->is_unexplained = cpu->info.edges == TG_EDGES_NONE && frame->kind == TG_KIND_OTHER;
	frame->is_folded = frame->depth > TG_ENTRY && frame->kind == TG_KIND_OTHER &&
			   !frame->name && !frame->is_guest;
	if (frame->depth == TG_ON_CPU && frame->kind == TG_KIND_TASK)
		frame->name = task->thread.comm;
	if (tg_is_own_call(frame->kind) && frame->span.end - frame->span.start > TG_EVENT_SILENCE)
		cpu->long_call = frame->span;
	tg_notify(cpu->engine, on_frame, &task->thread, frame);
	tg_history_add(cpu, frame);
}

void tg_stack_pop(struct tg_cpu *cpu, int count, int64_t time, bool end_seen)
{
	struct tg_stack *stack = &cpu->stack;

	if (stack->count > count)
		tg_stack_advance(cpu, time);
	for (; stack->count > count; stack->count--) {
		struct tg_level *level = tg_top(cpu), *owner = tg_owner(cpu, level);

		owner->frame.end_seen |= end_seen;
		owner->carries = 0;
		cpu->unseen_ends += !end_seen;
		if (owner == level)
			hand_out(cpu, &level->frame);
	}
}

void tg_stack_park(struct tg_cpu *cpu, int64_t time)
{
	struct tg_stack *stack = &cpu->stack;
	struct tg_task *task = cpu->task;

	tg_stack_advance(cpu, time);
	task->parked_count = stack->count - TG_ENTRY;
	if (task->parked_room < task->parked_count) {
		task->parked_room = task->parked_count;
		task->parked =
			tg_realloc(task->parked, (size_t)task->parked_room, sizeof(*task->parked));
	}
	for (; stack->count > TG_ENTRY; stack->count--) {
		struct tg_level *level = tg_top(cpu);

		if (tg_owner(cpu, level) == level) {
			level->frame.pauses = true;
			hand_out(cpu, &level->frame);
			level->frame.pauses = level->frame.names_period = false;
		}
		task->parked[stack->count - 1 - TG_ENTRY] = *level;
	}
}

void tg_stack_unpark(struct tg_cpu *cpu)
{
	struct tg_task *task = cpu->task;

	for (int i = 0; i < task->parked_count; i++) {
		struct tg_level *level = &cpu->stack.levels[cpu->stack.count++];

		*level = task->parked[i];
		level->frame.span.start = cpu->clock;
		level->frame.cpu = (int16_t)cpu->info.id;
	}
	task->parked_count = 0;
}

void tg_stack_drop_parked(struct tg_engine *engine, struct tg_task *task)
{
	for (; task->parked_count; task->parked_count--) {
		struct tg_level *level = &task->parked[task->parked_count - 1];
		struct tg_frame *frame = &level->frame;

		if (level->owner != task->parked_count - 1 + TG_ENTRY ||
		    engine->cpus[frame->cpu + 1]->info.senders_only)
			continue;
		frame->span.start = frame->span.end;
		tg_notify(engine, on_frame, &task->thread, frame);
	}
}

bool tg_level_has_end(struct tg_cpu *cpu, const struct tg_level *level)
{
	if (level->depth || level->type == TG_ACT_GUEST || level->type == TG_ACT_VM_EXIT)
		return true;
	return level->ends_with < TG_ACTIVITIES && tg_cpu_has(cpu, TG_HAS_ENDS(level->ends_with));
}
