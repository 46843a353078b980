// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/cut.h"

#include <strings.h>

#define ELLIPSIS "\xe2\x80\xa6"
#define VERTICAL_ELLIPSIS "\xe2\x8b\xae"
#define BRACKETS "[]<>(){}*/-=_~"

static struct tg_slice strip(struct tg_slice word, const char *set)
{
	while (word.length && tg_is_one_of(word.text[0], set))
		word = (struct tg_slice){ word.text + 1, word.length - 1 };
	while (word.length && tg_is_one_of(word.text[word.length - 1], set))
		word.length--;
	return word;
}

static bool is_among(struct tg_slice word, const char *const *words)
{
	for (; *words; words++) {
		if (word.length == strlen(*words) && !strncasecmp(word.text, *words, word.length))
			return true;
	}
	return false;
}

static bool is_dots(struct tg_slice word)
{
	return (word.length >= 2 && !strip(word, ".").length) || tg_slice_is(word, ELLIPSIS) ||
	       tg_slice_is(word, VERTICAL_ELLIPSIS);
}

bool tg_marks_cut(struct tg_slice text)
{
	static const char *const sure[] = { "snip", "snipped", "elided", "omitted", "8", NULL };
	/* These also occur in sentences, so they need brackets, dots or the word "lines". */
	static const char *const likely[] = {
		"cut",	     "skip", "skipped", "skipping", "trimmed", "removed",  "deleted",
		"truncated", "more", "similar", "later",    "repeats", "repeated", NULL,
	};
	static const char *const things[] = { "lines", "records", "events", "entries", NULL };
	struct tg_scan scan = tg_scan_of(text);
	bool has_likely = false, has_support = false;
	size_t words = 0, dots = 0;

	/* grep puts this between its matches. */
	if (tg_slice_is(text, "--"))
		return true;
	for (tg_take_spaces(&scan); scan.at < scan.end; tg_take_spaces(&scan), words++) {
		struct tg_slice word = tg_take_word(&scan), bare = strip(word, BRACKETS ".,:");

		/* The flags of a damaged record may be dots too, and "<...>" its task. */
		if (is_dots(strip(word, BRACKETS)))
			return !tg_slice_find(text, "] ..") || word.text[0] != '.';
		/* Of the figure 8, only scissors count: "--8<--". */
		if (is_among(bare, sure) &&
		    (bare.text[0] != '8' || tg_slice_find(word, "8<") || tg_slice_find(word, ">8")))
			return true;
		dots += tg_slice_is(word, ".") || tg_slice_is(word, ":");
		has_likely |= is_among(bare, likely);
		has_support |= is_among(bare, things) ||
			       (!words && tg_is_one_of(word.text[0], BRACKETS "."));
	}
	return (has_likely && has_support) || (words && dots == words);
}
