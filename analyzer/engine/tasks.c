// SPDX-License-Identifier: GPL-2.0-or-later
/* The tasks that are alive, from the first sign of each to its exit. */
#include "analyzer/engine/state.h"

/* With more than this, those that left with no switch are forgotten: their exits were not traced.
 */
#define MIN_TASK_LIMIT 16384

struct tg_task *tg_task_find(const struct tg_engine *engine, int32_t pid)
{
	struct tg_task *task;

	HASH_FIND_BYHASHVALUE(hh, engine->tasks, &pid, sizeof(pid), (unsigned int)pid, task);
	return task;
}

void tg_task_name(struct tg_task *task, const struct tg_name *comm)
{
	if (!comm || comm == task->thread.comm)
		return;
	task->thread.comm = comm;
	task->thread.class = task->thread.pid ? tg_comm_class(comm) : TG_COMM_KTHREAD;
}

static struct tg_task *create(struct tg_cpu *cpu, int32_t pid, const struct tg_name *comm)
{
	struct tg_engine *engine = cpu->engine;
	struct tg_task *task = tg_alloc(1, sizeof(*task));

	task->thread = (struct tg_thread){
		.pid = pid,
		.tgid = tg_recording_tgid(engine->input->recording, pid),
		.serial = ++engine->totals.threads,
		.class = pid ? TG_COMM_USER : TG_COMM_KTHREAD,
		.prio = TG_DEFAULT_PRIO,
		.cpu = cpu->info.id,
		.records = { TG_UNKNOWN, TG_UNKNOWN },
	};
	task->woken_running_at = TG_UNKNOWN;
	tg_task_name(task, comm);
	if (pid > 0)
		HASH_ADD_BYHASHVALUE(hh, engine->tasks, thread.pid, sizeof(pid), (unsigned int)pid,
				     task);
	return task;
}

struct tg_task *tg_task_get(struct tg_cpu *cpu, int32_t pid, const struct tg_name *comm)
{
	struct tg_task **own = pid ? &cpu->nameless : &cpu->idle;
	struct tg_task *task = pid > 0 ? tg_task_find(cpu->engine, pid) : *own;

	if (task)
		return task;
	task = create(cpu, pid < 0 ? TG_NO_PID : pid, comm);
	if (pid <= 0)
		*own = task;
	tg_notify(cpu->engine, on_thread, &task->thread);
	return task;
}

void tg_task_note_column(struct tg_task *task, const struct tg_name *comm)
{
	enum { GRAPH_WIDTH = 7, LATENCY_FORMAT_WIDTH = 8 };
	const struct tg_name *known = task->thread.comm;
	bool is_cut = known &&
		      (comm->length == GRAPH_WIDTH || comm->length == LATENCY_FORMAT_WIDTH) &&
		      strncmp(known->text, comm->text, comm->length) == 0;

	if (!is_cut && !task->is_renamed)
		tg_task_name(task, comm);
}

void tg_task_free(struct tg_task *task)
{
	if (!task)
		return;
	tg_waiter_free(task->waiter);
	tg_waking_free(task->waking);
	free(task->parked);
	free(task);
}

void tg_task_end(struct tg_engine *engine, struct tg_task *task)
{
	if (task->on)
		tg_cpu_abandon(task->on);
	task->thread.has_exited |= task->is_exiting;
	task->thread.is_runnable = task->state == TG_TASK_RUNNABLE;
	task->thread.is_woken = task->thread.is_runnable && task->is_woken;
	tg_stack_drop_parked(engine, task);
	tg_notify(engine, on_ending, &task->thread);
	tg_sched_finish(engine, task);
	tg_notify(engine, on_exit, &task->thread);
	if (task->thread.pid > 0)
		HASH_DELETE(hh, engine->tasks, task);
	tg_task_free(task);
}

void tg_tasks_sweep(struct tg_engine *engine)
{
	for (struct tg_task *task = engine->tasks, *next; task && engine->task_limit; task = next) {
		next = task->hh.next;
		if (!task->on &&
		    (task->state == TG_TASK_UNKNOWN || task->state == TG_TASK_VANISHED))
			tg_task_end(engine, task);
	}
	engine->task_limit = MIN_TASK_LIMIT + 2 * HASH_COUNT(engine->tasks);
}

struct tg_thread *tg_engine_thread(const struct tg_engine *engine, int32_t pid)
{
	struct tg_task *task = tg_task_find(engine, pid);

	return task ? &task->thread : NULL;
}

void tg_engine_visit(struct tg_engine *engine,
		     void (*visit)(void *context, struct tg_thread *thread,
				   const struct tg_delay *delay),
		     void *context)
{
	for (struct tg_task *task = engine->tasks; task; task = task->hh.next) {
		bool is_queued = task->state == TG_TASK_RUNNABLE && !task->thread.is_lost;
		const struct tg_delay delay = {
			.since = is_queued ? task->queued_at : task->since,
			.is_blocked =
				task->thread.wants_obstacles && tg_task_is_blocked(engine, task),
			.in_startup = task->is_new || task->is_starting || task->is_exiting,
		};

		visit(context, &task->thread, is_queued || delay.is_blocked ? &delay : NULL);
	}
}

/* task_newtask and sched_process_fork both announce a child, and only the first says what it is. */
static void fork_task(struct tg_cpu *cpu, const struct tg_task_fields *fields)
{
	const struct tg_thread *parent = &cpu->task->thread;
	struct tg_task *child = tg_task_find(cpu->engine, fields->pid);

	if (fields->pid <= 0 || child == cpu->task || (child && child->is_new))
		return;
	if (child)
		tg_task_end(cpu->engine, child);
	child = create(cpu, fields->pid, fields->comm ?: parent->comm);
	child->is_new = true;
	child->is_compat = cpu->task->is_compat;
	child->thread.parent = parent->serial;
	child->thread.clone = fields->clone;
	if (fields->clone != TG_CLONE_UNKNOWN)
		child->thread.tgid = fields->clone == TG_CLONE_THREAD ? parent->tgid : fields->pid;
	tg_notify(cpu->engine, on_thread, &child->thread);
}

static void exec_task(struct tg_cpu *cpu, struct tg_task *task, int64_t time)
{
	const struct tg_recording *recording = cpu->engine->input->recording;
	struct tg_engine_totals *totals = &cpu->engine->totals;

	if (recording && recording->command && task->thread.pid == recording->pid &&
	    !recording->starts_midway && totals->exec_time == TG_UNKNOWN)
		totals->exec_time = time;
	task->thread.has_execed = task->is_in_exec = true;
	if (task == cpu->task && tg_top_frame(cpu)->kind == TG_KIND_SYSCALL)
		tg_top_frame(cpu)->is_exec = true;
	/* Without these, nothing would show where start-up ends. */
	task->is_starting = task == cpu->task && cpu->info.edges != TG_EDGES_NONE;
}

/* A thread that is killed exits on its way out of an interrupt, which did not take that time. */
static void disown_exit(struct tg_cpu *cpu)
{
	struct tg_frame *frame = tg_top_frame(cpu);

	if (frame->depth == TG_ENTRY && frame->is_interrupt && frame->end_seen) {
		frame->kind = TG_KIND_OTHER;
		frame->name = NULL;
		frame->begin_seen = frame->sender.known = false;
	}
}

void tg_task_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_task *task = tg_task_find(cpu->engine, event->task.pid);

	if (event->type == TG_EVENT_FORK) {
		fork_task(cpu, &event->task);
		return;
	}
	if (!task)
		return;
	if (event->type == TG_EVENT_EXIT) {
		task->is_exiting = true;
		if (task == cpu->task)
			disown_exit(cpu);
		return;
	}
	if (event->type == TG_EVENT_EXEC)
		exec_task(cpu, task, time);
	if (event->task.comm) {
		tg_task_name(task, event->task.comm);
		/* exec reports only the file, and the task may since have chosen another name. */
		task->is_renamed = event->type == TG_EVENT_RENAME || cpu->engine->input->recording;
	}
}
