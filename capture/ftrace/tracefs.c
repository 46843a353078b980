// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/tracefs.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <mntent.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <unistd.h>

enum { REMOVAL_TRIES = 100, REMOVAL_PAUSE_US = 30000 };

/* Like the directory that libtracefs is told of, it belongs to the process. */
static bool mounted_privately;

/* libtracefs takes a debugfs for a yes, and then mounts tracefs for good at its first use. */
static bool is_mounted(void)
{
	FILE *mounts = mounted_privately ? NULL : setmntent("/proc/mounts", "re");
	const struct mntent *entry = NULL;

	if (!mounts)
		return mounted_privately;
	while ((entry = getmntent(mounts)) && strcmp(entry->mnt_type, "tracefs") != 0)
		;
	endmntent(mounts);
	return entry != NULL;
}

void tg_tracefs_mount(void)
{
	if (is_mounted())
		return;

	/* A mount that is never attached has no place in any namespace, and goes with its file. */
	int context = fsopen("tracefs", FSOPEN_CLOEXEC);

	if (context < 0)
		return;

	int root = fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0 ?
			   fsmount(context, FSMOUNT_CLOEXEC, 0) :
			   -1;
	TG_FREE char *path = tg_format("/proc/self/fd/%d", root);

	close(context);
	mounted_privately = root >= 0 && tracefs_set_tracing_dir(path) == 0;
}

static struct tg_error *explain_refusal(const char *root)
{
	if (errno != EACCES && errno != EPERM && errno != EROFS)
		return tg_error_errno("cannot use %s/instances", root);
	if (geteuid() != 0)
		return tg_error(
			TG_ERR_HOST,
			"no permission to trace: %s belongs to root\n"
			"Run tracegap under sudo; record's --user NAME gives COMMAND back to you.",
			root);
	if (errno == EROFS)
		return tg_error(
			TG_ERR_HOST,
			"%s is mounted read-only\n"
			"Run `mount -o remount,rw %s`, or start the container as privileged.",
			root, root);
	return tg_error(TG_ERR_HOST,
			"the kernel refuses tracing even to root\n"
			"If /sys/kernel/security/lockdown shows [confidentiality], boot with "
			"lockdown=integrity. In a container, start it as privileged.");
}

/* A living recorder keeps a file of each instance open, so that this fails with EBUSY. */
static int remove_if_abandoned(const char *name, void *instances)
{
	if (fnmatch("tracegap-+([0-9])?(-+([a-z]))", name, FNM_EXTMATCH) == 0)
		unlinkat(*(int *)instances, name, AT_REMOVEDIR);
	return 0;
}

struct tg_error *tg_tracefs_check(void)
{
	/* Most calls of libtracefs would mount it, and leave it so. */
	if (!is_mounted())
		return tg_error(
			TG_ERR_HOST,
			"tracefs is not mounted%s\n"
			"Run `sudo mount -t tracefs tracefs /sys/kernel/tracing`. If that "
			"fails, this is a container without the privilege, or the kernel was "
			"built without CONFIG_FTRACE.",
			geteuid() ? ", and only root can trace" : "");

	/* Without permission, each further call would leak the last one's answer. */
	const char *root = tracefs_tracing_dir();
	TG_FREE char *path = tg_format("%s/instances", root);

	return eaccess(path, W_OK) < 0 ? explain_refusal(root) : NULL;
}

/* The library's own tests look where tracefs is mounted, and not in the directory it was given. */
bool tg_tracefs_has(const char *file)
{
	TG_FREE char *path = tg_format("%s/%s", tracefs_tracing_dir(), file);

	return access(path, F_OK) == 0;
}

static struct tg_error *take_lock(int *lock)
{
	TG_FREE char *path = tg_format("%s/instances", tracefs_tracing_dir());

	*lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (*lock < 0)
		return explain_refusal(tracefs_tracing_dir());
	flock(*lock, LOCK_EX);
	return NULL;
}

static void remove_unused(const char *file)
{
	TG_FREE char *probes = tracefs_instance_file_read(NULL, file, NULL);

	/* A line is "p:SYSTEM/EVENT FUNCTION ARGUMENTS". An enabled probe stays, with EBUSY. */
	for (char *rest = probes; rest;) {
		char *line = strsep(&rest, "\n");

		if (fnmatch("[pr]:" TG_PROBE_SYSTEM "/tracegap_*", line, 0) == 0) {
			line[0] = '-';
			tracefs_instance_file_append(NULL, file, strsep(&line, " "));
		}
	}
}

static void remove_unused_probes(void)
{
	remove_unused("kprobe_events");
	remove_unused("uprobe_events");
}

struct tg_error *tg_tracefs_enter(int *lock)
{
	TG_TRY(take_lock(lock));
	tracefs_instances_walk(remove_if_abandoned, lock);
	remove_unused_probes();
	return NULL;
}

void tg_probe_add(const char *name, pid_t owner, const char *definition)
{
	TG_FREE char *line =
		tg_format("p:" TG_PROBE_SYSTEM "/tracegap_%s_%d %s", name, owner, definition);

	/* Writing in place of appending would delete everyone's probes. */
	tracefs_instance_file_append(NULL, "kprobe_events", line);
}

char *tg_uprobe_event(pid_t owner, size_t index, bool is_return)
{
	return tg_format("tracegap_%s_%zu_%d", is_return ? "return" : "call", index, owner);
}

struct tg_error *tg_uprobe_add(pid_t owner, size_t index, bool is_return, int fd, uint64_t offset)
{
	TG_FREE char *name = tg_uprobe_event(owner, index, is_return);
	/* The file's own name might hold a space, or lie in another mount namespace. */
	TG_FREE char *line = tg_format("%c:" TG_PROBE_SYSTEM "/%s /proc/%d/fd/%d:0x%" PRIx64,
				       is_return ? 'r' : 'p', name, owner, fd, offset);

	if (!tg_tracefs_has("uprobe_events"))
		return tg_error(TG_ERR_HOST, "this kernel was built without CONFIG_UPROBE_EVENTS");
	if (tracefs_instance_file_append(NULL, "uprobe_events", line) < 0)
		return tg_error_errno("the kernel refuses a uprobe");
	return NULL;
}

void tg_probes_remove(void)
{
	int lock = -1;
	TG_AUTO(tg_error) *error = take_lock(&lock);

	if (error)
		return;
	remove_unused_probes();
	close(lock);
}

static char *name_of(const struct tg_instance *instance)
{
	return tg_format("tracegap-%d%s%s", instance->owner, instance->role ? "-" : "",
			 instance->role ? instance->role : "");
}

static struct tg_error *adopt(struct tg_instance *instance, struct tracefs_instance *handle)
{
	instance->handle = handle;
	instance->switch_fd =
		handle ? tracefs_instance_file_open(handle, "tracing_on", O_RDWR | O_CLOEXEC) : -1;
	return instance->switch_fd < 0 ? explain_refusal(tracefs_tracing_dir()) : NULL;
}

struct tg_error *tg_instance_create(struct tg_instance *instance)
{
	TG_FREE char *name = name_of(instance);
	TG_FREE char *folder = tg_format("instances/%s", name);

	if (tg_tracefs_has(folder))
		return tg_error(TG_ERR_HOST, "the tracing instance %s is in use by another process",
				name);
	TG_TRY(adopt(instance, tracefs_instance_create(name)));
	return tg_instance_switch(instance, false);
}

void tg_instance_remove(struct tg_instance *instance)
{
	if (!instance->handle)
		return;

	TG_FREE char *name = name_of(instance);
	TG_FREE char *path = tg_format("%s/instances/%s", tracefs_tracing_dir(), name);

	tg_error_destroy(tg_instance_switch(instance, false));
	tg_instance_close(instance);
	/* A recorder that was killed may still be closing its files. */
	for (int i = 0; i < REMOVAL_TRIES && rmdir(path) < 0 && errno == EBUSY; i++)
		usleep(REMOVAL_PAUSE_US);
}

struct tg_error *tg_instance_open(struct tg_instance *instance)
{
	TG_FREE char *name = name_of(instance);

	return adopt(instance, tracefs_instance_alloc(NULL, name));
}

void tg_instance_close(struct tg_instance *instance)
{
	if (!instance->handle)
		return;
	if (instance->switch_fd >= 0)
		close(instance->switch_fd);
	tracefs_instance_free(tg_take(instance->handle));
}

struct tg_error *tg_instance_write(const struct tg_instance *instance, const char *file,
				   const char *value)
{
	if (tracefs_instance_file_write(instance->handle, file, value) < 0)
		return tg_error_errno("the kernel refuses '%s' in %s", value, file);
	return NULL;
}

struct tg_error *tg_instance_switch(const struct tg_instance *instance, bool on)
{
	if (write(instance->switch_fd, on ? "1" : "0", 1) < 0)
		return tg_error_errno("cannot switch tracing %s", on ? "on" : "off");
	return NULL;
}

bool tg_instance_is_on(const struct tg_instance *instance)
{
	char state;

	return pread(instance->switch_fd, &state, 1, 0) == 1 && state == '1';
}
