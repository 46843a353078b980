/* Opens and closes frames as activities begin and end, and lets loads name their carriers. */
#include "analyzer/driver/pass.h"

#define LONGEST_HANDLER (200 * TG_MS)

struct tg_begin tg_activity_of_event(struct tg_cpu *cpu, const struct tg_event *event)
{
	const struct tg_activity_fields *activity = &event->activity;
	struct tg_begin begin = { activity->type, activity->type, TG_SIGN_EVENT, activity->name,
				  activity->object };

	if (activity->type == TG_ACT_IRQ) {
		begin.type = tg_handler_type(activity->name);
	} else if (activity->type == TG_ACT_SYSCALL && activity->name) {
		const char *alias = tg_syscall_alias(activity->name->text);

		begin.sign = TG_SIGN_SYSCALL_EVENT;
		if (alias)
			begin.name = tg_names_get(cpu->pass->roles->names, alias);
	} else if (activity->type == TG_ACT_SYSCALL) {
		begin.name = tg_syscall_name(&cpu->pass->syscalls, activity->number);
	}
	return begin;
}

static bool merges(const struct tg_frame *frame, const struct tg_begin *begin)
{
	/* Several functions in a row announce one activity, but each event is another. */
	return frame->type == begin->type &&
	       (begin->sign == TG_SIGN_FUNCTION || !(frame->signs & begin->sign));
}

static bool carries(const struct tg_episode *episode, int type)
{
	return episode->carries & TG_BIT(type);
}

bool tg_activity_fits(const struct tg_cpu *cpu, const struct tg_begin *begin)
{
	return merges(tg_top(cpu), begin) || carries(tg_top_episode(cpu), begin->type);
}

/* Whether the CPU is in an IPI, so that a call comes from another CPU and not from itself. */
static bool takes_calls(const struct tg_cpu *cpu, const struct tg_event *event)
{
	const struct tg_frame *top = tg_top(cpu);

	if (event->context == TG_CONTEXT_TASK || event->context == TG_CONTEXT_SOFTIRQ)
		return false;
	if (top->type == TG_ACT_HARDIRQ && tg_top_episode(cpu)->kind == TG_KIND_IPI)
		return true;
	return top->type == TG_ACT_CALL_IPI || top->type == TG_ACT_ANY_IPI ||
	       carries(tg_top_episode(cpu), TG_ACT_CALL);
}

static void recognize_tick(const struct tg_cpu *cpu, struct tg_episode *episode,
			   const struct tg_begin *begin)
{
	const struct tg_name *tick = cpu->pass->tick;

	if (begin->type == TG_ACT_HRTIMER &&
	    (begin->name == tick || tg_role_of(cpu->pass->roles, begin->name).cause == tick)) {
		episode->kind = TG_KIND_TICK;
		episode->name = tick;
		/* It arms itself. */
		episode->sender.known = false;
	}
}

static void set_cause(struct tg_cpu *cpu, struct tg_episode *episode, const struct tg_begin *begin)
{
	episode->kind = tg_frame_traits[begin->type].kind;
	episode->carries = tg_frame_traits[begin->type].carries;
	episode->process = NULL;
	episode->begin_seen = true;
	if (begin->type != TG_ACT_HARDIRQ)
		episode->name = begin->name;
	if (begin->type == TG_ACT_FAULT)
		episode->site = begin->object;
	tg_senders_claim(cpu, begin, episode);
	recognize_tick(cpu, episode, begin);
}

static bool is_bare_number(const struct tg_name *name)
{
	return name && strncmp(name->text, "NR ", 3) == 0;
}

/* An event names an activity better than a function does, unless it gives only a number. */
static void merge(struct tg_cpu *cpu, struct tg_frame *frame, const struct tg_begin *begin)
{
	struct tg_episode *episode = tg_episode_of(cpu, frame);
	bool is_better = !episode->name || is_bare_number(episode->name) ||
			 (frame->signs == TG_SIGN_FUNCTION && begin->sign != TG_SIGN_FUNCTION &&
			  !is_bare_number(begin->name));

	if (begin->name && is_better && episode->kind == tg_frame_traits[begin->type].kind)
		episode->name = begin->name;
	if (begin->type == TG_ACT_FAULT && begin->object)
		episode->site = begin->object;
	recognize_tick(cpu, episode, begin);
}

/* The frame whose episode takes the activity's name, or -1. */
static int find_carrier(const struct tg_cpu *cpu, int type)
{
	if (type == TG_ACT_WORK && carries(&cpu->stack.frames[TG_STINT].episode, type))
		return TG_STINT;
	return carries(tg_top_episode(cpu), type) ? tg_top(cpu)->owner : -1;
}

void tg_activity_begin(struct tg_cpu *cpu, const struct tg_begin *begin,
		       const struct tg_event *event, int64_t time)
{
	struct tg_frame *frame = tg_top(cpu);

	if (merges(frame, begin)) {
		merge(cpu, frame, begin);
	} else {
		if (frame->type == begin->type)
			tg_stack_pop(cpu, cpu->stack.count - 1, cpu->now, false);
		if (begin->type == TG_ACT_CALL && !takes_calls(cpu, event))
			return;
		frame = tg_stack_push(cpu, begin->type, find_carrier(cpu, begin->type), time);
		frame->context = event->context;
		frame->depth = begin->depth;
		set_cause(cpu, tg_episode_of(cpu, frame), begin);
	}
	frame->signs |= (uint8_t)begin->sign;
	if (begin->sign != TG_SIGN_FUNCTION)
		frame->ends_with = (uint8_t)begin->ends_with;
}

void tg_activity_end(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_episode *visit = &cpu->stack.frames[TG_VISIT].episode;

	for (int i = cpu->stack.count - 1; i > TG_VISIT; i--) {
		const struct tg_frame *frame = &cpu->stack.frames[i];

		if (frame->ends_with == event->activity.type ||
		    frame->type == event->activity.type) {
			tg_stack_pop(cpu, i, time, true);
			return;
		}
	}

	/* Its beginning is not in the trace, or seccomp denied it. The end still says what it was.
	 */
	if (event->activity.type == TG_ACT_SYSCALL && visit->kind == TG_KIND_OTHER) {
		visit->kind = TG_KIND_SYSCALL;
		visit->name = tg_activity_of_event(cpu, event).name;
		visit->carries = 0;
	}
}

void tg_activity_expire(struct tg_cpu *cpu, const struct tg_event *event,
			const struct tg_begin *begin, int64_t time)
{
	struct tg_episode *visit = &cpu->stack.frames[TG_VISIT].episode;
	int count = cpu->stack.count;

	/* Code that has run for this long was not the way into an interrupt. */
	if (count == TG_VISIT + 1 && visit->kind == TG_KIND_OTHER && visit->name &&
	    cpu->now - visit->begin > TG_FUNCTION_SILENCE)
		visit->carries &= TG_BIT(TG_ACT_SYSCALL) | TG_BIT(TG_ACT_FAULT);
	while (event->context != TG_CONTEXT_UNKNOWN && count > TG_VISIT + 1 &&
	       cpu->stack.frames[count - 1].context > event->context)
		count--;

	/* No handler runs for this long: its end was cut from the trace. */
	while (begin && !cpu->marked && count > TG_VISIT + 1 &&
	       tg_frame_traits[cpu->stack.frames[count - 1].type].level > TG_CONTEXT_TASK &&
	       time - tg_episode_of(cpu, &cpu->stack.frames[count - 1])->begin > LONGEST_HANDLER)
		count--;

	/* Hard interrupts do not nest, so a new one means that the last is over. */
	if (begin && begin->sign == TG_SIGN_EVENT && tg_is_hardirq_entry(begin->type) &&
	    !tg_activity_fits(cpu, begin))
		while (count > TG_VISIT + 1 &&
		       cpu->stack.frames[count - 1].type != TG_ACT_HARDIRQ &&
		       tg_frame_traits[cpu->stack.frames[count - 1].type].level ==
			       TG_CONTEXT_HARDIRQ &&
		       cpu->stack.frames[count - 1].context != TG_CONTEXT_SOFTIRQ)
			count--;
	tg_stack_pop(cpu, count, cpu->now, false);
}

void tg_activity_enter_context(struct tg_cpu *cpu, const struct tg_event *event,
			       const struct tg_begin *begin, int64_t time)
{
	static const struct tg_begin unnamed = { TG_ACT_HARDIRQ, .sign = TG_SIGN_FUNCTION };
	int entry = cpu->stack.count - 1;

	/* irq_enter_rcu() is traced before it raises the context. */
	if (tg_is_hardirq_entry(cpu->stack.frames[entry].type)) {
		while (tg_is_hardirq_entry(cpu->stack.frames[entry].type))
			cpu->stack.frames[entry--].context = TG_CONTEXT_HARDIRQ;
	} else if (!begin || !tg_is_hardirq_entry(begin->type)) {
		tg_activity_begin(cpu, &unnamed, event, time);
	}
}

void tg_activity_shootdown(struct tg_cpu *cpu)
{
	struct tg_episode *episode = tg_top_episode(cpu);
	struct tg_begin call = { TG_ACT_CALL, .name = cpu->pass->flush_tlb_func };

	/* Only this function logs a remote shootdown, so it is known where calls are not traced. */
	if (carries(episode, TG_ACT_CALL))
		set_cause(cpu, episode, &call);
}
