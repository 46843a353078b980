// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/census.h"

#include <linux/sched.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "capture/host/cgroup.h"
#include "capture/host/host.h"
#include "capture/host/quota.h"
#include "capture/host/signals.h"
#include "core/hash.h"

#define POLL_INTERVAL (50 * TG_MS)
#define QUOTA_INTERVAL (200 * TG_MS)

/* These bound the memory of a long watch, the work of one poll, and a cycle of reused pids. */
enum { MAX_TASKS = 1 << 17, MAX_NEW_TASKS = 64, MAX_GENERATIONS = 64, FEW_TASKS = 4096 };

struct task {
	int32_t pid;
	/* From /proc: 0 and NULL if it did not say. */
	int32_t tgid;
	char *cgroup;
	/* From the records. */
	int32_t parent;
	uint64_t clone_flags;
	int64_t forked_ns, moved_ns;
	char *moved_to;
	bool is_gone;
	UT_hash_handle hh;
};

struct tg_census {
	bool has_kernel_pids;
	struct task *tasks; /* oldest first */
	struct tg_quotas *quotas;
	int32_t newest_pid;
	int64_t next_poll_ns, next_quotas_ns;
};

static void release_task(struct task *task)
{
	free(task->cgroup);
	free(task->moved_to);
	free(task);
}

static struct task *find_task(const struct tg_census *census, int32_t pid)
{
	struct task *task;

	HASH_FIND(hh, census->tasks, &pid, sizeof(pid), task);
	return task;
}

static void forget_task(struct tg_census *census, struct task *task)
{
	if (!task)
		return;
	HASH_DEL(census->tasks, task);
	release_task(task);
}

static struct task *get_task(struct tg_census *census, int32_t pid)
{
	struct task *task = find_task(census, pid);

	if (task)
		return task;
	if (HASH_COUNT(census->tasks) == MAX_TASKS)
		forget_task(census, census->tasks);
	task = tg_alloc(1, sizeof(*task));
	task->pid = pid;
	HASH_ADD(hh, census->tasks, pid, sizeof(pid), task);
	return task;
}

static void look_at(struct tg_census *census, int32_t pid)
{
	TG_FREE char *status =
		census->has_kernel_pids ? tg_sysroot_read("", "/proc/%d/status", pid) : NULL;
	const char *tgid = status ? strstr(status, "\nTgid:") : NULL;

	if (!tgid)
		return;

	struct task *task = get_task(census, pid);

	task->tgid = (int32_t)strtol(strchr(tgid, ':') + 1, NULL, 10);
	free(task->cgroup);
	task->cgroup = tg_cgroup_of(pid);
}

static int32_t newest_pid(void)
{
	TG_FREE char *load = tg_sysroot_read("", "/proc/loadavg");
	const char *last = load ? strrchr(load, ' ') : NULL;

	return last ? (int32_t)strtol(last, NULL, 10) : 0;
}

struct tg_census *tg_census_create(void)
{
	struct tg_census *census = tg_alloc(1, sizeof(*census));

	census->has_kernel_pids = tg_host_has_kernel_pids();
	census->newest_pid = newest_pid();

	TG_AUTO(tg_paths) *tasks = tg_sysroot_glob("", "/proc/[0-9]*/task/*");

	for (size_t i = 0; census->has_kernel_pids && i < tasks->count; i++) {
		int32_t pid = (int32_t)strtol(basename(tasks->paths[i]), NULL, 10);
		struct task *task = get_task(census, pid);

		task->tgid = (int32_t)strtol(tasks->paths[i] + strlen("/proc/"), NULL, 10);
		task->cgroup = tg_cgroup_of(pid);
	}
	census->quotas = tg_quotas_create();
	return census;
}

void tg_census_destroy(struct tg_census *census)
{
	TG_HASH_RELEASE(census->tasks, release_task);
	tg_quotas_destroy(census->quotas);
	free(census);
}

void tg_census_update_quotas(struct tg_census *census)
{
	int64_t start = tg_now();

	tg_quotas_update(census->quotas);
	/* However many cgroups there are, this takes a hundredth of our time. */
	census->next_quotas_ns = start + MAX(QUOTA_INTERVAL, 100 * (tg_now() - start));
}

/* A task that is cloned into a cgroup, as systemd starts a service, leaves no record of that. */
void tg_census_poll(struct tg_census *census)
{
	int64_t now = tg_now();

	if (now < census->next_poll_ns)
		return;
	census->next_poll_ns = now + POLL_INTERVAL;

	int32_t newest = newest_pid();

	for (int32_t pid = MAX(census->newest_pid, newest - MAX_NEW_TASKS) + 1; pid <= newest;
	     pid++) {
		forget_task(census, find_task(census, pid));
		look_at(census, pid);
	}
	census->newest_pid = newest;
	if (now >= census->next_quotas_ns)
		tg_census_update_quotas(census);
}

void tg_census_forget(struct tg_census *census)
{
	struct task *task, *next;

	tg_quotas_forget(census->quotas);
	if (HASH_COUNT(census->tasks) <= FEW_TASKS)
		return;
	HASH_ITER(hh, census->tasks, task, next) {
		if (task->is_gone)
			forget_task(census, task);
		else
			task->is_gone = getpgid(task->pid) < 0;
	}
}

void tg_census_note_fork(struct tg_census *census, int64_t time, int32_t parent, int32_t child,
			 uint64_t clone_flags)
{
	struct task *task = get_task(census, child);

	if (time < task->forked_ns)
		return;
	task->forked_ns = time;
	task->parent = parent;
	task->clone_flags = clone_flags;
}

void tg_census_note_move(struct tg_census *census, int64_t time, int32_t pid, const char *cgroup)
{
	struct task *task = get_task(census, pid);

	if (time <= task->moved_ns)
		return;
	task->moved_ns = time;
	free(task->moved_to);
	task->moved_to = tg_strdup(cgroup);
}

static int32_t tgid_of(const struct tg_census *census, const struct task *task)
{
	for (int generation = 0; task && generation < MAX_GENERATIONS; generation++) {
		if (task->parent && !(task->clone_flags & CLONE_THREAD))
			return task->pid;
		if (task->tgid)
			return task->tgid;
		task = find_task(census, task->parent);
	}
	return 0;
}

static bool had_moved(const struct task *task, int64_t time)
{
	return task && task->moved_to && task->forked_ns <= task->moved_ns &&
	       task->moved_ns <= time;
}

static const char *cgroup_of(const struct tg_census *census, const struct task *task)
{
	int64_t time = TG_TIME_MAX;

	for (int generation = 0; task && generation < MAX_GENERATIONS; generation++) {
		/* When a whole process moves, the record names only its leader. */
		const struct task *leader = find_task(census, tgid_of(census, task));

		if (had_moved(task, time))
			return task->moved_to;
		if (had_moved(leader, time))
			return leader->moved_to;
		if (task->cgroup || task->clone_flags & CLONE_INTO_CGROUP)
			return task->cgroup;
		time = task->forked_ns;
		task = find_task(census, task->parent);
	}
	return NULL;
}

static int32_t index_of(const struct tg_census *census, const char *path,
			struct tg_recording *recording)
{
	for (size_t i = 0; i < recording->cgroup_count; i++)
		if (strcmp(recording->cgroups[i].path, path) == 0)
			return (int32_t)i;

	struct tg_recorded_cgroup *cgroup = tg_append(recording->cgroups, recording->cgroup_count);

	*cgroup = (struct tg_recorded_cgroup){ tg_strdup(path), tg_cgroup_words(path) };
	tg_quotas_describe(census->quotas, cgroup);
	return (int32_t)recording->cgroup_count - 1;
}

static void forget_description(struct tg_recording *recording)
{
	for (size_t i = 0; i < recording->cgroup_count; i++) {
		free(recording->cgroups[i].path);
		free(recording->cgroups[i].words);
		free(recording->cgroups[i].quota_path);
	}
	free(tg_take(recording->cgroups));
	free(tg_take(recording->known_tasks));
	recording->cgroup_count = recording->known_task_count = 0;
}

void tg_census_describe(struct tg_census *census, const int32_t *pids, size_t count,
			struct tg_recording *recording)
{
	forget_description(recording);
	for (size_t i = 0; i < count; i++) {
		if (!cgroup_of(census, find_task(census, pids[i])))
			look_at(census, pids[i]);

		const struct task *task = find_task(census, pids[i]);
		const char *cgroup = cgroup_of(census, task);

		if (task)
			*tg_append(recording->known_tasks, recording->known_task_count) =
				(struct tg_recorded_task){
					pids[i], tgid_of(census, task),
					cgroup ? index_of(census, cgroup, recording) : -1
				};
	}
}
