/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf.data with samples of tracepoints, in file or pipe mode. */
#pragma once

#include "model/source.h"
#include "parsers/io/file.h"

/* Whether a file that starts with these bytes is one. */
bool tg_perfdata_detect(const void *start, size_t size);

/* The file must outlive the source. With jobs other than 1, it reads ahead on a thread. */
struct tg_error *tg_perfdata_open(const struct tg_file *file, struct tg_names *names, int jobs,
				  struct tg_source **ret);
