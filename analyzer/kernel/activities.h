/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What can run on a CPU, and how those things nest. */
#pragma once

#include "model/cause.h"
#include "model/event.h"

/* Activities that no pair of tracepoints brackets. They continue enum tg_activity. */
enum {
	TG_ACT_ON_CPU = TG_ACTIVITIES, /* a task's on-CPU period: the bottom of every stack */
	TG_ACT_ENTRY, /* its stay in the kernel */
	TG_ACT_HARDIRQ, /* an interrupt that has not yet shown which it is */
	TG_ACT_ANY_IPI, /* arm64's irq named "IPI" */
	TG_ACT_IRQ_WORK_ITEM,
	TG_ACT_GUEST,
	TG_ACT_VM_EXIT,
	TG_ACT_TYPES,
};

#define TG_BIT(n) (UINT32_C(1) << (n))

struct tg_traits {
	enum tg_kind kind;
	enum tg_context context;
	/* Bits of the activities that would give it their name, instead of nesting in it. */
	uint32_t carries;
	bool is_callback;
};

extern const struct tg_traits tg_traits[TG_ACT_TYPES];

static inline bool tg_is_hardirq_entry(int type)
{
	return tg_traits[type].context == TG_CONTEXT_HARDIRQ && !tg_traits[type].is_callback;
}
