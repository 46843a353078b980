// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/render/document.h"

#include <inttypes.h>
#include <string.h>

#include "core/escape.h"
#include "core/time.h"

#define SCHEMA 1

/* The text that a function's own format and arguments make. */
#define FORMATTED(format)                                                \
	({                                                               \
		va_list args;                                            \
		va_start(args, format);                                  \
		char *text = (format) ? tg_vformat(format, args) : NULL; \
		va_end(args);                                            \
		text;                                                    \
	})

struct tg_doc *tg_doc_create(const char *title_format, ...)
{
	struct tg_doc *doc = tg_alloc(1, sizeof(*doc));

	doc->title = FORMATTED(title_format);
	doc->data = json_pack("{s:i}", "schema", SCHEMA);
	return doc;
}

static void release_row(struct tg_row *row)
{
	for (size_t i = 0; i < row->cell_count; i++)
		free(row->cells[i].text);
	for (size_t i = 0; i < row->note_count; i++)
		free(row->notes[i].text);
	free(row->cause);
	free(row->cells);
	free(row->notes);
}

void tg_doc_destroy(struct tg_doc *doc)
{
	for (size_t i = 0; i < doc->block_count; i++) {
		struct tg_block *block = &doc->blocks[i];

		for (size_t j = 0; j < block->row_count; j++)
			release_row(&block->rows[j]);
		free(block->rows);
		free(block->text);
	}
	json_decref(doc->data);
	free(doc->long_lists);
	free(doc->blocks);
	free(doc->title);
	free(doc);
}

static struct tg_standing next_standing(struct tg_doc *doc)
{
	return (struct tg_standing){ doc->rank, ++doc->serial };
}

static struct tg_block *add_block(struct tg_doc *doc, enum tg_block_type type, char *text)
{
	struct tg_block *block = tg_append(doc->blocks, doc->block_count);

	block->type = type;
	block->standing = next_standing(doc);
	/* A command stands or falls with the sentence that introduces it. */
	if ((type == TG_BLOCK_COMMAND || type == TG_BLOCK_RISK) && doc->block_count > 1 &&
	    block[-1].standing.rank == doc->rank)
		block->standing = block[-1].standing;
	block->text = text;
	return block;
}

static struct tg_block *last_block(struct tg_doc *doc)
{
	return &doc->blocks[doc->block_count - 1];
}

static struct tg_row *last_row(struct tg_doc *doc)
{
	return &last_block(doc)->rows[last_block(doc)->row_count - 1];
}

static void add_cell(struct tg_doc *doc, char *text, double value)
{
	struct tg_row *row = last_row(doc);
	struct tg_cell *cell = tg_append(row->cells, row->cell_count);

	cell->text = text;
	cell->value = value;
}

void tg_doc_verdict(struct tg_doc *doc, enum tg_tone tone, const char *text)
{
	add_block(doc, TG_BLOCK_VERDICT, tg_strdup(text))->tone = tone;
}

void tg_doc_add(struct tg_doc *doc, enum tg_block_type type, const char *format, ...)
{
	add_block(doc, type, FORMATTED(format));
}

void tg_doc_table(struct tg_doc *doc, const char *caption, const struct tg_column *columns,
		  size_t column_count)
{
	struct tg_block *table =
		add_block(doc, TG_BLOCK_TABLE, caption ? tg_strdup(caption) : NULL);

	table->columns = columns;
	table->column_count = column_count;
}

void tg_doc_table_total(struct tg_doc *doc, size_t total, const char *noun)
{
	last_block(doc)->total = total;
	last_block(doc)->noun = noun;
}

void tg_doc_row(struct tg_doc *doc)
{
	struct tg_block *block = last_block(doc);

	*tg_append(block->rows, block->row_count) =
		(struct tg_row){ next_standing(doc), doc->group };
}

void tg_doc_row_cause(struct tg_doc *doc, const char *words)
{
	last_row(doc)->cause = tg_strdup(words);
}

void tg_doc_cell(struct tg_doc *doc, const char *format, ...)
{
	add_cell(doc, FORMATTED(format), 0);
}

void tg_doc_number(struct tg_doc *doc, double value, const char *format, ...)
{
	add_cell(doc, FORMATTED(format), value);
}

void tg_doc_count(struct tg_doc *doc, int64_t count)
{
	if (count == TG_UNKNOWN)
		tg_doc_number(doc, 0, "?");
	else
		tg_doc_number(doc, (double)count, "%" PRId64, count);
}

void tg_doc_duration(struct tg_doc *doc, int64_t ns)
{
	tg_doc_number(doc, ns == TG_UNKNOWN ? 0 : (double)ns, "%s", tg_duration(ns).text);
}

void tg_doc_note(struct tg_doc *doc, const char *format, ...)
{
	struct tg_row *row = last_row(doc);
	struct tg_note *note = tg_append(row->notes, row->note_count);

	note->text = FORMATTED(format);
	note->standing = next_standing(doc);
}

static void add_sequel(struct tg_doc *doc, enum tg_block_type type, char *text)
{
	if (!last_block(doc)->row_count) {
		add_block(doc, type, text)->stays_whole = true;
		return;
	}

	struct tg_row *row = last_row(doc);
	struct tg_note *note = tg_append(row->notes, row->note_count);

	note->text = text;
	note->standing = row->note_count > 1 ? note[-1].standing : row->standing;
	note->is_command = type == TG_BLOCK_COMMAND;
}

void tg_doc_commands(struct tg_doc *doc, const char *lines, const char *risk)
{
	TG_FREE char *copy = lines ? tg_strdup(lines) : NULL;

	for (char *rest = copy; rest;)
		add_sequel(doc, TG_BLOCK_COMMAND, tg_strdup(strsep(&rest, "\n")));
	if (risk)
		add_sequel(doc, TG_BLOCK_RISK, tg_format("risk: %s", risk));
}

void tg_doc_mark_code(struct tg_doc *doc)
{
	if (last_block(doc)->row_count)
		last_row(doc)->notes[last_row(doc)->note_count - 1].has_code = true;
	else
		last_block(doc)->has_code = true;
}

void tg_doc_fact(struct tg_doc *doc, const char *label, const char *format, ...)
{
	if (!doc->block_count || last_block(doc)->type != TG_BLOCK_FACTS)
		add_block(doc, TG_BLOCK_FACTS, NULL);
	if (doc->rank < last_block(doc)->standing.rank)
		last_block(doc)->standing = next_standing(doc);
	tg_doc_row(doc);
	add_cell(doc, tg_strdup(label), 0);
	add_cell(doc, FORMATTED(format), 0);
}

json_t *tg_json_text(const char *text)
{
	if (!text)
		return json_null();

	TG_FREE char *valid = tg_escape_utf8(text);
	return json_string(valid);
}

json_t *tg_json_integer(int64_t value)
{
	return value == TG_UNKNOWN ? json_null() : json_integer(value);
}

json_t *tg_json_object(const struct tg_member *members)
{
	json_t *object = json_object();

	for (; members->key; members++)
		json_object_set_new_nocheck(object, members->key, members->value);
	return object;
}
