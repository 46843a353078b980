#include "reports/render/render.h"

/* Escaping all but ASCII keeps a task's name from driving a terminal. */
#define FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12))

static void write_long_list(const struct tg_long_list *list, FILE *out)
{
	fprintf(out, ",\"%s\":[", list->key);
	for (size_t i = 0; i < list->count; i++) {
		json_auto_t *item = list->item(list, i);

		if (i)
			fputc(',', out);
		json_dumpf(item, out, FLAGS);
	}
	fputc(']', out);
}

void tg_render_json(const struct tg_doc *doc, struct tg_style style, FILE *out)
{
	fputc('{', out);
	json_dumpf(doc->data, out, FLAGS | JSON_EMBED);
	for (size_t i = 0; i < doc->long_list_count; i++)
		write_long_list(&doc->long_lists[i], out);
	fputs("}\n", out);
}
