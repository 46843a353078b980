// SPDX-License-Identifier: GPL-2.0-or-later
/* A cure in a document. Its risk goes wherever it goes. */
#include "model/shell.h"
#include "reports/cures/cure.h"

void tg_cure_add_notes(struct tg_doc *doc, const struct tg_cure *cure)
{
	if (!cure->text)
		return;
	tg_doc_note(doc, "cure: %s%s", cure->text, cure->command ? ":" : "");
	tg_doc_commands(doc, cure->command, cure->risk);
}

void tg_cure_add_blocks(struct tg_doc *doc, const struct tg_cure *cure)
{
	if (!cure->text)
		return;
	tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Cure: %s%s", cure->text, cure->command ? ":" : ".");
	tg_doc_commands(doc, cure->command, cure->risk);
}

json_t *tg_cure_json(const struct tg_cure *cure)
{
	if (!cure->text)
		return json_null();

	TG_FREE char *text = tg_shell_inline(cure->text, cure->command);

	return TG_JSON_OBJECT({ "id", json_string(cure->id) }, { "text", tg_json_text(text) },
			      { "command", tg_json_text(cure->command) },
			      { "risk", tg_json_text(cure->risk) },
			      { "title", json_string(cure->title) },
			      { "explanation", json_string(cure->explanation) },
			      { "cost", json_string(cure->cost ? cure->cost : "") });
}
