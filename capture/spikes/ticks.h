/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The processor's constant-rate counter: the TSC, or arm64's virtual counter. */
#pragma once

#include "model/timing.h"

#if defined(__x86_64__)
#define TG_FENCE_DEFAULT TG_FENCE_LFENCE
#define TG_FENCE_LAST TG_FENCE_CPUID
#elif defined(__aarch64__)
#define TG_FENCE_DEFAULT TG_FENCE_ISB
#define TG_FENCE_LAST TG_FENCE_ISB
#else
#define TG_FENCE_DEFAULT TG_FENCES
#define TG_FENCE_LAST TG_FENCE_ISB
#endif

/* Waits for all earlier instructions, and reads the counter. */
static inline uint64_t tg_ticks(enum tg_fence fence)
{
	uint64_t ticks = 0;

#if defined(__x86_64__)
	uint64_t high;

	if (fence == TG_FENCE_CPUID)
		asm volatile("cpuid; rdtsc" : "+a"(ticks), "=d"(high) : : "rbx", "rcx", "memory");
	else
		asm volatile("lfence; rdtsc" : "=a"(ticks), "=d"(high) : : "memory");
	ticks |= high << 32;
#elif defined(__aarch64__)
	asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
#endif
	return ticks;
}

/* One moment on both the counter and the trace's clock. */
struct tg_anchor {
	uint64_t ticks;
	int64_t ns, error_ns;
};

struct tg_anchor tg_anchor_now(void);

/* Ticks a second. */
double tg_anchor_rate(struct tg_anchor earlier, struct tg_anchor later);

/* When the counter had that value, on the line through two anchors. */
int64_t tg_anchor_time(struct tg_anchor earlier, struct tg_anchor later, uint64_t ticks);
