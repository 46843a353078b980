// SPDX-License-Identifier: GPL-2.0-or-later
/* Plain text that a mailing list takes as it is. */
#include <string.h>

#include "core/escape.h"
#include "reports/render/render.h"

enum {
	WIDTH = 72,
	SCREEN_LINES = 40,
	INDENT = 2,
	GUTTER = 2,
	MIN_ROOM = 28,
	MIN_CELL = 22,
	BAR_WIDTH = 40
};

struct page {
	FILE *out; /* NULL only counts lines */
	struct tg_standing lowest; /* to show */
	struct tg_style style;
	int lines, column;
};

static const char *const tone_colors[] = {
	[TG_TONE_NEUTRAL] = "1",
	[TG_TONE_GOOD] = "1;32",
	[TG_TONE_DOUBT] = "1;33",
	[TG_TONE_BAD] = "1;31",
};

static void end_line(struct page *page)
{
	if (page->out)
		fputc('\n', page->out);
	page->lines++;
	page->column = 0;
}

static void put_at(struct page *page, int column, const char *text, int length)
{
	int padding = column > page->column ? column - page->column : 0;

	if (!length)
		return;
	if (page->out)
		fprintf(page->out, "%*s%.*s", padding, "", length, text);
	page->column += padding + length;
}

static void set_color(struct page *page, const char *color)
{
	if (page->out && page->style.color)
		fprintf(page->out, "\033[%sm", color);
}

/* Whether text starts with a unit, which stays on the line of its number. */
static bool is_unit(const char *text)
{
	static const char *const units[] = { "ns", "us", "ms", "s", "%" };
	size_t length = strcspn(text, " .,;:)");

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (length == strlen(units[i]) && strncmp(text, units[i], length) == 0)
			return true;
	return false;
}

/* Whether a break here would split a command between backticks that fits on the next line. */
static bool splits_command(const char *text, int length, int room)
{
	const char *open = memrchr(text, '`', (size_t)length), *close = strchr(text + length, '`');

	return open && open > text && open[-1] == ' ' && close && close - open < room - 2 * INDENT;
}

/* How much of text goes on a line with this much room. Only a word that is longer gets cut. */
static int fitting_length(const char *text, int room)
{
	int length = (int)strnlen(text, (size_t)room + 1);

	if (length <= room)
		return length;
	for (length = room; length > 0; length--)
		if (text[length] == ' ' && !is_unit(text + length + 1) &&
		    !splits_command(text, length, room))
			return length;
	return room;
}

static void put_wrapped(struct page *page, int column, int hanging, const char *raw)
{
	TG_FREE char *escaped = tg_escape_ascii(raw);
	const char *text = escaped;

	do {
		int word = (int)strcspn(text, " ");

		/* A long setting or path is of use only whole, so it may start further left. */
		if (!page->column && word <= WIDTH && column + word > WIDTH)
			column = WIDTH - word;

		int length = fitting_length(text, WIDTH - column);

		put_at(page, column, text, length);
		end_line(page);
		text += length;
		text += strspn(text, " ");
		column = hanging;
	} while (*text);
}

/* Where a shell line can be continued: between words, else anywhere outside quotes. */
static int command_break(const char *text, int room)
{
	int space = 0, unquoted = 0;
	bool quoted = false;

	for (int i = 0; text[i]; i++) {
		if (i > room && (space || unquoted))
			return space ? space : unquoted;
		if (!quoted && i && text[i - 1] != '$')
			*(text[i - 1] == ' ' ? &space : &unquoted) = i;
		if (text[i] == '\'')
			quoted = !quoted;
		else if (text[i] == '\\' && !quoted && text[i + 1])
			i++;
	}
	return (int)strlen(text);
}

static void put_command(struct page *page, const char *raw)
{
	TG_FREE char *escaped = tg_escape_ascii(raw);
	const char *text = escaped;

	for (int column = INDENT; *text;) {
		int length = command_break(text, WIDTH - column - 1);

		put_at(page, column, text, length);
		text += length;
		if (*text)
			put_at(page, 0, "\\", 1);
		end_line(page);
		/* An indent would split a word that goes on. */
		column = text[-1] == ' ' ? 2 * INDENT : 0;
	}
}

/* A long command gives up its indent, and then passes the margin. */
static void put_whole(struct page *page, int column, const char *raw)
{
	TG_FREE char *text = tg_escape_ascii(raw);
	int length = (int)strlen(text);

	if (column + length > WIDTH)
		column = length <= WIDTH - INDENT || length > WIDTH ? INDENT : 0;
	put_at(page, column, text, length);
	end_line(page);
}

static void put_note(struct page *page, const struct tg_note *note)
{
	if (note->is_command)
		put_whole(page, 4 * INDENT, note->text);
	else
		put_wrapped(page, 3 * INDENT, 4 * INDENT, note->text);
}

static int width_of(const char *raw)
{
	TG_FREE char *text = tg_escape_ascii(raw ? raw : "");

	return (int)strnlen(text, WIDTH);
}

static bool shows(const struct page *page, struct tg_standing standing)
{
	return standing.rank < page->lowest.rank ||
	       (standing.rank == page->lowest.rank && standing.serial <= page->lowest.serial);
}

static size_t shown_rows(const struct page *page, const struct tg_block *block)
{
	size_t count = 0;

	for (size_t i = 0; i < block->row_count; i++)
		count += shows(page, block->rows[i].standing);
	return count;
}

static int column_width(const struct page *page, const struct tg_block *block, size_t column)
{
	int width = block->columns ? width_of(block->columns[column].title) : 0;

	for (size_t i = 0; i < block->row_count; i++) {
		const struct tg_row *row = &block->rows[i];

		if (shows(page, row->standing) && column < row->cell_count &&
		    width_of(row->cells[column].text) > width)
			width = width_of(row->cells[column].text);
	}
	return width;
}

/* starts[i] is where column i begins. A cell that overflows pushes the rest to a new line. */
static void put_cell(struct page *page, const struct tg_block *table, const int *starts,
		     size_t column, const char *raw)
{
	TG_FREE char *text = tg_escape_ascii(raw ? raw : "");
	int length = (int)strlen(text);
	int start = starts[column];

	if (table->columns[column].numeric && starts[column + 1] - GUTTER - length > start)
		start = starts[column + 1] - GUTTER - length;
	if (start > WIDTH - MIN_CELL && start + length > WIDTH)
		start = 2 * INDENT;
	if (length && page->column >= start)
		end_line(page);
	if (start + length > WIDTH)
		put_wrapped(page, start, start, text);
	else
		put_at(page, start, text, length);
}

static void finish_row(struct page *page)
{
	if (page->column)
		end_line(page);
}

static void put_table(struct page *page, const struct tg_block *table)
{
	TG_FREE int *starts = tg_alloc(table->column_count + 1, sizeof(*starts));
	bool has_header = false;

	starts[0] = INDENT;
	for (size_t i = 0; i < table->column_count; i++) {
		starts[i + 1] = starts[i] + column_width(page, table, i) + GUTTER;
		has_header |= table->columns[i].title != NULL;
	}
	for (size_t i = 0; has_header && i < table->column_count; i++)
		put_cell(page, table, starts, i, table->columns[i].title);
	finish_row(page);

	for (size_t i = 0; i < table->row_count; i++) {
		const struct tg_row *row = &table->rows[i];

		if (!shows(page, row->standing))
			continue;
		for (size_t j = 0; j < row->cell_count; j++)
			put_cell(page, table, starts, j, row->cells[j].text);
		finish_row(page);
		for (size_t j = 0; j < row->note_count; j++)
			if (shows(page, row->notes[j].standing))
				put_note(page, &row->notes[j]);
	}
	if (table->total > shown_rows(page, table)) {
		size_t rest = table->total - shown_rows(page, table);
		TG_FREE char *more = tg_format(
			"and %zu more %s%s%s", rest, table->noun, tg_plural((int64_t)rest),
			table->row_count > shown_rows(page, table) ? ", which -v lists" : "");

		put_wrapped(page, INDENT, INDENT, more);
	}
}

static void put_facts(struct page *page, const struct tg_block *facts)
{
	int start = column_width(page, facts, 0) + (int)strlen(": ");

	if (start > WIDTH - MIN_ROOM)
		start = WIDTH - MIN_ROOM;
	for (size_t i = 0; i < facts->row_count; i++) {
		const struct tg_row *row = &facts->rows[i];
		TG_FREE char *label = tg_escape_ascii(row->cells[0].text);

		if (!shows(page, row->standing))
			continue;
		put_at(page, 0, label, fitting_length(label, start - (int)strlen(": ")));
		put_at(page, 0, ":", 1);
		put_wrapped(page, start, start, row->cells[1].text);
	}
}

/* A folded trace line is no use to a reader or a parser, so it is whole or cut. */
static void put_quote(struct page *page, const struct tg_block *quote)
{
	for (size_t i = 0; i < quote->row_count; i++) {
		TG_FREE char *text = tg_escape_ascii(quote->rows[i].cells[0].text);
		int length = (int)strlen(text);

		if (!shows(page, quote->rows[i].standing))
			continue;
		if (!page->style.verbose && INDENT + length > WIDTH) {
			length = WIDTH - INDENT;
			memset(text + length - strlen("..."), '.', strlen("..."));
		}
		put_at(page, INDENT, text, length);
		end_line(page);
	}
}

static void put_histogram(struct page *page, const struct tg_block *histogram)
{
	static const char bar[BAR_WIDTH + 1] = "########################################";
	static const struct tg_column columns[] = { { .numeric = true }, { .numeric = true } };
	const struct tg_block layout = { .columns = columns };
	int starts[3] = { INDENT };
	double tallest = 1;

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		starts[i + 1] = starts[i] + column_width(page, histogram, i) + GUTTER;
	for (size_t i = 0; i < histogram->row_count; i++)
		if (histogram->rows[i].cells[1].value > tallest)
			tallest = histogram->rows[i].cells[1].value;

	int room = WIDTH - starts[2] < BAR_WIDTH ? WIDTH - starts[2] : BAR_WIDTH;

	for (size_t i = 0; i < histogram->row_count; i++) {
		const struct tg_cell *cells = histogram->rows[i].cells;

		if (!shows(page, histogram->rows[i].standing))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(columns); j++)
			put_cell(page, &layout, starts, j, cells[j].text);
		/* A rare outlier is the point of the picture, so any count shows. */
		if (cells[1].value > 0 && room > 0)
			put_at(page, starts[2], bar,
			       1 + (int)(cells[1].value / tallest * (room - 1)));
		finish_row(page);
	}
}

static void put_block(struct page *page, const struct tg_block *block)
{
	bool stands_out = block->type == TG_BLOCK_VERDICT || block->type == TG_BLOCK_HEADING;

	if (block->type == TG_BLOCK_COMMAND) {
		if (block->stays_whole)
			put_whole(page, INDENT, block->text);
		else
			put_command(page, block->text);
		return;
	}
	if (block->type == TG_BLOCK_RISK) {
		put_wrapped(page, 0, INDENT, block->text);
		return;
	}
	if (stands_out)
		set_color(page, tone_colors[block->tone]);
	if (block->text)
		put_wrapped(page, 0, 0, block->text);
	if (stands_out)
		set_color(page, "0");

	if (block->type == TG_BLOCK_TABLE)
		put_table(page, block);
	else if (block->type == TG_BLOCK_FACTS)
		put_facts(page, block);
	else if (block->type == TG_BLOCK_QUOTE)
		put_quote(page, block);
	else if (block->type == TG_BLOCK_HISTOGRAM)
		put_histogram(page, block);
}

static void put_doc(struct page *page, const struct tg_doc *doc)
{
	const struct tg_block *previous = NULL;

	for (size_t i = 0; i < doc->block_count; i++) {
		const struct tg_block *block = &doc->blocks[i];

		if (!shows(page, block->standing) || block->type == TG_BLOCK_FOLD ||
		    (block->row_count && !shown_rows(page, block)))
			continue;
		if (previous && previous->type != TG_BLOCK_HEADING &&
		    block->type != TG_BLOCK_COMMAND && block->type != TG_BLOCK_RISK &&
		    (block->type != TG_BLOCK_HISTOGRAM || previous->type != TG_BLOCK_PARAGRAPH))
			end_line(page);
		put_block(page, block);
		previous = block;
	}
}

static bool fits(const struct tg_doc *doc, struct tg_standing lowest)
{
	struct page page = { .lowest = lowest };

	put_doc(&page, doc);
	return page.lines <= SCREEN_LINES;
}

/* The lowest standing that still fits on one screen. */
static struct tg_standing find_cut(const struct tg_doc *doc)
{
	struct tg_standing cut = { TG_RANK_SPARE, doc->serial };

	if (fits(doc, cut))
		return cut;
	while (cut.rank > TG_RANK_HIGH && !fits(doc, (struct tg_standing){ cut.rank, 0 }))
		cut.rank--;
	for (int too_many = doc->serial + 1, fitting = cut.serial = 0; fitting + 1 < too_many;) {
		int middle = (fitting + too_many) / 2;

		if (fits(doc, (struct tg_standing){ cut.rank, middle }))
			cut.serial = fitting = middle;
		else
			too_many = middle;
	}
	return cut;
}

void tg_render_text(const struct tg_doc *doc, struct tg_style style, FILE *out)
{
	struct tg_standing all = { TG_RANK_VERBOSE, doc->serial };
	struct page page = { out, style.verbose ? all : find_cut(doc), style };

	put_doc(&page, doc);
}
