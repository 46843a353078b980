// SPDX-License-Identifier: GPL-2.0-or-later
/* GitHub-flavored Markdown, in which nothing from a trace can become markup, a link or a mention.
 */
#include <ctype.h>
#include <string.h>

#include "core/escape.h"
#include "reports/render/render.h"

enum { BAR_WIDTH = 30, MIN_FENCE = 3 };

struct page {
	FILE *out;
	bool verbose, in_fold, in_table;
	char *commands; /* lines that wait for their fence */
};

static size_t longest_backtick_run(const char *text)
{
	size_t longest = 0;

	while ((text = strchr(text, '`'))) {
		size_t run = strspn(text, "`");

		longest = run > longest ? run : longest;
		text += run;
	}
	return longest;
}

static void repeat(const struct page *page, char c, size_t count)
{
	while (count--)
		fputc(c, page->out);
}

static void put_code(const struct page *page, const char *text)
{
	size_t inner = longest_backtick_run(text);
	const char *padding = inner ? " " : "";

	repeat(page, '`', inner + 1);
	fputs(padding, page->out);
	for (; *text; text++)
		fprintf(page->out, "%s%c", *text == '|' && page->in_table ? "\\" : "", *text);
	fputs(padding, page->out);
	repeat(page, '`', inner + 1);
}

/*
 * Trackers find mentions, references, links, emoji and formulas in the rendered text, where a
 * backslash no longer protects it. They leave only code alone.
 */
static bool needs_code(const char *word)
{
	const char *colon = strchr(word, ':');

	return strpbrk(word, "@#$") || strstr(word, "://") || strcasestr(word, "www.") ||
	       strcasestr(word, "GH-") || (colon && strchr(colon + 1, ':'));
}

static void put_word(const struct page *page, const char *word)
{
	if (needs_code(word)) {
		put_code(page, word);
		return;
	}
	for (const char *c = word; *c; c++) {
		bool within_name = *c == '_' && c > word && isalnum((unsigned char)c[-1]);

		if (strchr("\\`*_~[]<>&|", *c) && !within_name)
			fputc('\\', page->out);
		fputc(*c, page->out);
	}
}

static void put_words(const struct page *page, char *text)
{
	while (text) {
		put_word(page, strsep(&text, " "));
		fputs(text ? " " : "", page->out);
	}
}

static void put_text(const struct page *page, const char *raw, bool has_code)
{
	TG_FREE char *text = tg_escape_printable(raw ? raw : "");
	char *rest = text;

	for (bool is_code = false; rest; is_code = !is_code) {
		char *part = strsep(&rest, has_code ? "`" : "");

		if (is_code)
			put_code(page, part);
		else
			put_words(page, part);
	}
}

/* An empty element keeps a leading "- " or "1. " from starting a list. */
static void put_paragraph(const struct page *page, const struct tg_block *block)
{
	const char *text = block->text + strspn(block->text, " ");
	const char *after_number = text + strspn(text, "0123456789");

	if (*after_number && strchr(after_number == text ? "-+=" : ".)", *after_number) &&
	    !isalnum((unsigned char)after_number[1]))
		fputs("<span></span>", page->out);
	put_text(page, text, block->has_code);
	fputs("\n\n", page->out);
}

static bool shows(const struct page *page, struct tg_standing standing)
{
	return standing.rank < TG_RANK_VERBOSE || page->verbose || page->in_fold;
}

static void put_fenced(const struct page *page, const char *language, const char *lines)
{
	size_t inner = longest_backtick_run(lines);
	size_t fence = inner < MIN_FENCE ? MIN_FENCE : inner + 1;

	repeat(page, '`', fence);
	fprintf(page->out, "%s\n%s", language, lines);
	repeat(page, '`', fence);
	fputs("\n\n", page->out);
}

static void add_line(char **lines, const char *raw)
{
	TG_FREE char *text = tg_escape_printable(raw);

	tg_concat(lines, "%s\n", text);
}

static void flush_commands(struct page *page)
{
	TG_FREE char *lines = tg_take(page->commands);

	if (lines)
		put_fenced(page, "sh", lines);
}

/* A cell cannot hold a fence, so a command and the notes that go with it stand below the table. */
static bool goes_below(const struct tg_row *row, const struct tg_note *note)
{
	for (size_t i = 0; i < row->note_count; i++) {
		if (row->notes[i].is_command &&
		    row->notes[i].standing.serial == note->standing.serial)
			return true;
	}
	return false;
}

static void put_notes_below(struct page *page, const struct tg_row *row)
{
	bool is_first = true;

	for (const struct tg_note *note = row->notes; note < row->notes + row->note_count; note++) {
		if (!shows(page, note->standing) || !goes_below(row, note))
			continue;
		if (is_first) {
			fputs("For ", page->out);
			put_text(page, row->cells[row->cell_count - 1].text, false);
			fputs(note->is_command ? ":\n\n" : ", ", page->out);
			is_first = false;
		}
		if (note->is_command) {
			add_line(&page->commands, note->text);
			continue;
		}
		flush_commands(page);
		put_text(page, note->text, note->has_code);
		fputs("\n\n", page->out);
	}
	flush_commands(page);
}

static void put_row(const struct page *page, const struct tg_row *row)
{
	for (size_t i = 0; i < row->cell_count; i++) {
		fputs(i ? " | " : "| ", page->out);
		put_text(page, row->cells[i].text, false);
	}
	for (size_t i = 0; i < row->note_count; i++) {
		if (!shows(page, row->notes[i].standing) || goes_below(row, &row->notes[i]))
			continue;
		fputs("<br>&emsp;", page->out);
		put_text(page, row->notes[i].text, row->notes[i].has_code);
	}
	fputs(" |\n", page->out);
}

static void put_divider(const struct page *page, const struct tg_block *table, const char *title)
{
	repeat(page, '|', table->column_count);
	fprintf(page->out, " **%s** |\n", title);
}

static void put_table(struct page *page, const struct tg_block *table)
{
	const char *group = NULL;
	size_t shown = 0;

	page->in_table = true;
	for (size_t i = 0; i < table->column_count; i++) {
		fputs(i ? " | " : "| ", page->out);
		put_text(page, table->columns[i].title, false);
	}
	fputs(" |\n|", page->out);
	for (size_t i = 0; i < table->column_count; i++)
		fputs(table->columns[i].numeric ? " ---: |" : " :--- |", page->out);
	fputc('\n', page->out);
	for (const struct tg_row *row = table->rows; row < table->rows + table->row_count; row++) {
		if (!shows(page, row->standing))
			continue;
		if (shown++ && row->group != group)
			put_divider(page, table, row->group);
		group = row->group;
		put_row(page, row);
	}
	page->in_table = false;
	fputc('\n', page->out);
	if (table->total > shown)
		fprintf(page->out, "and %zu more %s%s%s\n\n", table->total - shown, table->noun,
			tg_plural((int64_t)(table->total - shown)),
			table->row_count > shown ? ", which `-v` lists" : "");
	for (size_t i = 0; i < table->row_count; i++)
		if (shows(page, table->rows[i].standing))
			put_notes_below(page, &table->rows[i]);
}

static void put_facts(const struct page *page, const struct tg_block *facts)
{
	for (const struct tg_row *row = facts->rows; row < facts->rows + facts->row_count; row++) {
		if (!shows(page, row->standing))
			continue;
		fputs("- **", page->out);
		put_text(page, row->cells[0].text, false);
		fputs(":** ", page->out);
		put_text(page, row->cells[1].text, false);
		fputc('\n', page->out);
	}
	fputc('\n', page->out);
}

/* Commands that follow each other share one fence. */
static void put_command(struct page *page, const struct tg_block *command,
			const struct tg_block *end)
{
	add_line(&page->commands, command->text);
	if (command + 1 == end || command[1].type != TG_BLOCK_COMMAND ||
	    !shows(page, command[1].standing))
		flush_commands(page);
}

static void put_quote(const struct page *page, const struct tg_block *quote)
{
	TG_FREE char *lines = NULL;

	for (size_t i = 0; i < quote->row_count; i++)
		if (shows(page, quote->rows[i].standing))
			add_line(&lines, quote->rows[i].cells[0].text);
	if (lines)
		put_fenced(page, "text", lines);
}

static void put_histogram(const struct page *page, const struct tg_block *histogram)
{
	double tallest = 1;

	for (size_t i = 0; i < histogram->row_count; i++)
		if (histogram->rows[i].cells[1].value > tallest)
			tallest = histogram->rows[i].cells[1].value;
	fputs("|  | count |  |\n| ---: | ---: | :--- |\n", page->out);
	for (size_t i = 0; i < histogram->row_count; i++) {
		const struct tg_cell *cells = histogram->rows[i].cells;
		int length = 1 + (int)(cells[1].value / tallest * (BAR_WIDTH - 1));

		for (int j = 0; j < 2; j++) {
			fputs("| ", page->out);
			put_text(page, cells[j].text, false);
			fputc(' ', page->out);
		}
		fputs("| ", page->out);
		while (cells[1].value > 0 && length--)
			fputs("\u2588", page->out);
		fputs(" |\n", page->out);
	}
	fputc('\n', page->out);
}

static void close_fold(struct page *page)
{
	fputs(page->in_fold ? "</details>\n\n" : "", page->out);
	page->in_fold = false;
}

static void open_fold(struct page *page, const struct tg_block *fold)
{
	TG_FREE char *summary = tg_escape_html(fold->text);

	close_fold(page);
	fprintf(page->out, "<details>\n<summary>%s</summary>\n\n", summary);
	page->in_fold = true;
}

static void put_block(struct page *page, const struct tg_block *block)
{
	if (block->type == TG_BLOCK_VERDICT)
		fputs("> ", page->out);
	if (block->type == TG_BLOCK_HEADING)
		fputs("#### ", page->out);
	if (block->text)
		put_paragraph(page, block);

	if (block->type == TG_BLOCK_TABLE)
		put_table(page, block);
	else if (block->type == TG_BLOCK_FACTS)
		put_facts(page, block);
	else if (block->type == TG_BLOCK_QUOTE)
		put_quote(page, block);
	else if (block->type == TG_BLOCK_HISTOGRAM)
		put_histogram(page, block);
}

/* A table whose rows have all given way is left out whole. */
static bool shows_block(const struct page *page, const struct tg_block *block)
{
	bool has_row = !block->row_count;

	for (size_t i = 0; i < block->row_count; i++)
		has_row |= shows(page, block->rows[i].standing);
	return has_row && shows(page, block->standing);
}

void tg_render_markdown(const struct tg_doc *doc, struct tg_style style, FILE *out)
{
	struct page page = { out, style.verbose };

	fputs("### ", out);
	put_text(&page, doc->title, false);
	fputs("\n\n", out);
	for (size_t i = 0; i < doc->block_count; i++) {
		const struct tg_block *block = &doc->blocks[i];

		if (block->type == TG_BLOCK_HEADING)
			close_fold(&page);
		if (block->type == TG_BLOCK_FOLD)
			open_fold(&page, block);
		else if (!shows_block(&page, block))
			continue;
		else if (block->type == TG_BLOCK_COMMAND)
			put_command(&page, block, doc->blocks + doc->block_count);
		else
			put_block(&page, block);
	}
	close_fold(&page);
}
