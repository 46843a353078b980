/* The table behind reports/cures/cure.h and docs/cures.md. */
#pragma once

#include "model/audit.h"
#include "model/boot.h"
#include "model/cause.h"

#define TG_KIND_BIT(kind) (1U << TG_KIND_##kind)

/* What can be known of a cause's surroundings. A rule needs all that it names. */
enum tg_circumstance {
	TG_IF_TICKLESS = 1 << 0, /* the CPU is in nohz_full */
	TG_IF_BOOT_CPU = 1 << 1,
	TG_IF_REAL_TIME = 1 << 2, /* the target */
	TG_IF_OUTRANKED = 1 << 3, /* by a task of normal priority */
	TG_IF_FAIR_SERVER = 1 << 4, /* the kernel is known to have one */
	TG_IF_NO_FAIR_SERVER = 1 << 5, /* it is known to have none */
	TG_IF_SHARED = 1 << 6, /* another task ran on the CPU */
	TG_IF_KIN = 1 << 7, /* the task is the program's own, or has the target's name */
	TG_IF_TICKING = 1 << 8, /* the CPU is known not to be in nohz_full */
	TG_IF_DEADLINE = 1 << 9, /* the target */
	TG_IF_ONLY_FUNCTIONS = 1 << 10, /* no event names an interrupt's handler */
};

/*
 * One thing to try. Its text may hold:
 *   {cpu}    the target's CPU           {others}  the housekeeping CPUs, as a list
 *   {boot}   .boot, merged with the     {mask}    the same, as a mask
 *            recorded boot line         {glob}, {regex}  patterns for the cause's name
 */
struct tg_remedy {
	const char *text;
	/* It is in force if the boot line gives this parameter, or this check of doctor's passed.
	 */
	const char *boot, *check;
	bool with_nohz_full; /* it is in force on any tickless CPU */
	/* What to say then, if not that its boot parameter is already set. */
	const char *already;
	int since; /* the first kernel that has it */
	bool x86;
};

#define TG_REMEDIES 3

/* Patterns are for tg_matches(). NULL matches everything. */
struct tg_cure_rule {
	const char *id, *title;
	unsigned int kinds, circumstances;
	const char *names;
	/* Of the most frequent sender: its name, what it was in, or a function on its stack. */
	const char *senders;
	/* The most frequent reason that the tick could not stop. */
	const char *dependency;
	const char *explanation;
	/* Best first. The last one needs no setting and suits every kernel. */
	struct tg_remedy remedies[TG_REMEDIES];
	const char *cost;
};

struct tg_cure_group {
	const char *title;
	const struct tg_cure_rule *rules;
	size_t rule_count;
};

#define TG_CURE_GROUP(name, title, rules) \
	const struct tg_cure_group name = { title, rules, ARRAY_SIZE(rules) }

extern const struct tg_cure_group tg_tick_cures, tg_scheduler_cures, tg_memory_cures,
	tg_system_cures, tg_program_cures, tg_general_cures;

/* Ends in NULL. The first rule that matches wins. */
extern const struct tg_cure_group *const tg_cure_groups[];
