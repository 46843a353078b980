/* Takes one CPU's records in turn, and follows which task is running. */
#include "analyzer/account/watch.h"
#include "analyzer/driver/pass.h"

static bool runs_target(const struct tg_cpu *cpu)
{
	return cpu->watch && cpu->task && cpu->watch->pid == cpu->task->process->pid;
}

static bool is_marker(struct tg_role role)
{
	return role.type >= TG_ROLE_USER_ENTER && role.type <= TG_ROLE_OLD_USER_EXIT;
}

static void note_record(struct tg_task *task, int64_t time)
{
	if (task->first == TG_UNKNOWN)
		task->first = time;
	task->last = time;
}

static struct tg_task *find_task(struct tg_cpu *cpu, int32_t pid)
{
	if (pid != 0)
		return tg_task_get(&cpu->pass->tasks, pid, cpu->id);
	/* Every CPU has a pid 0, which would make that list long. */
	if (!cpu->idle)
		cpu->idle = tg_task_get(&cpu->pass->tasks, pid, cpu->id);
	return cpu->idle;
}

static void move_stack(struct tg_stack *to, struct tg_stack *from)
{
	memcpy(to->frames, from->frames, (size_t)from->count * sizeof(*from->frames));
	to->count = from->count;
	from->count = 0;
}

/*
 * The target's frames wait for its return, so that a syscall that sleeps is one
 * cause. There can be very many other tasks: they keep only a name.
 */
static void leave_cpu(struct tg_cpu *cpu, int64_t time, bool end_seen)
{
	struct tg_task *task = cpu->task;
	int count = cpu->stack.count;

	while (count > TG_VISIT &&
	       tg_frame_traits[cpu->stack.frames[count - 1].type].level != TG_CONTEXT_TASK)
		count--;
	tg_stack_pop(cpu, count, cpu->now > cpu->nmi_last ? cpu->now : cpu->nmi_last, false);
	tg_stack_charge(cpu, time);

	task->resumes_type = tg_top(cpu)->type;
	task->resumes = tg_top_episode(cpu)->name;
	if (runs_target(cpu) && cpu->mode == TG_IN_KERNEL) {
		if (!cpu->parked)
			cpu->parked = tg_alloc(1, sizeof(*cpu->parked));
		move_stack(cpu->parked, &cpu->stack);
	}
	tg_stack_pop(cpu, 0, time, end_seen);
	cpu->task = NULL;
	cpu->mode = TG_IN_EITHER;
	cpu->presumed = false;
}

static void resume_activity(struct tg_cpu *cpu, int64_t time)
{
	const struct tg_task *task = cpu->task;
	const struct tg_begin begin = { task->resumes_type, task->resumes_type, TG_SIGN_EVENT,
					task->resumes };

	tg_edges_resume(cpu, time);
	if (!task->resumes || (begin.type != TG_ACT_SYSCALL && begin.type != TG_ACT_WORK))
		return;
	tg_activity_begin(cpu, &begin, &(struct tg_event){}, time);
	tg_top_episode(cpu)->begin_seen = false;
}

/* Without a switch, time is that of the task's first record, which may be of any mode. */
static void take_cpu(struct tg_cpu *cpu, struct tg_task *task, int64_t time, bool by_switch)
{
	struct tg_process *process = task->process;
	struct tg_role role = tg_role_of(cpu->pass->roles, process->comm);

	tg_stack_charge(cpu, time);
	note_record(task, time);
	cpu->task = task;
	cpu->now = time;
	cpu->context = TG_CONTEXT_UNKNOWN;
	cpu->in_kernel_thread = process->pid == 0 || role.type == TG_ROLE_THREAD;
	if (cpu->watch && task == cpu->idle)
		cpu->watch->may_sleep = true;
	if (process->watched)
		tg_pass_target_runs(cpu->pass, cpu, time, by_switch);

	if (runs_target(cpu) && cpu->parked && cpu->parked->count) {
		move_stack(&cpu->stack, cpu->parked);
		cpu->mode = TG_IN_KERNEL;
		cpu->marked = tg_cpu_has_markers(cpu) || cpu->in_kernel_thread;
		return;
	}

	struct tg_episode *stint = &tg_stack_push(cpu, TG_ACT_STINT, -1, time)->episode;

	stint->process = process;
	if (role.type == TG_ROLE_THREAD && role.activity == TG_ACT_WORK && !stint->own)
		stint->carries = TG_BIT(TG_ACT_WORK);
	if (by_switch) {
		tg_senders_claim(
			cpu, &(struct tg_begin){ TG_ACT_STINT, .object = (uint32_t)process->pid },
			stint);
		resume_activity(cpu, time);
	}
}

/* If the CPU idles after its migration thread ran, a runnable target is no longer there. */
static bool took_target_away(const struct tg_cpu *cpu, const struct tg_switch *change)
{
	struct tg_role prev = tg_role_of(cpu->pass->roles, change->prev_comm);

	return change->next_pid == 0 && cpu->watch->runnable_at != TG_TIME_MAX &&
	       !cpu->watch->woken && prev.type == TG_ROLE_THREAD && prev.activity == TG_ACT_THREAD;
}

static void switch_tasks(struct tg_cpu *cpu, const struct tg_switch *change, int64_t time)
{
	struct tg_task *prev = cpu->task, *next = find_task(cpu, change->next_pid);
	bool was_target = runs_target(cpu);
	bool displaced = change->prev_state == 'R' && !cpu->in_kernel_thread;

	if (change->prev_comm)
		prev->process->comm = change->prev_comm;
	if (change->next_comm)
		next->process->comm = change->next_comm;
	if (displaced && tg_span_has(cpu->pass->selected, time))
		prev->interruptions++;

	leave_cpu(cpu, time, true);
	if (was_target)
		tg_watch_switch_out(cpu->watch, change, time);
	else if (cpu->watch && took_target_away(cpu, change))
		tg_watch_migrate(cpu->watch, TG_NO_CPU, time);
	take_cpu(cpu, next, time, true);
	cpu->outgoing = prev;
	if (cpu->watch)
		tg_quotes_mark_switch(&cpu->watch->quotes);

	if (cpu->watch && !runs_target(cpu)) {
		struct tg_episode *stint = &cpu->stack.frames[TG_STINT].episode;

		stint->outranks =
			cpu->watch->result.real_time && change->next_prio >= TG_FIRST_NORMAL_PRIO;
		stint->displaces = displaced;
	}
}

/* sched_switch is logged before the switch, so the rest of that still bears the old pid. */
static bool is_rest_of_switch(const struct tg_cpu *cpu, const struct tg_event *event,
			      struct tg_role role)
{
	return cpu->task && event->pid == cpu->outgoing->process->pid && !is_marker(role) &&
	       event->type != TG_EVENT_BEGIN && event->type != TG_EVENT_END &&
	       event->type != TG_EVENT_SWITCH;
}

static bool reports_noise(const struct tg_event *event)
{
	return event->type == TG_EVENT_PAST && event->activity.type != TG_ACT_STALL;
}

/* The task was there for all of an activity that it reports. */
static int64_t begin_of(const struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	if (!reports_noise(event) || cpu->pass->input->time_unit != TG_UNIT_NS)
		return time;
	return time - event->activity.duration > cpu->now ? time - event->activity.duration :
							    cpu->now;
}

static void follow_task(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
			int64_t time)
{
	struct tg_task *task = cpu->task;
	int32_t pid = event->pid == TG_NO_PID && task ? task->process->pid : event->pid;

	if (cpu->outgoing && is_rest_of_switch(cpu, event, role)) {
		cpu->outgoing->last = time;
		return;
	}
	cpu->outgoing = NULL;
	cpu->column = event->comm;
	if (!task || task->process->pid != pid)
		task = find_task(cpu, pid);
	if (event->comm != task->process->comm && event->comm && event->pid == pid)
		tg_process_note_column(task->process, event->comm);

	/* Under a pid filter, this function is all that shows that the task was away. */
	if (task != cpu->task || (role.type == TG_ROLE_SWITCHED_IN && !cpu->seen.switches)) {
		if (runs_target(cpu))
			tg_watch_vanish(cpu->watch);
		if (cpu->task)
			leave_cpu(cpu, cpu->now, false);
		cpu->unseen_ends++;
		cpu->seen.pids |= event->pid != TG_NO_PID;
		take_cpu(cpu, task, begin_of(cpu, event, time), false);
	}
	task->last = time;
}

/* Notes which kinds of record this CPU has, since that decides how to read the others. */
static void survey(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role)
{
	struct tg_seen *seen = &cpu->seen;

	switch (event->type) {
	case TG_EVENT_FUNCTION:
		seen->functions = true;
		seen->vtime_enter |= role.type == TG_ROLE_USER_ENTER;
		seen->vtime_exit |= role.type == TG_ROLE_USER_EXIT;
		seen->old_vtime_exit |= role.type == TG_ROLE_OLD_USER_EXIT;
		break;
	case TG_EVENT_USER_ENTER:
		seen->user_enter = true;
		break;
	case TG_EVENT_USER_EXIT:
		seen->user_exit = true;
		break;
	case TG_EVENT_BEGIN:
		seen->entries = true;
		seen->begins |= TG_BIT(event->activity.type);
		/* Some tracepoints give the architecture away. */
		tg_role_of(cpu->pass->roles, event->name);
		break;
	case TG_EVENT_END:
		seen->ends |= TG_BIT(event->activity.type);
		break;
	case TG_EVENT_PAST:
		seen->entries |= event->activity.type != TG_ACT_STALL;
		break;
	case TG_EVENT_SWITCH:
		seen->switches = true;
		break;
	default:
		break;
	}
	cpu->edges = tg_seen_edges(seen);
}

/* Returns whether the record is a marker of the kind that this CPU goes by. */
static bool feed_marker(struct tg_cpu *cpu, struct tg_role role, bool is_function, int64_t time)
{
	if (cpu->edges != (is_function ? TG_EDGES_VTIME : TG_EDGES_CONTEXT_TRACKING))
		return false;
	/* This function had other callers too. */
	if (role.type == TG_ROLE_OLD_USER_EXIT && cpu->mode == TG_IN_KERNEL && cpu->marked &&
	    cpu->stack.frames[TG_VISIT].episode.begin_seen)
		return false;
	tg_edges_marker(cpu, role.type == TG_ROLE_USER_ENTER, time);
	return true;
}

static void run_event(struct tg_cpu *cpu, const struct tg_event *event,
		      const struct tg_begin *begin, int64_t time)
{
	switch (event->type) {
	case TG_EVENT_BEGIN:
		tg_activity_begin(cpu, begin, event, time);
		break;
	case TG_EVENT_END:
		tg_activity_end(cpu, event, time);
		break;
	case TG_EVENT_SHOOTDOWN:
		tg_activity_shootdown(cpu);
		break;
	case TG_EVENT_SWITCH:
		switch_tasks(cpu, &event->sched_switch, time);
		break;
	case TG_EVENT_TICK_STOP:
		if (cpu->watch)
			tg_watch_tick(cpu->watch, event->tick_dependency, time);
		break;
	default:
		break;
	}
}

void tg_cpu_run_record(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		       int64_t time)
{
	bool is_function = event->type == TG_EVENT_FUNCTION || event->type == TG_EVENT_RETURN;
	struct tg_begin found, *begin = NULL;

	if (event->type == TG_EVENT_BEGIN) {
		found = tg_activity_of_event(cpu, event);
		begin = &found;
	} else if (event->type == TG_EVENT_FUNCTION &&
		   tg_activity_of_function(cpu, event, role, &found)) {
		begin = &found;
	}
	if (!tg_edges_reach(cpu, event, role, begin, time))
		return;

	if (event->context == TG_CONTEXT_HARDIRQ && cpu->context != TG_CONTEXT_HARDIRQ)
		tg_activity_enter_context(cpu, event, begin, time);
	cpu->context = event->context;
	if (is_function)
		tg_function_run(cpu, event, role, time);
	else
		run_event(cpu, event, begin, time);
	cpu->was_function = is_function;
	cpu->now = time;
	if (event->type == TG_EVENT_FUNCTION && event->call.duration && !cpu->marked) {
		cpu->now = tg_function_end(event, time);
		/* Durations are finer than most stamps, and must not reach past the next record. */
		if (time % TG_US == 0)
			cpu->now -= cpu->now % TG_US;
	}
}

static struct tg_role role_of_record(struct tg_cpu *cpu, const struct tg_event *event)
{
	if (event->type == TG_EVENT_FUNCTION)
		return tg_role_of(cpu->pass->roles, event->name);
	if (event->type == TG_EVENT_USER_ENTER)
		return (struct tg_role){ TG_ROLE_USER_ENTER };
	if (event->type == TG_EVENT_USER_EXIT)
		return (struct tg_role){ TG_ROLE_USER_EXIT };
	return (struct tg_role){ TG_ROLE_NONE };
}

/* Returns whether the record is one that says nothing about the CPU's mode. */
static bool feed_annotation(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	if (event->type == TG_EVENT_USER_STACK) {
		struct tg_episode *episode = tg_top_episode(cpu);

		if (tg_is_own_call(episode->kind) && !episode->site)
			episode->site = event->user_address;
		return true;
	}
	if (event->type == TG_EVENT_PAST && event->activity.type == TG_ACT_STALL) {
		if (cpu->watch)
			tg_watch_stall(cpu->watch, time, event->activity.duration);
		return true;
	}
	if (event->type == TG_EVENT_SAMPLE && cpu->watch)
		cpu->watch->result.sampler = event->name;
	return event->type == TG_EVENT_STACK || event->type == TG_EVENT_SAMPLE;
}

void tg_cpu_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	struct tg_role role = role_of_record(cpu, event);
	bool is_function = event->type == TG_EVENT_FUNCTION;

	if (time < cpu->now)
		time = cpu->now;
	if (!is_function || is_marker(role) || !cpu->seen.functions)
		survey(cpu, event, role);
	if (cpu->watch) {
		if (cpu->watch->open_loss != TG_UNKNOWN)
			tg_watch_end_loss(cpu->watch, time);
		if (is_function ? is_marker(role) || role.type >= TG_ROLE_CAUSE :
				  event->name != NULL)
			tg_quotes_add(&cpu->watch->quotes, event, time);
		cpu->watch->result.ran_guest |= role.type == TG_ROLE_GUEST;
	}
	if (reports_noise(event) && tg_noise_is_aside(cpu, event)) {
		cpu->task->last = time;
		tg_noise_feed(cpu, event, time);
		return;
	}
	if (cpu->noise.held)
		tg_noise_flush(cpu);
	cpu->noise.task_left = false;
	follow_task(cpu, event, role, time);

	if (reports_noise(event))
		tg_noise_feed(cpu, event, time);
	else if (!feed_annotation(cpu, event, time) && !tg_nmi_feed(cpu, event, role, time) &&
		 !(is_marker(role) && feed_marker(cpu, role, is_function, time)))
		tg_cpu_run_record(cpu, event, role, time);
}

void tg_cpu_start_recording(struct tg_cpu *cpu, const struct tg_recorded_cpu *recorded)
{
	const struct tg_recording *recording = cpu->pass->input->recording;

	/* The recorder knows what it switched on, even if nothing came of it. */
	cpu->senders_only = false;
	cpu->seen.entries = cpu->seen.switches = cpu->seen.pids = true;
	cpu->seen.functions |= recording->functions;
	if (recorded->nohz_full)
		cpu->seen.user_enter = cpu->seen.user_exit = true;
	cpu->edges = tg_seen_edges(&cpu->seen);
	if (recorded->pid < 0)
		return;

	struct tg_task *task = find_task(cpu, recorded->pid);

	task->process->comm = tg_names_get(cpu->pass->roles->names, recorded->comm);
	take_cpu(cpu, task, recording->start_ns, false);
	if (!cpu->in_kernel_thread) {
		cpu->mode = TG_IN_USER;
		cpu->gap_start = recording->start_ns;
		cpu->presumed = true;
	}
}

/* Closes everything at the last record. An open gap has no known end, and is dropped. */
static void close_all(struct tg_cpu *cpu)
{
	struct tg_task *last = cpu->task;

	tg_noise_flush(cpu);
	if (last)
		leave_cpu(cpu, cpu->now, false);
	if (cpu->parked && cpu->parked->count) {
		cpu->task = find_task(cpu, cpu->watch->pid);
		move_stack(&cpu->stack, cpu->parked);
		tg_stack_pop(cpu, 0, cpu->charged_until, false);
		cpu->task = NULL;
	}
	if (last)
		last->resumes = NULL;
}

void tg_cpu_lose_records(struct tg_cpu *cpu, bool by_overrun)
{
	close_all(cpu);
	if (cpu->watch)
		tg_watch_lose(cpu->watch, cpu->now, by_overrun);
}

enum tg_edges tg_cpu_reported_edges(const struct tg_cpu *cpu)
{
	/* A recording with no record at all shows that neither kind of marker fired. */
	if (!cpu->records && cpu->seen.functions && tg_cpu_has_markers(cpu))
		return TG_EDGES_VTIME;
	return cpu->edges;
}

void tg_cpu_finish(struct tg_cpu *cpu)
{
	const struct tg_recording *recording = cpu->pass->input->recording;

	/* A recording went on to its end, so silence up to there means that nothing changed. */
	if (recording && !cpu->senders_only && cpu->task && recording->end_ns > cpu->now) {
		if (tg_top(cpu)->type == TG_ACT_NMI)
			tg_stack_pop(cpu, cpu->stack.count - 1, cpu->nmi_last, false);
		tg_edges_catch_up(cpu, recording->end_ns);
		if (cpu->mode == TG_IN_USER)
			tg_edges_end_gap(cpu, recording->end_ns);
		cpu->now = cpu->task->last = recording->end_ns;
	}
	close_all(cpu);
}
