// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/doctor/tasks.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/host/sysroot.h"

/* From include/linux/sched.h. */
#define PF_NO_SETAFFINITY 0x04000000

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum { STAT_STATE = 3, STAT_FLAGS = 9, STAT_START = 22, STAT_POLICY = 41 };

/* The rest of the line that starts with key, or "". The kernel escapes newlines in a name. */
static const char *status_field(const char *status, const char *key)
{
	for (const char *line = status; *line; line += *line == '\n') {
		if (strncmp(line, key, strlen(key)) == 0)
			return line + strlen(key) + strspn(line + strlen(key), " \t");
		line = strchrnul(line, '\n');
	}
	return "";
}

static void read_stat(const char *root, struct tg_live_task *task)
{
	TG_FREE char *stat = tg_sysroot_read(root, "/proc/%d/task/%d/stat", task->tgid, task->pid);
	char *rest = stat ? strrchr(stat, ')') : NULL;

	strsep(&rest, " ");
	for (int field = STAT_STATE; rest; field++) {
		int64_t value = strtoll(strsep(&rest, " "), NULL, 10);

		if (field == STAT_FLAGS)
			task->bound = value & PF_NO_SETAFFINITY;
		else if (field == STAT_START)
			task->start = value;
		else if (field == STAT_POLICY)
			task->real_time =
				value == SCHED_FIFO || value == SCHED_RR || value == SCHED_DEADLINE;
	}
}

static bool read_task(const char *root, struct tg_live_task *task)
{
	TG_FREE char *status =
		tg_sysroot_read(root, "/proc/%d/task/%d/status", task->tgid, task->pid);

	if (!status)
		return false;

	const char *name = status_field(status, "Name:"), *state = status_field(status, "State:");
	TG_AUTO(tg_error) *error =
		tg_cpuset_parse_list(status_field(status, "Cpus_allowed_list:"), &task->allowed);

	snprintf(task->name, sizeof(task->name), "%.*s", (int)strcspn(name, "\n"), name);
	task->parent = (int)strtol(status_field(status, "PPid:"), NULL, 10);
	task->running = *state == 'R';
	/* In a container, pid 2 and its children are ordinary: they have memory. */
	task->kernel = (task->pid == 2 || task->parent == 2) && !*status_field(status, "VmSize:");
	read_stat(root, task);
	return !error && tg_cpuset_count(&task->allowed) && *state != 'Z' && *state != 'X';
}

static int compare_pids(const void *a, const void *b)
{
	return TG_COMPARE(((const struct tg_live_task *)a)->pid,
			  ((const struct tg_live_task *)b)->pid);
}

struct tg_live_tasks *tg_live_tasks_read(const char *root)
{
	TG_AUTO(tg_paths) *found = tg_sysroot_glob(root, "/proc/[0-9]*/task/[0-9]*");
	struct tg_live_tasks *all = tg_alloc(1, sizeof(*all));

	for (size_t i = 0; i < found->count; i++) {
		struct tg_live_task task = {
			.pid = (int)strtol(strrchr(found->paths[i], '/') + 1, NULL, 10),
			.tgid = (int)strtol(found->paths[i] + strlen("/proc/"), NULL, 10),
		};

		if ((*root || task.tgid != getpid()) && read_task(root, &task)) {
			*tg_append(all->tasks, all->count) = task;
			all->sees_kernel |= task.kernel;
		}
	}
	tg_sort(all->tasks, all->count, sizeof(*all->tasks), compare_pids);
	return all;
}

void tg_live_tasks_destroy(struct tg_live_tasks *all)
{
	free(all->tasks);
	free(all);
}

bool tg_live_task_refresh(struct tg_live_task *task)
{
	struct tg_live_task now = { .pid = task->pid, .tgid = task->tgid, .start = -1 };

	if (!read_task("", &now) || now.start != task->start)
		return false;
	*task = now;
	return true;
}

const struct tg_live_task *tg_live_task_parent(const struct tg_live_tasks *all,
					       const struct tg_live_task *task)
{
	const struct tg_live_task key = { task->pid == task->tgid ? task->parent : task->tgid };
	const struct tg_live_task *parent =
		bsearch(&key, all->tasks, all->count, sizeof(key), compare_pids);

	/* The list was not read in one instant, so a pid may have been reused. */
	return parent && (parent->start < task->start ||
			  (parent->start == task->start && parent->pid < task->pid)) ?
		       parent :
		       NULL;
}
