/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records of a sampling perf event, reduced to counts as they come. */
#pragma once

#include <linux/perf_event.h>

#include "capture/perf/processes.h"

/* A header gives the size in 16 bits. */
#define TG_MAX_PERF_RECORD (1 << 16)

struct tg_samples;

/* Asks for the records and fields that the other calls expect. */
void tg_samples_request(struct perf_event_attr *attr);

/* When the record was written, on CLOCK_MONOTONIC. */
uint64_t tg_samples_time(const struct perf_event_header *record);

/* Borrows the processes, and keeps them up to date. */
struct tg_samples *tg_samples_create(struct tg_processes *processes);
void tg_samples_destroy(struct tg_samples *samples);
TG_DEFINE_AUTO(tg_samples)

/* Takes the records of all CPUs in order of time. */
void tg_samples_add(struct tg_samples *samples, const struct perf_event_header *record);

/* Fills in the losses, and the hits, which the caller frees. */
void tg_samples_export(const struct tg_samples *samples, struct tg_profile *profile);
