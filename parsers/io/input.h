/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every reader does to tell of damage. */
#pragma once

#include "model/source.h"

/* Adds a sentence to the warnings. */
void tg_input_warn(struct tg_input *input, const char *format, ...) TG_PRINTF(2, 3);
void tg_input_clear_warnings(struct tg_input *input);

/* count may be TG_UNKNOWN. */
static inline struct tg_event tg_loss_event(int16_t cpu, int64_t count)
{
	return (struct tg_event){ .time = TG_UNKNOWN,
				  .pid = TG_NO_PID,
				  .cpu = cpu,
				  .type = TG_EVENT_LOST,
				  .lost = count };
}
