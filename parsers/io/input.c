// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/io/input.h"

void tg_input_warn(struct tg_input *input, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*tg_append(input->warnings, input->warning_count) = tg_vformat(format, args);
	va_end(args);
}

void tg_input_clear_warnings(struct tg_input *input)
{
	while (input->warning_count)
		free(input->warnings[--input->warning_count]);
	free(tg_take(input->warnings));
}
