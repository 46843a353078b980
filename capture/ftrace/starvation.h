/* Whether the kernel's own workers can run, as tracing cannot be set up without them. */
#pragma once

#include "core/error.h"

/* Fails if a real-time task holds a CPU for good. It visits only CPUs where one is running. */
struct tg_error *tg_check_starvation(void);
