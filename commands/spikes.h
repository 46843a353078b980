/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap spikes`: times an empty loop, and explains each outlier from a trace. */
#pragma once

#include "capture/spikes/loop.h"
#include "commands/output.h"

struct tg_spikes_options {
	struct tg_loop_options loop;
	bool no_trace, functions;
	const char *save;
	size_t top;
	struct tg_output output;
};

struct tg_error *tg_spikes_command(const struct tg_spikes_options *spikes);
