/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the checks of `tracegap doctor` share. model/setting.c lists them. */
#pragma once

#include "capture/host/sysroot.h"
#include "core/pattern.h"
#include "core/time.h"
#include "model/audit.h"
#include "model/boot.h"
#include "model/shell.h"

struct tg_machine {
	const char *root;
	char *boot_line, *release; /* or NULL */
	int kernel; /* or 0 */
	/* Each is empty if it cannot be read. isolated includes cpuset partitions. */
	struct tg_cpuset online, nohz_full, isolated;
	struct tg_cpuset cpus, housekeeping;
	/* The parameters that checks have asked for, each merged with those before. */
	char *boot_wishes;
};

/* One run of one check. Each check ends by calling tg_found() or tg_unreadable(). */
struct tg_exam {
	struct tg_machine *machine;
	const char *root;
	const struct tg_setting *setting;
	struct tg_finding finding;
	/* The CPUs that its texts speak of: all audited ones, unless the check narrows them. */
	struct tg_cpuset cpus;
	/* The last boot parameter that it asked for and that the boot line lacks, or NULL. */
	char *wish;
};

/* Runs the check of exam->setting. */
void tg_check(struct tg_exam *exam);

void tg_found(struct tg_exam *exam, enum tg_status status, const char *format, ...) TG_PRINTF(3, 4);
/* Finds "unknown", for the reason in errno. */
void tg_unreadable(struct tg_exam *exam, const char *path);
/* Advises this instead of the setting's change. */
void tg_advise(struct tg_exam *exam, const char *words);
/* Fills in {cpus}, {others} and {boot}, which is the wish. The caller frees the text. */
char *tg_exam_expand(const struct tg_exam *exam, const char *template);

/* "CPU 3" or "CPUs 2-3"; a long list is cut. */
struct tg_cpu_label {
	char text[48];
};
struct tg_cpu_label tg_cpu_label(const struct tg_cpuset *cpus);

/* Narrows exam->cpus to those in, or not in, a set. False, with no change, if none would stay. */
bool tg_blame(struct tg_exam *exam, const struct tg_cpuset *bad);
bool tg_blame_all_but(struct tg_exam *exam, const struct tg_cpuset *good);

/* Asks for a boot parameter, and for one that ends in the audited CPUs other than 0. */
void tg_wish(struct tg_exam *exam, const char *parameter);
void tg_wish_cpus(struct tg_exam *exam, const char *prefix);

/* Whether an x86 processor has a flag of /proc/cpuinfo; -1 for any other, or if unreadable. */
int tg_cpu_flag(const char *root, const char *flag);

/* isolation.c */
void tg_check_housekeeping(struct tg_exam *exam);
void tg_check_nohz_full(struct tg_exam *exam);
void tg_check_isolated(struct tg_exam *exam);
void tg_check_rcu_offload(struct tg_exam *exam);
void tg_check_workqueues(struct tg_exam *exam);
void tg_check_cpu_quota(struct tg_exam *exam);

/* neighbors.c */
void tg_check_other_tasks(struct tg_exam *exam);
void tg_check_irq_affinity(struct tg_exam *exam);
void tg_check_managed_irqs(struct tg_exam *exam);
void tg_check_irqbalance(struct tg_exam *exam);

/* settings.c */
void tg_check_value(struct tg_exam *exam);
void tg_check_watchdog(struct tg_exam *exam);
void tg_check_tsc_watchdog(struct tg_exam *exam);
void tg_check_mce_poll(struct tg_exam *exam);
void tg_check_fair_server(struct tg_exam *exam);
void tg_check_rt_throttling(struct tg_exam *exam);
void tg_check_vmstat(struct tg_exam *exam);
void tg_check_swap(struct tg_exam *exam);
void tg_check_aslr(struct tg_exam *exam);
void tg_check_tracing(struct tg_exam *exam);

/* hardware.c */
void tg_check_turbo(struct tg_exam *exam);
void tg_check_smt(struct tg_exam *exam);
void tg_check_idle_states(struct tg_exam *exam);
void tg_check_hypervisor(struct tg_exam *exam);
void tg_check_power(struct tg_exam *exam);
