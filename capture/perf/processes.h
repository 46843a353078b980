/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which file each pointer of the profiled processes leads to, as they map, fork, exec and exit. */
#pragma once

#include "capture/host/symbols.h"
#include "model/profile.h"

struct tg_mmap {
	uint64_t start, size, offset, inode;
	const char *path; /* as perf gives it: also "//anon" or "[vdso]" */
};

struct tg_code_file {
	const char *path;
	/* Exactly one of the two is NULL. */
	struct tg_symbols *symbols;
	struct tg_error *error;
};

struct tg_processes;

struct tg_processes *tg_processes_create(void);
void tg_processes_destroy(struct tg_processes *processes);
TG_DEFINE_AUTO(tg_processes)

/* These take process ids, in the order of the events. A new thread is its own process's child. */
void tg_processes_map(struct tg_processes *processes, uint32_t pid, const struct tg_mmap *mapping);
void tg_processes_fork(struct tg_processes *processes, uint32_t parent, uint32_t child);
void tg_processes_exec(struct tg_processes *processes, uint32_t pid);
void tg_processes_exit_thread(struct tg_processes *processes, uint32_t pid);

/* TG_NOWHERE outside any file. A file is opened when first found, and may then be deleted. */
uint64_t tg_processes_place(struct tg_processes *processes, uint32_t pid, uint64_t pointer);

/* Gives up the files that were written to since they were opened: that code did not run. */
void tg_processes_drop_changed(struct tg_processes *processes);

/* The file of any place that tg_processes_place() gave. Valid until that is called again. */
const struct tg_code_file *tg_processes_file(const struct tg_processes *processes, uint64_t place);
