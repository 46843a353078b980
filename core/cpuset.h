/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets of CPUs, in the two spellings that the kernel uses. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/error.h"

/* The largest CONFIG_NR_CPUS. */
#define TG_MAX_CPUS 8192

struct tg_cpuset {
	uint64_t words[TG_MAX_CPUS / 64];
};

static inline void tg_cpuset_add(struct tg_cpuset *set, int cpu)
{
	set->words[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

static inline void tg_cpuset_remove(struct tg_cpuset *set, int cpu)
{
	set->words[cpu / 64] &= ~(UINT64_C(1) << cpu % 64);
}

static inline bool tg_cpuset_has(const struct tg_cpuset *set, int cpu)
{
	return cpu >= 0 && cpu < TG_MAX_CPUS && set->words[cpu / 64] >> cpu % 64 & 1;
}

/* The lowest CPU of the set that is not below cpu, or -1. */
int tg_cpuset_next(const struct tg_cpuset *set, int cpu);
int tg_cpuset_count(const struct tg_cpuset *set);
bool tg_cpuset_equal(const struct tg_cpuset *a, const struct tg_cpuset *b);

/* These change set to its union with, its overlap with, or what is not in the other. */
void tg_cpuset_or(struct tg_cpuset *set, const struct tg_cpuset *other);
void tg_cpuset_and(struct tg_cpuset *set, const struct tg_cpuset *other);
void tg_cpuset_subtract(struct tg_cpuset *set, const struct tg_cpuset *other);

#define tg_for_each_cpu(cpu, set) \
	for (int cpu = tg_cpuset_next(set, 0); (cpu) >= 0; (cpu) = tg_cpuset_next(set, (cpu) + 1))

/* A list is "1,4-7", or empty. A mask is hexadecimal in groups of 32 bits: "1,000000f2". */
struct tg_error *tg_cpuset_parse_list(const char *text, struct tg_cpuset *set);
struct tg_error *tg_cpuset_parse_mask(const char *text, struct tg_cpuset *set);

/* The caller frees the text. */
char *tg_cpuset_format_list(const struct tg_cpuset *set);
char *tg_cpuset_format_mask(const struct tg_cpuset *set);
