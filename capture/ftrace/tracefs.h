/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What tracegap owns inside tracefs: its instances and probes, and those of killed recorders. */
#pragma once

#include <stdbool.h>
#include <tracefs.h>

#include "core/cpuset.h"

/* The event system of our kprobes and uprobes. */
#define TG_PROBE_SYSTEM "tracegap"

/* If tracefs is not mounted, mounts it where only this process sees it, and until that ends. */
void tg_tracefs_mount(void);

/* Fails, saying what to do, unless we may trace. Nothing else here works before it has passed. */
struct tg_error *tg_tracefs_check(void);

/* Whether there is such a file or folder below the top of tracefs. */
bool tg_tracefs_has(const char *file);

/*
 * Removes what killed recorders left, and keeps other recorders from doing so until *lock is
 * closed. By then each new kprobe must be enabled: being in use is what tells a living recorder's
 * from a dead one's.
 */
struct tg_error *tg_tracefs_enter(int *lock);

struct tg_instance {
	/* Called tracegap-OWNER, or tracegap-OWNER-ROLE. */
	pid_t owner;
	const char *role;
	struct tg_cpuset cpus; /* that it records */
	struct tracefs_instance *handle; /* NULL while it is not open */
	/* Its tracing_on. While that is open, the kernel refuses to remove the instance. */
	int switch_fd;
};

/* Makes the instance, opens it and switches it off. Remove it also if this fails. */
struct tg_error *tg_instance_create(struct tg_instance *instance);
void tg_instance_remove(struct tg_instance *instance);

/* For one that another process made. */
struct tg_error *tg_instance_open(struct tg_instance *instance);
void tg_instance_close(struct tg_instance *instance);

struct tg_error *tg_instance_write(const struct tg_instance *instance, const char *file,
				   const char *value);
struct tg_error *tg_instance_switch(const struct tg_instance *instance, bool on);
bool tg_instance_is_on(const struct tg_instance *instance);

/* Adds the kprobe event tracegap_NAME_OWNER, if the kernel lets us. */
void tg_probe_add(const char *name, pid_t owner, const char *definition);

/* The name of the event for a call of the nth function, or for a return. The caller frees it. */
char *tg_uprobe_event(pid_t owner, size_t index, bool is_return);

/* The descriptor is the owner's. */
struct tg_error *tg_uprobe_add(pid_t owner, size_t index, bool is_return, int fd, uint64_t offset);

/* Removes each probe of a recorder that no instance has enabled. */
void tg_probes_remove(void);
