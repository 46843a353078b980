// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/coin.h"

#include <stdlib.h>

#include "capture/host/signals.h"

struct tg_coin tg_coin_new(void)
{
	/* The clock's last digits are as good as random here, and the first toss spreads them. */
	int64_t seed = tg_now() & ((INT64_C(1) << 48) - 1);

	return (struct tg_coin){
		seed, { (uint16_t)seed, (uint16_t)(seed >> 16), (uint16_t)(seed >> 32) }
	};
}

bool tg_coin_toss(struct tg_coin *coin)
{
	return erand48(coin->state) < 0.5;
}
