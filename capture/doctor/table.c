// SPDX-License-Identifier: GPL-2.0-or-later
/* The settings whose check takes more than comparing a file with good values. */
#include <string.h>

#include "capture/doctor/check.h"

static const struct {
	const char *id;
	void (*run)(struct tg_exam *exam);
} checks[] = {
	{ "aslr", tg_check_aslr },
	{ "cpu-quota", tg_check_cpu_quota },
	{ "fair-server", tg_check_fair_server },
	{ "housekeeping", tg_check_housekeeping },
	{ "hypervisor", tg_check_hypervisor },
	{ "idle-states", tg_check_idle_states },
	{ "irq-affinity", tg_check_irq_affinity },
	{ "irqbalance", tg_check_irqbalance },
	{ "isolated", tg_check_isolated },
	{ "managed-irqs", tg_check_managed_irqs },
	{ "mce-poll", tg_check_mce_poll },
	{ "nmi-watchdog", tg_check_watchdog },
	{ "nohz-full", tg_check_nohz_full },
	{ "other-tasks", tg_check_other_tasks },
	{ "power", tg_check_power },
	{ "rcu-offload", tg_check_rcu_offload },
	{ "rt-throttling", tg_check_rt_throttling },
	{ "smt", tg_check_smt },
	{ "swap", tg_check_swap },
	{ "tracing", tg_check_tracing },
	{ "tsc-watchdog", tg_check_tsc_watchdog },
	{ "turbo", tg_check_turbo },
	{ "vmstat", tg_check_vmstat },
	{ "watchdog", tg_check_watchdog },
	{ "workqueues", tg_check_workqueues },
};

void tg_check(struct tg_exam *exam)
{
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		if (strcmp(checks[i].id, exam->setting->id) == 0) {
			checks[i].run(exam);
			return;
		}
	}
	tg_check_value(exam);
}
