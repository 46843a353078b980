// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens and closes levels as activities begin and end, and lets a callback name its handler. */
#include "analyzer/engine/state.h"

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
			begin.name = tg_names_get(cpu->engine->names, alias);
	} else if (activity->type == TG_ACT_SYSCALL) {
		begin.name = tg_syscall_name(&cpu->engine->syscalls, activity->number,
					     cpu->task->is_compat);
		cpu->engine->has_numbers = true;
	}
	return begin;
}

static bool merges(const struct tg_level *level, const struct tg_begin *begin)
{
	/* Several functions in a row announce one activity, but each event is another. */
	return level->type == begin->type &&
	       (begin->sign == TG_SIGN_FUNCTION || !(level->signs & begin->sign));
}

static bool carries(const struct tg_cpu *cpu, int type)
{
	return tg_owner(cpu, tg_top(cpu))->carries & TG_BIT(type);
}

bool tg_activity_fits(const struct tg_cpu *cpu, const struct tg_begin *begin)
{
	return merges(tg_top(cpu), begin) || carries(cpu, begin->type);
}

/* Whether the CPU is in an IPI, so that a call comes from another CPU and not from itself. */
static bool takes_calls(const struct tg_cpu *cpu, const struct tg_event *event)
{
	const struct tg_level *top = tg_top(cpu);

	if (event->context == TG_CONTEXT_TASK || event->context == TG_CONTEXT_SOFTIRQ)
		return false;
	if (top->type == TG_ACT_HARDIRQ && tg_top_frame(cpu)->kind == TG_KIND_IPI)
		return true;
	return top->type == TG_ACT_CALL_IPI || top->type == TG_ACT_ANY_IPI ||
	       carries(cpu, TG_ACT_CALL);
}

static void recognize_tick(const struct tg_cpu *cpu, struct tg_frame *frame,
			   const struct tg_begin *begin)
{
	const struct tg_name *tick = cpu->engine->tick;

	if (begin->type == TG_ACT_HRTIMER &&
	    (begin->name == tick ||
	     tg_symbol_of(cpu->engine->symbols, begin->name).cause == tick)) {
		frame->kind = TG_KIND_TICK;
		frame->name = tick;
		/* It arms itself. */
		frame->sender.known = false;
	}
}

static void set_cause(struct tg_cpu *cpu, const struct tg_begin *begin,
		      const struct tg_event *event)
{
	struct tg_level *owner = tg_owner(cpu, tg_top(cpu));
	struct tg_frame *frame = &owner->frame;

	owner->carries = tg_traits[begin->type].carries;
	frame->kind = tg_traits[begin->type].kind;
	/* Where events show each page fault, functions alone show only that one goes on. */
	frame->begin_seen = begin->sign != TG_SIGN_FUNCTION ||
			    begin->name != cpu->engine->page_fault ||
			    !tg_cpu_has(cpu, TG_HAS_BEGINS(TG_ACT_FAULT));
	if (begin->type != TG_ACT_HARDIRQ)
		frame->name = begin->name;
	if (begin->type == TG_ACT_FAULT)
		frame->site = begin->object;
	if (begin->type != TG_ACT_SYSCALL && begin->type != TG_ACT_FAULT)
		tg_senders_claim(cpu, begin, event, frame);
	recognize_tick(cpu, frame, begin);
}

static bool is_bare_number(const struct tg_name *name)
{
	return name && strncmp(name->text, "NR ", 3) == 0;
}

/* An event names an activity better than a function does, unless it gives only a number. */
static void merge(struct tg_cpu *cpu, struct tg_level *level, const struct tg_begin *begin)
{
	struct tg_frame *frame = tg_frame_of(cpu, level);
	bool is_better = !frame->name || is_bare_number(frame->name) ||
			 (level->signs == TG_SIGN_FUNCTION && begin->sign != TG_SIGN_FUNCTION &&
			  !is_bare_number(begin->name));

	if (begin->name && is_better && frame->kind == tg_traits[begin->type].kind)
		frame->name = begin->name;
	if (begin->type == TG_ACT_FAULT && begin->sign != TG_SIGN_FUNCTION) {
		frame->site = begin->object;
		frame->begin_seen = true;
	}
	recognize_tick(cpu, frame, begin);
}

/* To those that wait for the CPU, a kworker is its first work item. */
static void name_period(struct tg_cpu *cpu)
{
	struct tg_frame *work = tg_top_frame(cpu), *period = tg_period(cpu);

	if (!cpu->stack.levels[TG_ON_CPU].carries)
		return;
	cpu->stack.levels[TG_ON_CPU].carries = 0;
	work->names_period = true;
	period->kind = TG_KIND_WORK;
	period->name = work->name;
	period->serial = work->serial;
	period->sender = work->sender;
	period->sent_time = work->sent_time;
}

/* Some activities say more about the task or the scheduler than that they run. */
static void note_meaning(struct tg_cpu *cpu, const struct tg_begin *begin, int64_t time)
{
	struct tg_engine *engine = cpu->engine;

	if (begin->type == TG_ACT_SYSCALL) {
		enum tg_call_class class = tg_class_of_call(engine, TG_KIND_SYSCALL, begin->name);

		cpu->task->is_starting |= class == TG_CALL_EXEC;
		cpu->task->is_in_exec = class == TG_CALL_EXEC;
		cpu->task->is_exiting |= class == TG_CALL_EXIT;
	} else if (begin->type == TG_ACT_WORK) {
		name_period(cpu);
		if (tg_top_frame(cpu)->names_period)
			tg_period(cpu)->name = tg_top_frame(cpu)->name;
	} else if (begin->type == TG_ACT_HRTIMER) {
		for (int i = 0; i < TG_REFILLS; i++)
			if (begin->name == engine->refill_names[i])
				engine->refills[i] = time;
	}
}

void tg_activity_begin(struct tg_cpu *cpu, const struct tg_begin *begin,
		       const struct tg_event *event, int64_t time)
{
	struct tg_level *level = tg_top(cpu);

	/* arm64 logs an IPI as a vector inside an irq. */
	if (tg_is_hardirq_entry(begin->type) && event->type == TG_EVENT_BEGIN)
		cpu->info.interrupts += level->type == begin->type ||
					!tg_is_hardirq_entry(level->type) ||
					!(level->signs & TG_SIGN_EVENT);
	if (merges(level, begin)) {
		merge(cpu, level, begin);
	} else {
		if (level->type == begin->type)
			tg_stack_pop(cpu, cpu->stack.count - 1, cpu->now, false);
		if (begin->type == TG_ACT_CALL && !takes_calls(cpu, event))
			return;
		level = tg_stack_push(cpu, begin->type,
				      carries(cpu, begin->type) ? tg_top(cpu)->owner : -1, time);
		level->context = event->context;
		level->depth = begin->depth;
		set_cause(cpu, begin, event);
	}
	if (level->owner == TG_ENTRY && tg_is_hardirq_entry(begin->type))
		tg_frame_of(cpu, level)->is_interrupt = true;
	level->signs |= (uint8_t)begin->sign;
	if (begin->sign != TG_SIGN_FUNCTION)
		level->ends_with = (uint8_t)begin->ends_with;
	note_meaning(cpu, begin, time);
}

void tg_activity_end(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_frame *entry = &cpu->stack.levels[TG_ENTRY].frame;

	if (event->activity.type == TG_ACT_SYSCALL && cpu->task->is_in_exec) {
		tg_syscalls_note_exec(&cpu->engine->syscalls, event->activity.number,
				      &cpu->task->is_compat);
		cpu->task->is_in_exec = event->activity.name;
	}
	for (int i = cpu->stack.count - 1; i > TG_ENTRY; i--) {
		const struct tg_level *level = &cpu->stack.levels[i];

		if (level->ends_with == event->activity.type ||
		    level->type == event->activity.type) {
			tg_stack_pop(cpu, i, time, true);
			return;
		}
	}

	/* Its beginning is not in the trace, or seccomp denied it. The end still says what it was.
	 */
	if (event->activity.type == TG_ACT_SYSCALL && entry->kind == TG_KIND_OTHER) {
		entry->kind = TG_KIND_SYSCALL;
		entry->name = tg_activity_of_event(cpu, event).name;
		cpu->stack.levels[TG_ENTRY].carries = 0;
	}
}

void tg_activity_expire(struct tg_cpu *cpu, const struct tg_event *event,
			const struct tg_begin *begin, int64_t time)
{
	struct tg_frame *entry = &cpu->stack.levels[TG_ENTRY].frame;
	int count = cpu->stack.count;

	/* Code that has run for this long was not the way into an interrupt. */
	if (count == TG_ENTRY + 1 && entry->kind == TG_KIND_OTHER && entry->name &&
	    cpu->now - entry->begin > TG_FUNCTION_SILENCE)
		cpu->stack.levels[TG_ENTRY].carries &=
			TG_BIT(TG_ACT_SYSCALL) | TG_BIT(TG_ACT_FAULT);
	while (event->context != TG_CONTEXT_UNKNOWN && count > TG_ENTRY + 1 &&
	       cpu->stack.levels[count - 1].context > event->context)
		count--;

	/* No handler runs for this long: its end was cut from the trace. */
	while (begin && !cpu->marked && count > TG_ENTRY + 1 &&
	       tg_traits[cpu->stack.levels[count - 1].type].context > TG_CONTEXT_TASK &&
	       time - tg_frame_of(cpu, &cpu->stack.levels[count - 1])->begin > LONGEST_HANDLER)
		count--;

	/* With no exit event, a handler was over at its last record. */
	while (cpu->marked && !cpu->was_function && time - cpu->now > TG_FUNCTION_SILENCE &&
	       count > TG_ENTRY + 1 &&
	       tg_traits[cpu->stack.levels[count - 1].type].context == TG_CONTEXT_HARDIRQ &&
	       cpu->in_kernel_thread && !tg_level_has_end(cpu, &cpu->stack.levels[count - 1])) {
		count--;
		cpu->context = TG_CONTEXT_UNKNOWN;
	}

	/* Hard interrupts do not nest, so a new one means that the last is over. */
	if (begin && begin->sign == TG_SIGN_EVENT && tg_is_hardirq_entry(begin->type) &&
	    !tg_activity_fits(cpu, begin))
		while (count > TG_ENTRY + 1 &&
		       cpu->stack.levels[count - 1].type != TG_ACT_HARDIRQ &&
		       tg_traits[cpu->stack.levels[count - 1].type].context == TG_CONTEXT_HARDIRQ &&
		       cpu->stack.levels[count - 1].context != TG_CONTEXT_SOFTIRQ)
			count--;
	if (count < cpu->stack.count)
		tg_stack_pop(cpu, count, cpu->now, false);
}

void tg_activity_enter_context(struct tg_cpu *cpu, const struct tg_event *event,
			       const struct tg_begin *begin, int64_t time)
{
	static const struct tg_begin unnamed = { TG_ACT_HARDIRQ, .sign = TG_SIGN_FUNCTION };
	int entry = cpu->stack.count - 1;

	/* irq_enter_rcu() is traced before it raises the context. */
	if (tg_is_hardirq_entry(cpu->stack.levels[entry].type)) {
		while (tg_is_hardirq_entry(cpu->stack.levels[entry].type))
			cpu->stack.levels[entry--].context = TG_CONTEXT_HARDIRQ;
	} else if (!begin || !tg_is_hardirq_entry(begin->type)) {
		tg_activity_begin(cpu, &unnamed, event, time);
	}
}

void tg_activity_shootdown(struct tg_cpu *cpu, const struct tg_event *event)
{
	struct tg_begin call = { TG_ACT_CALL, .name = cpu->engine->flush_tlb_func };

	/* Only this function logs a remote shootdown, so it is known where calls are not traced. */
	if (carries(cpu, TG_ACT_CALL))
		set_cause(cpu, &call, event);
}

/* A vCPU's thread is in its guest or in an exit, until its ioctl returns. */
void tg_activity_guest(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	bool enters = event->type == TG_EVENT_GUEST_ENTER;
	int count = TG_ENTRY + 1;

	while (count < cpu->stack.count && cpu->stack.levels[count].type == TG_ACT_SYSCALL)
		count++;
	tg_stack_pop(cpu, count, time, true);
	cpu->stack.levels[TG_ENTRY].carries = 0;

	struct tg_frame *frame =
		&tg_stack_push(cpu, enters ? TG_ACT_GUEST : TG_ACT_VM_EXIT, -1, time)->frame;

	frame->is_guest = enters;
	frame->in_call = false;
	frame->name = enters ? NULL : event->exit_reason;
}
