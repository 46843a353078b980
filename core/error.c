// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/error.h"

#include <errno.h>
#include <string.h>

static struct tg_error *adopt(enum tg_error_code code, char *message, int errnum)
{
	struct tg_error *error = tg_alloc(1, sizeof(*error));

	error->code = code;
	error->message = message;
	error->errnum = errnum;
	return error;
}

struct tg_error *tg_error(enum tg_error_code code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = tg_vformat(format, args);
	va_end(args);
	return adopt(code, message, 0);
}

struct tg_error *tg_error_errno(const char *format, ...)
{
	int errnum = errno;
	va_list args;

	va_start(args, format);
	char *message = tg_vformat(format, args);
	va_end(args);
	tg_concat(&message, ": %s", strerror(errnum));
	return adopt(TG_ERR_SYSTEM, message, errnum);
}

struct tg_error *tg_error_at(struct tg_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = tg_vformat(format, args);
	va_end(args);
	tg_concat(&message, ": %s", error->message);
	free(error->message);
	error->message = message;
	return error;
}

void tg_error_destroy(struct tg_error *error)
{
	if (error)
		free(error->message);
	free(error);
}
