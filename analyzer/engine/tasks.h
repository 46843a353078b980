/* Every pid of a trace, and what it did on each CPU. */
#pragma once

#include "core/hash.h"
#include "model/cause.h"

struct tg_process {
	UT_hash_handle hh;
	int32_t pid;
	bool renamed; /* an event gave its new name, which no task column overrules */
	bool followed; /* it is one of the recorded command's */
	bool watched; /* it is the target on some CPU */
	const struct tg_name *comm;
	struct tg_task *tasks;
};

/* A process on one CPU. */
struct tg_task {
	struct tg_task *next;
	struct tg_process *process;
	int64_t first, last; /* its records; first is TG_UNKNOWN until there is one */
	int64_t user, interruptions;
	/* The syscall or work item in which it was switched out, if any. */
	const struct tg_name *resumes;
	int16_t cpu;
	uint8_t resumes_type;
};

struct tg_tasks {
	struct tg_process *processes;
	size_t count;
};

void tg_tasks_deinit(struct tg_tasks *tasks);

/* These return NULL for what is not there. */
struct tg_process *tg_process_find(const struct tg_tasks *tasks, int32_t pid);
struct tg_task *tg_process_task(const struct tg_process *process, int cpu);

/* These add what is not there. */
struct tg_process *tg_process_get(struct tg_tasks *tasks, int32_t pid);
struct tg_task *tg_task_get(struct tg_tasks *tasks, int32_t pid, int cpu);

/* Takes a name from the task column, which is looked up late and may be stale or cut short. */
void tg_process_note_column(struct tg_process *process, const struct tg_name *comm);

#define tg_for_each_task(task, all)                                                  \
	for (struct tg_process *each = (all)->processes; each; each = each->hh.next) \
		for (struct tg_task *task = each->tasks; task; task = task->next)
