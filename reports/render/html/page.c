// SPDX-License-Identifier: GPL-2.0-or-later
/* One page that loads nothing. All but the timeline is plain markup, and needs no script. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/escape.h"
#include "reports/pages/timeline.h"
#include "reports/pages/wording.h"
#include "reports/render/html/data.h"
#include "reports/render/render.h"

/* In bytes. A part stops at the first row past its room, and SLACK is for that row. */
enum { PAGE_ROOM = 2000000, VERDICT_ROOM = 120000, BODY_ROOM = 260000, SLACK = 50000 };
enum { MIN_SECTION_ROOM = 12000 };

static const unsigned char style[] = {
#include "reports/html-style.h"
};

static const unsigned char script[] = {
#include "reports/html-script.h"
};

static const char *const tones[] = {
	[TG_TONE_NEUTRAL] = "neutral",
	[TG_TONE_GOOD] = "good",
	[TG_TONE_DOUBT] = "doubt",
	[TG_TONE_BAD] = "bad",
};

struct page {
	FILE *out; /* in memory, so that it knows its size */
	long end; /* of the room for what is being written */
	long spare_end; /* of the room for what is not essential to it */
};

static bool has_room(const struct page *page, enum tg_rank rank)
{
	return ftell(page->out) < (rank == TG_RANK_ESSENTIAL ? page->end : page->spare_end);
}

static void put_text(const struct page *page, const char *raw, bool has_code)
{
	TG_FREE char *shown = tg_shortened(raw ? raw : "", TG_HTML_MAX_TEXT);
	TG_FREE char *text = tg_escape_html(shown);
	char *rest = text;

	for (bool is_code = false; rest; is_code = !is_code)
		fprintf(page->out, is_code ? "<code>%s</code>" : "%s",
			strsep(&rest, has_code ? "`" : ""));
}

static void put_element(const struct page *page, const char *tag, const char *text, bool has_code)
{
	fprintf(page->out, "<%s>", tag);
	put_text(page, text, has_code);
	fprintf(page->out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

/* Lines that follow each other share an element, as they are copied together. */
static void put_command(const struct page *page, const char *line, bool is_first, bool is_last)
{
	TG_FREE char *text = tg_escape_html(line);

	fprintf(page->out, "%s%s%s\n", is_first ? "<pre class=\"command\">" : "", text,
		is_last ? "</pre>" : "");
}

static void put_notes(const struct page *page, const struct tg_row *row, bool verbose)
{
	const struct tg_note *end = row->notes + row->note_count;
	bool is_open = false, fits = false;

	for (const struct tg_note *note = row->notes; note < end; note++) {
		bool is_sequel =
			note > row->notes && note[-1].standing.serial == note->standing.serial;

		/* A cure, its command and its risk fit together or not at all. */
		fits = is_sequel ? fits : has_room(page, note->standing.rank);
		if ((note->standing.rank == TG_RANK_VERBOSE) != verbose || !fits)
			continue;
		if (verbose && !is_open) {
			fputs("<details class=\"note\"><summary>more</summary>", page->out);
			is_open = true;
		}
		if (note->is_command)
			put_command(page, note->text, !is_sequel || !note[-1].is_command,
				    note + 1 == end || !note[1].is_command);
		else
			put_element(page, "p class=\"note\"", note->text, note->has_code);
	}
	fputs(is_open ? "</details>" : "", page->out);
}

static void put_row(const struct page *page, const struct tg_block *table, const struct tg_row *row)
{
	TG_FREE char *name = tg_shortened(row->cause ?: "", TG_HTML_MAX_NAME);
	TG_FREE char *cause = tg_escape_html(name);

	fprintf(page->out, row->cause ? "<tr data-cause=\"%s\">" : "<tr>", cause);
	for (size_t i = 0; i < row->cell_count; i++) {
		if (!table->columns || table->columns[i].numeric)
			fprintf(page->out, "<td data-value=\"%.17g\">", row->cells[i].value);
		else
			fputs("<td>", page->out);
		put_text(page, row->cells[i].text, false);
		if (i + 1 == row->cell_count) {
			put_notes(page, row, false);
			put_notes(page, row, true);
		}
		fputs("</td>", page->out);
	}
	fputs("</tr>\n", page->out);
}

static void put_header(const struct page *page, const struct tg_block *table)
{
	bool has_titles = false;

	for (size_t i = 0; i < table->column_count; i++)
		has_titles |= table->columns[i].title != NULL;
	if (!has_titles)
		return;
	fputs("<thead><tr>", page->out);
	for (size_t i = 0; i < table->column_count; i++)
		put_element(page,
			    table->columns[i].moment  ? "th class=\"number moment\"" :
			    table->columns[i].numeric ? "th class=\"number\"" :
							"th",
			    table->columns[i].title, false);
	fputs("</tr></thead>", page->out);
}

static void put_table(const struct page *page, const struct tg_block *table)
{
	size_t total = table->total ? table->total : table->row_count, shown = 0;
	const char *group = NULL;

	fprintf(page->out, "<div class=\"table%s\"><table>",
		table->type == TG_BLOCK_HISTOGRAM ? " bars" : "");
	put_header(page, table);
	fputs("<tbody>\n", page->out);
	for (const struct tg_row *row = table->rows; row < table->rows + table->row_count; row++) {
		if (!has_room(page, row->standing.rank))
			continue;
		if (shown++ && row->group != group)
			fprintf(page->out,
				"</tbody><tbody><tr class=\"group\"><th colspan=\"%zu\">%s</th></tr>\n",
				table->column_count, row->group);
		group = row->group;
		put_row(page, table, row);
	}
	fputs("</tbody></table></div>\n", page->out);
	if (total > shown)
		fprintf(page->out, "<p class=\"note\">and %zu more %s%s</p>\n", total - shown,
			table->noun ? table->noun : "row", tg_plural((int64_t)(total - shown)));
}

static void put_facts(const struct page *page, const struct tg_block *facts)
{
	fputs("<dl>", page->out);
	for (size_t i = 0; i < facts->row_count && has_room(page, TG_RANK_ESSENTIAL); i++) {
		put_element(page, "dt", facts->rows[i].cells[0].text, false);
		put_element(page, "dd", facts->rows[i].cells[1].text, false);
	}
	fputs("</dl>\n", page->out);
}

static void put_quote(const struct page *page, const struct tg_block *quote)
{
	fputs("<pre tabindex=\"0\">", page->out);
	for (size_t i = 0; i < quote->row_count && has_room(page, TG_RANK_ESSENTIAL); i++) {
		put_text(page, quote->rows[i].cells[0].text, false);
		fputc('\n', page->out);
	}
	fputs("</pre>\n", page->out);
}

static void put_block(const struct page *page, const struct tg_block *block)
{
	if (block->text)
		put_element(page, block->type == TG_BLOCK_HEADING ? "h3" : "p", block->text,
			    block->has_code);

	if (block->type == TG_BLOCK_TABLE || block->type == TG_BLOCK_HISTOGRAM)
		put_table(page, block);
	else if (block->type == TG_BLOCK_FACTS)
		put_facts(page, block);
	else if (block->type == TG_BLOCK_QUOTE)
		put_quote(page, block);
}

/* Both axes are logarithmic: one outlier matters as much as a million ticks. */
static void put_histogram(const struct page *page, const struct tg_analysis *analysis,
			  const struct tg_result *result)
{
	const int64_t *counts = result->histogram;
	int first = TG_HISTOGRAM_BUCKETS, last = -1;
	int64_t tallest = 0;

	for (int i = 0; i < TG_HISTOGRAM_BUCKETS; i++) {
		first = counts[i] && i < first ? i : first;
		last = counts[i] ? i : last;
		tallest = counts[i] > tallest ? counts[i] : tallest;
	}
	if (!tallest || analysis->input->time_unit == TG_UNIT_NONE)
		return;
	fputs("<figure class=\"histogram\"><figcaption>Interruptions by length, log scales"
	      "</figcaption>\n",
	      page->out);
	for (int i = first; i <= last; i++)
		fprintf(page->out,
			"<span>&ge; %s</span><span><i style=\"width:%.0f%%\"></i>%" PRId64
			"</span>\n",
			tg_amount(analysis->input, i ? INT64_C(1) << i : 0).text,
			75 * log1p((double)counts[i]) / log1p((double)tallest), counts[i]);
	fputs("</figure>\n", page->out);
}

static int lane_of(const struct tg_doc *doc)
{
	for (size_t i = 0; i < doc->timeline->lane_count; i++)
		if (doc->timeline->lanes[i].result == doc->result)
			return (int)i;
	return -1;
}

static void put_section(const struct page *page, const struct tg_doc *doc, size_t count)
{
	const struct tg_analysis *analysis = doc->timeline->analysis;
	bool in_fold = false, has_histogram = false;

	fprintf(page->out, "<section data-lane=\"%d\">\n", lane_of(doc));
	if (count > 1)
		put_element(page, "h2", doc->title, false);
	for (size_t i = 0; i < doc->block_count; i++) {
		const struct tg_block *block = &doc->blocks[i];
		bool is_sequel = i && block[-1].standing.serial == block->standing.serial;

		if (!is_sequel && !has_room(page, TG_RANK_ESSENTIAL)) {
			fputs("<p class=\"note\">The rest does not fit on this page.</p>",
			      page->out);
			break;
		}
		if (in_fold && (block->type == TG_BLOCK_FOLD || block->type == TG_BLOCK_HEADING)) {
			fputs("</details>\n", page->out);
			in_fold = false;
		}
		if (block->type == TG_BLOCK_FOLD) {
			if (!has_histogram)
				put_histogram(page, analysis, doc->result);
			has_histogram = true;
			fputs("<details class=\"fold\">", page->out);
			put_element(page, "summary", block->text, false);
			in_fold = true;
		} else if (block->type == TG_BLOCK_COMMAND) {
			put_command(page, block->text, block[-1].type != TG_BLOCK_COMMAND,
				    i + 1 == doc->block_count || block[1].type != TG_BLOCK_COMMAND);
		} else if (i || block->type != TG_BLOCK_VERDICT) {
			put_block(page, block);
		}
	}
	fprintf(page->out, "%s</section>\n", in_fold ? "</details>" : "");
}

static void say_left_out(const struct page *page, const char *what, size_t count)
{
	if (count)
		fprintf(page->out,
			"<p class=\"note\">This page has no room for the %s of %zu more CPU%s; "
			"<code>--cpu</code> selects one.</p>\n",
			what, count, tg_plural((int64_t)count));
}

static void put_sections(struct page *page, struct tg_doc *const *docs, size_t count)
{
	long end = ftell(page->out) + BODY_ROOM;
	size_t done = 0;

	for (long left; done < count && (left = end - ftell(page->out)) >= MIN_SECTION_ROOM;
	     done++) {
		long share = left / (long)(count - done);

		share = share < MIN_SECTION_ROOM ? MIN_SECTION_ROOM : share;
		page->end = ftell(page->out) + share;
		page->spare_end = page->end - share / 3;
		put_section(page, docs[done], count);
	}
	say_left_out(page, "tables", count - done);
}

static void put_verdicts(const struct page *page, struct tg_doc *const *docs, size_t count)
{
	size_t done = 0;

	fputs("<div class=\"verdicts\">\n", page->out);
	for (; done < count && ftell(page->out) < VERDICT_ROOM; done++) {
		const struct tg_block *verdict = docs[done]->blocks;
		TG_FREE char *tag = tg_format("p class=\"verdict %s\"", tones[verdict->tone]);

		put_element(page, tag, verdict->text, verdict->has_code);
	}
	fputs("</div>\n", page->out);
	say_left_out(page, "verdicts", count - done);
}

static void put_timeline(const struct page *page, const struct tg_timeline *timeline, size_t count)
{
	TG_FREE char *omissions = tg_timeline_omissions(timeline);
	const char *absence = tg_timeline_absence(timeline);

	if (tg_timeline_is_blank(timeline)) {
		fprintf(page->out, "<p class=\"note\">No timeline: %s.</p>\n",
			absence ?: "the trace shows no change within the window");
		return;
	}
	fputs("<noscript><p class=\"note\">The timeline needs scripts.</p></noscript>\n"
	      "<div id=\"timeline\" hidden></div>\n",
	      page->out);
	if (omissions)
		fprintf(page->out,
			"<p class=\"note\" id=\"merged\">To keep this page small, %s, are merged "
			"where a lane has a dotted line. All still count in the tables. Narrow the "
			"window with <code>--from</code> and <code>--to</code> to see each.</p>\n",
			omissions);
	if (count > timeline->lane_count)
		say_left_out(page, "lanes", count - timeline->lane_count);
	else if (count == 1 && timeline->analysis->thread_count > timeline->lane_count)
		fprintf(page->out,
			"<p class=\"note\">The timeline has the %zu threads that lost most.</p>\n",
			timeline->lane_count);
}

static void put_head(const struct page *page, const char *title)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	      "script-src 'unsafe-inline'; style-src 'unsafe-inline'; base-uri 'none'; "
	      "form-action 'none'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<meta name=\"generator\" content=\"tracegap " TG_VERSION "\">\n",
	      page->out);
	put_element(page, "title", title, false);
	fprintf(page->out, "<style>\n%.*s</style>\n</head>\n<body>\n<main>\n", (int)sizeof(style),
		style);
	put_element(page, "h1", title, false);
}

void tg_render_html(struct tg_doc *const *docs, size_t count, FILE *out)
{
	const struct tg_timeline *timeline = docs[0]->timeline;
	TG_FREE char *title = count == 1 ? tg_strdup(docs[0]->title) :
					   tg_format("tracegap report: %zu CPUs", count);
	TG_FREE char *markup = NULL;
	size_t size;
	struct page page = { open_memstream(&markup, &size) };

	if (!page.out)
		tg_out_of_memory();
	put_head(&page, title);
	put_verdicts(&page, docs, count);
	put_timeline(&page, timeline, count);
	put_sections(&page, docs, count);
	if (fclose(page.out))
		tg_out_of_memory();

	fprintf(out, "%s</main>\n", markup);
	if (!tg_timeline_is_blank(timeline)) {
		fputs("<script type=\"application/json\" id=\"data\">", out);
		tg_html_put_data(timeline, docs[0]->result,
				 PAGE_ROOM - SLACK - size - sizeof(script), out);
		fputs("</script>\n", out);
	}
	fprintf(out, "<script type=\"module\">\n%.*s</script>\n</body>\n</html>\n",
		(int)sizeof(script), script);
}
