/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A tracing set-up that serves any number of windows:
 *
 *	create, { open, drain..., close, save }..., destroy
 *
 * Creating and destroying it interrupt every CPU; nothing from open to close touches a target.
 * Hold the signals (capture/host/signals.h) for as long as it exists. Times are tg_now()'s.
 */
#pragma once

#include "core/cpuset.h"
#include "core/time.h"
#include "model/recording.h"
#include "model/span.h"

/* Drain at least this often. Never wait on the buffers: the target would have to wake us. */
#define TG_DRAIN_INTERVAL (10 * TG_MS)

/* The start of a function in a program's file. */
struct tg_uprobe {
	int fd;
	uint64_t offset;
	bool returns; /* its returns get an event too */
};

struct tg_session_options {
	/* The targets. If there are none, every CPU is one, and there is no function tracer. */
	struct tg_cpuset cpus;
	bool functions; /* the function tracer, if the kernel allows it */
	bool senders; /* what other CPUs aim at the targets, with its stack */
	bool others; /* the targets' events on the other CPUs too */
	/* Patches the least: few events, and no function tracer, kprobes, perf events or resizing.
	 */
	bool gentle;
	bool stacks; /* the kernel's and the user's, wherever a task blocks */
	bool user_stacks; /* the user address of each event, which places syscalls */
	int64_t buffer_kb; /* for each target CPU; 0 picks a size */
	/* Records wait for tg_session_save() in the folder of this file; if NULL, in memory. */
	const char *spool_beside;
	/* They touch every process that has the file mapped. */
	const struct tg_uprobe *uprobes;
	size_t uprobe_count;
};

struct tg_session;

/*
 * Also moves the calling thread off the target CPUs, for good. The error says what to do. What it
 * sets up is removed when the process ends, even by SIGKILL.
 */
struct tg_error *tg_session_create(const struct tg_session_options *options,
				   struct tg_session **ret);
void tg_session_destroy(struct tg_session *session);
TG_DEFINE_AUTO(tg_session)

/* Removes the set-up, as destroying would. False if the kernel is holding that up. */
bool tg_session_end(struct tg_session *session);

/* Does the slow part of the next tg_session_open() now, for a caller that must follow it closely.
 */
struct tg_error *tg_session_prepare(struct tg_session *session);

/* Forgets the last window, and starts a new one with a new recording. */
struct tg_error *tg_session_open(struct tg_session *session);

/* Notes what the records will not show: pauses, the cgroups of new tasks, and their quotas. */
void tg_session_poll(struct tg_session *session);

/* Polls, and takes the full pages out of the kernel's buffers. Never blocks. */
struct tg_error *tg_session_drain(struct tg_session *session);

struct tg_error *tg_session_close(struct tg_session *session);

/*
 * What will be saved beside the records, from tg_session_open() until the next. The session fills
 * in the machine, the times, the CPUs and the mappings, and the caller the rest: pid above all.
 */
struct tg_recording *tg_session_recording(struct tg_session *session);

/* Writes the closed window as a trace.dat of mode 0600. If that fails, path is left as it was. */
struct tg_error *tg_session_save(struct tg_session *session, const char *path);

/* Sentences for the user on what limits the recordings so far, or NULL. The caller frees them. */
char *tg_session_take_warnings(struct tg_session *session);

/*
 * The rest is for a flight recorder, which reads and forgets in place of draining. The records that
 * it has read wait in memory.
 */

/* One buffer for each traced CPU, and the texts that explain their pages. The caller frees all. */
struct tg_session_buffers {
	int *cpus;
	size_t count, page_size;
	char **formats;
	size_t format_count;
	char *kallsyms, *printk_formats;
};

/* After tg_session_prepare(). */
void tg_session_describe_buffers(struct tg_session *session, struct tg_session_buffers *buffers);

/* As tg_spool_take(). After tg_session_close() it gives what was left. */
struct tg_error *tg_session_read(struct tg_session *session, size_t buffer, int64_t until_ns,
				 void *pages, size_t *size);

/* How many records those buffers have lost. A page tells only if it has room for the number. */
int64_t tg_session_lost(const struct tg_session *session);

/* All up to read_ns has been read: keeps the last size bytes of it. The window's start follows. */
struct tg_error *tg_session_forget(struct tg_session *session, size_t size, int64_t read_ns);

/* Between these, the records so far stay readable for a forked child, whatever we forget. */
struct tg_error *tg_session_lend(struct tg_session *session);
void tg_session_reclaim(struct tg_session *session);

/* In that child: makes the span the window, as far as the records reach back. */
void tg_session_narrow(struct tg_session *session, struct tg_span span);

/*
 * Saves that window to path or, if that is NULL, to an empty file. It leaves out the program's
 * mappings, since reading them would take the memory lock of a process that is being watched.
 */
struct tg_error *tg_session_save_part(struct tg_session *session, const char *path, int fd);
