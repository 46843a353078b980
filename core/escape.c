// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/escape.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "core/memory.h"

static size_t ascii_length(const unsigned char *text)
{
	return *text >= ' ' && *text <= '~';
}

/* Follows the table of well-formed sequences in RFC 3629, section 4. */
static size_t utf8_length(const unsigned char *text)
{
	unsigned int lead = text[0];
	unsigned int low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	unsigned int high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
	size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

	if (lead < 0x80)
		return 1;
	if (lead < 0xc2 || lead > 0xf4 || text[1] < low || text[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((text[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

static size_t printable_length(const unsigned char *text)
{
	size_t length = utf8_length(text);

	if (length == 1)
		return ascii_length(text);
	if (length == 2 && text[0] == 0xc2 && text[1] < 0xa0)
		return 0;
	/* U+2028 to U+202E and U+2066 to U+2069 */
	if (length == 3 && text[0] == 0xe2 &&
	    ((text[1] == 0x80 && text[2] >= 0xa8 && text[2] <= 0xae) ||
	     (text[1] == 0x81 && text[2] >= 0xa6 && text[2] <= 0xa9)))
		return 0;
	return length;
}

static char *escape(const char *text, size_t (*character_length)(const unsigned char *))
{
	char *escaped = tg_alloc(strlen(text) + 1, strlen("\\xNN"));
	char *end = escaped;

	while (*text) {
		size_t length = character_length((const unsigned char *)text);

		if (length)
			end = mempcpy(end, text, length);
		else
			end += sprintf(end, "\\x%02x", (unsigned char)*text);
		text += length ? length : 1;
	}
	return escaped;
}

char *tg_escape_ascii(const char *text)
{
	return escape(text, ascii_length);
}

char *tg_escape_utf8(const char *text)
{
	return escape(text, utf8_length);
}

char *tg_escape_printable(const char *text)
{
	return escape(text, printable_length);
}

char *tg_escape_html(const char *text)
{
	TG_FREE char *printable = tg_escape_printable(text);
	char *escaped = tg_alloc(strlen(printable) + 1, strlen("&#NN;"));
	char *end = escaped;

	for (const char *c = printable; *c; c++) {
		if (strchr("<>&\"", *c))
			end += sprintf(end, "&#%d;", *c);
		else
			*end++ = *c;
	}
	return escaped;
}

char *tg_escape_shell(const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789%+,-./:=@_";

	if (*word && !word[strspn(word, plain)])
		return tg_strdup(word);

	/* Reports print ASCII only, and $'...' is the one quoting that gives other bytes back. */
	bool printable = true;
	for (const char *c = word; *c; c++)
		printable &= ascii_length((const unsigned char *)c) != 0;

	char *quoted = tg_alloc(strlen(word) + 1, strlen("\\xNN"));
	char *end = stpcpy(quoted, printable ? "'" : "$'");

	for (const unsigned char *c = (const unsigned char *)word; *c; c++) {
		if (printable && *c == '\'')
			end = stpcpy(end, "'\\''");
		else if (!printable && (!ascii_length(c) || *c == '\'' || *c == '\\'))
			end += sprintf(end, "\\x%02x", *c);
		else
			*end++ = (char)*c;
	}
	*end = '\'';
	return quoted;
}

char *tg_escape_command(char *const *words)
{
	char *line;
	size_t size;
	FILE *out = open_memstream(&line, &size);

	if (!out)
		tg_out_of_memory();
	for (size_t i = 0; words[i]; i++) {
		TG_FREE char *word = tg_escape_shell(words[i]);

		fprintf(out, "%s%s", i ? " " : "", word);
	}
	if (fclose(out))
		tg_out_of_memory();
	return line;
}
