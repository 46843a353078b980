// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/cgroup.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MOUNT "/sys/fs/cgroup"

enum { ID_LENGTH = 64, SHORT_ID_LENGTH = 12 };

const char *tg_cgroup_mount(void)
{
	/* Beside version 1, systemd mounts it here. */
	return access(MOUNT "/unified/cgroup.procs", F_OK) == 0 ? MOUNT "/unified" : MOUNT;
}

char *tg_cgroup_of(pid_t pid)
{
	TG_FREE char *lines = tg_sysroot_read("", "/proc/%d/cgroup", pid);

	for (char *rest = lines; rest;) {
		const char *line = strsep(&rest, "\n");

		if (strncmp(line, "0::/", 4) == 0)
			return tg_strdup(line + 3);
	}
	return NULL;
}

static bool matches(const char *pattern, const char *name)
{
	return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* Bare, or as in docker-ID.scope and cri-containerd-ID.scope. */
static const char *container_id(const char *name)
{
	const char *dash = strrchr(name, '-'), *id = dash ? dash + 1 : name;

	return strspn(id, "0123456789abcdef") == ID_LENGTH ? id : NULL;
}

/* podUID, or kubepods-burstable-podUID.slice with '_' for each '-' of the UID. */
static char *pod_uid(const char *name)
{
	if (!matches("?(*kubepods*-)pod+([0-9a-f_-])?(.slice)", name))
		return NULL;

	const char *start = strstr(name, "-pod") ? strstr(name, "-pod") + 4 : name + 3;
	char *uid = tg_strndup(start, strcspn(start, "."));

	for (char *c = uid; (c = strchr(c, '_'));)
		*c = '-';
	return uid;
}

char *tg_cgroup_words(const char *path)
{
	TG_FREE char *copy = tg_strdup(path), *pod = NULL;
	const char *unit = NULL, *container = NULL;

	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, "/");

		if (container_id(name))
			container = container_id(name);
		else if (matches("*.@(service|scope)", name))
			unit = name;
		else if (!pod && strstr(path, "kubepods"))
			pod = pod_uid(name);
	}
	if (container)
		return tg_format("container %.*s%s%s", SHORT_ID_LENGTH, container,
				 pod ? " of pod " : "", pod ? pod : "");
	if (pod)
		return tg_format("pod %s", pod);
	return unit ? tg_strdup(unit) : NULL;
}

bool tg_cgroup_contains(const char *ancestor, const char *path)
{
	size_t length = strcmp(ancestor, "/") == 0 ? 0 : strlen(ancestor);

	return strncmp(ancestor, path, length) == 0 && (!path[length] || path[length] == '/');
}

struct tg_paths *tg_cgroup_tree(const char *path)
{
	struct tg_paths *tree = tg_alloc(1, sizeof(*tree));
	const char *mount = tg_cgroup_mount();

	*tg_append(tree->paths, tree->count) = tg_strdup(path);
	for (size_t i = 0; i < tree->count; i++) {
		const char *parent = strcmp(tree->paths[i], "/") == 0 ? "" : tree->paths[i];
		TG_FREE char *name = tg_format("%s%s", mount, parent);
		DIR *folder = opendir(name);

		if (!folder)
			continue;
		for (const struct dirent *entry; (entry = readdir(folder));)
			if (entry->d_type == DT_DIR && !matches(".?(.)", entry->d_name))
				*tg_append(tree->paths, tree->count) =
					tg_format("%s/%s", parent, entry->d_name);
		closedir(folder);
	}
	return tree;
}

static struct tg_error *check_mounted(void)
{
	TG_FREE char *controllers = tg_sysroot_read(tg_cgroup_mount(), "/cgroup.controllers");

	return controllers ? NULL :
			     tg_error(TG_ERR_HOST, "cgroup version 2 is not mounted at " MOUNT
						   "; name a process with -p");
}

struct tg_error *tg_cgroup_find(const char *typed, char **path)
{
	const char *mount = tg_cgroup_mount();
	TG_FREE char *whole =
		tg_format("%s/%s", tg_cgroup_contains(mount, typed) ? "" : mount, typed);
	TG_FREE char *real = realpath(whole, NULL);
	TG_FREE char *controllers = real ? tg_sysroot_read(real, "/cgroup.controllers") : NULL;

	TG_TRY(check_mounted());
	if (!controllers || !tg_cgroup_contains(mount, real))
		return tg_error(TG_ERR_HOST, "there is no cgroup %s under %s", typed, mount);
	*path = tg_strdup(real[strlen(mount)] ? real + strlen(mount) : "/");
	return NULL;
}

/* The one nearest the root: the system's, before a user's or a container's of the same name. */
struct tg_error *tg_cgroup_find_unit(const char *unit, char **path)
{
	TG_AUTO(tg_paths) *tree = tg_cgroup_tree("/");
	TG_FREE char *name = tg_format("%s%s", unit,
				       matches("*.@(service|scope|slice)", unit) ? "" : ".service");

	TG_TRY(check_mounted());
	for (size_t i = 0; i < tree->count; i++) {
		if (strcmp(basename(tree->paths[i]), name) == 0) {
			*path = tg_strdup(tree->paths[i]);
			return NULL;
		}
	}
	return tg_error(TG_ERR_HOST, "%s is not running: no cgroup has that name", name);
}

bool tg_cgroup_is_populated(const char *path)
{
	TG_FREE char *events = tg_sysroot_read(tg_cgroup_mount(), "%s/cgroup.events", path);

	return events ? strstr(events, "populated 1") != NULL : strcmp(path, "/") == 0;
}

static int64_t start_time(int32_t pid)
{
	TG_FREE char *stat = tg_sysroot_read("", "/proc/%d/stat", pid);
	int64_t ticks = tg_stat_field(stat, TG_STAT_START_TIME);

	return ticks < 0 ? INT64_MAX : ticks;
}

void tg_cgroup_add_tasks(const char *path, struct tg_recording *recording)
{
	TG_AUTO(tg_paths) *tree = tg_cgroup_tree(path);
	int64_t oldest = INT64_MAX;

	for (size_t i = 0; i < tree->count; i++) {
		TG_FREE char *name =
			tg_format("%s%s/cgroup.threads", tg_cgroup_mount(), tree->paths[i]);
		FILE *threads = fopen(name, "re");
		char line[32];

		if (!threads)
			continue;
		while (fgets(line, sizeof(line), threads)) {
			int32_t pid = (int32_t)strtol(line, NULL, 10);
			int64_t start = start_time(pid);

			if (pid == getpid())
				continue;
			*tg_append(recording->tasks, recording->task_count) = pid;
			if (start < oldest || (start == oldest && pid < recording->pid)) {
				oldest = start;
				recording->pid = pid;
			}
		}
		fclose(threads);
	}
}

bool tg_cgroup_is_in_partition(const char *path)
{
	TG_FREE char *ancestor = tg_strdup(path);

	for (char *slash; (slash = strrchr(ancestor, '/')); *slash = '\0') {
		TG_FREE char *type =
			tg_sysroot_read(tg_cgroup_mount(), "%s/cpuset.cpus.partition", ancestor);

		/* One that the kernel does not honour goes on with "invalid". */
		if (type && matches("@(root|isolated)", type))
			return true;
	}
	return false;
}

char *tg_cgroup_find_partition(const struct tg_cpuset *cpus)
{
	TG_AUTO(tg_paths) *tree = tg_cgroup_tree("/");
	const char *mount = tg_cgroup_mount();

	for (size_t i = 0; i < tree->count; i++) {
		const char *path = tree->paths[i];
		TG_FREE char *file = tg_format("%s/cpuset.cpus.effective", path);
		struct tg_cpuset effective, missing = *cpus;

		tg_sysroot_list(mount, file, &effective);
		tg_cpuset_subtract(&missing, &effective);
		if (tg_cpuset_count(&missing) || !tg_cgroup_is_in_partition(path))
			continue;

		/* One that hands controllers to its children takes no process itself. */
		TG_FREE char *handed = tg_sysroot_read(mount, "%s/cgroup.subtree_control", path);

		if (handed && !*handed)
			return tg_strdup(path);
	}
	return NULL;
}

struct tg_error *tg_cgroup_move(pid_t pid, const char *path)
{
	TG_FREE char *name = tg_format("%s%s/cgroup.procs", tg_cgroup_mount(), path);
	int fd = open(name, O_WRONLY | O_CLOEXEC);
	struct tg_error *error = fd < 0 || dprintf(fd, "%d", pid) < 0 ?
					 tg_error_errno("cannot join the cgroup %s", path) :
					 NULL;

	if (fd >= 0)
		close(fd);
	return error;
}
