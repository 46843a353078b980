/* Names for syscall numbers, which differ between architectures. */
#pragma once

#include "core/error.h"
#include "core/name.h"

struct tg_syscalls {
	struct tg_names *names;
	const char *arch; /* or NULL */
	const struct tg_name *known[512];
};

/* "getppid", or "NR 110" if the architecture or the number is unknown. */
const struct tg_name *tg_syscall_name(struct tg_syscalls *syscalls, int32_t number);

/* Fails unless there is a table for an architecture that the user named. */
struct tg_error *tg_syscalls_check_arch(const char *arch);

/* The usual name of a syscall that the kernel's functions and events call otherwise, or NULL. */
const char *tg_syscall_alias(const char *name);
