/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One file of a trace, behind the reader that suits it and with its clock converted. */
#pragma once

#include "parsers/io/file.h"
#include "parsers/trace.h"

struct tg_part {
	/* Its errors name the file. Its own input is empty: see the reader's. */
	struct tg_source source;
	struct tg_file *file;
	/* NULL if the file is empty. */
	struct tg_source *reader;
	bool has_records;
	/* After conversion. */
	enum tg_time_unit time_unit;
	/* Of its first record, or TG_UNKNOWN. */
	int64_t first_time;

	int64_t clock_hz;
	struct tg_event *converted;
	size_t converted_size;
};

/* Adopts the file, also if it fails. tg_source_destroy() frees the part. */
struct tg_error *tg_part_open(struct tg_file *file, const struct tg_trace_options *options,
			      struct tg_names *names, struct tg_part **ret);
