/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which files lay where in the address spaces of the tasks on the target CPUs. */
#pragma once

#include "core/cpuset.h"
#include "model/recording.h"

struct tg_mappings;

/*
 * From now on the kernel logs each executable mapping that is made on the CPUs, so that it is known
 * even after its process has ended. Starting interrupts each CPU once, and nothing else does.
 * Without perf events there is no log, and only living processes can be asked.
 */
struct tg_mappings *tg_mappings_create(const struct tg_cpuset *cpus);
void tg_mappings_destroy(struct tg_mappings *mappings);

/*
 * Gives the next mapping of the process that covers the address, or NULL. There can be several, if
 * it ran more than one program. Start with *cursor at 0. The result lasts until the next call.
 * This may take the process's memory lock, so call it after the window.
 */
const struct tg_mapping *tg_mappings_next(struct tg_mappings *mappings, int32_t pid,
					  int64_t address, size_t *cursor);
