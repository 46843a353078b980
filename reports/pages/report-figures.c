// SPDX-License-Identifier: GPL-2.0-or-later
/* The figures that a report derives from a result. */
#include <math.h>

#include "reports/pages/report-parts.h"

int64_t tg_window_length(const struct tg_result *result)
{
	return result->window.start == TG_UNKNOWN ? TG_UNKNOWN : tg_span_length(result->window);
}

bool tg_has_times(const struct tg_result *result)
{
	return result->time[TG_STATE_USER] != TG_UNKNOWN && tg_window_length(result) > 0;
}

double tg_window_share(const struct tg_result *result, int64_t time)
{
	return (double)time / (double)tg_window_length(result);
}

bool tg_ran_on(const struct tg_result *thread, int cpu)
{
	for (size_t i = 0; i < thread->cpu_count; i++)
		if (thread->cpus[i] == cpu)
			return true;
	return false;
}

int64_t tg_report_excess(const struct tg_report *report)
{
	if (report->options->expected == TG_UNKNOWN || !report->result->timed)
		return TG_UNKNOWN;
	return tg_window_length(report->result) - report->options->expected;
}

int64_t tg_report_own_calls(const struct tg_result *result)
{
	int64_t total = 0;

	for (size_t i = 0; i < result->cause_count; i++)
		if (tg_is_own_call(result->causes[i].kind) && result->causes[i].total > 0)
			total += result->causes[i].total;
	return total;
}

double tg_report_explained_share(const struct tg_report *report)
{
	const struct tg_result *result = report->result;
	int64_t excess = tg_report_excess(report);

	if (excess <= 0 || result->disturbed == TG_UNKNOWN ||
	    result->verdict == TG_VERDICT_INCONCLUSIVE)
		return NAN;
	return fmin((double)result->disturbed / (double)excess, 1);
}

int64_t tg_unnamed_time(const struct tg_result *result)
{
	for (size_t i = 0; i < result->cause_count; i++)
		if (result->causes[i].kind == TG_KIND_OTHER && !result->causes[i].name)
			return result->unnamed_visits && result->causes[i].total > 0 ?
				       result->causes[i].total :
				       0;
	return 0;
}

bool tg_is_mostly_unknown(const struct tg_result *result)
{
	return tg_has_times(result) &&
	       tg_window_share(result, result->time[TG_STATE_UNKNOWN]) > 0.25;
}

bool tg_has_tolerated_wakeup(const struct tg_result *result)
{
	return result->timed && !result->wakeups.late && result->wakeups.max > TG_LATE_NS;
}

enum tg_size tg_report_size(const struct tg_report *report, const struct tg_result *thread)
{
	int64_t excess = tg_report_excess(report);

	return tg_result_size(thread, excess > 0 ? excess : TG_UNKNOWN);
}
