/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap tune`: plans the cures, applies them, proves them and undoes them. */
#pragma once

#include "capture/host/child.h"
#include "capture/tune/tune.h"
#include "commands/output.h"

struct tg_tune_options {
	enum tg_tune_action action;
	struct tg_cpuset cpus; /* empty for those of the trace, or those that doctor would audit */
	const char *sysroot, *only;
	bool risky, no_partition;
	char *trace; /* or NULL */
	int pid; /* of the program, if it runs already; or 0 */
	struct tg_child_options command; /* of a proof */
	size_t runs; /* on each side of it */
	const char *profile; /* the file for tuned, or NULL */
	struct tg_output output;
};

/* *status is 1 if a step failed, and COMMAND's if that did. */
struct tg_error *tg_tune_command(const struct tg_tune_options *options, int *status);
