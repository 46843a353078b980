// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/messages.h"

static const struct tg_listener *current;

void tg_listen(const struct tg_listener *listener)
{
	current = listener;
}

void tg_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	TG_FREE char *text = tg_vformat(format, args);
	va_end(args);

	if (current)
		current->message(text);
}

void tg_show_progress(double share)
{
	if (current)
		current->progress(share);
}
