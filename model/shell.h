/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Commands that run as pasted into a root shell. Each function adds lines to a heap string, which
 * may be NULL; a newline stands between two lines, and none at the end.
 */
#pragma once

#include "model/setting.h"

void tg_shell_add(char **lines, const char *format, ...) TG_PRINTF(2, 3);

/* The command with each number in place of its one {variable}: a line each, or a loop for many. */
void tg_shell_for_each(char **lines, const char *command, const int *numbers, size_t count);

/* Changes the setting, after the one that has to come first. Adds nothing if no command does it. */
void tg_shell_change(char **lines, const struct tg_setting *setting, const struct tg_cpuset *cpus,
		     const struct tg_cpuset *others);

/* "words: `line; line`", or only the words if lines is NULL. The caller frees it. */
char *tg_shell_inline(const char *words, const char *lines);
