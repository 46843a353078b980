/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Small files of /proc and /sys, under a root: "" for this machine, or a folder
 * that holds a saved one. Paths start with a slash. A failure leaves errno set.
 */
#pragma once

#include "core/cpuset.h"

/* The first 64 KiB without white space at the end, or NULL. The caller frees it. */
char *tg_sysroot_read(const char *root, const char *format, ...) TG_PRINTF(2, 3);

/* The number that the file starts with, or TG_UNKNOWN. */
int64_t tg_sysroot_number(const char *root, const char *format, ...) TG_PRINTF(2, 3);

/* A file that holds a list of CPUs, and one that holds a mask. A failure leaves *cpus empty. */
bool tg_sysroot_list(const char *root, const char *path, struct tg_cpuset *cpus);
bool tg_sysroot_mask(const char *root, const char *path, struct tg_cpuset *cpus);

struct tg_paths {
	char **paths; /* without the root, and with numbers in their order */
	size_t count;
};

/* What matches a shell's pattern, which may be nothing. */
struct tg_paths *tg_sysroot_glob(const char *root, const char *pattern);
void tg_paths_destroy(struct tg_paths *paths);
TG_DEFINE_AUTO(tg_paths)

/* The fields of /proc/PID/stat, as proc(5) numbers them. A real-time priority is negative. */
enum tg_stat_field { TG_STAT_PRIORITY = 18, TG_STAT_START_TIME = 22, TG_STAT_PROCESSOR = 39 };

/* These take that file's text, or NULL. A field that is missing is TG_UNKNOWN. */
int64_t tg_stat_field(const char *stat, enum tg_stat_field field);
bool tg_stat_is_runnable(const char *stat);
