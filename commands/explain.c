// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/explain.h"

#include <string.h>

#include "commands/messages.h"
#include "commands/writable.h"
#include "parsers/mail/encoding.h"
#include "parsers/mail/mail.h"
#include "parsers/mail/margin.h"
#include "reports/pages/explain.h"

#define MAX_MIB 16

static struct tg_error *load(const struct tg_file *file, char **ret)
{
	if (file->size > (uint64_t)MAX_MIB << 20)
		return tg_error(TG_ERR_LIMIT,
				"the text has more than %d MiB; give a trace to tracegap report",
				MAX_MIB);
	*ret = tg_alloc(file->size + 1, 1);
	return tg_file_read(file, 0, *ret, file->size);
}

static struct tg_error *read_part(void *glossary, struct tg_file **part)
{
	TG_AUTO(tg_file) *recoded = NULL;
	TG_FREE char *raw = NULL;

	TG_TRY(tg_recode(*part, &recoded));

	const struct tg_file *file = recoded ? recoded : *part;

	TG_TRY(load(file, &raw));

	TG_FREE char *room = tg_alloc(file->size + 1, 1);
	struct tg_slice text = tg_restore_characters((struct tg_slice){ raw, file->size }, room);

	if (!tg_glossary_add_text(glossary, text.text, text.length))
		tg_warn("the text has too many different names, so its end was not read");
	return NULL;
}

static struct tg_error *read_text(struct tg_glossary *glossary)
{
	TG_AUTO(tg_file) *file = NULL;
	TG_FREE char *raw = NULL;

	TG_TRY(tg_file_open("-", &file));
	TG_TRY(load(file, &raw));
	if (tg_is_mail((struct tg_slice){ raw, file->size }))
		return tg_mail_read(file, read_part, glossary);
	if (tg_is_quoted_printable((struct tg_slice){ raw, file->size }))
		return tg_quoted_printable_read(file, read_part, glossary);
	return read_part(glossary, &file);
}

struct tg_error *tg_explain_command(const struct tg_explain_options *options, bool *knows_any)
{
	__attribute__((cleanup(tg_glossary_deinit))) struct tg_glossary glossary = {};
	struct tg_output output = options->output;

	if (options->lists) {
		TG_FREE char *names = tg_known_names();

		*knows_any = true;
		return tg_replace_file(output.path, names, strlen(names));
	}
	if (!options->names)
		TG_TRY(read_text(&glossary));
	for (char *const *name = options->names; name && *name; name++) {
		if (strcmp(*name, "-") == 0)
			TG_TRY(read_text(&glossary));
		else
			tg_glossary_add_name(&glossary, *name);
	}
	*knows_any = glossary.entry_count > 0;

	TG_AUTO(tg_doc) *doc = tg_explain_build(&glossary, output.verbose);

	/* Each name was asked for, so none gives way to keep to one screen. */
	output.verbose = true;
	return tg_output_write(&output, &doc, 1);
}
