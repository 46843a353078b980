/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text to events: every dialect, with one record to a line. */
#pragma once

#include "model/source.h"
#include "parsers/io/file.h"

/* A source uses about 20 times as much memory. */
#define TG_TEXT_CHUNK (128 << 10)

struct tg_text_options {
	/* The number of threads, with the caller's; 0 for as many as help. */
	int jobs;
	/* How many bytes to read at a time: few suit one of very many files. 0 is TG_TEXT_CHUNK. */
	size_t chunk_size;
	/* A clean copy to read in the file's place, or NULL. The source adopts it. */
	struct tg_file *repaired;
	/* Its records were dug out of other text. */
	bool was_posted;
	/* Sentences on the repair. The source adopts them. */
	char **warnings;
	size_t warning_count;
};

/* The file must outlive the source. Text without records opens, and gives no events. */
struct tg_error *tg_text_open_with(const struct tg_file *file, struct tg_names *names,
				   struct tg_text_options options, struct tg_source **ret);

struct tg_error *tg_text_open(const struct tg_file *file, struct tg_names *names, int jobs,
			      struct tg_source **ret);
