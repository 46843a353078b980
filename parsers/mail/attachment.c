// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/attachment.h"

#include <sys/param.h>

#include "parsers/mail/mail.h"

#define MAX_HEADERS (128 << 10)

struct search {
	tg_detector *detect;
	struct tg_file *found;
};

static struct tg_error *look_at_part(void *context, struct tg_file **part)
{
	struct search *search = context;
	char start[16];

	TG_TRY(tg_file_decompress(part));

	size_t size = (size_t)MIN((*part)->size, sizeof(start));

	TG_TRY(tg_file_read(*part, 0, start, size));
	if (!search->detect(start, size))
		return NULL;
	if (search->found)
		return tg_error(TG_ERR_BAD_INPUT,
				"several binary traces are attached: save one, and give that file");
	search->found = tg_take(*part);
	return NULL;
}

struct tg_error *tg_detach(struct tg_file **file, tg_detector *detect)
{
	size_t size = (size_t)MIN((*file)->size, MAX_HEADERS);
	TG_FREE char *head = tg_realloc(NULL, size, 1);
	struct search search = { detect };

	TG_TRY(tg_file_read(*file, 0, head, size));
	if (!tg_is_mail((struct tg_slice){ head, size }))
		return NULL;

	struct tg_error *error = tg_mail_read(*file, look_at_part, &search);

	if (search.found) {
		tg_concat(&search.found->warning,
			  "%sThe attached trace was read, and not the mail's text.",
			  search.found->warning ? " " : "");
		tg_file_destroy(*file);
		*file = search.found;
	}
	return error;
}
