// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/unwrap.h"

#include "parsers/mail/margin.h"
#include "parsers/text/cut.h"

#define MAX_COMM 15
/* A comment or a program's message that is no longer is taken to be just that. */
#define MAX_OPAQUE_LINE 512
/* The most that a record's columns take. */
#define MAX_COLUMNS 96
#define MAX_TRIAL_NAMES (8 << 20)

struct buffer {
	char *bytes;
	size_t length, capacity;
};

struct tg_unwrapper {
	tg_piece_sink *sink;
	void *context;
	int64_t repairs;
	/* Some line held more than one. */
	bool flattened;

	/* The last piece, which the next may continue. */
	struct buffer held;
	bool holding, held_altered;
	int held_depth;

	/* Of the line at hand. */
	bool altered;
	int depth;
	struct buffer restored, joined, rejoined;

	struct tg_line_reader reader;
	struct tg_event events[TG_MAX_RECORD_EVENTS];
};

struct tg_unwrapper *tg_unwrapper_create(tg_piece_sink *sink, void *context)
{
	struct tg_unwrapper *unwrapper = tg_alloc(1, sizeof(*unwrapper));

	unwrapper->sink = sink;
	unwrapper->context = context;
	/* Trials make names of all sorts of text, which must not reach the real table. */
	unwrapper->reader.cache.names = tg_names_create();
	return unwrapper;
}

void tg_unwrapper_destroy(struct tg_unwrapper *unwrapper)
{
	tg_names_destroy(unwrapper->reader.cache.names);
	free(unwrapper->held.bytes);
	free(unwrapper->restored.bytes);
	free(unwrapper->joined.bytes);
	free(unwrapper->rejoined.bytes);
	free(unwrapper);
}

int64_t tg_unwrapper_repairs(const struct tg_unwrapper *unwrapper)
{
	return unwrapper->repairs;
}

static char *reserve(struct buffer *buffer, size_t size)
{
	if (buffer->capacity <= size) {
		buffer->capacity = size + MAX_OPAQUE_LINE;
		buffer->bytes = tg_realloc(buffer->bytes, buffer->capacity, 1);
	}
	return buffer->bytes;
}

static struct tg_slice contents(const struct buffer *buffer)
{
	return (struct tg_slice){ buffer->bytes, buffer->length };
}

static struct tg_slice join(struct buffer *buffer, struct tg_slice first, struct tg_slice second)
{
	first = tg_trim_end(first);

	char *end = mempcpy(reserve(buffer, first.length + 1 + second.length), first.text,
			    first.length);

	*end++ = ' ';
	buffer->length = (size_t)((char *)mempcpy(end, second.text, second.length) - buffer->bytes);
	return contents(buffer);
}

/* The result's events last until the next trial. */
static struct tg_line try_line(struct tg_unwrapper *unwrapper, struct tg_slice text)
{
	struct tg_line line = { .events = unwrapper->events };

	tg_line_read(&unwrapper->reader, text, &line);
	return line;
}

static bool starts_line(struct tg_unwrapper *unwrapper, struct tg_scan scan, struct tg_line *line)
{
	line->events = unwrapper->events;
	return tg_line_starts(&unwrapper->reader, tg_rest(scan), line);
}

static bool is_full_record(const struct tg_line *line)
{
	return line->kind == TG_LINE_RECORD && !line->bare;
}

struct tg_error *tg_unwrap_flush(struct tg_unwrapper *unwrapper)
{
	if (!unwrapper->holding)
		return NULL;
	unwrapper->holding = false;

	struct tg_slice text = contents(&unwrapper->held);
	struct tg_line line = try_line(unwrapper, text);
	struct tg_scan remark = { line.end, text.text + text.length };
	struct tg_piece piece = { text, line.kind, line.count ? line.events : NULL,
				  unwrapper->held_depth, line.is_relative };

	if (line.count)
		unwrapper->repairs += unwrapper->held_altered || !tg_is_blank(remark);
	if (tg_is_blank(remark))
		return unwrapper->sink(unwrapper->context, &piece);
	piece.text = tg_between(text.text, line.end);
	TG_TRY(unwrapper->sink(unwrapper->context, &piece));
	piece = (struct tg_piece){ tg_rest(remark), TG_LINE_TEXT, NULL, unwrapper->held_depth };
	return unwrapper->sink(unwrapper->context, &piece);
}

/* Fields that the parser has no use for still belong to their record. */
static bool looks_like_fields(struct tg_slice before, struct tg_slice text)
{
	struct tg_scan scan = tg_scan_of(text);

	tg_take_spaces(&scan);
	before = tg_trim_end(before);
	return tg_is_one_of(before.text[before.length - 1], ",=") ||
	       tg_is_one_of(tg_peek(&scan), "[(") || tg_slice_find(tg_take_word(&scan), "=");
}

/* A mailer folded the line if it makes more sense with the next than either does alone. */
static bool continues_held(struct tg_unwrapper *unwrapper, struct tg_slice text)
{
	struct tg_slice held = contents(&unwrapper->held);

	if (!unwrapper->holding || held.length + text.length >= TG_MAX_LINE / 8)
		return false;

	struct tg_line second = try_line(unwrapper, text);

	if (second.kind != TG_LINE_TEXT && !(second.kind == TG_LINE_RECORD && second.bare) &&
	    !(second.kind == TG_LINE_RECORD && second.unit == TG_UNIT_NONE))
		return false;

	struct tg_line first = try_line(unwrapper, held);
	struct tg_slice joined = join(&unwrapper->joined, held, text);
	struct tg_line both = try_line(unwrapper, joined);

	/* Wide columns may take two lines before the record even has a body. */
	if (both.kind == TG_LINE_TEXT && first.kind == TG_LINE_TEXT) {
		struct tg_scan scan = tg_scan_of(joined);

		tg_take_spaces(&scan);
		return starts_line(unwrapper, scan, &both) && both.body == scan.end;
	}
	if (both.kind != TG_LINE_RECORD || (first.kind == TG_LINE_RECORD && second.count))
		return false;
	if (both.detail > first.detail && both.detail > second.detail)
		return both.end > joined.text + tg_trim_end(held).length + 1 &&
		       (second.count || !tg_marks_cut(text));
	return first.kind == TG_LINE_RECORD && !first.free_text &&
	       both.end == joined.text + joined.length && !tg_marks_cut(text) &&
	       (first.partial || looks_like_fields(held, text));
}

static struct tg_error *add_piece(struct tg_unwrapper *unwrapper, struct tg_slice text)
{
	if (continues_held(unwrapper, text)) {
		text = contents(&unwrapper->joined);
		unwrapper->held_altered = true;
	} else {
		TG_TRY(tg_unwrap_flush(unwrapper));
		unwrapper->held_altered = unwrapper->altered;
		unwrapper->held_depth = unwrapper->depth;
	}
	memcpy(reserve(&unwrapper->held, text.length), text.text, text.length);
	unwrapper->held.length = text.length;
	unwrapper->holding = true;
	return NULL;
}

/* Moves to the next word that starts a line of the trace. */
static bool find_start(struct tg_unwrapper *unwrapper, struct tg_scan *scan, struct tg_line *line)
{
	for (tg_take_spaces(scan); scan->at < scan->end; tg_take_spaces(scan)) {
		if (starts_line(unwrapper, *scan, line))
			return true;
		tg_take_word(scan);
	}
	return false;
}

/* A task's name may have several words. If its padding is still there, that shows the first. */
static const char *widen_name(const char *limit, const char *start, const struct tg_line *line)
{
	const struct tg_name *comm = line->count ? line->events->comm : NULL;

	if (!comm || comm->length > MAX_COMM || strncmp(start, comm->text, comm->length) != 0)
		return start;
	for (const char *at = start; at - limit >= 2 && start - at + comm->length <= MAX_COMM;
	     at--) {
		if (tg_is_space(at[-1]) && tg_is_space(at[-2]))
			return at;
	}
	return start;
}

static struct tg_error *end_piece(struct tg_unwrapper *unwrapper, const char **start,
				  const char *end)
{
	struct tg_scan piece = { *start, end };

	*start = end;
	return tg_is_blank(piece) ? NULL : add_piece(unwrapper, tg_rest(piece));
}

/* Four dots or more may be the flags of a record that goes on in the next line. */
static bool starts_piece(struct tg_slice word)
{
	return tg_slice_is(word, "=>") || (tg_marks_cut(word) && !tg_slice_find(word, "...."));
}

/* Cuts a line that once was many. Nothing before scan.at can start one. */
static struct tg_error *unflatten(struct tg_unwrapper *unwrapper, const char *start,
				  struct tg_scan scan)
{
	const char *body = scan.at;
	struct tg_line line;

	unwrapper->altered = unwrapper->flattened = true;
	for (tg_take_spaces(&scan); scan.at < scan.end; tg_take_spaces(&scan)) {
		const char *word = scan.at;

		if (*word == '>') {
			TG_TRY(end_piece(unwrapper, &start, word));
			unwrapper->depth = tg_take_margin(&scan);
			body = start = scan.at;
		} else if (starts_line(unwrapper, scan, &line)) {
			word = widen_name(body > start ? body : start, word, &line);
			body = scan.at = line.body;
			TG_TRY(end_piece(unwrapper, &start, word));
		} else if (starts_piece(tg_take_word(&scan))) {
			TG_TRY(end_piece(unwrapper, &start, word));
		}
	}
	return end_piece(unwrapper, &start, scan.end);
}

/* Text that was run together and folded anew may break within a record's columns. */
static struct tg_slice take_back_columns(struct tg_unwrapper *unwrapper, struct tg_slice text)
{
	struct tg_slice held = tg_trim_end(contents(&unwrapper->held));
	struct tg_line line = try_line(unwrapper, held);

	/* In a trace without pids, "eth0-TxRx-3" at the end of a line is no task. */
	if (line.kind == TG_LINE_RECORD && line.events->pid == TG_NO_PID)
		return text;

	struct tg_scan tail = { line.kind == TG_LINE_RECORD ? line.body : held.text,
				held.text + held.length };

	if (tg_rest(tail).length > MAX_COLUMNS) {
		tail.at = tail.end - MAX_COLUMNS;
		tg_take_word(&tail);
	}

	struct tg_scan scan = tg_scan_of(join(&unwrapper->rejoined, tg_rest(tail), text));
	const char *seam = scan.at + tg_rest(tail).length;

	if (!find_start(unwrapper, &scan, &line) || scan.at >= seam || line.body <= seam ||
	    line.bare)
		return text;
	unwrapper->held.length = held.length - (size_t)(seam - scan.at);
	unwrapper->holding = !tg_is_blank(tg_scan_of(contents(&unwrapper->held)));
	unwrapper->altered = true;
	return tg_rest(scan);
}

/* Words before a record may be part of its task's name, or the end of the record above. */
static bool starts_with_tail(struct tg_unwrapper *unwrapper, struct tg_slice text, const char *body)
{
	struct tg_scan scan = tg_scan_of(text);
	struct tg_line line;

	return !tg_is_space(text.text[0]) && find_start(unwrapper, &scan, &line) &&
	       scan.at > text.text && scan.at < body &&
	       (unwrapper->flattened || continues_held(unwrapper, tg_between(text.text, scan.at)));
}

/* The kernel pads a task's name to a fixed width, which a character put in later would upset. */
static bool name_is_aligned(struct tg_scan scan, const struct tg_name *comm)
{
	return comm && tg_take_spaces(&scan) + comm->length == MAX_COMM + 1;
}

/* A record as the kernel indents it is left alone, whatever its task is called. */
static struct tg_slice undress(struct tg_unwrapper *unwrapper, struct tg_slice text)
{
	struct tg_line line = try_line(unwrapper, text);
	struct tg_scan scan = tg_scan_of(text), margin = scan;

	unwrapper->altered = false;
	unwrapper->depth = 0;
	if (is_full_record(&line) && !line.partial && text.text[0] == ' ' &&
	    (!tg_starts_with_substitute(scan) || name_is_aligned(scan, line.events->comm)) &&
	    !tg_take_margin(&margin))
		return text;
	if (line.kind != TG_LINE_NOTE || text.length < MAX_OPAQUE_LINE)
		scan = tg_scan_of(
			tg_restore_characters(text, reserve(&unwrapper->restored, text.length)));
	unwrapper->depth = tg_take_margin(&scan);
	unwrapper->altered = tg_rest(scan).length != text.length;
	return tg_rest(scan);
}

struct tg_error *tg_unwrap_line(struct tg_unwrapper *unwrapper, struct tg_slice text)
{
	if (tg_names_size(unwrapper->reader.cache.names) > MAX_TRIAL_NAMES) {
		tg_names_destroy(unwrapper->reader.cache.names);
		unwrapper->reader = (struct tg_line_reader){ .cache.names = tg_names_create() };
	}
	text = undress(unwrapper, text);

	struct tg_line line = try_line(unwrapper, text);

	if (unwrapper->holding && text.length < TG_MAX_LINE &&
	    (line.kind == TG_LINE_TEXT || line.kind == TG_LINE_RECORD) &&
	    (!is_full_record(&line) || line.events->pid == TG_NO_PID ||
	     line.unit == TG_UNIT_NONE)) {
		text = take_back_columns(unwrapper, text);
		line = try_line(unwrapper, text);
	}

	bool opaque = line.kind == TG_LINE_NOTE || line.free_text;
	struct tg_scan scan = tg_scan_of(text);

	if (opaque && text.length < MAX_OPAQUE_LINE)
		return add_piece(unwrapper, text);
	if (line.count && !starts_with_tail(unwrapper, text, line.body))
		scan.at = line.body;

	struct tg_scan search = scan;

	if (find_start(unwrapper, &search, &line))
		return unflatten(unwrapper, text.text, scan);
	return add_piece(unwrapper, text);
}
