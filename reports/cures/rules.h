/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The table behind reports/cures/cure.h and docs/cures.md. */
#pragma once

#include "model/audit.h"
#include "model/boot.h"
#include "model/delay.h"
#include "model/setting.h"

#define TG_KIND_BIT(kind) (1U << TG_KIND_##kind)
#define TG_WHY_BIT(why) (1U << TG_WHY_##why)
#define TG_WAIT_BIT(type) (1U << TG_WAIT_##type)

/* What can be known of a cause's surroundings. A rule or remedy needs all that it names. */
enum tg_circumstance {
	TG_IF_TICKLESS = 1 << 0, /* the CPU is in nohz_full */
	TG_IF_TICKING = 1 << 1, /* it is known not to be */
	TG_IF_BOOT_CPU = 1 << 2,
	TG_IF_SHARED = 1 << 3, /* of the tick: another task ran on the CPU */
	TG_IF_KIN = 1 << 4, /* the task is the program's own */
	TG_IF_UNPINNED = 1 << 5, /* the target ran on several CPUs */
	TG_IF_ONLY_FUNCTIONS = 1 << 6, /* no event names an interrupt's handler */
	TG_IF_WARNED = 1 << 7, /* doctor found fault with the rule's setting */
	TG_IF_MOVABLE = 1 << 8, /* the task is another's, and not bound to its CPU */
	TG_IF_EXITED = 1 << 9, /* each task of that name has, within the trace */
	/* Of a wait, and of the task that ended it. */
	TG_IF_INVERSION = 1 << 10,
	TG_IF_HELD = 1 << 11,
	TG_IF_WAKER_SLEPT = 1 << 12,
	TG_IF_WAKER_PREEMPTED = 1 << 13,
};

/*
 * One thing to try. Its text and command may hold:
 *   {cpu}     the target's CPU          {boot}   .boot, merged with the recorded boot line
 *   {others}  the housekeeping CPUs     {pid}    each task that the cause was
 *   {mask}    the same, as a mask       {irq}    the interrupt's folder in /proc/irq
 *                                       {quota}  the cpu.max that limits the target
 * A command for which the trace lacks one of these is left out.
 */
struct tg_remedy {
	const char *text, *command, *risk;
	/* It is the change of the rule's setting, which also gives the words if there are none. */
	bool changes_setting;
	unsigned int circumstances;
	/* It is in force if the boot line gives this parameter, or this check of doctor's passed.
	 */
	const char *boot, *check;
	bool with_nohz_full; /* it is in force on any tickless CPU */
	/* What to say then, if not that its boot parameter is already set. */
	const char *already;
	int since; /* the first kernel that has it */
	bool x86;
};

#define TG_MOVE_TASK                             \
	.command = "taskset -pc {others} {pid}", \
	.risk = "once that task has exited, its pid may be another's"

#define TG_TICK_NAMES                                                   \
	"tick_sched_timer|tick_nohz_handler|tick_nohz_highres_handler|" \
	"tick_nohz_lowres_handler|tick_handle_periodic|scheduler_tick|sched_tick"

/* Kernel threads that are bound to a CPU are named for it. */
#define TG_PER_CPU_NAMES "[a-z]*/[0-9]|[a-z]*/[0-9][0-9]|[a-z]*/[0-9][0-9][0-9]"

#define TG_REMEDIES 4

static inline bool tg_is_remedy(const struct tg_remedy *remedy)
{
	return remedy->text || remedy->changes_setting;
}

/* Patterns are for tg_matches(). NULL, or a mask of 0, matches everything. */
struct tg_cure_rule {
	const char *id, *title;
	/* A rule with no kind matches no cause. */
	unsigned int kinds, whys, waits, circumstances;
	const char *names;
	/* Of the most frequent sender: its name, what it was in, or a function on its stack. */
	const char *senders;
	/* The most frequent reason that the tick could not stop. */
	const char *dependency;
	/* Other names that `explain` takes to this rule. No cause is matched by them. */
	const char *related;
	const char *explanation;
	const char *sent_by; /* completes "It comes from" */
	const char *setting; /* the id of the row of model/setting.h that bears on it */
	/* Best first. There are none where the cause is only an effect, or cannot be told. */
	struct tg_remedy remedies[TG_REMEDIES];
	const char *cost;
};

/* The remedy, with what it takes from the rule's setting filled in. */
struct tg_remedy tg_rule_remedy(const struct tg_cure_rule *rule, size_t index);

struct tg_cure_group {
	const char *title;
	const struct tg_cure_rule *rules;
	size_t rule_count;
};

#define TG_CURE_GROUP(name, title, rules) \
	const struct tg_cure_group name = { title, rules, ARRAY_SIZE(rules) }

extern const struct tg_cure_group tg_tick_cures, tg_scheduler_cures, tg_memory_cures,
	tg_system_cures, tg_program_cures, tg_delay_cures, tg_guest_cures, tg_general_cures,
	tg_hardware_cures;

/* Ends in NULL. The first rule that matches wins. */
extern const struct tg_cure_group *const tg_cure_groups[];
