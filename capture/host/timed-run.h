/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Times one run of a command without tracing it, which needs no privilege. */
#pragma once

#include "core/error.h"
#include "model/contrast.h"

/*
 * Runs a shell's command line with /dev/null as its stdin and stdout. Fails unless it succeeds.
 * Its own time is its run time less what its first thread waited for a CPU.
 */
struct tg_error *tg_time_command(const char *line, struct tg_run_times *times);
