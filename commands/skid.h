/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap skid`: profiles a command, and blames the instructions that cost the time. */
#pragma once

#include "capture/host/child.h"
#include "capture/perf/sampler.h"
#include "commands/output.h"

struct tg_skid_options {
	struct tg_child_options command;
	struct tg_cpuset cpus;
	enum tg_sample_event event;
	int64_t period;
	size_t top;
	struct tg_output output;
};

/* *status is that of the command. */
struct tg_error *tg_skid_command(const struct tg_skid_options *skid, int *status);
