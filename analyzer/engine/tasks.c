#include "analyzer/engine/tasks.h"

#include "core/time.h"

static void release_process(struct tg_process *process)
{
	while (process->tasks) {
		struct tg_task *task = process->tasks;

		process->tasks = task->next;
		free(task);
	}
	free(process);
}

void tg_tasks_deinit(struct tg_tasks *tasks)
{
	TG_HASH_RELEASE(tasks->processes, release_process);
}

struct tg_process *tg_process_find(const struct tg_tasks *tasks, int32_t pid)
{
	struct tg_process *process;

	HASH_FIND(hh, tasks->processes, &pid, sizeof(pid), process);
	return process;
}

struct tg_task *tg_process_task(const struct tg_process *process, int cpu)
{
	struct tg_task *task = process->tasks;

	while (task && task->cpu != cpu)
		task = task->next;
	return task;
}

struct tg_process *tg_process_get(struct tg_tasks *tasks, int32_t pid)
{
	struct tg_process *process = tg_process_find(tasks, pid);

	if (!process) {
		process = tg_alloc(1, sizeof(*process));
		process->pid = pid;
		HASH_ADD(hh, tasks->processes, pid, sizeof(pid), process);
	}
	return process;
}

struct tg_task *tg_task_get(struct tg_tasks *tasks, int32_t pid, int cpu)
{
	struct tg_process *process = tg_process_get(tasks, pid);
	struct tg_task *task = tg_process_task(process, cpu);

	if (!task) {
		task = tg_alloc(1, sizeof(*task));
		task->process = process;
		task->cpu = (int16_t)cpu;
		task->first = TG_UNKNOWN;
		task->next = process->tasks;
		process->tasks = task;
		tasks->count++;
	}
	return task;
}

void tg_process_note_column(struct tg_process *process, const struct tg_name *comm)
{
	enum { GRAPH_WIDTH = 7, LATENCY_FORMAT_WIDTH = 8 };
	bool is_cut = process->comm &&
		      (comm->length == GRAPH_WIDTH || comm->length == LATENCY_FORMAT_WIDTH) &&
		      strncmp(process->comm->text, comm->text, comm->length) == 0;

	if (!is_cut && !process->renamed)
		process->comm = comm;
}
