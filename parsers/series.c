// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/series.h"

#include <jansson.h>
#include <string.h>

/* Room for the longest series with dozens of counters. */
#define MAX_SIZE (128 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The offset of the object that the file starts with, or -1. perf stat -j has no "schema". */
static long find_object(const struct tg_file *file)
{
	char head[4096] = "";
	TG_AUTO(tg_error) *error = tg_file_read(
		file, 0, head, file->size < sizeof(head) ? file->size : sizeof(head) - 1);
	size_t start = strspn(head, BYTE_ORDER_MARK " \t\r\n");

	return !error && head[start] == '{' &&
			       (strstr(head, "\"schema\"") || strstr(head, "_ns\"")) ?
		       (long)start :
		       -1;
}

static struct tg_error *read_runs(const json_t *series, struct tg_run_set *set)
{
	size_t count = json_array_size(json_object_get(series, tg_measure_list_key(TG_RUN_TIME)));

	if (!count)
		return tg_error(TG_ERR_BAD_INPUT,
				"this JSON lists no run times: give the trace, or the report of "
				"`tracegap record --repeat N --format json --report FILE`");
	if (json_is_object(json_object_get(series, "vary")))
		return tg_error(TG_ERR_BAD_INPUT,
				"half of these runs were varied: record a series without --vary");
	for (size_t i = 0; i < count; i++) {
		struct tg_run_times *run = tg_append(set->runs, set->count);

		for (enum tg_run_measure measure = 0; measure < TG_RUN_MEASURES; measure++) {
			json_int_t ns = json_integer_value(json_array_get(
				json_object_get(series, tg_measure_list_key(measure)), i));

			run->ns[measure] = ns > 0 && ns <= TG_TIME_MAX ? ns : TG_UNKNOWN;
		}
		if (run->ns[TG_RUN_TIME] == TG_UNKNOWN)
			return tg_error(TG_ERR_BAD_INPUT, "run %zu has no time", i + 1);
	}
	return NULL;
}

static struct tg_error *read_series(const struct tg_file *file, size_t start,
				    struct tg_run_set *set)
{
	if (file->size > MAX_SIZE)
		return tg_error(TG_ERR_LIMIT, "a series may take at most %d MiB", MAX_SIZE >> 20);

	size_t size = file->size - start;
	TG_FREE char *text = tg_alloc(size, 1);
	json_error_t fault;

	TG_TRY(tg_file_read(file, start, text, size));

	json_auto_t *series = json_loadb(text, size, 0, &fault);

	return series ? read_runs(series, set) :
			tg_error(TG_ERR_BAD_INPUT, "line %d: %s", fault.line, fault.text);
}

struct tg_error *tg_series_read(const struct tg_file *file, struct tg_run_set *set)
{
	long start = find_object(file);
	struct tg_error *error = start < 0 ? NULL : read_series(file, (size_t)start, set);

	return error ? tg_error_at(error, "%s", file->name) : NULL;
}
