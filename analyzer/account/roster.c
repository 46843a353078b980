// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/roster.h"

#include <utlist.h>

#include "core/hash.h"

/* Past this many on a CPU, the last one grows to cover the rest. */
#define MAX_LOSSES 1024
#define CACHED_TALLIES 256

struct tg_event_tally {
	UT_hash_handle hh;
	struct tg_tally tally;
};

/* What is kept only while the thread lives. */
struct tg_roster_thread {
	struct tg_roster_thread *prev, *next;
	struct tg_task_summary *stays; /* one for each CPU, the current one first */
	size_t stay_count;
	int64_t child_wait;
	int64_t counted_until; /* frames nest, and only the outermost adds to the loss */
	int64_t counted;
};

static struct tg_roster *roster_of(struct tg_sink *sink)
{
	return (struct tg_roster *)sink;
}

static int by_value(const void *a, const void *b)
{
	return TG_COMPARE(*(const int32_t *)a, *(const int32_t *)b);
}

static bool is_recorded(const struct tg_roster *roster, const struct tg_thread *thread)
{
	const struct tg_trim *trim = roster->input->trim;

	/* A trimmed file lacks most forks, and has a list instead. */
	if (trim && trim->program_count)
		return tg_has_pid(trim->program, trim->program_count, thread->pid);
	if (roster->rows[thread->parent].in_program)
		return true;
	/* Once that thread has exited, its pid may be anyone's. */
	if (thread->parent && roster->rows[thread->parent].pid > 0 &&
	    tg_engine_totals(roster->engine)->exec_time != TG_UNKNOWN)
		return false;
	return roster->recorded_count && bsearch(&thread->pid, roster->recorded,
						 roster->recorded_count, sizeof(int32_t), by_value);
}

static void on_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	struct tg_roster *roster = roster_of(sink);
	struct tg_roster_thread *live = tg_alloc(1, sizeof(*live));
	bool in_program = is_recorded(roster, thread);

	*tg_append(roster->rows, roster->row_count) =
		(struct tg_roster_row){ thread->pid, .parent = thread->parent,
					.clone = (uint8_t)thread->clone, .in_program = in_program,
					.comm = thread->comm };
	DL_APPEND(roster->live, live);
	thread->data[sink->slot] = live;
}

static bool selects(const struct tg_roster *roster, int cpu)
{
	return roster->cpu == TG_NO_CPU || roster->cpu == cpu;
}

static struct tg_task_summary *stay_of(struct tg_roster_thread *live, int cpu)
{
	size_t i = 0;

	while (i < live->stay_count && live->stays[i].cpu != cpu)
		i++;
	if (i == live->stay_count)
		tg_append(live->stays, live->stay_count)->cpu = cpu;
	if (i) {
		struct tg_task_summary first = live->stays[0];

		live->stays[0] = live->stays[i];
		live->stays[i] = first;
	}
	return live->stays;
}

static int64_t length_of(const struct tg_roster *roster, struct tg_span span)
{
	return tg_span_length(tg_span_clip(span, roster->bounds));
}

static void note_loss(struct tg_roster *roster, const struct tg_thread *thread, int cpu,
		      int64_t lost, int64_t duration)
{
	struct tg_roster_row *row = &roster->rows[thread->serial];

	if (!selects(roster, cpu))
		return;
	row->lost += lost;
	if (duration > row->worst)
		row->worst = duration;
}

static void note_starved(struct tg_roster *roster, const struct tg_thread *thread, int64_t wait)
{
	struct tg_task_share *least = roster->starved;

	for (size_t i = 0; i < TG_STARVED_THREADS && least->thread != thread->serial; i++)
		if (roster->starved[i].thread == thread->serial ||
		    roster->starved[i].total < least->total)
			least = &roster->starved[i];
	if (wait > least->total)
		*least = (struct tg_task_share){ thread->pid, thread->serial, .total = wait };
}

static void on_interval(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_thread_interval *interval)
{
	struct tg_roster *roster = roster_of(sink);
	int64_t length = length_of(roster, interval->span);
	int cpu = interval->cpu->id;

	if (interval->state == TG_STATE_USER && interval->cpu->edges != TG_EDGES_NONE) {
		stay_of(thread->data[sink->slot], cpu)->user += length;
	} else if (interval->state == TG_STATE_PREEMPTED) {
		stay_of(thread->data[sink->slot], cpu)->interruptions +=
			!interval->is_woken && tg_span_has(roster->bounds, interval->span.start);
		note_loss(roster, thread, cpu, length, length);
		if (length >= TG_MS && !thread->is_runnable && selects(roster, cpu))
			note_starved(roster, thread, length);
	}
}

static void on_frame(struct tg_sink *sink, struct tg_thread *thread, const struct tg_frame *frame)
{
	struct tg_roster *roster = roster_of(sink);
	struct tg_roster_thread *live = thread->data[sink->slot];

	if (thread->pid <= 0 || tg_is_own_call(frame->kind))
		return;

	int64_t length = length_of(roster, frame->span);

	if (!frame->depth) {
		bool has_edges = tg_engine_cpu(roster->engine, frame->cpu)->edges != TG_EDGES_NONE;

		stay_of(live, frame->cpu)->user += has_edges ? 0 : length;
	} else if (frame->is_guest) {
		stay_of(live, frame->cpu)->user += length;
	} else if (tg_is_interruption(frame->kind, frame->name) && !frame->is_unexplained) {
		int64_t inner = live->counted_until > frame->span.start ? live->counted : 0;

		stay_of(live, frame->cpu)->interruptions +=
			frame->begin_seen && !frame->pauses &&
			tg_span_has(roster->bounds, frame->begin);
		note_loss(roster, thread, frame->cpu, length > inner ? length - inner : 0, length);
		live->counted_until = frame->span.end;
		live->counted = length;
	}
}

static void on_wait(struct tg_sink *sink, struct tg_thread *thread,
		    const struct tg_ended_wait *ended)
{
	struct tg_roster *roster = roster_of(sink);
	const struct tg_wait *wait = &ended->wait;
	const struct tg_roster_row *waker =
		&roster->rows[wait->link_count ? wait->chain->actor.thread : 0];
	int64_t length = length_of(roster, wait->longest);

	/* A launcher may also wait on a pipe or for a signal. */
	if (wait->type == TG_WAIT_CHILD ||
	    (waker->parent == thread->serial && waker->clone == TG_CLONE_PROCESS))
		((struct tg_roster_thread *)thread->data[sink->slot])->child_wait +=
			tg_span_length(wait->longest);
	if (tg_wait_is_blocked(wait->type))
		note_loss(roster, thread, wait->cpu,
			  ended->is_doubtful || ended->in_startup ? 0 : length, length);
}

static void on_wakeup(struct tg_sink *sink, struct tg_thread *thread,
		      const struct tg_ended_wakeup *ended)
{
	struct tg_roster *roster = roster_of(sink);
	const struct tg_wakeup *wakeup = &ended->wakeup;

	if (wakeup->span.end < roster->bounds.start || wakeup->span.end > roster->bounds.end)
		return;
	roster->rows[thread->serial].is_cyclic |=
		ended->by_timer && thread->prio < TG_FIRST_NORMAL_PRIO;
	note_loss(roster, thread, wakeup->cpu,
		  wakeup->duration > TG_LATE_NS ? ended->timer_delay : 0, wakeup->duration);
}

static void release_thread(struct tg_roster *roster, struct tg_roster_thread *live)
{
	DL_DELETE(roster->live, live);
	free(live->stays);
	free(live);
}

static void on_exit_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	struct tg_roster *roster = roster_of(sink);
	struct tg_roster_thread *live = thread->data[sink->slot];
	struct tg_roster_row *row = &roster->rows[thread->serial];

	row->tgid = thread->tgid;
	row->comm = thread->comm;
	row->life = thread->records;
	if (row->life.end == TG_UNKNOWN)
		row->life.end = row->life.start;
	row->is_user = thread->class == TG_COMM_USER;
	row->is_filtered = thread->is_filtered;
	roster->has_filtered |= thread->is_filtered;
	row->has_execed = thread->has_execed;
	row->has_exited = thread->has_exited;
	row->is_launcher = 2 * live->child_wait > tg_span_length(row->life);
	for (size_t i = 0; i < live->stay_count && thread->pid > 0; i++) {
		struct tg_task_summary *stay = &live->stays[i];

		stay->pid = thread->pid;
		stay->thread = thread->serial;
		*tg_append(roster->tasks, roster->task_count) = *stay;
		if (!selects(roster, stay->cpu))
			continue;
		row->is_selected = true;
		row->has_edges |= stay->user &&
				  tg_engine_cpu(roster->engine, stay->cpu)->edges != TG_EDGES_NONE;
		row->user += stay->user;
	}
	release_thread(roster, live);
}

__attribute__((noinline)) static struct tg_tally *find_tally(struct tg_roster_cpu *cpu,
							     const struct tg_name *name)
{
	struct tg_event_tally *entry;

	HASH_FIND_BYHASHVALUE(hh, cpu->tallies, &name, sizeof(name), name->id, entry);
	if (!entry) {
		entry = tg_alloc(1, sizeof(*entry));
		entry->tally.name = name;
		HASH_ADD_BYHASHVALUE(hh, cpu->tallies, tally.name, sizeof(name), name->id, entry);
	}
	return &entry->tally;
}

static void tally(struct tg_roster_cpu *cpu, const struct tg_name *name)
{
	if (!cpu->cached)
		cpu->cached = tg_alloc(CACHED_TALLIES, sizeof(*cpu->cached));

	struct tg_tally **slot = &cpu->cached[name->id % CACHED_TALLIES];

	if (!*slot || (*slot)->name != name)
		*slot = find_tally(cpu, name);
	(*slot)->count++;
}

static void on_record(struct tg_sink *sink, const struct tg_cpu_info *info,
		      const struct tg_event *event, int64_t time)
{
	struct tg_roster *roster = roster_of(sink);
	struct tg_roster_cpu *cpu = &roster->cpus[info->id + 1];

	if (event->type == TG_EVENT_FUNCTION || event->type == TG_EVENT_RETURN)
		return;
	if (tg_event_is_record(event))
		tally(cpu, event->name);
	if (event->type == TG_EVENT_THRESHOLD && event->threshold.cpu != TG_NO_CPU) {
		roster->marked_cpu = event->threshold.cpu;
	} else if (event->type == TG_EVENT_THRESHOLD && !roster->marking_pid) {
		roster->marking_pid = event->pid;
	} else if (event->type == TG_EVENT_SAMPLE &&
		   event->sample.type == TG_SAMPLE_TIMERLAT_THREAD) {
		cpu->timerlat_pid = event->pid;
		if (event->sample.latency > cpu->timerlat_max)
			cpu->timerlat_max = event->sample.latency;
	}
}

static void on_loss(struct tg_sink *sink, int id, struct tg_span span)
{
	struct tg_roster_cpu *cpu = &roster_of(sink)->cpus[id + 1];

	if (cpu->loss_count < MAX_LOSSES)
		tg_append(cpu->losses, cpu->loss_count)->start = span.start;
	cpu->losses[cpu->loss_count - 1].end = span.end;
}

struct tg_roster *tg_roster_create(struct tg_engine *engine, const struct tg_input *input,
				   struct tg_names *names, int cpu, struct tg_span bounds)
{
	const struct tg_recording *recording = input->recording;
	struct tg_roster *roster = tg_alloc(1, sizeof(*roster));

	*roster = (struct tg_roster){
		{ .on_thread = on_thread,
		  .on_interval = on_interval,
		  .on_frame = on_frame,
		  .on_wait = on_wait,
		  .on_wakeup = on_wakeup,
		  .on_exit = on_exit_thread,
		  .on_record = on_record,
		  .on_loss = on_loss },
		engine,
		input,
		names,
		cpu,
		bounds,
		.cpus = tg_alloc(TG_CPU_SLOTS, sizeof(*roster->cpus)),
		.marked_cpu = TG_NO_CPU,
	};
	(void)tg_append(roster->rows, roster->row_count);
	if (recording && recording->pid > 0)
		*tg_append(roster->recorded, roster->recorded_count) = recording->pid;
	for (size_t i = 0; recording && i < recording->task_count; i++)
		*tg_append(roster->recorded, roster->recorded_count) = recording->tasks[i];
	tg_sort(roster->recorded, roster->recorded_count, sizeof(int32_t), by_value);
	tg_engine_attach(engine, &roster->sink);
	return roster;
}

void tg_roster_destroy(struct tg_roster *roster)
{
	while (roster->live)
		release_thread(roster, roster->live);
	for (int slot = 0; slot <= tg_engine_totals(roster->engine)->last_cpu + 1; slot++) {
		TG_HASH_RELEASE(roster->cpus[slot].tallies, free);
		free(roster->cpus[slot].cached);
		free(roster->cpus[slot].losses);
	}
	free(roster->cpus);
	free(roster->rows);
	free(roster->tasks);
	free(roster->recorded);
	free(roster);
}

const struct tg_name *tg_roster_label(const struct tg_roster *roster, uint32_t thread)
{
	if (roster->rows[thread].comm)
		return roster->rows[thread].comm;

	TG_FREE char *label = tg_format("pid %d", roster->rows[thread].pid);
	return tg_names_get(roster->names, label);
}

void tg_roster_complete_actor(const struct tg_roster *roster, struct tg_actor *actor)
{
	if (actor->pid > 0 && roster->rows[actor->thread].comm)
		actor->comm = roster->rows[actor->thread].comm;
	if (actor->path)
		tg_engine_read_stack(roster->engine, actor);
}

void tg_roster_complete(const struct tg_roster *roster, struct tg_sender *sender)
{
	if (!sender->known) {
		*sender = (struct tg_sender){};
		return;
	}
	tg_roster_complete_actor(roster, &sender->direct);
	if (sender->has_origin)
		tg_roster_complete_actor(roster, &sender->origin);
}

bool tg_roster_has_loss(const struct tg_roster *roster, int id, struct tg_span window)
{
	const struct tg_roster_cpu *cpu = &roster->cpus[id + 1];

	for (size_t i = 0; i < cpu->loss_count; i++)
		if (cpu->losses[i].end > window.start && cpu->losses[i].start < window.end)
			return true;
	return false;
}

void tg_roster_common_events(const struct tg_roster *roster, int cpu, struct tg_tally *common)
{
	for (const struct tg_event_tally *entry = roster->cpus[cpu + 1].tallies; entry;
	     entry = entry->hh.next) {
		struct tg_tally candidate = entry->tally;

		for (int i = 0; i < TG_COMMON_EVENTS; i++) {
			if (candidate.count > common[i].count) {
				struct tg_tally displaced = common[i];

				common[i] = candidate;
				candidate = displaced;
			}
		}
	}
}
