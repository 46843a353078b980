#include "model/cause.h"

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

bool tg_is_interruption(enum tg_kind kind, const struct tg_name *name)
{
	switch (kind) {
	case TG_KIND_SYSCALL:
	case TG_KIND_FAULT:
	case TG_KIND_WAKEUP:
	case TG_KIND_HIDDEN:
		return false;
	case TG_KIND_OTHER:
		return name != NULL;
	default:
		return true;
	}
}
