// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/mail.h"

#include <strings.h>

#include "config.h"

/* RFC 2045, section 6.7 */
#define MAX_ENCODED_LINE 76

static bool is_mbox(struct tg_scan scan)
{
	return tg_take_text(&scan, "From ");
}

bool tg_is_mail(struct tg_slice head)
{
	static const char *const telling[] = { "From:", "Subject:", "Content-Type:",
					       "Content-Transfer-Encoding:" };
	struct tg_scan scan = tg_scan_of(head);
	bool told = false;

	if (is_mbox(scan))
		tg_take_line(&scan);
	while (scan.at < scan.end) {
		struct tg_scan line = tg_scan_of(tg_take_line(&scan));
		struct tg_slice field = tg_take_word(&line);

		if (!field.length && tg_is_blank(line))
			return told;
		/* A line that starts with a space continues a header. */
		if (field.length && !tg_slice_find(field, ":"))
			return false;
		for (size_t i = 0; i < ARRAY_SIZE(telling); i++)
			told |= field.length >= strlen(telling[i]) &&
				!strncasecmp(field.text, telling[i], strlen(telling[i]));
	}
	return false;
}

static struct tg_slice take_quote_marks(struct tg_scan *line)
{
	const char *start = line->at;

	while (tg_take_text(line, "> ") || tg_take_text(line, ">"))
		continue;
	return tg_between(start, line->at);
}

/* An encoder escapes only these, and so leaves no "pid=20" or "vector=236" as it is. */
static bool has_only_escapes(struct tg_scan line)
{
	while (tg_take_through(&line, '=') && !tg_is_blank(line)) {
		bool is_high = tg_is_one_of(tg_peek(&line), "89ABCDEF") &&
			       tg_rest(line).length > 1 &&
			       tg_is_one_of(line.at[1], "0123456789ABCDEF");

		if (!is_high && !tg_take_text(&line, "3D") && !tg_take_text(&line, "20") &&
		    !tg_take_text(&line, "09") && !tg_take_text(&line, "0D") &&
		    !tg_take_text(&line, "2E") && !tg_take_text(&line, "46"))
			return false;
	}
	return true;
}

bool tg_is_quoted_printable(struct tg_slice head)
{
	struct tg_scan scan = tg_scan_of(head);
	bool encoded = false;

	while (scan.at < scan.end) {
		struct tg_scan rest = tg_scan_of(tg_trim_end(tg_take_line(&scan)));

		take_quote_marks(&rest);

		struct tg_slice line = tg_rest(rest);

		/* The last line may be cut off within an escape. */
		if (line.length > MAX_ENCODED_LINE + 1 ||
		    (scan.at < scan.end && !has_only_escapes(rest)))
			return false;
		encoded |=
			line.length > 3 && tg_slice_is(tg_between(rest.end - 3, rest.end), "=20");
		encoded |= line.length > MAX_ENCODED_LINE - 8 && rest.end[-1] == '=' &&
			   scan.at < scan.end;
	}
	return encoded;
}

#if TG_HAVE_GMIME

#include <gmime/gmime.h>
#include <pthread.h>
#include <sys/param.h>

#include "parsers/text/lines.h"

/* Messages within messages. */
#define MAX_NESTING 32

/* Drops the reference at the end of the scope. */
#define UNREF __attribute__((cleanup(unref)))

static void unref(void *variable)
{
	g_clear_object((GObject **)variable);
}

struct walk {
	const struct tg_file *file;
	tg_part_sink *sink;
	void *context;
};

static GMimeStream *open_stream(const struct tg_file *file)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, g_mime_init);

	GMimeStream *stream = g_mime_stream_fs_new_with_bounds(file->fd, 0, -1);

	g_mime_stream_fs_set_owner(GMIME_STREAM_FS(stream), FALSE);
	g_mime_stream_reset(stream);
	return stream;
}

static struct tg_error *read_content(const struct walk *walk, GMimeDataWrapper *content,
				     const char *charset)
{
	TG_AUTO(tg_file) *part = NULL;

	TG_TRY(tg_file_create(walk->file->name, &part));

	UNREF GMimeStream *stream = open_stream(part);
	UNREF GMimeStream *filtered = g_mime_stream_filter_new(stream);
	UNREF GMimeFilter *recode = charset ? g_mime_filter_charset_new(charset, "UTF-8") : NULL;

	if (recode)
		g_mime_stream_filter_add(GMIME_STREAM_FILTER(filtered), recode);
	if (g_mime_data_wrapper_write_to_stream(content, filtered) < 0 ||
	    g_mime_stream_flush(filtered) < 0)
		return tg_error_errno("cannot decode a part of the mail");
	part->size = (uint64_t)g_mime_stream_tell(stream);
	return part->size ? walk->sink(walk->context, &part) : NULL;
}

/* A mail server may pad a line, also after the '=' that breaks it. */
static void strip_padding(GMimeDataWrapper *content)
{
	UNREF GMimeStream *stream =
		g_mime_stream_filter_new(g_mime_data_wrapper_get_stream(content));
	UNREF GMimeFilter *strip = g_mime_filter_strip_new();

	g_mime_stream_filter_add(GMIME_STREAM_FILTER(stream), strip);
	g_mime_data_wrapper_set_stream(content, stream);
}

static struct tg_error *read_object(const struct walk *walk, GMimeObject *object, int nesting)
{
	if (!object)
		return NULL;
	if (nesting > MAX_NESTING)
		return tg_error(TG_ERR_LIMIT, "the mail's parts nest deeper than the limit of %d",
				MAX_NESTING);

	GMimeContentType *type = g_mime_object_get_content_type(object);

	if (GMIME_IS_MESSAGE_PART(object)) {
		GMimeMessage *message = g_mime_message_part_get_message(GMIME_MESSAGE_PART(object));

		return read_object(walk, message ? g_mime_message_get_mime_part(message) : NULL,
				   nesting + 1);
	}
	if (GMIME_IS_MULTIPART(object)) {
		GMimeMultipart *parts = GMIME_MULTIPART(object);
		/* Alternatives say the same, and the plainest is first. */
		bool one = g_mime_content_type_is_type(type, "multipart", "alternative");

		for (int i = 0; i < g_mime_multipart_get_count(parts) && !(one && i); i++)
			TG_TRY(read_object(walk, g_mime_multipart_get_part(parts, i), nesting + 1));
		return NULL;
	}

	GMimeDataWrapper *content =
		GMIME_IS_PART(object) ? g_mime_part_get_content(GMIME_PART(object)) : NULL;

	if (!content || g_mime_content_type_is_type(type, "image", "*"))
		return NULL;
	if (g_mime_data_wrapper_get_encoding(content) == GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE)
		strip_padding(content);
	return read_content(walk, content, g_mime_content_type_get_parameter(type, "charset"));
}

struct tg_error *tg_mail_read(const struct tg_file *file, tg_part_sink *sink, void *context)
{
	const struct walk walk = { file, sink, context };
	char start[sizeof("From ")];

	TG_TRY(tg_file_read(file, 0, start, sizeof(start)));

	bool mbox = is_mbox((struct tg_scan){ start, start + sizeof(start) });
	UNREF GMimeStream *stream = open_stream(file);
	UNREF GMimeParser *parser = g_mime_parser_new_with_stream(stream);

	g_mime_parser_set_format(parser, mbox ? GMIME_FORMAT_MBOX : GMIME_FORMAT_MESSAGE);
	do {
		gint64 offset = g_mime_parser_tell(parser);
		UNREF GMimeMessage *message = g_mime_parser_construct_message(parser, NULL);

		if (!message)
			return tg_error(TG_ERR_BAD_INPUT, "cannot read the mail at byte %lld",
					(long long)offset);
		TG_TRY(read_object(&walk, g_mime_message_get_mime_part(message), 0));
	} while (mbox && !g_mime_parser_eos(parser));
	return NULL;
}

/* A reply that quotes the encoded text puts its marks in the middle of the lines that it broke. */
static struct tg_error *unquote_continuations(const struct tg_file *file, struct tg_file *copy)
{
	TG_LINES lines = { file };
	struct tg_slice text;
	size_t marks = 0;
	bool continues = false;

	for (;;) {
		TG_TRY(tg_lines_next(&lines, &text));
		if (!text.text)
			return NULL;

		text = tg_trim_end(text);

		struct tg_scan line = tg_scan_of(text);
		size_t own = take_quote_marks(&line).length;
		size_t skipped = continues ? MIN(marks, own) : 0;

		marks = continues ? marks : own;
		continues = text.length && text.text[text.length - 1] == '=';
		TG_TRY(tg_file_append(copy, text.text + skipped, text.length - skipped));
		TG_TRY(tg_file_append(copy, "\n", !lines.unfinished));
	}
}

struct tg_error *tg_quoted_printable_read(const struct tg_file *file, tg_part_sink *sink,
					  void *context)
{
	TG_AUTO(tg_file) *copy = NULL;

	TG_TRY(tg_file_create(file->name, &copy));
	TG_TRY(unquote_continuations(file, copy));

	UNREF GMimeStream *stream = open_stream(copy);
	UNREF GMimeDataWrapper *content =
		g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);

	return read_content(&(struct walk){ file, sink, context }, content, NULL);
}

#else

struct tg_error *tg_mail_read(const struct tg_file *file, tg_part_sink *sink, void *context)
{
	return tg_error(TG_ERR_UNSUPPORTED,
			"it is a mail, and this build has no GMime to decode one: "
			"copy the text or save the attachment from a mail program");
}

struct tg_error *tg_quoted_printable_read(const struct tg_file *file, tg_part_sink *sink,
					  void *context)
{
	return tg_mail_read(file, sink, context);
}

#endif
