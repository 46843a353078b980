// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/cause.h"

#include <string.h>

static const char *const kind_keys[TG_KINDS] = {
	[TG_KIND_OTHER] = "other",	 [TG_KIND_SYSCALL] = "syscall",
	[TG_KIND_FAULT] = "fault",	 [TG_KIND_WAKEUP] = "wakeup",
	[TG_KIND_TICK] = "tick",	 [TG_KIND_TIMER] = "timer",
	[TG_KIND_IPI] = "ipi",		 [TG_KIND_IRQ] = "irq",
	[TG_KIND_IRQ_WORK] = "irq-work", [TG_KIND_SOFTIRQ] = "softirq",
	[TG_KIND_NMI] = "nmi",		 [TG_KIND_WORK] = "work",
	[TG_KIND_TASK] = "task",	 [TG_KIND_THROTTLE] = "throttle",
	[TG_KIND_HIDDEN] = "hidden",	 [TG_KIND_VM_EXIT] = "vm-exit",
	[TG_KIND_SECTION] = "section",	 [TG_KIND_TIMER_DELAY] = "timer-delay",
	[TG_KIND_SWITCH] = "switch",	 [TG_KIND_WAIT] = "wait",
};

const char *tg_kind_key(enum tg_kind kind)
{
	return kind_keys[kind];
}

/* The guest has nothing to do, as Intel, AMD and arm64 spell it. */
static bool is_halt(const struct tg_name *reason)
{
	static const char *const reasons[] = { "HLT", "hlt", "idle-halt", "WFx" };

	for (size_t i = 0; reason && i < ARRAY_SIZE(reasons); i++)
		if (strcmp(reason->text, reasons[i]) == 0)
			return true;
	return false;
}

bool tg_is_interruption(enum tg_kind kind, const struct tg_name *name)
{
	switch (kind) {
	case TG_KIND_SYSCALL:
	case TG_KIND_FAULT:
	case TG_KIND_WAKEUP:
	case TG_KIND_HIDDEN:
	case TG_KIND_TIMER_DELAY:
	case TG_KIND_SWITCH:
	case TG_KIND_WAIT:
		return false;
	case TG_KIND_VM_EXIT:
		return !is_halt(name);
	case TG_KIND_OTHER:
		return name != NULL;
	default:
		return true;
	}
}

void tg_cause_deinit(struct tg_cause *cause)
{
	free(cause->senders);
	free(cause->sites);
	free(cause->tasks);
}
