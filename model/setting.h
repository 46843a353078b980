/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The settings of a machine that bear on a quiet CPU. One row serves the check of `doctor`, the
 * cure in a report and the step of `tune`, so that the three cannot disagree.
 */
#pragma once

#include "core/cpuset.h"

#define TG_CPU_DIR "/sys/devices/system/cpu"
#define TG_WORKQUEUE_MASK "/sys/devices/virtual/workqueue/cpumask"
#define TG_DEFAULT_IRQ_MASK "/proc/irq/default_smp_affinity"

/* How `tune` changes it. */
enum tg_method {
	TG_BY_HAND, /* it does not: that could not be undone exactly, or lessens no noise */
	TG_BY_FILE,
	TG_BY_TASKS,
	TG_BY_IRQS,
	TG_BY_REBOOT,
};

/* A path that holds {cpu} stands for one file for each CPU. */
struct tg_setting {
	const char *id;
	enum tg_method method;
	/* The write waits for a kworker on each CPU, so it hangs while one is starved. */
	bool waits;

	/* The check, where it compares a file with good values. */
	const char *path, *label;
	const char *good; /* patterns for tg_matches() */
	const char *harm; /* what any other value does */

	/* The cure in words, in which {cpus} is a list of CPUs and {boot} a boot parameter. */
	const char *change;
	/* What to write: a word, or the housekeeping CPUs as "{others}" or as "{mask}". */
	const char *value;
	const char *switch_path; /* where, if not to path */
	const char *command; /* where the cure is no write */
	const char *boot; /* a boot parameter with the same effect */
	const char *after; /* the id of a setting that has to be changed first */
	/* What it can break. `tune` then wants --risky. */
	const char *risk;
};

/* In the order of the harm that a bad value usually does. */
extern const struct tg_setting tg_settings[];
extern const size_t tg_setting_count;

/* NULL for an unknown id, and for NULL. */
const struct tg_setting *tg_setting_find(const char *id);

static inline const char *tg_setting_switch(const struct tg_setting *setting)
{
	return setting->switch_path ? setting->switch_path : setting->path;
}
