/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's words for values of events, for those who read ftrace text and who write it. */
#pragma once

/* By bit of enum tg_lock_flag. */
static const char *const tg_lock_flag_names[] = {
	"SPIN", "READ", "WRITE", "RT", "PERCPU", "MUTEX"
};

/* From TG_SAMPLE_TIMERLAT_IRQ on. */
static const char *const tg_timerlat_contexts[] = { "irq", "thread", "user-ret" };
