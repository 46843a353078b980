// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/driver/summary.h"

static void summarize_cpu(struct tg_cpu_summary *summary, const struct tg_roster *roster,
			  const struct tg_cpu_info *cpu)
{
	*summary = (struct tg_cpu_summary){ cpu->id,	  cpu->edges,	   cpu->enabled,
					    cpu->records, cpu->interrupts, cpu->span };
	if (roster->input->time_unit == TG_UNIT_NONE)
		summary->span = (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
	tg_roster_common_events(roster, cpu->id, summary->common);
}

static void summarize_tasks(struct tg_analysis *analysis, struct tg_roster *roster)
{
	TG_FREE const struct tg_result **results = tg_alloc(TG_CPU_SLOTS, sizeof(*results));
	const struct tg_trim *trim = roster->input->trim;

	for (size_t i = 0; i < analysis->result_count; i++)
		if (analysis->results[i].cpu_count == 1)
			results[analysis->results[i].cpu + 1] = &analysis->results[i];

	analysis->tasks = tg_take(roster->tasks);
	for (size_t i = 0; i < roster->task_count; i++)
		if (!trim || !trim->program_count || analysis->tasks[i].pid == trim->pid)
			analysis->tasks[analysis->task_count++] = analysis->tasks[i];
	for (size_t i = 0; i < analysis->task_count; i++) {
		struct tg_task_summary *task = &analysis->tasks[i];
		const struct tg_result *result = results[task->cpu + 1];

		task->comm = roster->rows[task->thread].comm;
		if (result && result->pid == task->pid) {
			task->user = result->time[TG_STATE_USER];
			task->interruptions = (uint32_t)result->interruption_count;
		}
		if (tg_engine_cpu(roster->engine, task->cpu)->edges == TG_EDGES_NONE ||
		    roster->input->time_unit == TG_UNIT_NONE)
			task->user = TG_UNKNOWN;
	}
}

static int64_t time_command(const struct tg_analysis *analysis, const struct tg_roster *roster)
{
	struct tg_span span = { tg_engine_totals(roster->engine)->exec_time, 0 };

	if (span.start == TG_UNKNOWN || roster->input->trim)
		return 0;
	for (size_t i = 1; i < roster->row_count; i++)
		if (roster->rows[i].in_program && roster->rows[i].is_selected &&
		    roster->rows[i].life.end > span.end)
			span.end = roster->rows[i].life.end;
	for (size_t i = 0; i < analysis->result_count; i++)
		if (!analysis->results[i].is_unrelated &&
		    analysis->results[i].window.end > span.end)
			span.end = analysis->results[i].window.end;
	return tg_span_length(span);
}

void tg_summarize(struct tg_analysis *analysis, struct tg_roster *roster, bool is_whole)
{
	const struct tg_engine_totals *totals = tg_engine_totals(roster->engine);
	const struct tg_input *input = roster->input;

	analysis->input = input;
	analysis->records = totals->records;
	analysis->lost_records = totals->lost_records;
	if (input->overwritten > 0 && input->overwritten <= TG_TIME_MAX)
		analysis->lost_records += input->overwritten;
	analysis->uncounted_loss = totals->uncounted_loss;
	analysis->unmerged = totals->unmerged;
	analysis->clock_steps = totals->clock_steps;
	for (int id = TG_NO_CPU; id <= totals->last_cpu; id++) {
		const struct tg_cpu_info *cpu = tg_engine_cpu(roster->engine, id);

		if (!cpu)
			continue;
		analysis->functions |= !!(cpu->enabled & TG_HAS_FUNCTIONS);
		if (cpu->records || (input->recording && !cpu->senders_only))
			summarize_cpu(tg_append(analysis->cpus, analysis->cpu_count), roster, cpu);
	}
	summarize_tasks(analysis, roster);
	analysis->command_time = is_whole ? time_command(analysis, roster) : 0;
}

static int by_user_time(const void *left, const void *right)
{
	const struct tg_task_summary *a = left, *b = right;

	if (a->user != b->user)
		return TG_COMPARE(b->user, a->user);
	if (a->cpu != b->cpu)
		return TG_COMPARE(a->cpu, b->cpu);
	return TG_COMPARE(a->pid, b->pid) ?: TG_COMPARE(a->thread, b->thread);
}

void tg_sort_tasks(struct tg_analysis *analysis)
{
	tg_sort(analysis->tasks, analysis->task_count, sizeof(*analysis->tasks), by_user_time);
}
