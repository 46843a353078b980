/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What perf stat printed: for people, with -x or with -j; in any locale; also inside a mail. */
#pragma once

#include "model/counters.h"
#include "parsers/io/file.h"

/* Larger text is not taken for perf stat's. */
#define TG_MAX_PERF_STAT_SIZE (1 << 20)

/*
 * Reads the one result in the text. Its times become counters too, such as TG_ELAPSED.
 * *ret is NULL if the text is nothing that perf stat wrote. Errors name the line.
 */
struct tg_error *tg_perf_stat_parse(const char *text, size_t length, struct tg_counters **ret);

/* The same for a file, which may also be in UTF-16 or a saved mail. Errors name the file too. */
struct tg_error *tg_perf_stat_read(const struct tg_file *file, struct tg_counters **ret);
