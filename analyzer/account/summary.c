/* Turns the reading that bore out its plan into the analysis. */
#include "analyzer/account/watch.h"

static void offer_common(struct tg_tally *common, struct tg_tally candidate)
{
	for (int i = 0; i < TG_COMMON_EVENTS; i++) {
		if (candidate.count > common[i].count) {
			struct tg_tally displaced = common[i];

			common[i] = candidate;
			candidate = displaced;
		}
	}
}

static void summarize_cpu(struct tg_cpu_summary *summary, const struct tg_cpu *cpu)
{
	summary->cpu = cpu->id;
	summary->edges = tg_cpu_reported_edges(cpu);
	summary->records = cpu->records;
	summary->span = cpu->span;
	if (cpu->pass->input->time_unit == TG_UNIT_NONE)
		summary->span = (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
	for (const struct tg_event_tally *entry = cpu->tallies; entry; entry = entry->hh.next)
		offer_common(summary->common, entry->tally);
}

static int by_user_time(const void *left, const void *right)
{
	const struct tg_task_summary *a = left, *b = right;

	if (a->user != b->user)
		return TG_COMPARE(b->user, a->user);
	return a->cpu != b->cpu ? TG_COMPARE(a->cpu, b->cpu) : TG_COMPARE(a->pid, b->pid);
}

static void summarize_tasks(struct tg_analysis *analysis, const struct tg_pass *pass)
{
	TG_FREE const struct tg_result **results = tg_alloc(TG_CPU_SLOTS, sizeof(*results));

	for (size_t i = 0; i < analysis->result_count; i++)
		results[analysis->results[i].cpu + 1] = &analysis->results[i];

	analysis->tasks = tg_alloc(pass->tasks.count, sizeof(*analysis->tasks));
	tg_for_each_task(task, &pass->tasks)
	{
		const struct tg_cpu *cpu = tg_pass_cpu(pass, task->cpu);
		const struct tg_result *result = results[task->cpu + 1];
		struct tg_task_summary summary = { task->cpu, task->process->pid,
						   task->process->comm, task->user,
						   task->interruptions };

		if (summary.pid <= 0 || cpu->senders_only)
			continue;
		if (result && result->pid == summary.pid) {
			summary.user = result->time[TG_STATE_USER];
			summary.interruptions = result->interruption_count;
		}
		if (cpu->edges == TG_EDGES_NONE || pass->input->time_unit == TG_UNIT_NONE)
			summary.user = TG_UNKNOWN;
		analysis->tasks[analysis->task_count++] = summary;
	}
	tg_sort(analysis->tasks, analysis->task_count, sizeof(*analysis->tasks), by_user_time);
}

static int64_t time_command(const struct tg_pass *pass, const struct tg_analysis *analysis)
{
	const struct tg_target *target = pass->plan->targets;
	int64_t end = 0;

	if (pass->exec_time == TG_UNKNOWN || pass->input->trim || target->fixed_start ||
	    target->fixed_end)
		return 0;
	tg_for_each_task(task, &pass->tasks)
	{
		if (task->process->followed && task->last > end &&
		    !tg_pass_cpu(pass, task->cpu)->senders_only)
			end = task->last;
	}
	for (size_t i = 0; i < analysis->result_count; i++)
		if (!analysis->results[i].is_unrelated && analysis->results[i].window.end > end)
			end = analysis->results[i].window.end;
	return tg_span_length((struct tg_span){ pass->exec_time, end });
}

struct tg_analysis *tg_summarize(struct tg_pass *pass)
{
	struct tg_analysis *analysis = tg_alloc(1, sizeof(*analysis));

	analysis->input = pass->input;
	analysis->records = pass->records;
	analysis->lost_records = pass->lost_records;
	if (pass->input->overwritten > 0 && pass->input->overwritten <= TG_TIME_MAX)
		analysis->lost_records += pass->input->overwritten;
	analysis->uncounted_loss = pass->uncounted_loss;
	analysis->unmerged = pass->unmerged;
	analysis->clock_steps = pass->clock_steps;
	analysis->arch = pass->syscalls.arch;

	tg_senders_clear(&pass->senders);
	tg_for_each_traced_cpu(cpu, pass)
	{
		analysis->functions |= cpu->seen.functions;
		if (cpu->records || (pass->input->recording && !cpu->senders_only))
			summarize_cpu(tg_append(analysis->cpus, analysis->cpu_count), cpu);
		if (cpu->watch)
			tg_account_finish(cpu->watch,
					  tg_append(analysis->results, analysis->result_count));
	}
	analysis->stored_results = analysis->result_count;
	analysis->target = analysis->results;
	summarize_tasks(analysis, pass);
	analysis->command_time = time_command(pass, analysis);
	return analysis;
}
