// SPDX-License-Identifier: GPL-2.0-or-later
/* Chooses the target, and with --all one for each CPU. */
#include "analyzer/driver/choice.h"

enum { COMM_LENGTH = 15 };

static bool names_a_task(const struct tg_query *query)
{
	return query->pid != TG_NO_PID || query->comm;
}

bool tg_has_comm(const struct tg_roster_row *row, const char *comm)
{
	return row->comm && strncmp(row->comm->text, comm, COMM_LENGTH) == 0;
}

static const struct tg_cpu_info *eligible_cpu(const struct tg_choosing *choosing, int id)
{
	const struct tg_cpu_info *cpu = tg_engine_cpu(choosing->roster->engine, id);
	const struct tg_input *input = choosing->roster->input;
	int wanted = choosing->query->cpu;

	if (!cpu || cpu->senders_only || (wanted != TG_NO_CPU && wanted != id))
		return NULL;
	for (size_t i = 0; input->recording && i < input->recording->cpu_count; i++)
		if (input->recording->cpus[i].cpu == id)
			return cpu;
	if (input->trim && input->trim->cpu == id)
		return cpu;
	return cpu->records && (!input->recording || wanted == id) ? cpu : NULL;
}

/* The pid that the trace itself is about, or TG_NO_PID. */
static int32_t subject_of(const struct tg_roster *roster)
{
	const struct tg_roster_cpu *latest = roster->cpus;

	if (roster->input->latency.tracer)
		return roster->input->latency.pid;
	if (roster->marked_cpu != TG_NO_CPU && roster->cpus[roster->marked_cpu + 1].timerlat_pid)
		return roster->cpus[roster->marked_cpu + 1].timerlat_pid;
	for (int slot = 0; slot <= tg_engine_totals(roster->engine)->last_cpu + 1; slot++)
		if (roster->cpus[slot].timerlat_max > latest->timerlat_max)
			latest = &roster->cpus[slot];
	return latest->timerlat_pid ?: roster->marking_pid ?: TG_NO_PID;
}

/* A thread, on one CPU or on all. */
struct candidate {
	const struct tg_roster_row *row;
	int cpu;
	bool has_edges;
	int64_t user, interruptions;
};

enum { RANKS = 11 };

static void rank(const struct tg_choosing *choosing, const struct candidate *candidate,
		 int32_t subject, int64_t *ranks)
{
	const struct tg_roster_row *row = candidate->row;
	struct tg_span bounds = choosing->roster->bounds;

	*ranks++ = row->in_program;
	*ranks++ = row->life.start <= bounds.end && row->life.end >= bounds.start;
	*ranks++ = row->pid == subject;
	*ranks++ = !row->is_filtered;
	/* Its worst may be a sleep by choice, which its loss leaves out. */
	*ranks++ = !row->is_cyclic ? -1 : row->worst < row->lost ? row->worst : row->lost;
	*ranks++ = !row->is_launcher;
	/* Without edges, all time on the CPU passes for user time. */
	*ranks++ = candidate->has_edges ? candidate->user : 0;
	*ranks++ = candidate->user;
	*ranks++ = candidate->interruptions;
	*ranks++ = tg_span_length(tg_span_clip(row->life, bounds));
	*ranks = -((int64_t)candidate->cpu * INT32_MAX + row->pid);
}

static void offer(const struct tg_choosing *choosing, struct candidate *best,
		  struct candidate candidate, int32_t subject)
{
	const struct tg_query *query = choosing->query;
	const struct tg_roster_row *row = candidate.row;
	int64_t ours[RANKS], theirs[RANKS];
	int i = 0;

	if (names_a_task(query) ? (query->pid != TG_NO_PID && query->pid != row->pid) ||
					  (query->comm && !tg_has_comm(row, query->comm)) :
				  !row->is_user && row->pid != subject)
		return;
	if (best->row) {
		rank(choosing, &candidate, subject, ours);
		rank(choosing, best, subject, theirs);
		while (i < RANKS - 1 && ours[i] == theirs[i])
			i++;
	}
	if (!best->row || ours[i] > theirs[i])
		*best = candidate;
}

/* A thread's stays follow each other in the roster. Returns the best of all threads. */
static const struct tg_roster_row *find_best(const struct tg_choosing *choosing,
					     struct candidate *by_cpu)
{
	const struct tg_roster *roster = choosing->roster;
	int32_t subject = subject_of(roster);
	struct candidate best = {}, whole = {};

	for (size_t i = 0; i < roster->task_count; i++) {
		const struct tg_task_summary *stay = &roster->tasks[i];
		const struct tg_roster_row *row = &roster->rows[stay->thread];
		const struct tg_cpu_info *cpu = eligible_cpu(choosing, stay->cpu);

		if (cpu)
			offer(choosing, &by_cpu[stay->cpu + 1],
			      (struct candidate){ row, stay->cpu, cpu->edges != TG_EDGES_NONE,
						  stay->user, stay->interruptions },
			      subject);
		if (whole.row != row)
			whole = (struct candidate){ row, stay->cpu, row->has_edges, row->user };
		whole.interruptions += stay->interruptions;
		/* A recording is about its CPUs, unless the user names a task. */
		if (cpu || (row->is_selected && (row->in_program || names_a_task(choosing->query))))
			offer(choosing, &best, whole, subject);
	}
	return best.row;
}

static const struct tg_result *set_aside(struct tg_choosing *choosing, uint32_t thread, int cpu)
{
	struct tg_analysis *analysis = choosing->analysis;
	size_t i = 0;

	while (i < analysis->stored_results &&
	       (choosing->scopes[i].thread != thread || choosing->scopes[i].cpu != cpu))
		i++;
	if (i == analysis->stored_results)
		*tg_append(choosing->scopes, analysis->stored_results) =
			(struct tg_scope){ thread, cpu, choosing->window };
	return &analysis->results[i];
}

const struct tg_result *tg_choose_thread(struct tg_choosing *choosing, uint32_t thread)
{
	int cpu = choosing->query->cpu;

	return set_aside(choosing, thread, cpu == TG_NO_CPU ? TG_ALL_CPUS : cpu);
}

static struct tg_error *explain_emptiness(const struct tg_choosing *choosing)
{
	const struct tg_query *query = choosing->query;
	const struct tg_engine *engine = choosing->roster->engine;
	TG_FREE char *wanted = NULL;
	struct tg_cpuset cpus = {};

	for (int id = 0; id <= tg_engine_totals(engine)->last_cpu; id++)
		if (tg_engine_cpu(engine, id) && !tg_engine_cpu(engine, id)->senders_only)
			tg_cpuset_add(&cpus, id);

	TG_FREE char *list = tg_cpuset_format_list(&cpus);

	if (!names_a_task(query) || (query->cpu != TG_NO_CPU && !tg_cpuset_has(&cpus, query->cpu)))
		return *list && query->cpu != TG_NO_CPU ?
			       tg_error(TG_ERR_NO_MATCH, "the trace has no CPU %d, only %s",
					query->cpu, list) :
			       tg_error(TG_ERR_NO_MATCH, "the trace names no CPU to select");

	tg_concat(&wanted, "task");
	if (query->comm)
		tg_concat(&wanted, " named '%s'", query->comm);
	if (query->pid != TG_NO_PID)
		tg_concat(&wanted, " with pid %d", query->pid);
	if (query->cpu != TG_NO_CPU)
		tg_concat(&wanted, " on CPU %d", query->cpu);
	return tg_error(TG_ERR_NO_MATCH,
			"the trace has no %s; report -v without that selection lists its tasks",
			wanted);
}

static enum tg_choice reason_for(const struct tg_choosing *choosing,
				 const struct tg_roster_row *target)
{
	if (names_a_task(choosing->query))
		return TG_CHOSEN_BY_QUERY;
	if (target && target->pid == subject_of(choosing->roster))
		return TG_CHOSEN_BY_TRACE;
	return target && target->is_cyclic ? TG_CHOSEN_BY_TIMER : TG_CHOSEN_BY_USER_TIME;
}

struct tg_error *tg_choose_targets(struct tg_choosing *choosing)
{
	const struct tg_roster *roster = choosing->roster;
	const struct tg_query *query = choosing->query;
	struct tg_analysis *analysis = choosing->analysis;
	int last_cpu = tg_engine_totals(roster->engine)->last_cpu;
	TG_FREE struct candidate *by_cpu = tg_alloc((size_t)last_cpu + 2, sizeof(*by_cpu));
	const struct tg_roster_row *target = find_best(choosing, by_cpu);
	const struct tg_cpu_info *busiest = NULL;

	/* The array must not move, as pointers into it are handed out. */
	analysis->results =
		tg_alloc((size_t)(query->all ? last_cpu + 3 : 1) + TG_MAX_FURTHER_RESULTS,
			 sizeof(*analysis->results));
	for (int id = TG_NO_CPU; id <= last_cpu; id++) {
		const struct tg_cpu_info *cpu = eligible_cpu(choosing, id);
		const struct tg_roster_row *row = by_cpu[id + 1].row;

		if (!cpu || (!row && names_a_task(query)))
			continue;
		if (!busiest || cpu->records > busiest->records)
			busiest = cpu;
		if (query->all)
			set_aside(choosing, row ? (uint32_t)(row - roster->rows) : 0, id);
	}
	if (!target && !busiest)
		return explain_emptiness(choosing);

	analysis->result_count = analysis->stored_results ?: 1;
	analysis->choice = reason_for(choosing, target);
	choosing->target = target ? (uint32_t)(target - roster->rows) : 0;
	analysis->target = target ? tg_choose_thread(choosing, choosing->target) :
				    set_aside(choosing, 0, busiest->id);
	return NULL;
}
