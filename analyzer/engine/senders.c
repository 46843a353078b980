// SPDX-License-Identifier: GPL-2.0-or-later

/* Joins what runs on a CPU to whoever queued it, on any CPU. */
#include "analyzer/engine/state.h"

/* Cancelled timers never run, so past this many the oldest entry goes, and its sender is unknown.
 */
#define MAX_QUEUED 32768
/* Stacks are interned: stop before a trace of nothing but different ones fills the memory. */
#define MAX_NAME_BYTES (16 << 20)

struct tg_queued {
	UT_hash_handle hh;
	struct tg_queue_key key;
	const struct tg_name *function;
	int64_t time;
	int64_t expires; /* of an hrtimer */
	struct tg_sender sender;
};

void tg_senders_clear(struct tg_engine *engine)
{
	TG_HASH_RELEASE(engine->queued, free);
	for (struct tg_queued *next; engine->spare_queued; engine->spare_queued = next) {
		next = engine->spare_queued->hh.next;
		free(engine->spare_queued);
	}
}

static unsigned int hash_of(const struct tg_queue_key *key)
{
	uint64_t mixed = key->object + ((uint64_t)key->activity << 16) + (uint64_t)key->cpu;

	return (unsigned int)(mixed * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static struct tg_queued *find(const struct tg_engine *engine, const struct tg_queue_key *key)
{
	struct tg_queued *queued;

	HASH_FIND_BYHASHVALUE(hh, engine->queued, key, sizeof(*key), hash_of(key), queued);
	return queued;
}

static void drop(struct tg_engine *engine, struct tg_queued *queued)
{
	HASH_DELETE(hh, engine->queued, queued);
	queued->hh.next = engine->spare_queued;
	engine->spare_queued = queued;
}

/* Objects join by address. IPIs, softirqs and objects with a hidden address join by CPU. */
static struct tg_queue_key key_of(int activity, uint64_t object, const struct tg_name *name,
				  int cpu)
{
	if (tg_is_hardirq_entry(activity))
		return (struct tg_queue_key){ 0, activity, cpu };
	if (object)
		return (struct tg_queue_key){ object, activity, TG_MAX_CPUS };
	return (struct tg_queue_key){ (uintptr_t)name, activity, cpu };
}

/* Without a flags column: neither the idle task nor user code does these things by itself. */
static bool implies_interrupt(const struct tg_cpu *cpu, const struct tg_event *event)
{
	return cpu->task == cpu->idle ||
	       (event->type == TG_EVENT_QUEUE && event->activity.type == TG_ACT_SOFTIRQ &&
		tg_top(cpu)->type >= TG_ACT_ON_CPU);
}

struct tg_sender tg_current_sender(const struct tg_cpu *cpu, const struct tg_event *event)
{
	const struct tg_thread *thread = &cpu->task->thread;
	const struct tg_frame *frame = tg_top_frame(cpu);
	bool in_handler = tg_traits[tg_top(cpu)->type].context > TG_CONTEXT_TASK;
	bool in_interrupt = event->context == TG_CONTEXT_UNKNOWN ?
				    in_handler || implies_interrupt(cpu, event) :
				    event->context > TG_CONTEXT_TASK;
	struct tg_sender sender = { .known = true, .direct = { cpu->info.id, TG_NO_PID } };

	if (!in_interrupt) {
		sender.direct.pid = thread->pid;
		sender.direct.thread = thread->serial;
		sender.direct.comm = event->comm ? event->comm : thread->comm;
	}
	if (tg_top(cpu)->type >= TG_ACT_ON_CPU || in_handler != in_interrupt)
		return sender;

	sender.direct.within_kind = frame->kind;
	sender.direct.within = frame->name;
	if (frame->sender.known) {
		sender.has_origin = true;
		sender.origin =
			frame->sender.has_origin ? frame->sender.origin : frame->sender.direct;
	}
	return sender;
}

static void await_stack(struct tg_cpu *cpu, struct tg_queue_key key)
{
	if (cpu->queued_record != cpu->info.records)
		cpu->queued_count = 0;
	cpu->queued_record = cpu->info.records;
	if (cpu->queued_count < TG_QUEUED_KEYS)
		cpu->queued[cpu->queued_count++] = key;
}

void tg_senders_note_wake(struct tg_cpu *cpu, int32_t pid)
{
	await_stack(cpu, (struct tg_queue_key){ (uint64_t)pid, TG_ACT_ON_CPU });
}

static void enqueue(struct tg_cpu *cpu, struct tg_queue_key key, const struct tg_name *function,
		    const struct tg_event *event, int64_t time)
{
	struct tg_engine *engine = cpu->engine;
	struct tg_queued *queued = find(engine, &key);

	if (!queued && HASH_COUNT(engine->queued) == MAX_QUEUED)
		drop(engine, engine->queued);
	if (!queued) {
		queued = engine->spare_queued ?: tg_alloc(1, sizeof(*queued));
		engine->spare_queued = queued->hh.next;
		engine->queued_activities |= TG_BIT(key.activity);
		queued->function = NULL;
		queued->key = key;
		HASH_ADD_BYHASHVALUE(hh, engine->queued, key, sizeof(key), hash_of(&key), queued);
	}
	/* arm64 logs an irq_work twice, and the second time without its callback. */
	if (key.activity != TG_ACT_IRQ_WORK || !queued->function ||
	    (function && strcmp(function->text, "irq_work") != 0))
		queued->function = function;
	queued->time = time;
	queued->sender = tg_current_sender(cpu, event);
	queued->expires = event->activity.timer_ns;
	await_stack(cpu, key);
}

static void enqueue_activity(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	const struct tg_activity_fields *activity = &event->activity;

	if (activity->type == TG_ACT_HRTIMER)
		tg_wakeup_note_alarm(cpu, event, time);
	cpu->engine->has_calls |= activity->type == TG_ACT_CALL;
	if (!tg_is_hardirq_entry(activity->type)) {
		int where = activity->type == TG_ACT_SOFTIRQ ? cpu->info.id : activity->cpu;

		enqueue(cpu, key_of(activity->type, activity->object, activity->name, where),
			activity->name, event, time);
		return;
	}
	for (uint64_t mask = activity->cpu_mask; mask; mask &= mask - 1) {
		int victim = activity->cpu + __builtin_ctzll(mask);

		if (victim < TG_MAX_CPUS)
			enqueue(cpu, key_of(activity->type, 0, NULL, victim), activity->name, event,
				time);
	}
}

const struct tg_name *tg_intern_stack(struct tg_engine *engine, const struct tg_event *event)
{
	if (!event->text_length || tg_names_size(engine->names) > MAX_NAME_BYTES)
		return NULL;
	return tg_names_intern(engine->names, event->text, event->text_length);
}

static struct tg_sender *find_sender(struct tg_engine *engine, const struct tg_queue_key *key)
{
	if (key->activity == TG_ACT_ON_CPU) {
		const struct tg_task *task = tg_task_find(engine, (int32_t)key->object);

		return task ? tg_wakeup_waker(task) : NULL;
	}

	struct tg_queued *queued = find(engine, key);

	return queued ? &queued->sender : NULL;
}

static void attach_stack(struct tg_cpu *cpu, const struct tg_event *event)
{
	if (cpu->queued_record != cpu->info.records - tg_event_is_record(event) ||
	    !cpu->queued_count)
		return;

	const struct tg_name *path = tg_intern_stack(cpu->engine, event);

	for (int i = 0; path && i < cpu->queued_count; i++) {
		struct tg_sender *sender = find_sender(cpu->engine, &cpu->queued[i]);

		if (sender && sender->known && sender->direct.cpu == cpu->info.id)
			sender->direct.path = path;
	}
}

void tg_senders_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	if (event->type == TG_EVENT_QUEUE)
		enqueue_activity(cpu, event, time);
	else
		attach_stack(cpu, event);
}

/* An address is reused, and files that were joined end to end are out of order. */
static bool explains(const struct tg_queued *queued, const struct tg_begin *begin, int64_t now)
{
	const int64_t clock_skew = TG_MS;

	return queued->time <= now + clock_skew &&
	       (tg_is_hardirq_entry(begin->type) || !queued->function || !begin->name ||
		queued->function == begin->name);
}

void tg_senders_claim(struct tg_cpu *cpu, const struct tg_begin *begin,
		      const struct tg_event *event, struct tg_frame *frame)
{
	struct tg_engine *engine = cpu->engine;

	struct tg_queue_key key = key_of(begin->type, begin->object, begin->name, cpu->info.id);
	struct tg_queued *queued =
		engine->queued_activities & TG_BIT(begin->type) ? find(engine, &key) : NULL;

	if (queued && explains(queued, begin, cpu->clock)) {
		frame->sender = queued->sender;
		frame->sent_time = queued->time;
		if (begin->type == TG_ACT_IRQ_WORK && queued->function)
			frame->name = queued->function;
	} else if (begin->type != TG_ACT_IRQ_WORK_ITEM &&
		   (begin->type != TG_ACT_CALL || (engine->has_calls && begin->object))) {
		/* Whoever sent an IPI queued its first callback, but other handlers serve anyone.
		 */
		frame->sender.known = false;
	}
	if (begin->type == TG_ACT_HRTIMER && event->type == TG_EVENT_BEGIN)
		tg_wakeup_note_timer(cpu, event, frame->sender.known ? queued->expires : TG_UNKNOWN,
				     frame->sent_time, cpu->clock);
	if (queued)
		drop(engine, queued);
}

void tg_engine_read_stack(struct tg_engine *engine, struct tg_actor *actor)
{
	struct tg_symbols *symbols = engine->symbols;
	TG_FREE char *frames = tg_strdup(actor->path->text);
	TG_FREE char *kept = NULL;
	const struct tg_name *inner = NULL;

	for (char *rest = frames; rest;) {
		const struct tg_name *function = tg_names_get(symbols->names, strsep(&rest, " "));
		struct tg_symbol symbol = tg_symbol_of(symbols, function);
		bool is_cause = symbol.class == TG_SYM_CAUSE;

		if (symbol.class == TG_SYM_TRACING || (!kept && symbol.class == TG_SYM_ENTRY_CODE))
			continue;
		if (symbol.class == TG_SYM_DISPATCHER && inner) {
			symbol.cause = inner;
		} else {
			tg_concat(&kept, "%s%s", kept ? " " : "", function->text);
			inner = function;
			if (!is_cause)
				continue;
		}

		const struct tg_traits *traits = &tg_traits[symbol.activity];

		/* Text without flags shows only here that the task was a bystander. */
		if (traits->context > TG_CONTEXT_TASK && actor->pid != TG_NO_PID)
			*actor = (struct tg_actor){ actor->cpu, TG_NO_PID, .path = actor->path };

		bool is_own = (traits->context == TG_CONTEXT_TASK) == (actor->pid != TG_NO_PID);

		if (!actor->within && is_own && symbol.cause) {
			struct tg_symbol callback = tg_symbol_of(symbols, symbol.cause);
			bool is_tick =
				callback.class == TG_SYM_CALLBACK && callback.cause != symbol.cause;

			actor->within_kind = is_tick ? TG_KIND_TICK : traits->kind;
			actor->within = is_tick ? callback.cause : symbol.cause;
		}
		break;
	}
	actor->path = tg_names_get(symbols->names, kept);
}
