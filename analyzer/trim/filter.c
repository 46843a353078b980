// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the trace until the records that are kept call for no others, and then hands them out. */
#include "analyzer/trim/state.h"

/* Each link of a sender takes about one. */
#define MAX_READINGS 12

static void on_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	struct tg_filter *filter = (struct tg_filter *)sink;
	struct pid *entry = tg_filter_pid(filter, thread->pid);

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

/* Without the records on both sides, a loss would seem longer. */
static void on_loss(struct tg_sink *sink, int cpu, struct tg_span span)
{
	struct tg_filter *filter = (struct tg_filter *)sink;
	const struct lane *lane = &filter->lanes[cpu + 1];
	struct tg_span window = filter->extent.window;
	bool touches = span.start <= window.end && span.end >= window.start;

	if (!touches && (lane->loss < filter->first || lane->loss > filter->last))
		return;
	tg_mark_record(filter, lane->before_loss);
	tg_mark_record(filter, lane->loss);
	if (span.end != TG_TIME_MAX)
		tg_mark_record(filter, filter->number);
	filter->extent.was_told |= touches;
}

/* The record that gave a task its last name may be far from the window. */
static int32_t identify(const struct tg_filter *filter, int32_t pid, const struct tg_name **comm)
{
	const struct pid *entry = tg_filter_pid(filter, pid);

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
			tg_mark_record(filter, filter->lanes[slot].previous);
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
		entry = tg_filter_pid(filter, event->sched_switch.prev_pid);
	else if (event->type == TG_EVENT_FORK)
		entry = tg_filter_pid(filter, event->task.pid);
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
		tg_mark_record(filter, lane->handover);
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

	int kept = tg_judge_record(filter, &step);

	if (kept != DROPPED && filter->number < filter->first) {
		filter->first = filter->number;
		filter->extent.has_grown = true;
	}
	if (is_marked(filter)) {
		kept = ESSENTIAL;
		if (event->type != TG_EVENT_SWITCH)
			tg_mark_new_frames(filter, &step);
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
			tg_mark_record(filter, lane->previous);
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

	tg_mark_record(filter, lanes[filter->result->cpu + 1].tick_stop);
	if (filter->hands_out)
		list_cpus(filter);
	tg_extent_end_reading(&filter->extent);
	TG_HASH_RELEASE(filter->pids, free);
	return error;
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
	tg_filter_note_terms(filter);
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
