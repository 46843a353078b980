/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a command has to say while it works. Whoever runs the command decides where that goes. */
#pragma once

#include "core/memory.h"

struct tg_listener {
	/* May span lines, and may hold text from a trace. */
	void (*message)(const char *text);
	void (*progress)(double share);
};

/* Until this is called, messages go nowhere. */
void tg_listen(const struct tg_listener *listener);

void tg_warn(const char *format, ...) TG_PRINTF(1, 2);

/* How much of a long job is done. A share of 1 ends it. */
void tg_show_progress(double share);
