/* Finds activities in function records, for traces that lack the events for them. */
#include "analyzer/account/watch.h"
#include "analyzer/driver/pass.h"

static enum tg_context level_of(const struct tg_frame *frame)
{
	return tg_frame_traits[frame->type].level;
}

/* Whether the dispatcher of such loads can be running. It rules out a direct call. */
static bool awaits_load(const struct tg_cpu *cpu, int type)
{
	const struct tg_frame *top = tg_top(cpu);

	if (type == TG_ACT_WORK)
		return cpu->in_kernel_thread && level_of(top) == TG_CONTEXT_TASK;
	return top->type == type || top->type == TG_ACT_HARDIRQ ||
	       (tg_frame_traits[top->type].carries & TG_BIT(type) && top->type != TG_ACT_VISIT);
}

static bool is_load(const struct tg_cpu *cpu, struct tg_role role, struct tg_role caller)
{
	if (role.type == TG_ROLE_LOAD && caller.type != TG_ROLE_DISPATCHER)
		return awaits_load(cpu, role.activity);
	/* What a load calls last has the dispatcher as its caller too, and is no new load. */
	return caller.type == TG_ROLE_DISPATCHER && caller.activity != TG_ACT_SOFTIRQ &&
	       (role.type == TG_ROLE_LOAD ||
		(role.type == TG_ROLE_NONE && tg_top(cpu)->type != caller.activity));
}

bool tg_activity_of_function(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
			     struct tg_begin *begin)
{
	struct tg_role caller = tg_role_of(cpu->pass->roles, event->call.caller);

	*begin = (struct tg_begin){ role.activity, .sign = TG_SIGN_FUNCTION, .name = role.cause };
	begin->depth = (uint8_t)(event->depth - (event->depth && role.outlives_call));
	/* The caller says which trap a shared handler serves. */
	if (role.activity == TG_ACT_FAULT && caller.activity == TG_ACT_FAULT &&
	    tg_role_shows_as_caller(caller))
		begin->name = caller.cause;
	if (role.type == TG_ROLE_CAUSE)
		return true;

	if (tg_role_shows_as_caller(caller) && !tg_role_is_way(role)) {
		begin->type = caller.activity;
		begin->name = caller.cause;
		return true;
	}

	if (!is_load(cpu, role, caller))
		return false;
	if (role.type != TG_ROLE_LOAD) {
		begin->type = caller.activity;
		begin->name = event->name;
	}
	/*
	 * Events are exact, so where they are on, a load without one is a helper that no row knows.
	 * But an event may have given only an address.
	 */
	return !(cpu->seen.begins & TG_BIT(begin->type)) ||
	       (tg_top(cpu)->type == begin->type && !tg_top_episode(cpu)->name);
}

/* How many frames are left once the call at the record's depth has returned. */
static int frames_outside(const struct tg_cpu *cpu, const struct tg_event *event)
{
	int count = cpu->stack.count;

	while (event->depth && cpu->stack.frames[count - 1].depth >= event->depth)
		count--;
	return count;
}

/* Ends what only functions announced, if this record shows that it has returned. */
static void unwind(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		   int64_t time)
{
	const struct tg_frame *top = tg_top(cpu);
	int count = frames_outside(cpu, event);

	if (role.type == TG_ROLE_IRQ_EXIT) {
		while (level_of(&cpu->stack.frames[count - 1]) == TG_CONTEXT_HARDIRQ &&
		       cpu->stack.frames[count - 1].context != TG_CONTEXT_SOFTIRQ)
			count--;
	} else if (role.type == TG_ROLE_LEAVE) {
		while (count > TG_VISIT + 1 &&
		       !tg_frame_has_end(cpu, &cpu->stack.frames[count - 1]))
			count--;
	} else if (top->signs == TG_SIGN_FUNCTION && count == cpu->stack.count &&
		   event->type == TG_EVENT_FUNCTION) {
		struct tg_role caller = tg_role_of(cpu->pass->roles, event->call.caller);
		bool is_next = role.type >= TG_ROLE_CAUSE || role.type == TG_ROLE_DISPATCHER;

		if (is_next ? role.activity == top->type && (tg_frame_traits[top->type].is_load ||
							     top->type == TG_ACT_SOFTIRQ) :
			      role.type == TG_ROLE_HELPER && caller.type == TG_ROLE_DISPATCHER &&
				      caller.activity == top->type)
			count--;
	}
	tg_stack_pop(cpu, count, time, true);
}

/* The same functions run deep inside other activities, where they begin nothing. */
static bool can_begin(const struct tg_cpu *cpu, const struct tg_begin *begin)
{
	const struct tg_frame *top = tg_top(cpu);

	if (begin->type == TG_ACT_FAULT && !tg_top_episode(cpu)->begin_seen)
		return false;
	if (tg_activity_fits(cpu, begin) || tg_frame_traits[begin->type].is_load)
		return true;
	if (tg_is_hardirq_entry(begin->type))
		return level_of(top) < TG_CONTEXT_HARDIRQ || top->context == TG_CONTEXT_SOFTIRQ ||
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
	cpu->task->last = tg_function_end(event, time);
	tg_stack_pop(cpu, frames_outside(cpu, event), cpu->task->last, true);
}

void tg_function_run(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		     int64_t time)
{
	struct tg_begin begin;

	unwind(cpu, event, role, time);
	if (event->type == TG_EVENT_RETURN)
		return;

	if (tg_activity_of_function(cpu, event, role, &begin) && can_begin(cpu, &begin))
		tg_activity_begin(cpu, &begin, event, time);

	struct tg_episode *episode = tg_top_episode(cpu);

	if (episode->kind == TG_KIND_OTHER && !episode->name && episode->begin_seen &&
	    !tg_role_is_way(role) && role.type != TG_ROLE_HELPER &&
	    !tg_role_is_way(tg_role_of(cpu->pass->roles, event->call.caller)))
		episode->name = event->name;
	if (cpu->watch)
		tg_calls_add(&cpu->watch->calls, event, time, episode->serial);
	if (event->call.duration && event->depth)
		end_leaf(cpu, event, time);
}
