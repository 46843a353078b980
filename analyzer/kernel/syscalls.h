/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names for syscall numbers, which differ between architectures. */
#pragma once

#include <stdbool.h>

#include "core/error.h"
#include "core/name.h"

struct tg_syscalls {
	struct tg_names *names;
	const char *arch; /* or NULL */
	const struct tg_name *known[2][512]; /* by whether they are the 32-bit ones */
};

/* "getppid", or "NR 110" if the architecture or the number is unknown. */
const struct tg_name *tg_syscall_name(struct tg_syscalls *syscalls, int32_t number, bool is_compat);

/* Takes the number that an execve returned with, which on x86 is that of the new program's table.
 */
void tg_syscalls_note_exec(const struct tg_syscalls *syscalls, int32_t number, bool *is_compat);

/* Fails unless there is a table for an architecture that the user named. */
struct tg_error *tg_syscalls_check_arch(const char *arch);

/* The usual name of a syscall that the kernel's functions and events call otherwise, or NULL. */
const char *tg_syscall_alias(const char *name);
