// SPDX-License-Identifier: GPL-2.0-or-later
/* What a task waited for, and who ended that. */
#include "analyzer/engine/waiter.h"

enum { FUTEX_COMMAND = 0x7f, FUTEX_WAIT = 0, FUTEX_LOCK_PI = 6, FUTEX_LOCK_PI2 = 13 };

struct tg_waiter *tg_waiter_of(struct tg_task *task)
{
	if (!task->waiter)
		task->waiter = tg_alloc(1, sizeof(*task->waiter));
	return task->waiter;
}

void tg_waiter_free(struct tg_waiter *waiter)
{
	if (!waiter)
		return;
	free(waiter->chain.steps);
	for (size_t i = 0; i < ARRAY_SIZE(waiter->past); i++)
		free(waiter->past[i].chain.steps);
	free(waiter);
}

const struct tg_frame *tg_task_call(const struct tg_task *task)
{
	const struct tg_level *levels = task->on ? task->on->stack.levels + TG_ENTRY : task->parked;
	int count = task->on ? task->on->stack.count - TG_ENTRY : task->parked_count;

	while (count-- > 0)
		if (levels[count].owner == count + TG_ENTRY &&
		    tg_is_own_call(levels[count].frame.kind))
			return &levels[count].frame;
	return NULL;
}

static void begin_wait(struct tg_cpu *cpu, struct tg_task *task, char state, int64_t time)
{
	const struct tg_frame *call = tg_task_call(task);
	struct tg_waiter *waiter = tg_waiter_of(task);
	struct tg_sleep *sleep = &waiter->sleep;

	memset(sleep, 0, offsetof(struct tg_sleep, waker.direct));
	sleep->state = state;
	sleep->cpu = cpu;
	sleep->start = sleep->span.start = time;
	sleep->losses = cpu->engine->losses;
	sleep->cpu_losses = cpu->losses;
	sleep->in_startup = task->is_starting || task->is_exiting;
	sleep->lock = waiter->lock;
	sleep->signs = (waiter->wants_mmap_lock ? TG_IN_MMAP_LOCK : 0) |
		       (call && waiter->io_call == call->serial ? TG_IN_IO : 0);
	if (waiter->lock.is_wanted && !waiter->lock.has_slept)
		sleep->start = waiter->lock.since;
	waiter->lock.has_slept = true;
	if (state != 'R' || !waiter->lock.was_handed_over)
		waiter->chain.count = 0;
	if (call) {
		sleep->call_kind = call->kind;
		sleep->call = call->name;
		sleep->site = call->site;
	}
}

void tg_wait_sleep(struct tg_cpu *cpu, struct tg_task *task, char state, int64_t time)
{
	begin_wait(cpu, task, state, time);
	task->waiter->is_pending = true;
}

void tg_wait_note_stack(struct tg_engine *engine, struct tg_task *task,
			const struct tg_event *event)
{
	if (!task || task->state != TG_TASK_SLEEPING)
		return;

	struct tg_sleep *sleep = &task->waiter->sleep;

	_Static_assert(TG_MAX_CALLERS < TG_USER_FRAMES, "the first frame is the site");
	if (event->type == TG_EVENT_USER_STACK) {
		sleep->site = event->user_address;
		memcpy(sleep->callers, event->user_frames + 1, sizeof(sleep->callers));
	} else {
		sleep->stack = tg_intern_stack(engine, event);
	}
}

static bool uses_mm(struct tg_engine *engine, enum tg_kind kind, const struct tg_name *call)
{
	return kind == TG_KIND_FAULT || tg_class_of_call(engine, kind, call) == TG_CALL_MM;
}

static void note_waker(struct tg_engine *engine, struct tg_task *task, const struct tg_task *waker)
{
	struct tg_sleep *sleep = &task->waiter->sleep;
	const struct tg_actor *actor = &sleep->waker.direct;
	int32_t tgid = task->thread.tgid, other = waker->thread.tgid;

	sleep->waker_exits = waker->is_exiting;
	sleep->waker_shares_mm = uses_mm(engine, actor->within_kind, actor->within) &&
				 (!tgid || !other || tgid == other);
}

void tg_wait_wake(struct tg_cpu *cpu, struct tg_task *task, const struct tg_sender *waker,
		  int64_t time)
{
	struct tg_waiter *waiter = task->waiter;

	/* The owner of a lock wakes even a waiter that spins. */
	if (!waker) {
		const struct tg_actor *actor = &tg_wakeup_early_waker(task)->direct;

		if (waiter && waiter->lock.is_wanted && !waiter->lock.was_handed_over &&
		    cpu->task != task && actor->pid > 0 &&
		    actor->thread == cpu->task->thread.serial) {
			waiter->lock.was_handed_over = true;
			tg_chain_follow(&waiter->chain, actor, cpu->task,
					(struct tg_span){ waiter->lock.since, time });
		}
		return;
	}

	struct tg_sleep *sleep = &waiter->sleep;
	const struct tg_task *by = waker->known && waker->direct.pid > 0 ?
					   tg_task_find(cpu->engine, waker->direct.pid) :
					   NULL;

	sleep->has_woken = true;
	sleep->span.end = time;
	sleep->waker = *waker;
	if (cpu->io_frame == tg_top_frame(cpu)->serial)
		sleep->signs |= TG_IN_IO;
	if (by)
		note_waker(cpu->engine, task, by);
	if (waker->known)
		tg_chain_follow(&waiter->chain, &waker->direct, by,
				(struct tg_span){ sleep->start, time });
}

static void read_stack(struct tg_engine *engine, struct tg_sleep *sleep)
{
	struct tg_actor actor = { .pid = 1, .path = sleep->stack };

	sleep->signs |= tg_stack_signs(sleep->stack);
	tg_engine_read_stack(engine, &actor);
	sleep->stack = actor.path;
	if (actor.within && tg_is_own_call(actor.within_kind) &&
	    (!sleep->call ||
	     tg_class_of_call(engine, sleep->call_kind, sleep->call) == TG_CALL_NUMBER)) {
		sleep->call_kind = actor.within_kind;
		sleep->call = actor.within;
	}
}

static enum tg_wait_type type_of_lock(struct tg_engine *engine, const struct tg_sleep *sleep)
{
	bool is_rwsem = sleep->lock.flags & (TG_LOCK_READ | TG_LOCK_WRITE) &&
			!(sleep->lock.flags & (TG_LOCK_SPIN | TG_LOCK_PERCPU));

	if (sleep->signs & TG_IN_PI_FUTEX || sleep->lock.is_pi_futex)
		return TG_WAIT_PI_FUTEX;
	if (sleep->signs & TG_IN_MMAP_LOCK && !(sleep->lock.flags & TG_LOCK_SPIN))
		return TG_WAIT_MMAP_LOCK;
	/* Two threads of a process that are both at its mappings, and meet at an rwsem. */
	if (is_rwsem && sleep->waker_shares_mm && uses_mm(engine, sleep->call_kind, sleep->call))
		return TG_WAIT_MMAP_LOCK;
	return TG_WAIT_LOCK;
}

static enum tg_wait_type type_of(struct tg_engine *engine, const struct tg_task *task)
{
	const struct tg_sleep *sleep = &task->waiter->sleep;
	enum tg_call_class call = tg_class_of_call(engine, sleep->call_kind, sleep->call);
	bool by_interrupt = sleep->waker.known && sleep->waker.direct.pid == TG_NO_PID;

	if (sleep->lock.is_wanted || sleep->signs & ~(unsigned int)TG_IN_IO)
		return type_of_lock(engine, sleep);
	if (sleep->call_kind == TG_KIND_FAULT)
		return TG_WAIT_FAULT;
	if (call == TG_CALL_CHILD)
		return TG_WAIT_CHILD;
	if (call >= TG_CALL_TIMER && call <= TG_CALL_PIN)
		return TG_WAIT_CHOICE;
	if (sleep->state == 'D')
		return sleep->signs & TG_IN_IO ? TG_WAIT_IO : TG_WAIT_UNINTERRUPTIBLE;
	if (sleep->waker_exits)
		return TG_WAIT_CHILD;
	/* No lock is handed over by an interrupt: that is a timeout, or input. */
	if (sleep->state != 'S' || by_interrupt || task->thread.class != TG_COMM_USER)
		return TG_WAIT_CHOICE;
	if (call == TG_CALL_FUTEX)
		return TG_WAIT_FUTEX;
	if (call == TG_CALL_FILE_LOCK)
		return TG_WAIT_LOCK;
	return !call || call == TG_CALL_NUMBER ? TG_WAIT_UNKNOWN : TG_WAIT_CHOICE;
}

bool tg_task_is_blocked(struct tg_engine *engine, const struct tg_task *task)
{
	return task->state == TG_TASK_SLEEPING && !task->thread.is_lost &&
	       tg_wait_is_blocked(type_of(engine, task)) == TG_BLOCKED_YES;
}

static const char *name_of_lock(uint32_t flags)
{
	if (flags & TG_LOCK_RT)
		return "rt_mutex";
	if (flags & TG_LOCK_MUTEX)
		return "mutex";
	if (flags & TG_LOCK_SPIN)
		return flags & (TG_LOCK_READ | TG_LOCK_WRITE) ? "rwlock" : "spinlock";
	return flags & (TG_LOCK_READ | TG_LOCK_WRITE) ? "rwsem" : "kernel lock";
}

static const struct tg_name *name_of(struct tg_engine *engine, const struct tg_sleep *sleep,
				     enum tg_wait_type type)
{
	static const char *const names[TG_WAIT_TYPES] = {
		[TG_WAIT_FUTEX] = "futex",
		[TG_WAIT_PI_FUTEX] = "PI futex",
		[TG_WAIT_MMAP_LOCK] = "mmap_lock",
		[TG_WAIT_FAULT] = "major fault",
		[TG_WAIT_IO] = "I/O",
	};

	if (type == TG_WAIT_LOCK && (sleep->lock.is_wanted || sleep->signs))
		return tg_names_get(engine->names, name_of_lock(sleep->lock.flags));
	if (!names[type] && sleep->call)
		return sleep->call;
	if (!engine->wait_names[type])
		engine->wait_names[type] = tg_names_get(engine->names, names[type] ?: "sleep");
	return engine->wait_names[type];
}

static void hand_out(struct tg_engine *engine, struct tg_task *task, enum tg_wait_type type,
		     const struct tg_name *name)
{
	struct tg_waiter *waiter = task->waiter;
	const struct tg_sleep *sleep = &waiter->sleep;
	struct tg_span span = { sleep->start, sleep->span.end };
	struct tg_ended_wait ended;

	memset(&ended, 0, offsetof(struct tg_ended_wait, wait.chain));
	ended.wait.cpu = sleep->cpu->info.id;
	ended.in_startup = sleep->in_startup;
	/* glibc's mutexes use FUTEX_WAIT, and its condition variables FUTEX_WAIT_BITSET. */
	ended.is_doubtful =
		type == TG_WAIT_UNKNOWN ||
		(type == TG_WAIT_FUTEX && (task->call_argument & FUTEX_COMMAND) != FUTEX_WAIT);
	ended.site = sleep->site;
	ended.callers = sleep->callers;
	ended.wait.name = name;
	ended.wait.type = type;
	ended.wait.longest = span;
	ended.wait.call = sleep->call;
	ended.wait.stack = sleep->stack;
	ended.wait.spun =
		2 * tg_span_length(sleep->span) <= tg_span_length(span) && sleep->lock.is_wanted;
	/* Whoever releases a lock in the kernel wakes the next in line. */
	if (waiter->chain.count && waiter->chain.steps->link.actor.pid > 0)
		waiter->chain.steps->link.held = type >= TG_WAIT_PI_FUTEX && type <= TG_WAIT_LOCK;
	if (waiter->chain.count && engine->input->trim && !engine->input->trim->has_chains)
		tg_chain_cut(&waiter->chain);
	tg_chain_describe(&waiter->chain, task->thread.prio, &ended.wait);
	tg_notify(engine, on_wait, &task->thread, &ended);
	tg_chain_note_wait(waiter, name, span);
}

/* Among lost records it may have run, and gone to sleep again. */
static bool may_have_run(const struct tg_engine *engine, const struct tg_task *task)
{
	const struct tg_sleep *sleep = &task->waiter->sleep;

	return sleep->losses != engine->losses &&
	       (!sleep->has_woken || sleep->cpu_losses != sleep->cpu->losses ||
		task->thread.cpu != sleep->cpu->info.id);
}

void tg_wait_settle(struct tg_engine *engine, struct tg_task *task, int64_t time, bool is_whole)
{
	if (!task->waiter || !task->waiter->is_pending)
		return;

	struct tg_sleep *sleep = &task->waiter->sleep;
	const struct tg_cpu *cpu = sleep->cpu;

	task->waiter->is_pending = false;
	if (!sleep->has_woken)
		sleep->span.end = time;
	if (sleep->stack)
		read_stack(engine, sleep);

	enum tg_wait_type type = type_of(engine, task);
	struct tg_thread_interval interval = { TG_STATE_SLEEPING, &cpu->info, sleep->span,
					       name_of(engine, sleep, type), &sleep->waker };

	if (sleep->cpu_losses != cpu->losses)
		interval.span.end = sleep->cpu_losses + 1 == cpu->losses ? cpu->lost_at : 0;
	if (interval.span.end > sleep->span.end)
		interval.span.end = sleep->span.end;
	tg_notify(engine, on_interval, &task->thread, &interval);
	if (!may_have_run(engine, task) &&
	    (is_whole || (tg_wait_is_blocked(type) == TG_BLOCKED_YES && time > sleep->span.start)))
		hand_out(engine, task, type, interval.name);
	else
		task->known_since = sleep->span.end;
}

/* It has the lock without having slept. */
static void end_spin(struct tg_cpu *cpu, struct tg_task *task, int64_t time)
{
	struct tg_waiter *waiter = task->waiter;
	const struct tg_task *owner = tg_task_find(cpu->engine, waiter->lock.owner);

	begin_wait(cpu, task, 'R', time);
	waiter->sleep.span.end = time;
	if (owner && !waiter->chain.count) {
		struct tg_actor actor = { owner->thread.cpu, owner->thread.pid, owner->thread.comm,
					  .thread = owner->thread.serial };

		tg_chain_follow(&waiter->chain, &actor, owner,
				(struct tg_span){ waiter->sleep.start, time });
	}

	enum tg_wait_type type = type_of(cpu->engine, task);

	hand_out(cpu->engine, task, type, name_of(cpu->engine, &waiter->sleep, type));
}

static void want_lock(struct tg_task *task, struct tg_lock lock)
{
	struct tg_waiter *waiter = tg_waiter_of(task);

	/* A lock has locks of its own inside, and a mutex logs itself twice. */
	if (!waiter->lock.is_wanted) {
		waiter->lock = lock;
		waiter->lock.is_wanted = true;
	}
}

static void take_lock(struct tg_cpu *cpu, struct tg_task *task, int64_t time)
{
	if (task->waiter->lock.is_wanted && !task->waiter->lock.has_slept &&
	    !cpu->info.senders_only)
		end_spin(cpu, task, time);
	task->waiter->lock = (struct tg_lock){};
}

void tg_wait_forget_lock(struct tg_task *task)
{
	if (task->waiter) {
		task->waiter->lock = (struct tg_lock){};
		task->waiter->wants_mmap_lock = false;
	}
}

static void enter_syscall(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	const struct tg_name *call = tg_top_frame(cpu)->name;
	uint64_t command = event->activity.argument & FUTEX_COMMAND;

	cpu->task->call_argument = event->activity.argument;
	/* It enters the kernel only if the lock is taken, and logs no contention. */
	if ((command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2) && call &&
	    strcmp(call->text, "futex") == 0)
		want_lock(cpu->task, (struct tg_lock){ .since = time, .is_pi_futex = true });
}

/* The waiter lends its priority to the owner, which gives it back itself. */
static void lend_priority(struct tg_cpu *cpu, const struct tg_task_fields *fields)
{
	struct tg_task *task = cpu->task, *owner = tg_task_find(cpu->engine, fields->pid);

	if (owner)
		owner->thread.prio = fields->prio;
	if (owner && owner->on) {
		struct tg_frame *period = tg_period(owner->on);
		int16_t highest = fields->prio < fields->old_prio ? fields->prio : fields->old_prio;

		period->prio = highest < period->prio ? highest : period->prio;
	}
	if (owner != task && fields->prio < fields->old_prio && task->waiter &&
	    task->waiter->lock.is_wanted && !task->waiter->lock.owner)
		task->waiter->lock.owner = fields->pid;
}

static void follow_lock(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_task *task = cpu->task;
	bool waits = event->type == TG_EVENT_LOCK_WAIT;

	if (task->thread.pid <= 0 || cpu->outgoing != TG_NO_PID ||
	    event->context > TG_CONTEXT_TASK ||
	    tg_traits[tg_top(cpu)->type].context != TG_CONTEXT_TASK)
		return;
	if (event->lock.flags & TG_LOCK_MMAP)
		tg_waiter_of(task)->wants_mmap_lock = waits;
	else if (waits)
		want_lock(task, (struct tg_lock){ .since = time,
						  .address = event->lock.address,
						  .flags = event->lock.flags });
	else if (task->waiter && task->waiter->lock.address == event->lock.address)
		take_lock(cpu, task, time);
}

void tg_wait_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_task *task = cpu->task;

	switch (event->type) {
	case TG_EVENT_BEGIN:
		enter_syscall(cpu, event, time);
		break;
	case TG_EVENT_END:
		if (task->waiter && task->waiter->lock.is_pi_futex)
			take_lock(cpu, task, time);
		tg_wait_forget_lock(task);
		task->expires = 0;
		break;
	case TG_EVENT_SETPRIO:
		lend_priority(cpu, &event->task);
		break;
	case TG_EVENT_BLOCK_IO:
		if (tg_traits[tg_top(cpu)->type].context != TG_CONTEXT_TASK)
			cpu->io_frame = tg_top_frame(cpu)->serial;
		else if (tg_task_call(task))
			tg_waiter_of(task)->io_call = tg_task_call(task)->serial;
		break;
	default:
		follow_lock(cpu, event, time);
	}
}
