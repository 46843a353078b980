// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Nine in ten records of a function trace are calls that change nothing but the
 * time. This takes a run of those at once, and must match tg_cpu_feed() exactly.
 */
#include "analyzer/engine/state.h"

static bool is_settled(const struct tg_cpu *cpu)
{
	if (cpu->mode != TG_IN_KERNEL || !cpu->was_function || cpu->outgoing != TG_NO_PID ||
	    cpu->in_section || cpu->is_switching || cpu->now != cpu->info.span.end ||
	    cpu->engine->input->time_unit == TG_UNIT_NONE || tg_top(cpu)->type == TG_ACT_NMI)
		return false;

	const struct tg_frame *frame = tg_top_frame(cpu);

	/* Otherwise the next function would give its name to the frame. */
	return frame->kind != TG_KIND_OTHER || frame->name || !frame->begin_seen;
}

static inline bool is_plain(const struct tg_symbols *symbols, const struct tg_event *event)
{
	const struct tg_name *caller = event->call.caller;

	return event->name->id < symbols->count && symbols->known[event->name->id].is_plain &&
	       (!caller ||
		(caller->id < symbols->count && symbols->known[caller->id].is_plain_caller));
}

size_t tg_cpu_skim(struct tg_cpu *cpu, const struct tg_event *events, size_t count)
{
	if (!is_settled(cpu))
		return 0;

	const struct tg_symbols symbols = *cpu->engine->symbols;
	struct tg_thread *thread = &cpu->task->thread;
	const struct tg_event *event = events;
	int64_t now = cpu->now;

	for (; event < events + count; event++) {
		if (event->type != TG_EVENT_FUNCTION || event->cpu != cpu->info.id ||
		    event->pid != thread->pid || event->comm != cpu->column ||
		    event->context != cpu->context || event->depth || event->call.duration ||
		    (uint64_t)event->time - (uint64_t)now > TG_EVENT_SILENCE ||
		    !is_plain(&symbols, event))
			break;
		tg_prefetch_events(event);
		now = event->time;
	}

	size_t taken = (size_t)(event - events);

	if (!taken)
		return 0;
	tg_notify(cpu->engine, on_calls, events, taken, events->time, tg_top_frame(cpu)->serial);
	cpu->function = event[-1].name;
	cpu->irqs_off = event[-1].flags & TG_FLAG_IRQS_OFF;
	cpu->now = cpu->info.span.end = thread->records.end = now;
	cpu->info.records += (int64_t)taken;
	cpu->engine->totals.records += (int64_t)taken;
	return taken;
}
