#include "analyzer/account/transitions.h"

struct walk {
	const struct tg_result *result;
	struct tg_transitions *counts;
	/* arm64 logs an IPI as a vector inside an irq. */
	int interrupt_depth;
	/* With markers: the CPU has left user mode, and no record has said why yet. */
	bool just_entered;
	/* Without: the target is in a syscall, or the CPU in a softirq. */
	bool in_syscall, in_softirq;
};

static bool is_interrupt(enum tg_activity type)
{
	return type == TG_ACT_IRQ || type == TG_ACT_TIMER_IRQ || type == TG_ACT_RESCHEDULE ||
	       type == TG_ACT_CALL_IPI || type == TG_ACT_IRQ_WORK || type == TG_ACT_VECTOR;
}

static bool came_from_user_mode(const struct walk *walk)
{
	if (walk->result->edges >= TG_EDGES_CONTEXT_TRACKING)
		return walk->just_entered;
	return !walk->in_syscall && !walk->in_softirq;
}

static void follow_activity(struct walk *walk, const struct tg_event *event)
{
	const struct tg_result *result = walk->result;
	enum tg_activity type = event->activity.type;
	bool begins = event->type == TG_EVENT_BEGIN, is_target = event->pid == result->pid;

	if (type == TG_ACT_SYSCALL && is_target)
		walk->in_syscall = begins;
	else if (type == TG_ACT_SOFTIRQ)
		walk->in_softirq = begins;
	else if (is_interrupt(type) && !begins && walk->interrupt_depth)
		walk->interrupt_depth--;
	else if (is_interrupt(type) && begins && !walk->interrupt_depth++) {
		walk->counts->cpu_interrupts++;
		walk->counts->interrupts += is_target && came_from_user_mode(walk) &&
					    event->time >= result->window.start &&
					    event->time < result->window.end;
	}
	if (begins)
		walk->just_entered = false;
}

static void follow(struct walk *walk, const struct tg_event *event)
{
	if (event->type == TG_EVENT_BEGIN || event->type == TG_EVENT_END)
		follow_activity(walk, event);
	else if (event->type == TG_EVENT_USER_EXIT)
		walk->just_entered = true;
	else if (event->type == TG_EVENT_LOST || event->type == TG_EVENT_SWITCH)
		walk->interrupt_depth = 0;
}

static int64_t count_kind(const struct tg_result *result, enum tg_kind kind)
{
	int64_t count = 0;

	for (size_t i = 0; i < result->cause_count; i++)
		if (result->causes[i].kind == kind)
			count += result->causes[i].count;
	return count;
}

struct tg_error *tg_count_transitions(struct tg_source *source, const struct tg_analysis *analysis,
				      struct tg_transitions *ret)
{
	TG_FREE struct walk *walks = tg_alloc(TG_MAX_CPUS, sizeof(*walks));
	struct tg_batch batch;

	for (size_t i = 0; i < analysis->result_count; i++) {
		const struct tg_result *result = &analysis->results[i];

		ret[i] = (struct tg_transitions){ .faults = count_kind(result, TG_KIND_FAULT),
						  .syscalls = count_kind(result, TG_KIND_SYSCALL) };
		if (result->cpu >= 0)
			walks[result->cpu] = (struct walk){ result, &ret[i] };
	}
	TG_TRY(source->rewind(source));
	do {
		TG_TRY(source->next(source, &batch));
		for (size_t i = 0; i < batch.count; i++) {
			const struct tg_event *event = &batch.events[i];

			if (event->type != TG_EVENT_CUT && event->cpu >= 0 &&
			    walks[event->cpu].result)
				follow(&walks[event->cpu], event);
		}
	} while (batch.count);
	return NULL;
}
