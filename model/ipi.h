/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arm and PowerPC give an IPI's reason in words where x86 has a tracepoint for each vector. */
#pragma once

#include "model/event.h"

static const struct tg_ipi_reason {
	const char *reason, *vector;
	enum tg_activity activity;
} tg_ipi_reasons[] = {
	{ "Rescheduling interrupts", "reschedule", TG_ACT_RESCHEDULE },
	{ "Function call interrupts", "call_function", TG_ACT_CALL_IPI },
	{ "Single function call interrupts", "call_function_single", TG_ACT_CALL_IPI },
	{ "IRQ work interrupts", "irq_work", TG_ACT_IRQ_WORK },
	{ "Timer broadcast interrupts", "local_timer", TG_ACT_TIMER_IRQ },
};
