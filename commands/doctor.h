/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap doctor`: audits a machine, and writes what to change. */
#pragma once

#include "commands/output.h"
#include "core/cpuset.h"

struct tg_doctor_options {
	struct tg_cpuset cpus; /* empty for those that are set apart, or else the last */
	const char *sysroot; /* or NULL */
	struct tg_output output;
};

struct tg_error *tg_doctor_command(const struct tg_doctor_options *options);
