// SPDX-License-Identifier: GPL-2.0-or-later
/* What a trimmed file says of itself, because only the whole trace showed it. */
#include "analyzer/trim/state.h"

static void note_tasks(struct tg_trim *trim, const struct tg_task_share *tasks, size_t count)
{
	for (const struct tg_task_share *task = tasks; task < tasks + count; task++) {
		if (task->in_program && !tg_has_pid(trim->program, trim->program_count, task->pid))
			*tg_append(trim->program, trim->program_count) = task->pid;
		if (task->has_exited && !tg_has_pid(trim->exited, trim->exited_count, task->pid))
			*tg_append(trim->exited, trim->exited_count) = task->pid;
	}
}

static void list_tasks(struct tg_trim *trim, const struct tg_result *result)
{
	const struct tg_wakeups *wakeups = &result->wakeups;

	if (result->pid > 0)
		*tg_append(trim->program, trim->program_count) = result->pid;
	for (size_t i = 0; i < result->cause_count; i++)
		note_tasks(trim, result->causes[i].tasks, result->causes[i].task_count);
	for (size_t i = 0; i < wakeups->cause_count; i++)
		note_tasks(trim, wakeups->causes[i].tasks, wakeups->causes[i].task_count);
	for (size_t i = 0; i < result->wait_count; i++)
		note_tasks(trim, result->waits[i].wakers, result->waits[i].waker_count);
}

/* The longest interruption or, if the lead made wake-ups late, the longest of those. */
static struct tg_span longest_delay(const struct tg_result *result)
{
	struct tg_span span = {};
	int64_t earlier = 0;

	if (result->lead.in_wakeups && result->wakeups.listed) {
		span = result->wakeups.longest->span;
		earlier = tg_holdup_reach(&result->wakeups.longest->holdup);
	} else if (result->listed_interruptions) {
		span = result->interruptions->occurrence.span;
	}
	if (span.start <= result->window.start || span.end >= result->window.end)
		return (struct tg_span){};
	return (struct tg_span){ span.start > earlier ? span.start - earlier : 0, span.end + 1 };
}

static bool has_open_end(const struct tg_query *query, const struct tg_input *input)
{
	return query->to == TG_UNKNOWN && query->runtime == TG_UNKNOWN &&
	       (!input->recording || input->recording->command) &&
	       (!input->trim || input->trim->open_end);
}

void tg_filter_note_terms(struct tg_filter *filter)
{
	const struct tg_analysis *analysis = filter->options.analysis;
	const struct tg_input *input = analysis->input;
	const struct tg_result *result = filter->result;

	filter->trim = (struct tg_trim){
		.cpu = result->cpu,
		.pid = result->pid,
		.on_all_cpus = filter->options.query->cpu == TG_NO_CPU &&
			       result->pid != TG_NO_PID &&
			       (!input->trim || input->trim->on_all_cpus),
		.start = result->window.start,
		.end = result->window.end,
		.open_end = has_open_end(filter->options.query, input),
		.kernel_release = (char *)input->kernel_release,
		.arch = (char *)analysis->arch,
		.lead_call = (char *)tg_lead_call(&result->lead),
		.excerpt = input->excerpt,
		.lost_elsewhere = analysis->lost_records,
		.has_chains =
			filter->options.has_chains && (!input->trim || input->trim->has_chains),
		.thinned = input->trim && input->trim->thinned,
	};
	list_tasks(&filter->trim, result);
	if (!filter->trim.thinned)
		filter->whole = longest_delay(result);
}

struct tg_trim tg_filter_describe(const struct tg_filter *filter, enum tg_thinning thinning)
{
	struct tg_trim trim = filter->trim;

	trim.thinned |= thinning > TG_THIN_NOTHING;
	if (thinning == TG_THIN_MOST_FUNCTIONS) {
		trim.whole_start = filter->whole.start;
		trim.whole_end = filter->whole.end;
	}
	return trim;
}
