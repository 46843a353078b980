/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The byte of flags that the kernel puts in every record. */
#pragma once

#include "model/event.h"

/* The kernel's enum trace_flag_type. */
enum {
	TG_BYTE_IRQS_OFF = 0x01,
	TG_BYTE_NEED_RESCHED = 0x04,
	TG_BYTE_HARDIRQ = 0x08,
	TG_BYTE_SOFTIRQ = 0x10,
	TG_BYTE_PREEMPT_RESCHED = 0x20,
	TG_BYTE_NMI = 0x40,
};

static inline uint8_t tg_context_of_byte(uint8_t byte)
{
	if (byte & TG_BYTE_NMI)
		return TG_CONTEXT_NMI;
	if (byte & TG_BYTE_HARDIRQ)
		return TG_CONTEXT_HARDIRQ;
	return byte & TG_BYTE_SOFTIRQ ? TG_CONTEXT_SOFTIRQ : TG_CONTEXT_TASK;
}

static inline uint8_t tg_flags_of_byte(uint8_t byte)
{
	return (byte & TG_BYTE_IRQS_OFF ? TG_FLAG_IRQS_OFF : 0) |
	       (byte & TG_BYTE_NEED_RESCHED ? TG_FLAG_NEED_RESCHED : 0) |
	       (byte & TG_BYTE_PREEMPT_RESCHED ? TG_FLAG_PREEMPT_RESCHED : 0);
}
