/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * CPUs that a real-time task holds for good. Whatever waits for a kworker there, as resizing a
 * trace buffer does, waits beyond the reach of any signal.
 */
#pragma once

#include "core/cpuset.h"

/* Where a real-time task stayed runnable for as long as we looked. It disturbs no CPU. */
struct tg_cpuset tg_held_cpus(void);

/*
 * Those of them on which a normal task of ours got no turn, or could not try because they are in
 * a cpuset partition. It takes up to three seconds, and a turn interrupts the real-time task.
 */
struct tg_cpuset tg_starved_cpus(void);
