/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Samples a process, its threads and its children in user mode, from its next exec on. */
#pragma once

#include <sys/types.h>

#include "capture/perf/processes.h"

/* For the best event that the machine has. */
#define TG_SAMPLE_BEST TG_SAMPLE_EVENTS

struct tg_sampler;

/* Fails, saying what is supported, on a machine whose code we cannot follow. */
struct tg_error *tg_sampler_check(void);

/* A period of 0 gives about 4000 samples a second. Borrows the processes, and fills them. */
struct tg_error *tg_sampler_open(pid_t pid, enum tg_sample_event event, int64_t period,
				 struct tg_processes *processes, struct tg_sampler **ret);
void tg_sampler_destroy(struct tg_sampler *sampler);
TG_DEFINE_AUTO(tg_sampler)

/* To be called this often while the process runs. */
#define TG_SAMPLER_DRAIN_MS 20
void tg_sampler_drain(struct tg_sampler *sampler);

/* Stops sampling. The sampler owns the profile. */
const struct tg_profile *tg_sampler_finish(struct tg_sampler *sampler);
