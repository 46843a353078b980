#include "capture/ftrace/tracefs.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "capture/host/undo.h"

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
	if (fnmatch("tracegap-+([0-9])?(-senders)", name, FNM_EXTMATCH) == 0)
		unlinkat(*(int *)instances, name, AT_REMOVEDIR);
	return 0;
}

static struct tg_error *take_lock(int *lock)
{
	const char *root;

	/* Most calls of libtracefs would mount it, and leave it so. */
	if (tracefs_tracing_dir_is_mounted(false, &root) != 1)
		return tg_error(TG_ERR_HOST,
				"tracefs is not mounted\n"
				"Run `sudo mount -t tracefs tracefs /sys/kernel/tracing`. If that "
				"fails, the kernel was built without CONFIG_FTRACE.");

	TG_FREE char *path = tg_format("%s/instances", root);

	if (eaccess(path, W_OK) < 0)
		return explain_refusal(root);
	*lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (*lock < 0)
		return explain_refusal(root);
	flock(*lock, LOCK_EX);
	return NULL;
}

static void remove_unused_probes(void)
{
	TG_FREE char *probes = tracefs_instance_file_read(NULL, "kprobe_events", NULL);

	/* A line is "p:SYSTEM/EVENT FUNCTION ARGUMENTS". An enabled probe stays, with EBUSY. */
	for (char *rest = probes; rest;) {
		char *line = strsep(&rest, "\n");

		if (fnmatch("p:" TG_PROBE_SYSTEM "/tracegap_*", line, 0) == 0) {
			line[0] = '-';
			tracefs_instance_file_append(NULL, "kprobe_events", strsep(&line, " "));
		}
	}
}

struct tg_error *tg_tracefs_enter(int *lock)
{
	TG_TRY(take_lock(lock));
	tracefs_instances_walk(remove_if_abandoned, lock);
	remove_unused_probes();
	return NULL;
}

void tg_probe_add(const char *name, const char *definition)
{
	TG_FREE char *line =
		tg_format("p:" TG_PROBE_SYSTEM "/tracegap_%s_%d %s", name, getpid(), definition);

	/* Writing in place of appending would delete everyone's probes. */
	tracefs_instance_file_append(NULL, "kprobe_events", line);
}

void tg_probes_remove(void *unused)
{
	int lock = -1;
	TG_AUTO(tg_error) *error = take_lock(&lock);

	if (error)
		return;
	remove_unused_probes();
	close(lock);
}

static void remove_instance(void *context)
{
	struct tg_instance *instance = context;

	if (instance->switch_fd >= 0)
		close(instance->switch_fd);
	tracefs_instance_destroy(instance->handle);
	tracefs_instance_free(tg_take(instance->handle));
}

struct tg_error *tg_instance_init(struct tg_instance *instance, const char *suffix)
{
	TG_FREE char *name = tg_format("tracegap-%d%s", getpid(), suffix);

	if (tracefs_instance_exists(name))
		return tg_error(TG_ERR_HOST, "the tracing instance %s is in use by another process",
				name);
	instance->handle = tracefs_instance_create(name);
	if (!instance->handle)
		return explain_refusal(tracefs_tracing_dir());
	instance->switch_fd =
		tracefs_instance_file_open(instance->handle, "tracing_on", O_WRONLY | O_CLOEXEC);
	tg_undo_add(remove_instance, instance);
	if (instance->switch_fd < 0)
		return explain_refusal(tracefs_tracing_dir());
	return tg_instance_switch(instance, false);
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
