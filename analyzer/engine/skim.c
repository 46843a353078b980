/*
 * Nine in ten records of a function trace are calls that change nothing but the
 * time. This takes a run of those at once, and must match tg_cpu_feed() exactly.
 */
#include "analyzer/account/watch.h"
#include "analyzer/driver/pass.h"

#define PREFETCH_BYTES 2048

static bool is_settled(const struct tg_cpu *cpu)
{
	if (cpu->mode != TG_IN_KERNEL || !cpu->was_function || cpu->outgoing ||
	    cpu->pass->input->time_unit == TG_UNIT_NONE || tg_top(cpu)->type == TG_ACT_NMI)
		return false;

	const struct tg_episode *episode = tg_top_episode(cpu);

	/* Otherwise the next function would give its name to the episode. */
	return episode->kind != TG_KIND_OTHER || episode->name || !episode->begin_seen;
}

static inline bool is_plain(const struct tg_roles *roles, const struct tg_event *event)
{
	const struct tg_name *caller = event->call.caller;

	return event->name->id < roles->count && roles->known[event->name->id].is_plain &&
	       (!caller || (caller->id < roles->count && roles->known[caller->id].is_plain_caller));
}

size_t tg_cpu_skim(struct tg_cpu *cpu, const struct tg_event *events, size_t count)
{
	if (!is_settled(cpu))
		return 0;

	const struct tg_roles roles = *cpu->pass->roles;
	const struct tg_process *process = cpu->task->process;
	const uint64_t patience = cpu->marked ? TG_TIME_MAX : TG_FUNCTION_SILENCE;
	const uint64_t episode = tg_top_episode(cpu)->serial;
	struct tg_calls calls = cpu->watch ? cpu->watch->calls : (struct tg_calls){};
	const struct tg_event *event = events;
	int64_t now = cpu->now;

	if (now != cpu->span.end)
		return 0;
	for (; event < events + count; event++) {
		if (event->type != TG_EVENT_FUNCTION || event->cpu != cpu->id ||
		    event->pid != process->pid || event->comm != cpu->column ||
		    event->context != cpu->context || event->depth || event->call.duration ||
		    (uint64_t)event->time - (uint64_t)now > patience || !is_plain(&roles, event))
			break;
		/* Another core may have written them. The address may lie past the array's end. */
		// NOLINTNEXTLINE(performance-no-int-to-ptr)
		__builtin_prefetch((const void *)((uintptr_t)event + PREFETCH_BYTES));
		now = event->time;
		if (cpu->watch)
			tg_calls_add(&calls, event, now, episode);
	}

	size_t taken = (size_t)(event - events);

	if (cpu->watch)
		cpu->watch->calls = calls;
	cpu->now = cpu->span.end = cpu->task->last = now;
	cpu->records += (int64_t)taken;
	cpu->pass->records += (int64_t)taken;
	return taken;
}
