/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a command's documents go and in which format. */
#pragma once

#include "core/error.h"
#include "reports/render/render.h"

struct tg_format;

/* All zero is plain text on stdout. */
struct tg_output {
	const struct tg_format *format;
	const char *path;
	/* Where the documents go if there is no path; NULL is stdout. */
	FILE *stream;
	bool verbose;
	/* Set it before parsing, to admit the formats that draw a timeline. */
	bool has_timeline;
};

struct tg_error *tg_output_choose_format(struct tg_output *output, const char *name);

/* The formats that it admits, as words. Accepts NULL. The caller frees the list. */
char *tg_output_list_formats(const struct tg_output *output);

/* Whether a recording of several CPUs gives a document for each, even without --all. */
bool tg_output_is_by_cpu(const struct tg_output *output);
bool tg_output_draws_timeline(const struct tg_output *output);
/* Whether it is plain text, on a terminal where messages show too. */
bool tg_output_is_on_terminal(const struct tg_output *output);

/* What the format wants of an analysis: a timeline, and this many call trees on each lane. */
struct tg_timeline_limits tg_output_timeline(const struct tg_output *output);
size_t tg_output_call_trees(const struct tg_output *output);

struct tg_error *tg_output_write(const struct tg_output *output, struct tg_doc *const *docs,
				 size_t count);
