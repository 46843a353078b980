#include "analyzer/engine/senders.h"

#include "analyzer/driver/pass.h"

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
	struct tg_sender sender;
};

void tg_senders_clear(struct tg_senders *senders)
{
	TG_HASH_RELEASE(senders->queued, free);
}

static unsigned int hash_of(const struct tg_queue_key *key)
{
	uint64_t mixed = key->object + ((uint64_t)key->activity << 16) + (uint64_t)key->cpu;

	return (unsigned int)(mixed * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static struct tg_queued *find(const struct tg_senders *senders, const struct tg_queue_key *key)
{
	struct tg_queued *queued;

	HASH_FIND_BYHASHVALUE(hh, senders->queued, key, sizeof(*key), hash_of(key), queued);
	return queued;
}

static void drop(struct tg_senders *senders, struct tg_queued *queued)
{
	HASH_DELETE(hh, senders->queued, queued);
	free(queued);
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
		tg_top(cpu)->type >= TG_ACT_STINT);
}

static struct tg_sender current_sender(const struct tg_cpu *cpu, const struct tg_event *event)
{
	const struct tg_process *process = cpu->task->process;
	const struct tg_episode *episode = tg_top_episode(cpu);
	bool in_handler = tg_frame_traits[tg_top(cpu)->type].level > TG_CONTEXT_TASK;
	bool in_interrupt = event->context == TG_CONTEXT_UNKNOWN ?
				    in_handler || implies_interrupt(cpu, event) :
				    event->context > TG_CONTEXT_TASK;
	struct tg_sender sender = { .known = true, .direct = { cpu->id, TG_NO_PID } };

	if (!in_interrupt) {
		sender.direct.pid = process->pid;
		sender.direct.comm = event->comm ? event->comm : process->comm;
	}
	if (tg_top(cpu)->type >= TG_ACT_STINT || in_handler != in_interrupt)
		return sender;

	sender.direct.within_kind = episode->kind;
	sender.direct.within = episode->name;
	if (episode->sender.known) {
		sender.has_origin = true;
		sender.origin = episode->sender.has_origin ? episode->sender.origin :
							     episode->sender.direct;
	}
	return sender;
}

static void enqueue(struct tg_cpu *cpu, struct tg_queue_key key, const struct tg_name *function,
		    const struct tg_event *event, int64_t time)
{
	struct tg_senders *senders = &cpu->pass->senders;
	struct tg_queued *queued = find(senders, &key);

	if (!queued && HASH_COUNT(senders->queued) == MAX_QUEUED)
		drop(senders, senders->queued);
	if (!queued) {
		queued = tg_alloc(1, sizeof(*queued));
		queued->key = key;
		HASH_ADD_BYHASHVALUE(hh, senders->queued, key, sizeof(key), hash_of(&key), queued);
	}
	/* arm64 logs an irq_work twice, and the second time without its callback. */
	if (key.activity != TG_ACT_IRQ_WORK || !queued->function ||
	    (function && strcmp(function->text, "irq_work") != 0))
		queued->function = function;
	queued->time = time;
	queued->sender = current_sender(cpu, event);

	if (cpu->queued_record != cpu->records)
		cpu->queued_count = 0;
	cpu->queued_record = cpu->records;
	if (cpu->queued_count < TG_QUEUED_KEYS)
		cpu->queued[cpu->queued_count++] = key;
}

static void enqueue_activity(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	const struct tg_activity_fields *activity = &event->activity;
	const struct tg_pass *pass = cpu->pass;

	cpu->pass->senders.has_calls |= activity->type == TG_ACT_CALL;
	if (!tg_is_hardirq_entry(activity->type)) {
		int where = activity->type == TG_ACT_SOFTIRQ ? cpu->id : activity->cpu;

		enqueue(cpu, key_of(activity->type, activity->object, activity->name, where),
			activity->name, event, time);
		return;
	}
	for (uint64_t mask = activity->cpu_mask; mask; mask &= mask - 1) {
		int victim = activity->cpu + __builtin_ctzll(mask);

		if (victim < TG_MAX_CPUS && tg_pass_cpu(pass, victim) &&
		    tg_pass_cpu(pass, victim)->watch)
			enqueue(cpu, key_of(activity->type, 0, NULL, victim), activity->name, event,
				time);
	}
}

static void attach_stack(struct tg_cpu *cpu, const struct tg_event *event)
{
	struct tg_names *names = cpu->pass->roles->names;
	bool follows = cpu->queued_record == cpu->records - tg_event_is_record(event);

	if (!follows || !cpu->queued_count || !event->text_length ||
	    tg_names_size(names) > MAX_NAME_BYTES)
		return;

	const struct tg_name *path = tg_names_intern(names, event->text, event->text_length);

	for (int i = 0; i < cpu->queued_count; i++) {
		struct tg_queued *queued = find(&cpu->pass->senders, &cpu->queued[i]);

		if (queued && queued->sender.direct.cpu == cpu->id)
			queued->sender.direct.path = path;
	}
}

void tg_senders_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	if (event->type == TG_EVENT_QUEUE)
		enqueue_activity(cpu, event, time);
	else if (event->type == TG_EVENT_WAKING && event->task.pid > 0)
		enqueue(cpu, key_of(TG_ACT_STINT, (uint64_t)event->task.pid, NULL, 0), NULL, event,
			time);
	else if (event->type == TG_EVENT_STACK)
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

void tg_senders_claim(struct tg_cpu *cpu, const struct tg_begin *begin, struct tg_episode *episode)
{
	struct tg_senders *senders = &cpu->pass->senders;

	if (!senders->queued && !episode->sender.known)
		return;

	struct tg_queue_key key = key_of(begin->type, begin->object, begin->name, cpu->id);
	struct tg_queued *queued = find(senders, &key);

	if (queued && explains(queued, begin, cpu->charged_until)) {
		episode->sender = queued->sender;
		episode->sent_time = queued->time;
		if (begin->type == TG_ACT_IRQ_WORK && queued->function)
			episode->name = queued->function;
	} else if (begin->type != TG_ACT_IRQ_WORK_ITEM &&
		   (begin->type != TG_ACT_CALL || (senders->has_calls && begin->object))) {
		/* Whoever sent an IPI queued its first load, but other carriers serve anyone. */
		episode->sender.known = false;
	}
	if (queued)
		drop(senders, queued);
}

/* Reads the syscall or handler off the stack, and cuts away the tracer and all beyond that. */
static void read_path(struct tg_actor *actor, struct tg_roles *roles)
{
	TG_FREE char *frames = tg_strdup(actor->path->text);
	TG_FREE char *kept = NULL;
	const struct tg_name *inner = NULL;

	for (char *rest = frames; rest;) {
		const struct tg_name *function = tg_names_get(roles->names, strsep(&rest, " "));
		struct tg_role role = tg_role_of(roles, function);
		bool is_cause = role.type == TG_ROLE_CAUSE;

		if (role.type == TG_ROLE_TRACING || (!kept && role.type == TG_ROLE_WAY))
			continue;
		if (role.type == TG_ROLE_DISPATCHER && inner) {
			role.cause = inner;
		} else {
			tg_concat(&kept, "%s%s", kept ? " " : "", function->text);
			inner = function;
			if (!is_cause)
				continue;
		}

		const struct tg_frame_traits *traits = &tg_frame_traits[role.activity];

		/* Text without flags shows only here that the task was a bystander. */
		if (traits->level > TG_CONTEXT_TASK && actor->pid != TG_NO_PID)
			*actor = (struct tg_actor){ actor->cpu, TG_NO_PID, .path = actor->path };

		bool is_own = (traits->level == TG_CONTEXT_TASK) == (actor->pid != TG_NO_PID);

		if (!actor->within && is_own && role.cause) {
			struct tg_role load = tg_role_of(roles, role.cause);
			bool is_tick = load.type == TG_ROLE_LOAD && load.cause != role.cause;

			actor->within_kind = is_tick ? TG_KIND_TICK : traits->kind;
			actor->within = is_tick ? load.cause : role.cause;
		}
		break;
	}
	actor->path = tg_names_get(roles->names, kept);
}

static void complete_actor(struct tg_actor *actor, struct tg_roles *roles,
			   const struct tg_tasks *tasks)
{
	const struct tg_process *process =
		actor->pid > 0 ? tg_process_find(tasks, actor->pid) : NULL;

	if (process && process->comm)
		actor->comm = process->comm;
	if (actor->path)
		read_path(actor, roles);
}

void tg_sender_complete(struct tg_sender *sender, struct tg_roles *roles,
			const struct tg_tasks *tasks)
{
	if (!sender->known) {
		*sender = (struct tg_sender){};
		return;
	}
	complete_actor(&sender->direct, roles, tasks);
	if (sender->has_origin)
		complete_actor(&sender->origin, roles, tasks);
}
