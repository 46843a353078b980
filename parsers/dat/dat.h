/* SPDX-License-Identifier: GPL-2.0-or-later */
/* trace-cmd's trace.dat, versions 6 and 7. */
#pragma once

#include <stdbool.h>

#include "model/source.h"
#include "parsers/io/file.h"

/* Whether a file with this start is a trace.dat, or what a cut left of one. */
bool tg_dat_detect(const void *start, size_t size);

/* For the text that a latency tracer leaves in the place of records. */
typedef struct tg_error *tg_text_opener(const struct tg_file *file, struct tg_names *names,
					int jobs, struct tg_source **ret);

/*
 * The file must outlive the source. jobs is as for tg_text_open(). Errors give the byte
 * at fault, but not the file's name.
 */
struct tg_error *tg_dat_open(const struct tg_file *file, struct tg_names *names, int jobs,
			     tg_text_opener *open_text, struct tg_source **ret);
