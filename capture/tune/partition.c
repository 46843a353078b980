// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/tune/tuner.h"

#define CGROUPS "/sys/fs/cgroup"
#define SUBTREE_CONTROL CGROUPS "/cgroup.subtree_control"
#define HAS_CPUSET "cpuset|cpuset *"
#define PREFIX "/tracegap-cpu"
/* A task that exits is in its cgroup for a moment after cgroup.procs has dropped it. */
#define REMOVAL_TRIES 100
#define REMOVAL_PAUSE_US 20000

bool tg_partition_is_possible(const struct tg_tuner *tuner, const struct tg_cpuset *cpus)
{
	TG_FREE char *controllers = tg_sysroot_read(tuner->root, CGROUPS "/cgroup.controllers");
	/* Only the true root, which a container does not see, has no type. */
	TG_FREE char *type = tg_sysroot_read(tuner->root, CGROUPS "/cgroup.type");
	struct tg_cpuset isolated;

	/* Making one resets the affinity of kernel threads, which would then enter isolcpus=. */
	tg_sysroot_list(tuner->root, TG_CPU_DIR "/isolated", &isolated);
	return !tuner->request->no_partition && tg_matches(HAS_CPUSET, controllers) && !type &&
	       !tg_cpuset_count(&isolated);
}

static struct tg_error *write_member(const char *folder, const char *name, const char *value)
{
	TG_FREE char *path = tg_format("%s/%s", folder, name);

	return tg_write_value("", path, value);
}

static struct tg_error *make(const struct tg_entry *entry)
{
	if (!tg_matches(HAS_CPUSET, entry->old))
		TG_TRY(tg_write_value("", SUBTREE_CONTROL, "+cpuset"));
	if (mkdir(entry->path, 0755) < 0)
		return tg_error_errno("%s", entry->path);
	TG_TRY(write_member(entry->path, "cpuset.cpus", entry->new));
	TG_TRY(write_member(entry->path, "cpuset.cpus.partition", "isolated"));

	/* The kernel accepts one that cannot work, and says so only here. */
	TG_FREE char *state = tg_sysroot_read("", "%s/cpuset.cpus.partition", entry->path);

	if (!tg_matches("isolated", state))
		return tg_error(TG_ERR_HOST, "%s", state ? state : "it has gone");
	return NULL;
}

struct tg_error *tg_partition_create(struct tg_tuner *tuner, const char *step,
				     const struct tg_cpuset *cpus, char **folder)
{
	TG_FREE char *list = tg_cpuset_format_list(cpus);
	TG_FREE char *path = tg_format(CGROUPS PREFIX "%s", list);
	TG_FREE char *enabled = tg_sysroot_read("", SUBTREE_CONTROL);
	const struct tg_entry entry = { TG_ENTRY_PARTITION, step, path, enabled, list };

	if (!enabled)
		return tg_error_errno(SUBTREE_CONTROL);
	if (access(path, F_OK) == 0)
		return tg_error(TG_ERR_HOST, "%s is there already", path);
	TG_TRY(tg_journal_append(tuner->journal, &entry));

	struct tg_error *error = make(&entry);

	if (error)
		tg_error_destroy(tg_partition_remove(&entry));
	else
		*folder = tg_take(path);
	return error;
}

static void evict(const char *folder)
{
	TG_FREE char *pids = tg_sysroot_read("", "%s/cgroup.procs", folder);

	for (char *rest = pids; rest && *rest;)
		tg_error_destroy(write_member(CGROUPS, "cgroup.procs", strsep(&rest, "\n")));
}

struct tg_error *tg_partition_remove(const struct tg_entry *entry)
{
	/* After rmdir alone, the CPUs would come back only some time later. */
	tg_error_destroy(write_member(entry->path, "cpuset.cpus.partition", "member"));
	for (int tries = 1; rmdir(entry->path) < 0 && errno != ENOENT; tries++) {
		if (errno != EBUSY || tries == REMOVAL_TRIES)
			return tg_error_errno("%s", entry->path);
		evict(entry->path);
		usleep(REMOVAL_PAUSE_US);
	}
	/* This is refused, and rightly, if another cgroup has come to use the controller. */
	if (!tg_matches(HAS_CPUSET, entry->old))
		tg_error_destroy(tg_write_value("", SUBTREE_CONTROL, "-cpuset"));
	return NULL;
}

bool tg_partition_has(const struct tg_entry *entry, const struct tg_live_task *task)
{
	TG_FREE char *cpuset =
		tg_sysroot_read("", "/proc/%d/task/%d/cgroup", task->tgid, task->pid);
	TG_FREE char *pattern = tg_format("*0::%s", entry->path + strlen(CGROUPS));

	return tg_matches(pattern, cpuset);
}
