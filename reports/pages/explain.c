// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/explain.h"

#include <string.h>

#include "core/pattern.h"

static bool is_setting(const struct tg_entry_of_name *entry)
{
	return strcmp(entry->kind, "setting") == 0;
}

static char *describe(const struct tg_entry_of_name *entry)
{
	return is_setting(entry) ? tg_format("With a bad value, %s.", entry->cure.explanation) :
				   tg_strdup(entry->cure.explanation);
}

static bool is_alike(const struct tg_entry_of_name *a, const struct tg_entry_of_name *b)
{
	return a->cure.explanation == b->cure.explanation;
}

/* Names that come to the same cause share one section. */
static void add_section(struct tg_doc *doc, const struct tg_glossary *glossary, size_t first,
			bool with_costs)
{
	const struct tg_entry_of_name *entry = &glossary->entries[first];
	TG_FREE char *names = NULL;
	TG_FREE char *what = describe(entry);

	for (size_t i = 0; i < glossary->entry_count; i++) {
		const struct tg_entry_of_name *other = &glossary->entries[i];

		if (is_alike(entry, other) && i < first)
			return;
		if (is_alike(entry, other))
			tg_concat(&names, "%s%s (%s)", names ? ", " : "", other->name, other->kind);
	}
	tg_doc_add(doc, TG_BLOCK_HEADING, "%s: %s", names, entry->cure.title);
	if (entry->sent_by)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s It comes from %s.", what, entry->sent_by);
	else
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s", what);
	tg_cure_add_blocks(doc, &entry->cure);
	if (!entry->cure.text)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "It has no cure of its own.");
	else if (with_costs && entry->cure.cost)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Cost: %s", entry->cure.cost);
}

static json_t *near_json(const struct tg_unknown_name *unknown)
{
	TG_FREE char *copy = unknown->near ? tg_strdup(unknown->near) : NULL;
	json_t *list = json_array();

	for (char *rest = copy; rest;)
		json_array_append_new(list, json_string(strsep(&rest, " ")));
	return list;
}

static void add_unknown(struct tg_doc *doc, const struct tg_glossary *glossary)
{
	TG_FREE char *others = NULL;

	for (size_t i = 0; i < glossary->unknown_count; i++) {
		const struct tg_unknown_name *unknown = &glossary->unknown[i];

		if (unknown->near)
			tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s is not known. Near it: %s",
				   unknown->name, unknown->near);
		else
			tg_concat(&others, "%s%s", others ? ", " : "", unknown->name);
	}
	if (others)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Not known: %s.", others);
	else if (!glossary->entry_count && !glossary->unknown_count)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "The text has no name that tracegap knows.");
}

static void add_data(json_t *data, const struct tg_glossary *glossary)
{
	json_t *entries = json_array(), *unknown = json_array(), *near = json_array();

	for (size_t i = 0; i < glossary->entry_count; i++) {
		const struct tg_entry_of_name *entry = &glossary->entries[i];
		TG_FREE char *what = describe(entry);

		json_array_append_new(entries,
				      TG_JSON_OBJECT({ "name", tg_json_text(entry->name) },
						     { "kind", json_string(entry->kind) },
						     { "id", json_string(entry->cure.id) },
						     { "title", json_string(entry->cure.title) },
						     { "what", json_string(what) },
						     { "sent_by", tg_json_text(entry->sent_by) },
						     { "cure", tg_cure_json(&entry->cure) }));
	}
	for (size_t i = 0; i < glossary->unknown_count; i++) {
		const struct tg_unknown_name *name = &glossary->unknown[i];

		json_array_append_new(unknown, tg_json_text(name->name));
		if (name->near)
			json_array_append_new(near,
					      TG_JSON_OBJECT({ "name", tg_json_text(name->name) },
							     { "matches", near_json(name) }));
	}
	json_object_set_new(data, "entries", entries);
	json_object_set_new(data, "unknown", unknown);
	json_object_set_new(data, "near", near);
}

struct tg_doc *tg_explain_build(const struct tg_glossary *glossary, bool with_costs)
{
	struct tg_doc *doc = tg_doc_create("tracegap explain");
	bool has_placeholder = false;

	for (size_t i = 0; i < glossary->entry_count; i++) {
		add_section(doc, glossary, i, with_costs);
		has_placeholder |=
			tg_matches("*[ =,/]N|*[ =,/]N[ ,;/]*", glossary->entries[i].cure.text);
	}
	if (has_placeholder)
		tg_doc_add(
			doc, TG_BLOCK_PARAGRAPH,
			"N is the program's CPU. A report or tracegap doctor gives the exact commands.");
	add_unknown(doc, glossary);
	add_data(doc->data, glossary);
	return doc;
}
