/* What tracegap owns inside tracefs: its instances and kprobes, and those of killed recorders. */
#pragma once

#include <stdbool.h>
#include <tracefs.h>

#include "core/error.h"

/* The event system of our kprobes. */
#define TG_PROBE_SYSTEM "tracegap"

/*
 * Fails, saying what to do, unless we may trace. Otherwise it removes what killed recorders left,
 * and keeps other recorders from doing so until *lock is closed. By then each new kprobe must be
 * enabled: being in use is what tells a living recorder's from a dead one's.
 */
struct tg_error *tg_tracefs_enter(int *lock);

struct tg_instance {
	struct tracefs_instance *handle;
	/* Its tracing_on. While that is open, the kernel refuses to remove the instance. */
	int switch_fd;
};

/*
 * Makes an instance that is switched off; the suffix tells a process's instances apart.
 * tg_undo_now(instance) removes it, also after a failure, once its buffers are closed.
 */
struct tg_error *tg_instance_init(struct tg_instance *instance, const char *suffix);
struct tg_error *tg_instance_write(const struct tg_instance *instance, const char *file,
				   const char *value);
struct tg_error *tg_instance_switch(const struct tg_instance *instance, bool on);

/* Adds the kprobe event tracegap_NAME_PID, if the kernel lets us. */
void tg_probe_add(const char *name, const char *definition);

/* Removes each kprobe of a recorder that no instance has enabled. For tg_undo_add(). */
void tg_probes_remove(void *unused);
