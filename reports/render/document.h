/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one document behind every command and format: blocks for people, and
 * data for programs. Builders word it; renderers only lay it out and escape it.
 * All its text is plain, on one line, and may hold any byte from a trace.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/memory.h"

/* How soon a block, row or note gives way where space is short, as in plain text. */
enum tg_rank {
	TG_RANK_ESSENTIAL,
	TG_RANK_HIGH,
	TG_RANK_MEDIUM,
	TG_RANK_LOW,
	TG_RANK_SPARE,
	TG_RANK_PAGE, /* in Markdown and HTML, but in plain text only with -v */
	TG_RANK_VERBOSE, /* only with -v, or folded away */
};

static inline enum tg_rank tg_rank_below(enum tg_rank rank, size_t steps)
{
	return rank + steps <= TG_RANK_SPARE ? (enum tg_rank)(rank + steps) : TG_RANK_VERBOSE;
}

/* Within one rank, what was added later gives way first. */
struct tg_standing {
	enum tg_rank rank;
	int serial;
};

enum tg_tone {
	TG_TONE_NEUTRAL,
	TG_TONE_GOOD,
	TG_TONE_DOUBT,
	TG_TONE_BAD,
};

struct tg_column {
	const char *title; /* NULL in every column gives a table with no header */
	bool numeric; /* aligned right, and sorted by value */
	bool moment; /* its values are places on the timeline */
};

struct tg_cell {
	char *text;
	double value;
};

/* A line under a table's row. */
struct tg_note {
	char *text;
	struct tg_standing standing;
	bool has_code;
	bool is_command; /* a line to paste into a shell */
};

struct tg_row {
	struct tg_standing standing;
	const char *group; /* the title of the rows that it belongs with, or NULL */
	char *cause; /* on the timeline, as tg_cause_words() has it; or NULL */
	struct tg_cell *cells;
	size_t cell_count;
	struct tg_note *notes;
	size_t note_count;
};

enum tg_block_type {
	TG_BLOCK_VERDICT, /* text, tone: the answer */
	TG_BLOCK_PARAGRAPH, /* text */
	TG_BLOCK_COMMAND, /* text: a line to paste into a shell */
	TG_BLOCK_RISK, /* text: what the advice before it can break */
	TG_BLOCK_HEADING, /* text: names the blocks up to the next heading or fold */
	TG_BLOCK_FOLD, /* text: a heading whose blocks a page folds away; plain text omits it */
	TG_BLOCK_TABLE, /* columns, rows; text is its caption, or NULL */
	TG_BLOCK_FACTS, /* rows of a label and a value */
	TG_BLOCK_QUOTE, /* rows of one cell each, verbatim; text is its caption, or NULL */
	TG_BLOCK_HISTOGRAM, /* rows of a label and a count; text is its caption */
};

struct tg_block {
	enum tg_block_type type;
	struct tg_standing standing;
	enum tg_tone tone;
	bool has_code;
	bool stays_whole; /* a command that may not be continued on the next line */
	char *text;
	const struct tg_column *columns;
	size_t column_count;
	struct tg_row *rows;
	size_t row_count;
	/* If set: how many there are of what the rows stand for, so a renderer can say "3 more". */
	size_t total;
	const char *noun;
};

/* A member of the data that is too long to build whole: JSON asks for one item at a time. */
struct tg_long_list {
	const char *key;
	size_t count;
	json_t *(*item)(const struct tg_long_list *list, size_t index);
	const void *context, *detail;
	/* If set: the last member of each item is a long list too, and a NULL item is left out. */
	struct tg_long_list (*inner)(const struct tg_long_list *list, size_t index);
	/* If set: where the items' text is kept, for other documents that have the same list. */
	char **encoded;
};

struct tg_result;
struct tg_timeline;

struct tg_doc {
	char *title;
	struct tg_block *blocks;
	size_t block_count;
	/* The rank of whatever is added next. Builders set it as they go. */
	enum tg_rank rank;
	const char *group; /* likewise for rows; it must outlive the document */
	int serial;
	/* An object that starts with "schema". */
	json_t *data;
	struct tg_long_list *long_lists;
	size_t long_list_count;
	/* Borrowed, and shared by the documents of one trace. Or NULL. */
	const struct tg_timeline *timeline;
	const struct tg_result *result; /* whose lane is this document's */
};

struct tg_doc *tg_doc_create(const char *title_format, ...) TG_PRINTF(1, 2);
void tg_doc_destroy(struct tg_doc *doc);
TG_DEFINE_AUTO(tg_doc)

void tg_doc_verdict(struct tg_doc *doc, enum tg_tone tone, const char *text);

/* Adds a block of any type. A NULL format gives it no text. */
void tg_doc_add(struct tg_doc *doc, enum tg_block_type type, const char *format, ...)
	TG_PRINTF(3, 4);

/* The columns must outlive the document. */
void tg_doc_table(struct tg_doc *doc, const char *caption, const struct tg_column *columns,
		  size_t column_count);
void tg_doc_table_total(struct tg_doc *doc, size_t total, const char *noun);

/* These add to the last block: a row, a cell of that row, a note under that row. */
void tg_doc_row(struct tg_doc *doc);
void tg_doc_row_cause(struct tg_doc *doc, const char *words);
void tg_doc_cell(struct tg_doc *doc, const char *format, ...) TG_PRINTF(2, 3);
void tg_doc_number(struct tg_doc *doc, double value, const char *format, ...) TG_PRINTF(3, 4);
void tg_doc_count(struct tg_doc *doc, int64_t count);
void tg_doc_duration(struct tg_doc *doc, int64_t ns);
void tg_doc_note(struct tg_doc *doc, const char *format, ...) TG_PRINTF(2, 3);

/*
 * Follows the last note, or the last block if that has no rows, with lines for a shell and with
 * what they can break. Either may be NULL. No line is wrapped, and they give way only
 * together with what they follow.
 */
void tg_doc_commands(struct tg_doc *doc, const char *lines, const char *risk);

/*
 * Says that in the text of the last note, or of the last block if that has no rows, backticks
 * enclose code. Elsewhere they are characters like any other, as in a task's name.
 */
void tg_doc_mark_code(struct tg_doc *doc);

/* Adds a row to the last block if that holds facts, and otherwise to a new one. */
void tg_doc_fact(struct tg_doc *doc, const char *label, const char *format, ...) TG_PRINTF(3, 4);

/* Values for the data. NULL and TG_UNKNOWN give null; bytes that are not UTF-8 become \xNN. */
json_t *tg_json_text(const char *text);
json_t *tg_json_integer(int64_t value);

struct tg_member {
	const char *key;
	json_t *value;
};

/* TG_JSON_OBJECT({ "cpu", value }, { "pid", value }) takes the values over. */
#define TG_JSON_OBJECT(...) tg_json_object((const struct tg_member[]){ __VA_ARGS__, {} })
json_t *tg_json_object(const struct tg_member *members);

/* "" or "s". */
static inline const char *tg_plural(int64_t count)
{
	return count == 1 ? "" : "s";
}
