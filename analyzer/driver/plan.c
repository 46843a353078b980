#include "analyzer/driver/plan.h"

#include "analyzer/account/watch.h"
#include "analyzer/driver/pass.h"

enum { COMM_LENGTH = 15 };

void tg_plan_destroy(struct tg_plan *plan)
{
	free(plan->targets);
	free(plan);
}

static bool names_a_task(const struct tg_query *query)
{
	return query->pid != TG_NO_PID || query->comm;
}

static bool has_comm(const struct tg_process *process, const char *comm)
{
	return process->comm && strncmp(process->comm->text, comm, COMM_LENGTH) == 0;
}

static bool cpu_is_eligible(const struct tg_pass *pass, const struct tg_cpu *cpu)
{
	return !cpu->senders_only && (pass->query->cpu == TG_NO_CPU || pass->query->cpu == cpu->id);
}

static bool task_is_eligible(const struct tg_pass *pass, const struct tg_task *task)
{
	const struct tg_query *query = pass->query;
	const struct tg_process *process = task->process;
	const struct tg_cpu *cpu = tg_pass_cpu(pass, task->cpu);

	if (!cpu_is_eligible(pass, cpu) || !cpu->seen.pids || process->pid <= 0)
		return false;
	if (!names_a_task(query))
		return tg_role_of(pass->roles, process->comm).type != TG_ROLE_THREAD;
	return (query->pid == TG_NO_PID || query->pid == process->pid) &&
	       (!query->comm || has_comm(process, query->comm));
}

/* Positive if a makes the better target. */
static int compare_tasks(const struct tg_pass *pass, const struct tg_task *a,
			 const struct tg_task *b)
{
	const struct tg_task *both[] = { a, b };
	int64_t scores[2][6];

	for (size_t i = 0; i < ARRAY_SIZE(both); i++) {
		const struct tg_task *task = both[i];
		int64_t *score = scores[i];

		*score++ = task->process->followed;
		/* Without edges, all time on the CPU passes for user time. */
		*score++ = tg_pass_cpu(pass, task->cpu)->edges == TG_EDGES_NONE ? 0 : task->user;
		*score++ = task->user;
		*score++ = task->interruptions;
		*score++ = tg_span_length(
			tg_span_clip((struct tg_span){ task->first, task->last }, pass->selected));
		*score = -((int64_t)task->cpu * INT32_MAX + task->process->pid);
	}
	for (size_t i = 0; i < ARRAY_SIZE(scores[0]); i++)
		if (scores[0][i] != scores[1][i])
			return TG_COMPARE(scores[0][i], scores[1][i]);
	return 0;
}

static struct tg_target make_target(const struct tg_pass *pass, int cpu, int32_t pid)
{
	const struct tg_recording *recording = pass->input->recording;
	const struct tg_query *query = pass->query;
	const struct tg_watch *watch = tg_pass_cpu(pass, cpu)->watch;
	bool is_timed_recording = recording && !recording->command;
	struct tg_target target = {
		.cpu = cpu,
		.pid = pid,
		.bounds = pass->selected,
		.fixed_start = query->from != TG_UNKNOWN || is_timed_recording,
		.fixed_end = query->to != TG_UNKNOWN || is_timed_recording,
	};

	if (query->from == TG_UNKNOWN && recording)
		target.bounds.start =
			pass->exec_time != TG_UNKNOWN ? pass->exec_time : recording->start_ns;
	if (query->to == TG_UNKNOWN && is_timed_recording)
		target.bounds.end = recording->end_ns;

	/* The trace goes on after the target's last record, and some of that was counted. */
	if (watch && watch->pid == pid && !target.fixed_end && pass->is_complete) {
		int64_t end = tg_watch_window(watch).end;

		if (watch->reach > end || watch->target.bounds.end == end)
			target.bounds.end = end;
	}
	return target;
}

static void choose_targets(const struct tg_pass *pass, struct tg_plan *plan)
{
	TG_FREE const struct tg_task **best = tg_alloc(TG_CPU_SLOTS, sizeof(*best));
	const struct tg_task *overall = NULL;
	const struct tg_cpu *busiest = NULL;

	tg_for_each_task(task, &pass->tasks)
	{
		const struct tg_task **on_cpu = &best[task->cpu + 1];

		if (!task_is_eligible(pass, task))
			continue;
		if (!*on_cpu || compare_tasks(pass, task, *on_cpu) > 0)
			*on_cpu = task;
		if (!overall || compare_tasks(pass, task, overall) > 0)
			overall = task;
	}

	tg_for_each_traced_cpu(cpu, pass)
	{
		const struct tg_task *task = best[cpu->id + 1];

		if (!cpu_is_eligible(pass, cpu) || (!task && names_a_task(pass->query)))
			continue;
		if (!busiest || cpu->records > busiest->records)
			busiest = cpu;
		if (pass->query->all || (task && task == overall))
			*tg_append(plan->targets, plan->target_count) =
				make_target(pass, cpu->id, task ? task->process->pid : TG_NO_PID);
	}
	if (!plan->target_count && busiest)
		*tg_append(plan->targets, plan->target_count) =
			make_target(pass, busiest->id, TG_NO_PID);
}

/* Whether a CPU's records read the same under both. */
static bool reads_alike(const struct tg_seen *a, const struct tg_seen *b)
{
	return tg_seen_edges(a) == tg_seen_edges(b) &&
	       (tg_seen_edges(a) >= TG_EDGES_CONTEXT_TRACKING || a->ends == b->ends);
}

static bool is_same_target(const struct tg_target *a, const struct tg_target *b)
{
	return a->cpu == b->cpu && a->pid == b->pid && a->bounds.start == b->bounds.start &&
	       a->bounds.end == b->bounds.end;
}

static const char *find_arch(const struct tg_pass *pass)
{
	const struct tg_input *input = pass->input;

	if (pass->query->arch)
		return pass->query->arch;
	if (input->recording && input->recording->arch)
		return input->recording->arch;
	return input->arch ? input->arch : pass->roles->arch;
}

bool tg_plan_revise(struct tg_plan *plan, const struct tg_pass *pass)
{
	TG_FREE struct tg_target *old_targets = tg_take(plan->targets);
	size_t old_count = plan->target_count;
	bool changed = !plan->arch && find_arch(pass);

	if (changed)
		plan->arch = tg_names_get(pass->roles->names, find_arch(pass))->text;
	plan->target_count = 0;
	choose_targets(pass, plan);
	changed |= plan->target_count != old_count;
	for (size_t i = 0; i < plan->target_count && !changed; i++) {
		int cpu = plan->targets[i].cpu;

		changed = !is_same_target(&plan->targets[i], &old_targets[i]) ||
			  !reads_alike(&plan->seen[cpu + 1], &tg_pass_cpu(pass, cpu)->seen);
	}
	tg_for_each_traced_cpu(cpu, pass) plan->seen[cpu->id + 1] = cpu->seen;
	return changed;
}

struct tg_error *tg_plan_explain_emptiness(const struct tg_pass *pass)
{
	const struct tg_query *query = pass->query;
	TG_FREE char *wanted = NULL;
	struct tg_cpuset cpus = {};

	tg_for_each_traced_cpu(cpu, pass) if (cpu->id != TG_NO_CPU && !cpu->senders_only)
		tg_cpuset_add(&cpus, cpu->id);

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
