/* The frames of a CPU, and the rule that time goes to the innermost. */
#include "analyzer/account/watch.h"
#include "analyzer/driver/pass.h"

#define IPIS                                                                             \
	(TG_BIT(TG_ACT_RESCHEDULE) | TG_BIT(TG_ACT_CALL_IPI) | TG_BIT(TG_ACT_IRQ_WORK) | \
	 TG_BIT(TG_ACT_VECTOR) | TG_BIT(TG_ACT_TIMER_IRQ) | TG_BIT(TG_ACT_CALL) |        \
	 TG_BIT(TG_ACT_IRQ_WORK_ITEM))
#define HARDIRQS (IPIS | TG_BIT(TG_ACT_ANY_IPI) | TG_BIT(TG_ACT_IRQ) | TG_BIT(TG_ACT_HRTIMER))
#define ENTRIES                                                                              \
	(HARDIRQS | TG_BIT(TG_ACT_HARDIRQ) | TG_BIT(TG_ACT_SYSCALL) | TG_BIT(TG_ACT_FAULT) | \
	 TG_BIT(TG_ACT_SOFTIRQ) | TG_BIT(TG_ACT_TIMER) | TG_BIT(TG_ACT_WORK) |               \
	 TG_BIT(TG_ACT_THREAD))

const struct tg_frame_traits tg_frame_traits[TG_FRAME_TYPES] = {
	[TG_ACT_STINT] = { TG_KIND_TASK, TG_CONTEXT_TASK },
	[TG_ACT_VISIT] = { TG_KIND_OTHER, TG_CONTEXT_TASK, ENTRIES },
	[TG_ACT_SYSCALL] = { TG_KIND_SYSCALL, TG_CONTEXT_TASK },
	[TG_ACT_FAULT] = { TG_KIND_FAULT, TG_CONTEXT_TASK },
	[TG_ACT_THREAD] = { TG_KIND_TASK, TG_CONTEXT_TASK },
	[TG_ACT_WORK] = { TG_KIND_WORK, TG_CONTEXT_TASK, .is_load = true },
	[TG_ACT_SOFTIRQ] = { TG_KIND_SOFTIRQ, TG_CONTEXT_SOFTIRQ,
			     TG_BIT(TG_ACT_TIMER) | TG_BIT(TG_ACT_HRTIMER) },
	[TG_ACT_TIMER] = { TG_KIND_TIMER, TG_CONTEXT_SOFTIRQ, .is_load = true },
	[TG_ACT_HARDIRQ] = { TG_KIND_OTHER, TG_CONTEXT_HARDIRQ, HARDIRQS },
	[TG_ACT_IRQ] = { TG_KIND_IRQ, TG_CONTEXT_HARDIRQ },
	[TG_ACT_VECTOR] = { TG_KIND_IRQ, TG_CONTEXT_HARDIRQ },
	[TG_ACT_TIMER_IRQ] = { TG_KIND_TIMER, TG_CONTEXT_HARDIRQ, TG_BIT(TG_ACT_HRTIMER) },
	[TG_ACT_HRTIMER] = { TG_KIND_TIMER, TG_CONTEXT_HARDIRQ, .is_load = true },
	[TG_ACT_ANY_IPI] = { TG_KIND_IPI, TG_CONTEXT_HARDIRQ, IPIS },
	[TG_ACT_RESCHEDULE] = { TG_KIND_IPI, TG_CONTEXT_HARDIRQ },
	[TG_ACT_CALL_IPI] = { TG_KIND_IPI, TG_CONTEXT_HARDIRQ,
			      TG_BIT(TG_ACT_CALL) | TG_BIT(TG_ACT_IRQ_WORK_ITEM) },
	[TG_ACT_CALL] = { TG_KIND_IPI, TG_CONTEXT_HARDIRQ, .is_load = true },
	[TG_ACT_IRQ_WORK] = { TG_KIND_IRQ_WORK, TG_CONTEXT_HARDIRQ, TG_BIT(TG_ACT_IRQ_WORK_ITEM) },
	[TG_ACT_IRQ_WORK_ITEM] = { TG_KIND_IRQ_WORK, TG_CONTEXT_HARDIRQ, .is_load = true },
	[TG_ACT_NMI] = { TG_KIND_NMI, TG_CONTEXT_NMI },
	[TG_ACT_STALL] = { TG_KIND_HIDDEN, TG_CONTEXT_NMI },
};

void tg_stack_charge(struct tg_cpu *cpu, int64_t time)
{
	if (time <= cpu->charged_until)
		return;
	if (cpu->watch && cpu->stack.count)
		tg_watch_charge(cpu->watch, tg_top_episode(cpu),
				(struct tg_span){ cpu->charged_until, time });
	cpu->charged_until = time;
}

static bool target_is_in_own_call(const struct tg_cpu *cpu)
{
	const struct tg_stack *stack =
		cpu->parked && cpu->parked->count ? cpu->parked : &cpu->stack;

	return stack->count > TG_VISIT && tg_is_own_call(stack->frames[TG_VISIT].episode.kind);
}

static void start_episode(struct tg_cpu *cpu, struct tg_episode *episode, int type)
{
	/* Field by field, because clearing the sender would take longer than all the rest. */
	episode->kind = tg_frame_traits[type].kind;
	episode->carries = tg_frame_traits[type].carries;
	episode->name = NULL;
	episode->process = NULL;
	episode->begin = cpu->charged_until;
	episode->charged = 0;
	episode->serial = ++cpu->pass->episodes;
	episode->site = 0;
	episode->begin_seen = true;
	episode->end_seen = episode->displaces = episode->outranks = episode->sender.known = false;
	episode->own = cpu->watch && cpu->watch->pid == cpu->task->process->pid;
	episode->nested = target_is_in_own_call(cpu);
}

struct tg_frame *tg_stack_push(struct tg_cpu *cpu, int type, int owner, int64_t time)
{
	struct tg_stack *stack = &cpu->stack;

	if (stack->count == TG_MAX_FRAMES) {
		tg_stack_pop(cpu, stack->count - 1, time, false);
		owner = -1;
	}
	tg_stack_charge(cpu, time);

	struct tg_frame *frame = &stack->frames[stack->count];

	frame->type = (uint8_t)type;
	frame->ends_with = TG_FRAME_TYPES;
	frame->signs = frame->depth = 0;
	frame->context = TG_CONTEXT_UNKNOWN;
	frame->owner = (uint8_t)(owner < 0 ? stack->count : owner);
	if (owner < 0)
		start_episode(cpu, &frame->episode, type);
	stack->count++;
	return frame;
}

static void close_episode(struct tg_cpu *cpu, struct tg_episode *episode)
{
	if (episode != &cpu->stack.frames[TG_STINT].episode && episode->begin_seen &&
	    tg_is_interruption(episode->kind, episode->name) &&
	    tg_span_has(cpu->pass->selected, episode->begin))
		cpu->task->interruptions++;
	if (cpu->watch)
		tg_watch_close(cpu->watch, episode, cpu->charged_until);
}

void tg_stack_pop(struct tg_cpu *cpu, int count, int64_t time, bool end_seen)
{
	struct tg_stack *stack = &cpu->stack;

	if (stack->count > count)
		tg_stack_charge(cpu, time);
	for (; stack->count > count; stack->count--) {
		struct tg_frame *frame = tg_top(cpu);
		struct tg_episode *episode = tg_episode_of(cpu, frame);

		episode->end_seen |= end_seen;
		cpu->unseen_ends += !end_seen;
		episode->carries = 0;
		if (episode == &frame->episode)
			close_episode(cpu, episode);
	}
}

int tg_stack_find(const struct tg_cpu *cpu, int type)
{
	int index = cpu->stack.count - 1;

	while (index >= 0 && cpu->stack.frames[index].type != type)
		index--;
	return index;
}

bool tg_frame_has_end(const struct tg_cpu *cpu, const struct tg_frame *frame)
{
	return frame->depth || (cpu->seen.ends & TG_BIT(frame->ends_with));
}
