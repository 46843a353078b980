/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `tracegap doctor` finds on a machine. */
#pragma once

#include "core/cpuset.h"

/* Handlers of interrupts that the kernel places itself, as patterns for tg_matches(). */
#define TG_MANAGED_IRQS "nvme*q[1-9]*|virtio*-req.*|virtio*-request|megasas*-msix*|mpt3sas*-msix*"

/* Worst first. */
enum tg_status {
	TG_STATUS_WARN,
	TG_STATUS_UNKNOWN,
	TG_STATUS_OK,
	TG_STATUSES,
};

/* As JSON and recordings spell it. */
const char *tg_status_key(enum tg_status status);

struct tg_finding {
	const char *id;
	enum tg_status status;
	char *found;
	char *fix; /* in words; only a warning is sure to have one */
	char *command; /* lines for a root shell, or NULL */
	const char *risk; /* or NULL */
	/* The fix is the setting's change: on these CPUs, by this write or this boot parameter. */
	bool curable;
	struct tg_cpuset cpus;
	const char *path, *value;
	char *wish;
};

struct tg_audit {
	/* The audited CPUs, and those that are left for everything else. */
	struct tg_cpuset cpus, housekeeping;
	struct tg_finding *findings; /* worst first */
	size_t finding_count;
	/* The parameters to add to the boot line, and the words that they replace; or NULL. */
	char *boot_add, *boot_remove;
};

void tg_audit_destroy(struct tg_audit *audit);
TG_DEFINE_AUTO(tg_audit)
