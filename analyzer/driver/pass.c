/* Hands each event to its CPU, and deals with those that concern other CPUs too. */
#include "analyzer/driver/pass.h"

#include "analyzer/account/watch.h"

__attribute__((cold)) static struct tg_cpu *add_cpu(struct tg_pass *pass, int id)
{
	struct tg_cpu *cpu = tg_alloc(1, sizeof(*cpu));

	cpu->pass = pass;
	cpu->id = id;
	cpu->senders_only = pass->input->recording || pass->input->trim;
	cpu->seen = pass->plan->seen[id + 1];
	/* A trimmed file may end before the syscall that a sender was in. */
	if (pass->input->trim)
		cpu->seen.ends |= (uint32_t)pass->input->trim->ends;
	cpu->edges = tg_seen_edges(&cpu->seen);
	cpu->span = (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
	if (pass->cpu_slots < id + 2)
		pass->cpu_slots = id + 2;
	return pass->cpus[id + 1] = cpu;
}

static inline struct tg_cpu *get_cpu(struct tg_pass *pass, int id)
{
	return tg_pass_cpu(pass, id) ? tg_pass_cpu(pass, id) : add_cpu(pass, id);
}

struct tg_pass *tg_pass_create(const struct tg_input *input, const struct tg_query *query,
			       const struct tg_plan *plan, struct tg_roles *roles)
{
	struct tg_pass *pass = tg_alloc(1, sizeof(*pass));

	pass->input = input;
	pass->query = query;
	pass->plan = plan;
	pass->roles = roles;
	pass->selected.start = query->from == TG_UNKNOWN ? 0 : query->from;
	pass->selected.end = query->to == TG_UNKNOWN ? TG_TIME_MAX : query->to;
	pass->cpus = tg_alloc(TG_CPU_SLOTS, sizeof(*pass->cpus));
	pass->syscalls.names = roles->names;
	pass->syscalls.arch = plan->arch;
	pass->tick = tg_names_get(roles->names, "tick");
	pass->flush_tlb_func = tg_names_get(roles->names, "flush_tlb_func");
	pass->nmi_handle = tg_names_get(roles->names, "nmi_handle");
	pass->exec_time = TG_UNKNOWN;

	for (size_t i = 0; i < plan->target_count; i++) {
		struct tg_cpu *cpu = get_cpu(pass, plan->targets[i].cpu);

		cpu->watch = tg_watch_create(cpu, &plan->targets[i]);
		if (plan->targets[i].pid != TG_NO_PID)
			tg_process_get(&pass->tasks, plan->targets[i].pid)->watched = true;
	}
	return pass;
}

void tg_pass_destroy(struct tg_pass *pass)
{
	tg_for_each_traced_cpu(cpu, pass)
	{
		if (cpu->watch)
			tg_watch_destroy(cpu->watch);
		TG_HASH_RELEASE(cpu->tallies, free);
		free(cpu->noise.held);
		free(cpu->parked);
		free(cpu);
	}
	tg_senders_clear(&pass->senders);
	tg_tasks_deinit(&pass->tasks);
	free(pass->cpus);
	free(pass);
}

#define for_each_watch_of(watch, pass, process_id)                                   \
	for (size_t i = 0; i < (pass)->plan->target_count; i++)                      \
		for (struct tg_watch *watch =                                        \
			     tg_pass_cpu(pass, (pass)->plan->targets[i].cpu)->watch; \
		     watch && watch->pid == (process_id); watch = NULL)

void tg_pass_target_runs(struct tg_pass *pass, struct tg_cpu *cpu, int64_t time, bool by_switch)
{
	for_each_watch_of(watch, pass, cpu->task->process->pid)
	{
		if (watch == cpu->watch)
			tg_watch_switch_in(watch, time, by_switch);
		else
			tg_watch_found_elsewhere(watch, cpu->id, time);
	}
}

static void start_recording(struct tg_pass *pass, const struct tg_recording *recording)
{
	if (recording->pid > 0)
		tg_process_get(&pass->tasks, recording->pid)->followed = true;
	for (size_t i = 0; i < recording->task_count; i++)
		tg_process_get(&pass->tasks, recording->tasks[i])->followed = true;
	for (size_t i = 0; i < recording->cpu_count; i++)
		tg_cpu_start_recording(get_cpu(pass, recording->cpus[i].cpu), &recording->cpus[i]);
}

static void feed_task_event(struct tg_pass *pass, struct tg_cpu *cpu, const struct tg_event *event,
			    int64_t time)
{
	const struct tg_task_fields *task = &event->task;
	const struct tg_recording *recording = pass->input->recording;

	switch (event->type) {
	case TG_EVENT_WAKING:
	case TG_EVENT_WAKEUP:
		for_each_watch_of(watch, pass, task->pid) tg_watch_wake(watch, time);
		return;
	case TG_EVENT_MIGRATE:
		for_each_watch_of(watch, pass, task->pid) tg_watch_migrate(watch, task->cpu, time);
		return;
	case TG_EVENT_FORK:
		if (cpu->task->process->followed)
			tg_process_get(&pass->tasks, task->pid)->followed = true;
		return;
	case TG_EVENT_EXEC:
		if (recording && recording->command && task->pid == recording->pid &&
		    !recording->starts_midway && pass->exec_time == TG_UNKNOWN)
			pass->exec_time = time;
		break;
	default:
		break;
	}

	struct tg_process *process = tg_process_find(&pass->tasks, task->pid);

	if (process && task->comm) {
		process->comm = task->comm;
		/* exec reports only the file, and the task may since have chosen another name. */
		process->renamed = event->type == TG_EVENT_RENAME || recording;
	}
}

static void tally(struct tg_cpu *cpu, const struct tg_name *name)
{
	struct tg_event_tally *entry;

	HASH_FIND_BYHASHVALUE(hh, cpu->tallies, &name, sizeof(name), name->id, entry);
	if (!entry) {
		entry = tg_alloc(1, sizeof(*entry));
		entry->tally.name = name;
		HASH_ADD_BYHASHVALUE(hh, cpu->tallies, tally.name, sizeof(name), name->id, entry);
	}
	entry->tally.count++;
}

static void lose_records(struct tg_pass *pass, const struct tg_event *event)
{
	if (event->type == TG_EVENT_CUT) {
		tg_for_each_traced_cpu(cpu, pass) tg_cpu_lose_records(cpu, false);
		return;
	}
	if (event->lost == TG_UNKNOWN || event->lost > TG_TIME_MAX - pass->lost_records)
		pass->uncounted_loss = true;
	else
		pass->lost_records += event->lost;
	tg_cpu_lose_records(get_cpu(pass, event->cpu), true);
	/* Anything may have been queued again meanwhile, by someone else. */
	tg_senders_clear(&pass->senders);
}

/* As when the files of several CPUs are joined end to end. */
__attribute__((cold)) static bool starts_in_the_past(const struct tg_pass *pass, int64_t time)
{
	const struct tg_cpu *previous = pass->newest_cpu;

	return previous && previous->span.end - time > TG_EVENT_SILENCE;
}

/* Without a clock, the order of the records stands in for time. */
static int64_t time_of(struct tg_pass *pass, struct tg_cpu *cpu, const struct tg_event *event)
{
	int64_t time = pass->input->time_unit == TG_UNIT_NONE ? pass->records : event->time;

	if (time < cpu->span.end) {
		pass->clock_steps += time != TG_UNKNOWN;
		return cpu->span.end;
	}
	if (time == TG_UNKNOWN)
		return 0;
	if (cpu->span.start == TG_UNKNOWN) {
		cpu->span.start = time;
		pass->unmerged |= starts_in_the_past(pass, time);
		pass->newest_cpu = cpu;
	}
	return cpu->span.end = time;
}

__attribute__((always_inline)) static inline void feed(struct tg_pass *pass,
						       const struct tg_event *event)
{
	if (event->type >= TG_EVENT_LOST) {
		lose_records(pass, event);
		return;
	}

	struct tg_cpu *cpu = get_cpu(pass, event->cpu);
	bool is_record = !(event->flags & TG_FLAG_SAME_RECORD);

	pass->records += is_record;
	cpu->records += is_record;

	int64_t time = time_of(pass, cpu, event);

	tg_cpu_feed(cpu, event, time);
	if (event->type == TG_EVENT_FUNCTION || event->type == TG_EVENT_RETURN)
		return;

	if (is_record)
		tally(cpu, event->name);
	if (event->type >= TG_EVENT_WAKING && event->type <= TG_EVENT_RENAME)
		feed_task_event(pass, cpu, event, time);
	if (pass->plan->target_count)
		tg_senders_feed(cpu, event, time);
}

/* Returns false once the limit of records is reached. */
static bool feed_batch(struct tg_pass *pass, const struct tg_batch *batch, int64_t limit)
{
	for (size_t done = 0; done < batch->count;) {
		const struct tg_event *event = &batch->events[done++];

		if (pass->records == limit)
			return false;
		feed(pass, event);
		if (event->type != TG_EVENT_FUNCTION)
			continue;

		size_t left = batch->count - done, allowed = (size_t)(limit - pass->records);

		done += tg_cpu_skim(tg_pass_cpu(pass, event->cpu), event + 1,
				    left < allowed ? left : allowed);
	}
	return true;
}

void tg_pass_feed(struct tg_pass *pass, const struct tg_event *event)
{
	feed(pass, event);
}

/* The few records that are left may not show all that was traced. */
static void start_trimmed(struct tg_pass *pass, const struct tg_trim *trim)
{
	struct tg_cpu *cpu = get_cpu(pass, trim->cpu);
	bool vtime = strcmp(trim->edges, tg_edges_key(TG_EDGES_VTIME)) == 0;
	bool tracking = strcmp(trim->edges, tg_edges_key(TG_EDGES_CONTEXT_TRACKING)) == 0;

	cpu->senders_only = false;
	cpu->seen = (struct tg_seen){
		.begins = (uint32_t)trim->begins,
		.ends = (uint32_t)trim->ends,
		.vtime_enter = vtime,
		.vtime_exit = vtime,
		.user_enter = tracking,
		.user_exit = tracking,
		.functions = trim->functions,
		.entries = strcmp(trim->edges, tg_edges_key(TG_EDGES_NONE)) != 0,
		.switches = trim->switches,
		.pids = trim->pid != TG_NO_PID,
	};
	cpu->edges = tg_seen_edges(&cpu->seen);
}

struct tg_error *tg_pass_start(struct tg_pass *pass, struct tg_source *source)
{
	TG_TRY(source->rewind(source));
	if (pass->input->trim)
		start_trimmed(pass, pass->input->trim);
	if (pass->input->recording)
		start_recording(pass, pass->input->recording);
	return NULL;
}

void tg_pass_finish(struct tg_pass *pass)
{
	pass->is_complete = true;
	tg_for_each_traced_cpu(cpu, pass)
	{
		tg_cpu_finish(cpu);
		if (cpu->watch)
			tg_watch_finish(cpu->watch);
	}
}

struct tg_error *tg_pass_run(struct tg_pass *pass, struct tg_source *source, int64_t limit)
{
	struct tg_batch batch;

	TG_TRY(tg_pass_start(pass, source));
	do {
		TG_TRY(source->next(source, &batch));
		if (!feed_batch(pass, &batch, limit))
			return NULL;
		if (pass->tasks.count > TG_MAX_TASKS ||
		    HASH_COUNT(pass->tasks.processes) > TG_MAX_TASKS)
			return tg_error(
				TG_ERR_LIMIT,
				"the trace has more than %d tasks, counting each once per CPU",
				TG_MAX_TASKS);
		if (pass->query->progress)
			pass->query->progress(batch.count ? batch.progress : 1);
	} while (batch.count);
	tg_pass_finish(pass);
	return NULL;
}
