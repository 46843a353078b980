// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/render/render.h"

/* Escaping all but ASCII keeps a task's name from driving a terminal. */
#define FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12))

static void write_items(const struct tg_long_list *list, FILE *out)
{
	for (size_t i = 0; i < list->count; i++) {
		json_auto_t *item = list->item(list, i);

		if (i)
			fputc(',', out);
		json_dumpf(item, out, FLAGS);
	}
}

static void write_nesting_items(const struct tg_long_list *list, FILE *out)
{
	const char *separator = "";

	for (size_t i = 0; i < list->count; i++) {
		json_auto_t *item = list->item(list, i);
		struct tg_long_list inner = list->inner(list, i);

		if (!item)
			continue;
		fprintf(out, "%s{", separator);
		json_dumpf(item, out, FLAGS | JSON_EMBED);
		fprintf(out, ",\"%s\":[", inner.key);
		write_items(&inner, out);
		fputs("]}", out);
		separator = ",";
	}
}

static const char *encoded_items(const struct tg_long_list *list)
{
	size_t size;
	FILE *memory;

	if (*list->encoded)
		return *list->encoded;
	if (!(memory = open_memstream(list->encoded, &size)))
		tg_out_of_memory();
	write_items(list, memory);
	if (fclose(memory))
		tg_out_of_memory();
	return *list->encoded;
}

static void write_long_list(const struct tg_long_list *list, FILE *out)
{
	fprintf(out, ",\"%s\":[", list->key);
	if (list->encoded)
		fputs(encoded_items(list), out);
	else if (list->inner)
		write_nesting_items(list, out);
	else
		write_items(list, out);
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
