// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/report.h"

#include "analyzer/driver/analyze.h"
#include "parsers/io/file.h"
#include "parsers/trace.h"
#include "tests/fuzz/fuzz.h"

static void check_event(const struct tg_event *event)
{
	require(event->type <= TG_EVENT_CUT);
	if (event->type == TG_EVENT_CUT)
		return;
	require(event->cpu >= TG_NO_CPU && event->cpu < TG_MAX_CPUS);
	if (event->type == TG_EVENT_LOST) {
		require(event->lost == TG_UNKNOWN || event->lost >= 0);
		return;
	}
	require(event->time == TG_UNKNOWN || (event->time >= 0 && event->time <= TG_TIME_MAX));
	require(event->pid >= TG_NO_PID);
	require(event->name || event->type == TG_EVENT_RETURN);
}

/* Returns how many records there are, or -1 if the reading fails. */
static int64_t check_events(struct tg_source *source)
{
	struct tg_batch batch;
	int64_t records = 0;

	do {
		if (!tg_fuzz_succeeds(source->next(source, &batch)))
			return -1;
		for (size_t i = 0; i < batch.count; i++) {
			check_event(&batch.events[i]);
			records += tg_event_is_record(&batch.events[i]);
		}
	} while (batch.count);
	return tg_fuzz_succeeds(source->rewind(source)) ? records : -1;
}

static void check_result(const struct tg_result *result)
{
	int64_t sum = 0;

	if (!result->timed)
		return;
	for (int state = 0; state < TG_STATES; state++) {
		require(result->time[state] >= 0);
		sum += result->time[state];
	}
	require(sum == result->window.end - result->window.start);
}

void tg_fuzz_report(const void *data, size_t size)
{
	TG_AUTO(tg_file) *file = NULL;
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_source) *source = NULL;
	TG_AUTO(tg_analysis) *analysis = NULL;

	require(tg_fuzz_succeeds(tg_file_from_bytes("input", data, size, &file)));
	TG_FREE char *path = tg_format("/proc/self/fd/%d", file->fd);
	struct tg_trace_options options = { &path, 1, .jobs = 1 };
	struct tg_report_options report = { .expected = size & 4 ? TG_MS : TG_UNKNOWN };
	struct tg_query query = TG_QUERY_DEFAULT;

	/* The size picks the flags, so that an input stays a file that tracegap itself reads. */
	query.all = size & 1;
	if (size % 8 == 2)
		query.runtime = TG_MS;
	if (!tg_fuzz_succeeds(tg_trace_open(&options, names, &source)))
		return;
	int64_t records = check_events(source);

	if (records < 0 || !tg_fuzz_succeeds(tg_analyze(source, &query, &analysis)))
		return;
	require(analysis->records == records);
	for (size_t i = 0; i < analysis->result_count && i < 4; i++) {
		TG_AUTO(tg_doc) *doc = tg_report_build(analysis, &analysis->results[i], &report);

		check_result(&analysis->results[i]);
		tg_fuzz_render(doc);
	}
}
