/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the syscall or the stack that a task sleeps in says about the sleep. */
#pragma once

#include "core/name.h"

enum tg_call_class {
	TG_CALL_OTHER = 1,
	TG_CALL_NUMBER, /* of an unknown architecture */
	TG_CALL_TIMER,
	TG_CALL_POLL, /* or another that does nothing but wait */
	TG_CALL_PIN,
	TG_CALL_FUTEX,
	TG_CALL_CHILD,
	TG_CALL_FILE_LOCK,
	TG_CALL_MM, /* it takes mmap_lock */
	TG_CALL_EXEC,
	TG_CALL_EXIT,
};

enum tg_call_class tg_call_class(const struct tg_name *syscall);

enum tg_stack_sign {
	TG_IN_IO = 1 << 0,
	TG_IN_LOCK = 1 << 1,
	TG_IN_MMAP_LOCK = 1 << 2,
	TG_IN_PI_FUTEX = 1 << 3,
};

/* The signs in a stack, which has one space between its functions. */
unsigned int tg_stack_signs(const struct tg_name *stack);
