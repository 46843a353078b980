/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Macro-fusion: which x86-64 processor runs which instruction and the next jump as one. */
#pragma once

#include "model/profile.h"

struct tg_fusion {
	const char *name;
	/* For each operation, a bit for each condition that it fuses with. */
	uint16_t conditions[TG_OPERATIONS];
	/* An instruction that has all the traits of any one of these never fuses. */
	uint16_t obstacles[3];
};

/* NULL for a processor that fuses nothing, or whose rules are not known. */
const struct tg_fusion *tg_fusion_find(const struct tg_processor *processor);

/* Accepts NULL rules. */
bool tg_fuses(const struct tg_fusion *rules, const struct tg_instruction *first,
	      const struct tg_instruction *second);
