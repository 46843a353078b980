// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns an account into a result: what the evidence is worth, what leads, and the verdict. */
#include <string.h>

#include "analyzer/account/account.h"

static int by_count(const void *left, const void *right)
{
	const struct tg_tally *a = left, *b = right;

	return TG_COMPARE(b->count, a->count) ?: tg_name_compare(a->name, b->name);
}

static int by_id(const void *left, const void *right)
{
	return TG_COMPARE(((const struct tg_cpu_time *)left)->cpu,
			  ((const struct tg_cpu_time *)right)->cpu);
}

static bool shows_interrupts(const struct tg_cpu_info *cpu)
{
	const uint64_t events = TG_HAS_BEGINS(TG_ACTIVITIES) - TG_HAS_BEGINS(TG_ACT_IRQ);

	return cpu->edges >= TG_EDGES_CONTEXT_TRACKING ||
	       cpu->enabled & (events | TG_HAS_FUNCTIONS | TG_HAS_NOISE);
}

static void describe_cpus(struct tg_account *account, const struct tg_roster *roster,
			  struct tg_result *result)
{
	const struct tg_trim *trim = roster->input->trim;
	int64_t most = -1;

	if (!account->cpu_count)
		tg_append(account->cpus, account->cpu_count)->cpu =
			trim && account->scope.cpu == TG_ALL_CPUS ? trim->cpu : account->last_cpu;
	tg_sort(account->cpus, account->cpu_count, sizeof(*account->cpus), by_id);
	result->sees_interrupts = true;
	for (size_t i = 0; i < account->cpu_count; i++) {
		const struct tg_cpu_info *cpu = tg_engine_cpu(roster->engine, account->cpus[i].cpu);

		*tg_append(result->cpus, result->cpu_count) = cpu->id;
		/* The file does not show all that the choice rested on. */
		if (trim && trim->cpu == cpu->id)
			account->cpus[i].time = TG_TIME_MAX;
		if (account->cpus[i].time > most) {
			most = account->cpus[i].time;
			result->cpu = cpu->id;
			result->edges = cpu->edges;
			result->functions = cpu->enabled & TG_HAS_FUNCTIONS;
			result->has_irq_events = cpu->enabled & TG_HAS_BEGINS(TG_ACT_IRQ);
		}
		result->ran_guest |= cpu->enabled & TG_HAS_GUEST && result->guest == TG_UNKNOWN;
		result->sees_interrupts &= shows_interrupts(cpu) || roster->input->recording;
	}

	const struct tg_cpu_log *log = account->terms->logs[result->cpu + 1];

	if (!log)
		return;
	result->sampler = log->sampler;
	for (size_t i = 0; i < log->tick_dependency_count; i++)
		*tg_append(result->tick_dependencies, result->tick_dependency_count) =
			log->tick_dependencies[i];
	tg_sort(result->tick_dependencies, result->tick_dependency_count, sizeof(struct tg_tally),
		by_count);
}

/* Time that is unknown may have been spent on any CPU. */
static bool is_lossy(const struct tg_account *account, const struct tg_roster *roster,
		     const struct tg_result *result)
{
	bool may_be_anywhere = account->scope.cpu == TG_ALL_CPUS && result->cpu_count > 1 &&
			       result->time[TG_STATE_UNKNOWN];

	for (size_t i = 0; i < result->cpu_count; i++)
		if (tg_roster_has_loss(roster, result->cpus[i], result->window))
			return true;
	for (int cpu = 0; may_be_anywhere && cpu <= tg_engine_totals(roster->engine)->last_cpu;
	     cpu++)
		if (tg_roster_has_loss(roster, cpu, result->window))
			return true;
	return false;
}

static enum tg_evidence evidence_of(const struct tg_account *account,
				    const struct tg_roster *roster, const struct tg_result *result)
{
	if (result->window.start != TG_UNKNOWN && is_lossy(account, roster, result))
		return TG_EVIDENCE_LOSSY;
	if (roster->input->excerpt)
		return TG_EVIDENCE_EXCERPT;
	return result->functions && tg_has_all_functions(roster->input, result->window) ?
		       TG_EVIDENCE_FUNCTIONS :
		       TG_EVIDENCE_EVENTS;
}

static enum tg_verdict verdict_of(const struct tg_result *result)
{
	if (result->interruption_count || result->disturbed > 0 || result->wakeups.late ||
	    tg_has_lead(&result->lead) ||
	    (result->wait_count && tg_wait_is_blocked(result->waits->type)))
		return TG_VERDICT_DISTURBED;
	if (result->time[TG_STATE_UNKNOWN] || result->edges == TG_EDGES_NONE ||
	    !result->sees_interrupts || result->unnamed_visits || result->pid == TG_NO_PID ||
	    result->evidence == TG_EVIDENCE_LOSSY || !tg_span_length(result->window))
		return TG_VERDICT_INCONCLUSIVE;
	return TG_VERDICT_UNDISTURBED;
}

static void forget_cause_times(struct tg_cause *causes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct tg_cause *cause = &causes[i];

		cause->total = cause->max = cause->steady_max = TG_UNKNOWN;
		cause->period = cause->startup_total = 0;
		cause->longest = (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
		for (size_t task = 0; task < cause->task_count; task++)
			cause->tasks[task].total = TG_UNKNOWN;
	}
}

/* What passed for time in a trace without a clock is not time. */
static void forget_times(struct tg_result *result)
{
	const struct tg_span unknown = { TG_UNKNOWN, TG_UNKNOWN };

	result->window = unknown;
	result->guest = result->disturbed = TG_UNKNOWN;
	result->listed_gaps = 0;
	result->startup_total = result->wakeups.period = 0;
	memset(result->histogram, 0, sizeof(result->histogram));
	while (result->listed_interruptions)
		free(result->interruptions[--result->listed_interruptions].calls);
	forget_cause_times(result->causes, result->cause_count);
	for (size_t i = 0; i < result->quote_count; i++)
		result->quotes[i].event.time = TG_UNKNOWN;
	for (size_t i = 0; i < result->wakeups.listed; i++)
		result->wakeups.longest[i].span = unknown;
	for (size_t i = 0; i < result->wakeups.cause_count; i++)
		result->wakeups.causes[i].longest = unknown;
	for (size_t i = 0; i < result->wait_count; i++) {
		struct tg_wait *wait = &result->waits[i];

		wait->total = wait->max = wait->steady_max = TG_UNKNOWN;
		wait->startup_total = 0;
		wait->longest = unknown;
		for (size_t link = 0; link < wait->link_count; link++)
			wait->chain[link].duration = TG_UNKNOWN;
	}
}

void tg_account_finish(struct tg_account *account, const struct tg_roster *roster,
		       struct tg_result *result)
{
	const struct tg_input *input = roster->input;
	const struct tg_roster_row *row = &roster->rows[account->scope.thread];

	tg_finish_entries(account, roster);
	*result = account->result;
	account->result = (struct tg_result){};
	result->tgid = row->tgid;
	result->comm = row->comm;
	result->is_launcher = row->is_launcher;
	result->window = tg_account_window(account);
	result->is_unrelated = roster->recorded_count && !input->trim && !row->in_program;
	result->timed = account->scope.thread && input->time_unit == TG_UNIT_NS;
	result->time[TG_STATE_UNKNOWN] = tg_span_length(result->window);
	for (int state = 0; state < TG_STATE_UNKNOWN; state++)
		result->time[TG_STATE_UNKNOWN] -= result->time[state];
	/* A move is worth telling only if it hides time. */
	if (account->scope.cpu == TG_ALL_CPUS && !result->time[TG_STATE_UNKNOWN])
		result->migrations = 0;

	describe_cpus(account, roster, result);
	result->causes = tg_causes_finish(&account->causes, roster, &result->cause_count);
	tg_waits_finish(result, roster);
	result->wakeups = (struct tg_wakeups){ .limit = account->terms->late,
					       .median = TG_UNKNOWN,
					       .p99 = TG_UNKNOWN,
					       .max = TG_UNKNOWN };
	if (account->wakeups)
		tg_wakeup_sums_finish(account->wakeups, roster, &result->wakeups);
	/* Ticks sum like nanoseconds, but cannot be shown as times. */
	while (input->time_unit == TG_UNIT_TICKS && result->wakeups.listed)
		free(result->wakeups.longest[--result->wakeups.listed].parts);
	result->evidence = evidence_of(account, roster, result);

	if (!result->listed_interruptions && !result->disturbed &&
	    (result->interruption_count || !account->scope.thread))
		result->disturbed = TG_UNKNOWN;
	if (input->time_unit == TG_UNIT_NONE)
		forget_times(result);
	for (int state = 0; state < TG_STATES; state++)
		if (!account->scope.thread || input->time_unit == TG_UNIT_NONE)
			result->time[state] = TG_UNKNOWN;
	tg_find_lead(result);
	result->verdict = verdict_of(result);
}
