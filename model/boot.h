/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The booted kernel: what its command line sets, and how to add to it. A line may be NULL. */
#pragma once

#include <stdbool.h>

#define TG_KERNEL(major, minor) ((major)*1000 + (minor))

/* TG_KERNEL(6, 1) for "6.1.0-18-amd64"; 0 for NULL or anything that is no release. */
int tg_kernel_version(const char *release);

/* The value that the line last gives to a name, "" for a bare word, or NULL. The caller frees it.
 */
char *tg_boot_value(const char *line, const char *name);

/*
 * Whether the line has the effect of one parameter, such as "isolcpus=domain,3":
 * by that word, by a wider list of CPUs, or by another parameter that implies it.
 */
bool tg_boot_gives(const char *line, const char *parameter);

/*
 * The parameter as it has to be written so that it can replace its namesake on
 * the line without losing any of that one's CPUs or flags. The caller frees it.
 */
char *tg_boot_merge(const char *line, const char *parameter);

/*
 * Whether it has nohz_full= beside the flag nohz of isolcpus=. Linux 7.3 then drops the later of
 * the two, and older kernels do so if their CPUs differ. A merged isolcpus= loses the flag.
 */
bool tg_boot_has_clash(const char *line);

/* As tg_boot_merge(), but one or two words that leave no such clash. */
char *tg_boot_change(const char *line, const char *parameter);
