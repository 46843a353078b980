/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What `tune` has changed, as lines of JSON. An entry is written before its change, so any entry
 * may stand for one that never happened. The file lies in /run: a reboot ends both.
 */
#pragma once

#include "core/cpuset.h"

#define TG_JOURNAL_PATH "/run/tracegap-tune.journal"

enum tg_entry_type {
	TG_ENTRY_RUN, /* starts the entries of one run: cpus, boot_add, boot_remove */
	TG_ENTRY_FILE, /* step, path, old, new */
	TG_ENTRY_TASK, /* step, pid, start, and old and new as lists of CPUs */
	TG_ENTRY_PARTITION, /* step, path; old is the root's cgroup.subtree_control */
	TG_ENTRY_TYPES,
};

struct tg_entry {
	enum tg_entry_type type;
	const char *step, *path, *old, *new;
	int pid;
	int64_t start;
	const char *cpus, *boot_add, *boot_remove;
};

struct tg_journal {
	char *path;
	int fd; /* -1 if there is no file */
	bool is_ours; /* it is locked, and was read whole */
	struct json_t *lines; /* owns the entries' text */
	struct tg_entry *entries; /* oldest first; an append moves them */
	size_t count;
};

/* To write, it is created if need be, and locked against other processes. */
struct tg_error *tg_journal_open(const char *root, bool to_write, struct tg_journal **ret);
/* Removes the file if it is open to write and has no entries. */
void tg_journal_destroy(struct tg_journal *journal);
TG_DEFINE_AUTO(tg_journal)

struct tg_error *tg_journal_append(struct tg_journal *journal, const struct tg_entry *entry);
struct tg_error *tg_journal_clear(struct tg_journal *journal);

/* The entries from one TG_ENTRY_RUN up to the next. */
struct tg_journal_run {
	const struct tg_entry *begin, *end;
	struct tg_cpuset cpus;
};

/* Steps back to the run before *run, which starts as all zero. False after the oldest. */
bool tg_journal_previous(const struct tg_journal *journal, struct tg_journal_run *run);
