// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds activities in function records, for traces that lack the events for them. */
#include "analyzer/engine/state.h"

static enum tg_context context_of(const struct tg_level *level)
{
	return tg_traits[level->type].context;
}

/* Whether the dispatcher of such callbacks can be running. It rules out a direct call. */
static bool awaits_callback(const struct tg_cpu *cpu, int type)
{
	const struct tg_level *top = tg_top(cpu);

	if (type == TG_ACT_WORK)
		return cpu->in_kernel_thread && context_of(top) == TG_CONTEXT_TASK;
	return top->type == type || top->type == TG_ACT_HARDIRQ ||
	       (tg_traits[top->type].carries & TG_BIT(type) && top->type != TG_ACT_ENTRY);
}

static bool is_callback(const struct tg_cpu *cpu, struct tg_symbol symbol, struct tg_symbol caller)
{
	if (symbol.class == TG_SYM_CALLBACK && caller.class != TG_SYM_DISPATCHER)
		return awaits_callback(cpu, symbol.activity);
	/* What a callback calls last has the dispatcher as its caller too, and is no new callback.
	 */
	return caller.class == TG_SYM_DISPATCHER && caller.activity != TG_ACT_SOFTIRQ &&
	       (symbol.class == TG_SYM_CALLBACK ||
		(symbol.class == TG_SYM_NONE && tg_top(cpu)->type != caller.activity));
}

bool tg_activity_of_function(struct tg_cpu *cpu, const struct tg_event *event,
			     struct tg_symbol symbol, struct tg_begin *begin)
{
	struct tg_symbol caller = tg_symbol_of(cpu->engine->symbols, event->call.caller);

	*begin = (struct tg_begin){ symbol.activity, .sign = TG_SIGN_FUNCTION,
				    .name = symbol.cause };
	begin->depth = (uint8_t)(event->depth - (event->depth && symbol.outlives_call));
	/* The caller says which trap a shared handler serves. */
	if (symbol.activity == TG_ACT_FAULT && caller.activity == TG_ACT_FAULT &&
	    tg_symbol_shows_as_caller(caller))
		begin->name = caller.cause;
	if (symbol.class == TG_SYM_CAUSE)
		return true;

	if (tg_symbol_shows_as_caller(caller) && !tg_is_entry_code(symbol)) {
		begin->type = caller.activity;
		begin->name = caller.cause;
		return true;
	}

	if (!is_callback(cpu, symbol, caller))
		return false;
	if (symbol.class != TG_SYM_CALLBACK) {
		begin->type = caller.activity;
		begin->name = event->name;
	}
	/*
	 * Events are exact, so where they are on, a callback without one is a helper that no row
	 * knows. But an event may have given only an address.
	 */
	return !tg_cpu_has(cpu, TG_HAS_BEGINS(begin->type)) ||
	       (tg_top(cpu)->type == begin->type && !tg_top_frame(cpu)->name);
}

/* How many levels are left once the call at the record's depth has returned. */
static int levels_outside(const struct tg_cpu *cpu, const struct tg_event *event)
{
	int count = cpu->stack.count;

	while (event->depth && cpu->stack.levels[count - 1].depth >= event->depth)
		count--;
	return count;
}

/* Ends what only functions announced, if this record shows that it has returned. */
static void unwind(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		   int64_t time)
{
	const struct tg_level *top = tg_top(cpu);
	int count = levels_outside(cpu, event);

	if (symbol.class == TG_SYM_IRQ_EXIT) {
		while (context_of(&cpu->stack.levels[count - 1]) == TG_CONTEXT_HARDIRQ &&
		       cpu->stack.levels[count - 1].context != TG_CONTEXT_SOFTIRQ)
			count--;
	} else if (symbol.class == TG_SYM_LEAVE) {
		while (count > TG_ENTRY + 1 &&
		       !tg_level_has_end(cpu, &cpu->stack.levels[count - 1]))
			count--;
	} else if (top->signs == TG_SIGN_FUNCTION && count == cpu->stack.count &&
		   event->type == TG_EVENT_FUNCTION) {
		struct tg_symbol caller = tg_symbol_of(cpu->engine->symbols, event->call.caller);
		bool is_next = symbol.class >= TG_SYM_CAUSE || symbol.class == TG_SYM_DISPATCHER;

		if (is_next ? symbol.activity == top->type && (tg_traits[top->type].is_callback ||
							       top->type == TG_ACT_SOFTIRQ) :
			      symbol.class == TG_SYM_HELPER && caller.class == TG_SYM_DISPATCHER &&
				      caller.activity == top->type)
			count--;
	}
	tg_stack_pop(cpu, count, time, true);
}

/* The same functions run deep inside other activities, where they begin nothing. */
static bool can_begin(const struct tg_cpu *cpu, const struct tg_begin *begin)
{
	const struct tg_level *top = tg_top(cpu);

	if (begin->type == TG_ACT_FAULT && !tg_top_frame(cpu)->begin_seen)
		return false;
	if (tg_activity_fits(cpu, begin) || tg_traits[begin->type].is_callback)
		return true;
	if (tg_is_hardirq_entry(begin->type))
		return context_of(top) < TG_CONTEXT_HARDIRQ || top->context == TG_CONTEXT_SOFTIRQ ||
		       top->type == TG_ACT_HARDIRQ;
	return begin->type == TG_ACT_SOFTIRQ;
}

int64_t tg_function_end(const struct tg_event *event, int64_t time)
{
	int64_t duration = event->call.duration;

	if (!duration || event->time == TG_UNKNOWN || duration >= TG_TIME_MAX - event->time)
		return time;
	return event->time + duration > time ? event->time + duration : time;
}

/* function_graph prints a call with no traced callees as one line, which is also its return. */
static void end_leaf(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	int64_t end = cpu->task->thread.records.end = tg_function_end(event, time);

	if (end - time > TG_EVENT_SILENCE)
		tg_wakeup_note_silence(cpu, event->name, event->flags & TG_FLAG_IRQS_OFF,
				       (struct tg_span){ time, end });
	tg_stack_pop(cpu, levels_outside(cpu, event), end, true);
}

/* Without switches, this record is all that shows of the throttling. */
static void throttle(struct tg_cpu *cpu, int64_t time)
{
	cpu->task->is_throttled = true;
	if (tg_cpu_has(cpu, TG_HAS_SWITCHES))
		return;

	struct tg_frame *frame = &tg_stack_push(cpu, TG_ACT_THREAD, -1, time)->frame;

	frame->kind = TG_KIND_THROTTLE;
	frame->name = cpu->engine->kind_names[TG_KIND_THROTTLE];
	frame->why = TG_WHY_QUOTA;
	tg_stack_pop(cpu, cpu->stack.count - 1, time, false);
}

void tg_function_run(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		     int64_t time)
{
	struct tg_begin begin;

	unwind(cpu, event, symbol, time);
	if (event->type == TG_EVENT_RETURN)
		return;

	if (symbol.class == TG_SYM_THROTTLE) {
		throttle(cpu, time);
		return;
	}
	if (tg_activity_of_function(cpu, event, symbol, &begin) && can_begin(cpu, &begin))
		tg_activity_begin(cpu, &begin, event, time);

	struct tg_frame *frame = tg_top_frame(cpu);

	if (frame->kind == TG_KIND_OTHER && !frame->name && frame->begin_seen &&
	    !tg_is_entry_code(symbol) && symbol.class != TG_SYM_HELPER &&
	    !tg_is_entry_code(tg_symbol_of(cpu->engine->symbols, event->call.caller)))
		frame->name = event->name;
	tg_notify(cpu->engine, on_calls, event, 1, time, frame->serial);
	if (event->call.duration && event->depth)
		end_leaf(cpu, event, time);
}
