// SPDX-License-Identifier: GPL-2.0-or-later
/* Shows enough of a CPU's state to tell whether a record changed it. */
#include "analyzer/engine/state.h"

#define DIGEST(...) \
	digest((const uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

static uint64_t digest(const uint64_t *words, size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = tg_mix(hash + 1, words[i]);
	return hash;
}

static int64_t patience_of(const struct tg_cpu *cpu)
{
	if (cpu->stack.count && tg_top(cpu)->type == TG_ACT_NMI)
		return TG_NMI_SILENCE;
	if (cpu->mode != TG_IN_KERNEL || cpu->marked)
		return 0;
	return cpu->info.enabled & TG_HAS_FUNCTIONS ? TG_FUNCTION_SILENCE : TG_EVENT_SILENCE;
}

void tg_engine_digest(struct tg_engine *engine, int id, struct tg_cpu_digest *ret)
{
	const struct tg_cpu *cpu = tg_cpu_get(engine, id);

	ret->all =
		DIGEST(cpu->mode, cpu->marked, (uint64_t)cpu->clock, (uint64_t)cpu->unmarked.last,
		       /* Each record may lengthen the wake-up. */
		       cpu->is_switching ? (uint64_t)cpu->info.records : 0);
	ret->level_count = cpu->stack.count;
	for (int i = 0; i < cpu->stack.count; i++) {
		const struct tg_level *level = &cpu->stack.levels[i];
		const struct tg_frame *frame = tg_frame_of(cpu, level);

		ret->levels[i] = (struct tg_level_digest){
			tg_frame_id(frame),
			DIGEST(frame->serial, level->type, level->signs, level->context,
			       frame->kind, (uintptr_t)frame->name, frame->site),
			frame->begin,
		};
		ret->all = DIGEST(ret->all, ret->levels[i].digest);
	}
	ret->top = cpu->stack.count ? tg_top_frame(cpu) : NULL;
	ret->unseen_ends = cpu->unseen_ends;
	ret->is_switching = cpu->is_switching;
	ret->patience = patience_of(cpu);
	ret->refills = 0;
	for (int i = 0; i < TG_REFILLS; i++)
		ret->refills += (uint64_t)engine->refills[i];
}

void tg_engine_spell_syscall(struct tg_engine *engine, struct tg_event *event)
{
	struct tg_activity_fields *activity = &event->activity;
	const struct tg_task *task = tg_task_find(engine, event->pid);

	if ((event->type != TG_EVENT_BEGIN && event->type != TG_EVENT_END) ||
	    activity->type != TG_ACT_SYSCALL || activity->name || !task || !task->is_compat)
		return;

	const struct tg_name *call = tg_syscall_name(&engine->syscalls, activity->number, true);
	TG_FREE char *name = tg_format("%s_%s", event->name->text, call->text);

	if (tg_class_of_call(engine, TG_KIND_SYSCALL, call) == TG_CALL_NUMBER)
		return;
	event->name = tg_names_get(engine->names, name);
	activity->name = call;
	activity->number = -1;
}
