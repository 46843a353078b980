/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's own count of each CPU's interrupts, to check a trace against. */
#pragma once

#include "core/time.h"

struct tg_interrupt_counts;

/* Reads a file in the form of /proc/interrupts, which interrupts no CPU. NULL if it cannot. */
struct tg_interrupt_counts *tg_interrupt_counts_read(const char *path);
void tg_interrupt_counts_destroy(struct tg_interrupt_counts *counts);
TG_DEFINE_AUTO(tg_interrupt_counts)

/* How many the CPU took in between, without NMIs. TG_UNKNOWN if either is NULL or lacks the CPU. */
int64_t tg_interrupts_between(const struct tg_interrupt_counts *before,
			      const struct tg_interrupt_counts *after, int cpu);
