// SPDX-License-Identifier: GPL-2.0-or-later
/* No list says which records matter: one does if it changes the state of the engine. */
#include "analyzer/trim/filter.h"

#include "analyzer/trim/extent.h"
#include "core/hash.h"

/* Each link of a sender takes about one. */
#define MAX_READINGS 12
#define DROPPED (-1)
#define ESSENTIAL (TG_THINNINGS - 1)

/* What is known of a pid in this reading. Records are numbered from 1. */
struct pid {
	UT_hash_handle hh;
	int32_t pid;
	uint32_t thread;
	uint64_t left; /* its last switch out, or its fork */
};

/* A thread as the trace leaves it. */
struct identity {
	const struct tg_name *comm;
	int32_t tgid;
};

struct lane {
	size_t range; /* the first that is not over */
	bool has_entered, has_ended; /* that one; the end by a record of just that time */
	uint64_t previous, loss, before_loss, tick_stop;
	bool is_used;
	/* Who left in the last switch to stay, and the first record of another task after it. */
	int32_t outgoing;
	uint64_t handover;
	/* Of its last record: up to which thinning it stays, and a stack that follows it. */
	int kept, stack_kept;
	int64_t kept_time; /* of the last essential one */
};

struct tg_filter {
	struct tg_sink sink;
	struct tg_filter_options options;
	const struct tg_result *result;
	struct tg_enabled_events enabled;
	struct tg_extent extent;
	struct identity *threads; /* by serial */
	size_t thread_count;
	struct tg_span whole; /* where TG_THIN_MOST_FUNCTIONS leaves all */
	uint64_t first, last; /* the first that is kept, and the last that tells of the window */
	struct tg_trim trim;

	/* Of the current reading. */
	struct tg_engine *engine;
	struct lane *lanes; /* by slot */
	struct pid *pids;
	uint64_t number;
	bool hands_out;
};

/* One record, and what it did to its CPU. */
struct step {
	const struct tg_event *event;
	struct lane *lane;
	int64_t time;
	struct tg_cpu_digest before, after;
};

static struct pid *find_pid(const struct tg_filter *filter, int32_t pid)
{
	struct pid *entry;

	HASH_FIND_BYHASHVALUE(hh, filter->pids, &pid, sizeof(pid), (unsigned int)pid, entry);
	return entry;
}

static void on_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	struct tg_filter *filter = (struct tg_filter *)sink;
	struct pid *entry = find_pid(filter, thread->pid);

	while (filter->thread_count <= thread->serial)
		(void)tg_append(filter->threads, filter->thread_count);
	if (thread->pid <= 0)
		return;
	if (!entry) {
		entry = tg_alloc(1, sizeof(*entry));
		entry->pid = thread->pid;
		HASH_ADD_BYHASHVALUE(hh, filter->pids, pid, sizeof(entry->pid),
				     (unsigned int)entry->pid, entry);
	}
	entry->thread = thread->serial;
	entry->left = 0;
}

static void on_exit_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	((struct tg_filter *)sink)->threads[thread->serial] =
		(struct identity){ thread->comm, thread->tgid };
}

static void mark_record(struct tg_filter *filter, uint64_t number)
{
	if (number)
		tg_extent_mark(&filter->extent, TG_MARK_RECORD, number, 0);
}

/* Without the records on both sides, a loss would seem longer. */
static void on_loss(struct tg_sink *sink, int cpu, struct tg_span span)
{
	struct tg_filter *filter = (struct tg_filter *)sink;
	const struct lane *lane = &filter->lanes[cpu + 1];
	struct tg_span window = filter->extent.window;
	bool touches = span.start <= window.end && span.end >= window.start;

	if (!touches && (lane->loss < filter->first || lane->loss > filter->last))
		return;
	mark_record(filter, lane->before_loss);
	mark_record(filter, lane->loss);
	if (span.end != TG_TIME_MAX)
		mark_record(filter, filter->number);
	filter->extent.was_told |= touches;
}

static void mark_frames(struct tg_filter *filter, const struct tg_cpu_digest *cpu)
{
	for (int i = 0; i < cpu->level_count; i++)
		tg_extent_mark(&filter->extent, TG_MARK_FRAME, cpu->levels[i].frame, 0);
}

/* What a record begins must also end. Older frames would lead back without end. */
static void mark_new_frames(struct tg_filter *filter, const struct step *step)
{
	const struct tg_cpu_digest *before = &step->before, *after = &step->after;

	for (int i = 0; i < after->level_count; i++)
		if (i >= before->level_count || before->levels[i].frame != after->levels[i].frame)
			tg_extent_mark(&filter->extent, TG_MARK_FRAME, after->levels[i].frame, 0);
}

static bool is_wanted(const struct tg_filter *filter, const struct tg_cpu_digest *cpu, int level)
{
	return level >= 0 && level < cpu->level_count &&
	       tg_extent_find(&filter->extent, TG_MARK_FRAME, cpu->levels[level].frame) >= 0;
}

/* Whether the first has a marked frame that the second lacks, or has in another state. */
static bool has_other_frame(const struct tg_filter *filter, const struct tg_cpu_digest *a,
			    const struct tg_cpu_digest *b)
{
	for (int i = 0; i < a->level_count; i++)
		if ((i >= b->level_count || a->levels[i].digest != b->levels[i].digest) &&
		    is_wanted(filter, a, i))
			return true;
	return false;
}

/* Whether a task shows with no switch, and brings back only frames that are older. */
static bool only_resumes(const struct tg_filter *filter, const struct step *step)
{
	const struct tg_cpu_digest *before = &step->before, *after = &step->after;

	if (!after->level_count ||
	    (before->level_count && before->levels->frame == after->levels->frame))
		return false;
	for (int i = 0; i < after->level_count; i++)
		if (after->levels[i].begin >= after->levels->begin && is_wanted(filter, after, i))
			return false;
	return true;
}

/* A syscall needs none of the switches within it, and an end that was inferred needs no record. */
static bool changes_marked_frame(struct tg_filter *filter, const struct step *step)
{
	const struct tg_cpu_digest *before = &step->before, *after = &step->after;

	if (step->event->type == TG_EVENT_SWITCH)
		return is_wanted(filter, before, 0) || is_wanted(filter, after, 0);
	if (only_resumes(filter, step))
		return false;
	if (!has_other_frame(filter, after, before))
		return before->unseen_ends == after->unseen_ends &&
		       has_other_frame(filter, before, after);
	mark_new_frames(filter, step);
	return true;
}

/* Whether the record lies in a range, or is the first to show how one ended. */
static bool is_near(struct tg_filter *filter, const struct step *step, bool *is_edge)
{
	const struct tg_ranges *ranges = &filter->extent.ranges[step->event->cpu + 1];
	struct lane *lane = step->lane;
	bool is_switch = step->event->type == TG_EVENT_SWITCH, is_inside = false, is_last = false;

	for (; lane->range < ranges->count; lane->range++) {
		struct tg_span span = ranges->spans[lane->range];

		if (step->time < span.start)
			break;
		*is_edge |= !lane->has_entered;
		is_last |= step->time == span.end || (step->time > span.end && !lane->has_ended);
		lane->has_entered = is_inside = step->time <= span.end;
		lane->has_ended = step->time == span.end;
		if (is_inside)
			break;
	}
	*is_edge |= is_last;
	if (*is_edge || (is_inside && is_switch)) {
		mark_frames(filter, &step->before);
		if (!is_switch || !is_last)
			mark_frames(filter, &step->after);
	}
	return is_inside || is_last;
}

/* A task that still seems to run, or to be runnable, is not woken. */
static void keep_leaving(struct tg_filter *filter, int32_t pid)
{
	const struct pid *entry = find_pid(filter, pid);

	mark_record(filter, entry ? entry->left : 0);
}

static void keep_context(struct tg_filter *filter, const struct step *step, int links)
{
	const struct tg_event *event = step->event;

	mark_frames(filter, &step->after);
	if (step->after.level_count > 1)
		tg_extent_mark_sender(&filter->extent, step->after.top, links + 1);
	if (event->type == TG_EVENT_WAKING || event->type == TG_EVENT_WAKEUP)
		keep_leaving(filter, event->task.pid);
}

static bool is_followed_switch(struct tg_filter *filter, const struct step *step)
{
	const struct tg_switch *change = &step->event->sched_switch;
	bool leaves = tg_extent_follows(&filter->extent, change->prev_pid, step->time);
	bool comes = tg_extent_follows(&filter->extent, change->next_pid, step->time);

	if (leaves) {
		mark_frames(filter, &step->before);
		/* It may say what the wait was for. */
		step->lane->stack_kept = ESSENTIAL;
	}
	if (comes) {
		mark_frames(filter, &step->after);
		keep_leaving(filter, change->next_pid);
	}
	return leaves || comes;
}

/* Returns how many senders lie between the record and the target, or -1 if it does not count. */
static int links_of(struct tg_filter *filter, const struct step *step)
{
	const struct tg_extent *extent = &filter->extent;
	const struct tg_event *event = step->event;
	bool is_followed = tg_extent_follows(extent, event->pid, step->time), counts = false;
	int top = step->after.level_count - 1;

	switch (event->type) {
	case TG_EVENT_WAKING:
	case TG_EVENT_WAKEUP:
		if (tg_extent_follows(extent, event->task.pid, step->time))
			return 0;
		return tg_extent_find_sender(extent, event->cpu, step->time);
	case TG_EVENT_QUEUE:
		/* It says when the sleep was due to end, even if the timer's CPU does not. */
		if (is_followed && event->activity.type == TG_ACT_HRTIMER &&
		    step->after.top->kind == TG_KIND_SYSCALL &&
		    is_wanted(filter, &step->after, top))
			return 0;
		return tg_extent_find_sender(extent, event->cpu, step->time);
	case TG_EVENT_MIGRATE:
	case TG_EVENT_SETPRIO:
		counts = is_followed && event->type == TG_EVENT_SETPRIO;
		counts |= tg_extent_follows(extent, event->task.pid, step->time);
		break;
	case TG_EVENT_EXEC:
		counts = is_followed;
		break;
	case TG_EVENT_EXIT:
		counts = event->pid == filter->result->pid || is_wanted(filter, &step->after, 0);
		break;
	case TG_EVENT_LOCK_WAIT:
	case TG_EVENT_LOCK_TAKEN:
		counts = is_followed && is_wanted(filter, &step->after, top);
		break;
	case TG_EVENT_BLOCK_IO:
		counts = is_wanted(filter, &step->after, top);
		break;
	case TG_EVENT_TICK_STOP:
		counts = event->cpu == filter->result->cpu &&
			 tg_span_has(extent->window, step->time);
		break;
	case TG_EVENT_BEGIN:
		/* Such a timer says who throttled the target, on whichever CPU it runs. */
		counts =
			step->before.refills != step->after.refills &&
			tg_extent_follows(extent, filter->result->pid, step->time + TG_REFILL_LEAD);
		break;
	default:
		break;
	}
	return counts ? 0 : -1;
}

static bool is_stack(const struct tg_event *event)
{
	return event->type == TG_EVENT_STACK || event->type == TG_EVENT_USER_STACK;
}

static int thinning_of(const struct tg_filter *filter, const struct step *step)
{
	const struct tg_event *event = step->event;

	if (step->before.all != step->after.all)
		return ESSENTIAL;
	switch (event->type) {
	case TG_EVENT_FUNCTION:
	case TG_EVENT_RETURN:
		return tg_span_has(filter->whole, step->time) ? TG_THIN_MOST_FUNCTIONS :
								TG_THIN_NOTHING;
	case TG_EVENT_LOCK_WAIT:
	case TG_EVENT_LOCK_TAKEN:
		return event->pid == filter->result->pid && !(event->lock.flags & TG_LOCK_MMAP) ?
			       ESSENTIAL :
			       TG_THIN_FUNCTIONS;
	case TG_EVENT_SAMPLE:
		return event->sample.type == TG_SAMPLE_OTHER ? TG_THIN_FUNCTIONS : ESSENTIAL;
	case TG_EVENT_OTHER:
	case TG_EVENT_QUEUE:
	case TG_EVENT_WAKING:
	case TG_EVENT_WAKEUP:
	case TG_EVENT_MIGRATE:
	case TG_EVENT_BLOCK_IO:
		return TG_THIN_FUNCTIONS;
	default:
		return ESSENTIAL;
	}
}

/* Leaving records out must neither move an inferred end, nor make a silence that would be one. */
static void keep_previous(struct tg_filter *filter, const struct step *step, int kept)
{
	int64_t patience = step->before.patience * 4 / 5;

	if (step->lane->kept != DROPPED && step->lane->kept < ESSENTIAL &&
	    (step->before.unseen_ends != step->after.unseen_ends ||
	     step->event->type == TG_EVENT_PAST ||
	     (patience && (kept == ESSENTIAL || step->time - step->lane->kept_time > patience))))
		mark_record(filter, step->lane->previous);
}

/* Else the next record to stay would pass for the target's first after the switch. */
static bool ends_wakeup(struct tg_filter *filter, const struct step *step)
{
	if (!step->before.is_switching || step->lane->kept != ESSENTIAL || !step->after.top ||
	    step->after.top->pid != filter->result->pid)
		return false;
	mark_new_frames(filter, step);
	return true;
}

/* Returns up to which thinning the record stays, or DROPPED. */
static int judge(struct tg_filter *filter, const struct step *step)
{
	const struct tg_event *event = step->event;
	struct lane *lane = step->lane;
	bool is_edge = false, is_close = is_near(filter, step, &is_edge);
	int kept = is_close ? thinning_of(filter, step) : DROPPED;

	if (is_edge || changes_marked_frame(filter, step) || ends_wakeup(filter, step))
		kept = ESSENTIAL;
	/* A stack stays with its record, and a user stack may tell a frame its site. */
	if (is_stack(event) && (step->before.all == step->after.all || lane->kept < ESSENTIAL))
		return lane->stack_kept;
	if (is_stack(event))
		return kept > lane->stack_kept ? kept : lane->stack_kept;

	int links = links_of(filter, step);

	lane->stack_kept = is_close ? TG_THIN_NOTHING : DROPPED;
	if (links >= 0) {
		keep_context(filter, step, links);
		lane->stack_kept = TG_THIN_EVENTS;
	}
	if (links >= 0 || (event->type == TG_EVENT_SWITCH && is_followed_switch(filter, step)))
		kept = ESSENTIAL;
	if (is_close)
		keep_previous(filter, step, kept);
	return kept;
}

/* The record that gave a task its last name may be far from the window. */
static int32_t identify(const struct tg_filter *filter, int32_t pid, const struct tg_name **comm)
{
	const struct pid *entry = find_pid(filter, pid);

	if (!entry)
		return 0;
	*comm = filter->threads[entry->thread].comm ?: *comm;
	return filter->threads[entry->thread].tgid;
}

static void keep(struct tg_filter *filter, struct tg_event event, int kept)
{
	if (!filter->hands_out)
		return;
	tg_engine_spell_syscall(filter->engine, &event);
	if (event.type < TG_EVENT_LOST)
		event.tgid = identify(filter, event.pid, &event.comm);
	if (event.type == TG_EVENT_SWITCH) {
		identify(filter, event.sched_switch.prev_pid, &event.sched_switch.prev_comm);
		identify(filter, event.sched_switch.next_pid, &event.sched_switch.next_comm);
	} else if (event.type >= TG_EVENT_WAKING && event.type <= TG_EVENT_SETPRIO) {
		identify(filter, event.task.pid, &event.task.comm);
	}
	if (event.type != TG_EVENT_CUT)
		filter->lanes[event.cpu + 1].is_used = true;
	filter->options.take(filter->options.context, &event, (enum tg_thinning)kept);
}

static bool is_marked(const struct tg_filter *filter)
{
	return tg_extent_find(&filter->extent, TG_MARK_RECORD, filter->number) >= 0;
}

static void take_loss(struct tg_filter *filter, const struct tg_event *event)
{
	int64_t lost = tg_engine_totals(filter->engine)->lost_records;

	tg_engine_feed(filter->engine, event, 1);
	if (event->type == TG_EVENT_LOST) {
		struct lane *lane = &filter->lanes[event->cpu + 1];

		lane->before_loss = lane->previous;
		lane->loss = filter->number;
	}
	for (int slot = 0; slot <= tg_engine_totals(filter->engine)->last_cpu + 1; slot++)
		if (event->type == TG_EVENT_CUT && filter->number > filter->first)
			mark_record(filter, filter->lanes[slot].previous);
	if (filter->number < filter->first && !is_marked(filter))
		return;
	if (filter->hands_out)
		filter->trim.lost_elsewhere -=
			tg_engine_totals(filter->engine)->lost_records - lost;
	keep(filter, *event, ESSENTIAL);
}

static void note_leaving(struct tg_filter *filter, const struct tg_event *event)
{
	struct pid *entry = NULL;

	if (event->type == TG_EVENT_SWITCH)
		entry = find_pid(filter, event->sched_switch.prev_pid);
	else if (event->type == TG_EVENT_FORK)
		entry = find_pid(filter, event->task.pid);
	/* task_newtask and sched_process_fork announce the same child. */
	if (entry && (event->type == TG_EVENT_SWITCH || !entry->left))
		entry->left = filter->number;
}

/* A task's record just after it has left would pass for the rest of that switch. */
static void keep_handover(struct tg_filter *filter, const struct step *step, int kept)
{
	const struct tg_event *event = step->event;
	struct lane *lane = step->lane;

	if (event->type == TG_EVENT_SWITCH && kept != DROPPED) {
		lane->outgoing = event->sched_switch.prev_pid;
		lane->handover = 0;
	} else if (event->pid != lane->outgoing && kept == ESSENTIAL) {
		lane->outgoing = TG_NO_PID;
	} else if (event->pid != lane->outgoing) {
		lane->handover = lane->handover ?: filter->number;
	} else if (kept != DROPPED && lane->outgoing != TG_NO_PID) {
		mark_record(filter, lane->handover);
	}
}

static void take_record(struct tg_filter *filter, const struct tg_event *event)
{
	struct step step;
	struct lane *lane = &filter->lanes[event->cpu + 1];

	step.event = event;
	step.lane = lane;
	tg_engine_digest(filter->engine, event->cpu, &step.before);
	tg_engine_feed(filter->engine, event, 1);
	tg_engine_digest(filter->engine, event->cpu, &step.after);
	step.time = tg_engine_cpu(filter->engine, event->cpu)->span.end;

	int kept = judge(filter, &step);

	if (kept != DROPPED && filter->number < filter->first) {
		filter->first = filter->number;
		filter->extent.has_grown = true;
	}
	if (is_marked(filter)) {
		kept = ESSENTIAL;
		if (event->type != TG_EVENT_SWITCH)
			mark_new_frames(filter, &step);
	}
	if (kept != DROPPED)
		keep(filter, *event, kept);
	if (is_stack(event))
		return;

	note_leaving(filter, event);
	keep_handover(filter, &step, kept);
	/* The kernel logs each failure to stop the tick, so the last before the window holds. */
	if (event->type == TG_EVENT_TICK_STOP && step.time < filter->result->window.start)
		lane->tick_stop = filter->number;
	lane->previous = filter->number;
	lane->kept = kept;
	if (kept == ESSENTIAL)
		lane->kept_time = step.time;
}

static struct tg_error *feed(struct tg_filter *filter, uint64_t *last)
{
	struct tg_source *source = filter->options.source;
	struct tg_batch batch;

	TG_TRY(source->rewind(source));
	do {
		TG_TRY(source->next(source, &batch));
		for (size_t i = 0; i < batch.count; i++) {
			if (filter->number++ == filter->last)
				return NULL;
			if (batch.events[i].type >= TG_EVENT_LOST)
				take_loss(filter, &batch.events[i]);
			else
				take_record(filter, &batch.events[i]);
			if (filter->extent.was_told)
				*last = filter->number;
			filter->extent.was_told = false;
		}
	} while (batch.count);

	tg_engine_finish(filter->engine);
	if (!filter->extent.was_told)
		return NULL;
	*last = UINT64_MAX;
	/* What was still open has ended at these. */
	for (size_t i = 0; i < filter->result->cpu_count; i++) {
		const struct lane *lane = &filter->lanes[filter->result->cpus[i] + 1];

		if (lane->range < filter->extent.ranges[filter->result->cpus[i] + 1].count)
			mark_record(filter, lane->previous);
	}
	return NULL;
}

static bool keeps_start(const struct tg_filter *filter, int cpu)
{
	const struct tg_recording *recording = filter->options.source->input.recording;
	const struct tg_frame period = { .begin = recording ? recording->start_ns : TG_UNKNOWN,
					 .first_cpu = (int16_t)cpu };

	return tg_extent_find(&filter->extent, TG_MARK_FRAME, tg_frame_id(&period)) >= 0;
}

static void list_cpus(struct tg_filter *filter)
{
	for (int id = TG_NO_CPU; id < TG_MAX_CPUS; id++) {
		const struct tg_cpu_info *cpu = tg_engine_cpu(filter->engine, id);

		if (cpu && (filter->lanes[id + 1].is_used || filter->extent.ranges[id + 1].count ||
			    id == filter->result->cpu))
			*tg_append(filter->trim.cpus, filter->trim.cpu_count) =
				(struct tg_trimmed_cpu){ id, (int64_t)cpu->enabled,
							 cpu->senders_only,
							 keeps_start(filter, id) };
	}
}

static struct tg_error *read_source(struct tg_filter *filter, uint64_t *last)
{
	struct tg_source *source = filter->options.source;
	TG_AUTO(tg_engine) *engine =
		tg_engine_create(&source->input, source->names, &filter->enabled);
	TG_FREE struct lane *lanes = tg_alloc(TG_CPU_SLOTS, sizeof(*lanes));

	for (int slot = 0; slot < TG_CPU_SLOTS; slot++)
		lanes[slot] = (struct lane){ .outgoing = TG_NO_PID,
					     .kept = DROPPED,
					     .stack_kept = DROPPED };
	filter->engine = engine;
	filter->lanes = lanes;
	filter->number = 0;
	filter->extent.has_grown = filter->extent.was_told = false;
	tg_engine_attach(engine, &filter->sink);
	tg_engine_attach(engine, &filter->extent.sink);
	/* This starts the tasks that a recording found running. */
	tg_engine_feed(engine, NULL, 0);

	struct tg_error *error = feed(filter, last);

	mark_record(filter, lanes[filter->result->cpu + 1].tick_stop);
	if (filter->hands_out)
		list_cpus(filter);
	tg_extent_end_reading(&filter->extent);
	TG_HASH_RELEASE(filter->pids, free);
	return error;
}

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

static void describe(struct tg_filter *filter)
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

struct tg_error *tg_filter_run(const struct tg_filter_options *options, struct tg_filter **ret)
{
	TG_AUTO(tg_filter) *filter = tg_alloc(1, sizeof(*filter));
	const struct tg_analysis *analysis = options->analysis;
	struct tg_extent *extent = &filter->extent;
	uint64_t last = 0;

	filter->sink = (struct tg_sink){ .on_thread = on_thread,
					 .on_exit = on_exit_thread,
					 .on_loss = on_loss };
	filter->options = *options;
	filter->result = analysis->results;
	filter->first = filter->last = UINT64_MAX;
	filter->enabled.is_known = true;
	filter->enabled.arch = analysis->arch;
	for (size_t i = 0; i < analysis->cpu_count; i++)
		filter->enabled.by_cpu[analysis->cpus[i].cpu + 1] = analysis->cpus[i].enabled;
	describe(filter);
	*extent = (struct tg_extent){ .on_all_cpus = filter->trim.on_all_cpus,
				      .open_end = filter->trim.open_end,
				      .limit = options->max_records };
	tg_extent_init(extent, filter->result, filter->trim.has_chains);

	for (int reading = 1; reading < MAX_READINGS; reading++) {
		TG_TRY(read_source(filter, &last));
		filter->last = last;
		if (!extent->has_grown || extent->is_full)
			break;
	}
	filter->hands_out = true;
	TG_TRY(read_source(filter, &last));
	*ret = tg_take(filter);
	return NULL;
}

void tg_filter_destroy(struct tg_filter *filter)
{
	tg_extent_deinit(&filter->extent);
	free(filter->threads);
	free(filter->trim.cpus);
	free(filter->trim.program);
	free(filter->trim.exited);
	free(filter);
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
