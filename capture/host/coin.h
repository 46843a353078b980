/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of a pair of runs goes first: random, so that nothing periodic can pass for a difference.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct tg_coin {
	int64_t seed; /* the 48 bits that erand48() starts from */
	unsigned short state[3];
};

/* Each has another seed. */
struct tg_coin tg_coin_new(void);
bool tg_coin_toss(struct tg_coin *coin);
