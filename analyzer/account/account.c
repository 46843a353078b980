// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides what of the engine's frames and intervals counts, and as whose time. */
#include "analyzer/account/account.h"

/* What a thread did within this long, and then replaced by another program, only launched that. */
#define LONGEST_LAUNCH TG_SECOND

struct tg_account *tg_account_create(const struct tg_terms *terms, const struct tg_scope *scope)
{
	struct tg_account *account = tg_alloc(1, sizeof(*account));

	account->terms = terms;
	account->scope = *scope;
	account->records = (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
	account->gap_bar = account->gap_record = -1;
	account->interruption_bar = account->interruption_record = -1;
	account->runtime.wanted = terms->runtime;
	account->last_cpu = scope->cpu;
	account->result.pid = TG_NO_PID;
	account->result.migrated_to = TG_NO_CPU;
	account->result.guest = TG_UNKNOWN;
	return account;
}

void tg_account_destroy(struct tg_account *account)
{
	tg_result_deinit(&account->result);
	tg_causes_deinit(&account->causes);
	tg_wakeup_sums_cleanup(&account->wakeups);
	tg_runtime_search_deinit(&account->runtime);
	tg_excerpt_deinit(&account->gap_excerpt);
	tg_excerpt_deinit(&account->interruption_excerpt);
	free(account->cpus);
	free(account->paused);
	free(account);
}

static struct tg_span clip(const struct tg_account *account, struct tg_span span)
{
	return tg_span_clip(span, account->scope.window.bounds);
}

/* Clocks differ, and files come unmerged, yet no moment may count twice. */
static struct tg_span fresh(const struct tg_account *account, struct tg_span span)
{
	return tg_span_clip(clip(account, span), (struct tg_span){ account->settled, TG_TIME_MAX });
}

static void settle(struct tg_account *account, int64_t time)
{
	if (time > account->settled)
		account->settled = time;
}

static bool is_within(const struct tg_account *account, int64_t time)
{
	return tg_span_has(account->scope.window.bounds, time);
}

static bool is_closed(const struct tg_account *account)
{
	return account->has_ended && !account->takes_rest;
}

static void note_reach(struct tg_account *account, int64_t time)
{
	if (time > account->reach)
		account->reach = time;
}

static void note_presence(struct tg_account *account, int cpu, struct tg_span span, bool runs)
{
	size_t i = 0;

	if (account->records.start == TG_UNKNOWN || span.start < account->records.start)
		account->records.start = span.start;
	span = clip(account, span);
	if (span.end < span.start)
		return;
	while (i < account->cpu_count && account->cpus[i].cpu != cpu)
		i++;
	if (i == account->cpu_count)
		tg_append(account->cpus, account->cpu_count)->cpu = cpu;

	struct tg_cpu_time current = { cpu,
				       account->cpus[i].time + (runs ? tg_span_length(span) : 0) };

	account->cpus[i] = account->cpus[0];
	account->cpus[0] = current;
}

static void add_stretch(struct tg_account *account, enum tg_state state, struct tg_span span)
{
	if (account->scope.observed)
		tg_enter_stretch(account, &(struct tg_stretch){ state, fresh(account, span) });
}

static void add_gap(struct tg_account *account, const struct tg_cpu_info *cpu, struct tg_span gap)
{
	struct tg_span clipped = fresh(account, gap);
	bool is_marked = cpu->edges >= TG_EDGES_CONTEXT_TRACKING;

	/* Rounded timestamps make some real gaps empty, but an empty inferred one is nothing. */
	if (cpu->edges == TG_EDGES_NONE ||
	    (!tg_span_length(clipped) &&
	     !(is_marked && gap.start == gap.end && is_within(account, gap.start))))
		return;
	account->result.time[TG_STATE_USER] += tg_span_length(clipped) - account->inside_gap;
	add_stretch(account, TG_STATE_USER, gap);
	tg_enter_gap(account, cpu->id, clipped, gap);
}

static void add_sleep(struct tg_account *account, const struct tg_thread_interval *interval)
{
	struct tg_span span = fresh(account, interval->span);

	if (!tg_span_length(span))
		return;
	settle(account, span.end);
	account->result.time[TG_STATE_SLEEPING] += tg_span_length(span);
	note_reach(account, span.end);
	if (!account->scope.observed)
		return;

	struct tg_stretch sleep = { TG_STATE_SLEEPING, span, interval->name };

	if (interval->waker && interval->waker->known)
		sleep.waker = *interval->waker;
	tg_enter_stretch(account, &sleep);
}

void tg_account_interval(struct tg_account *account, const struct tg_thread_interval *interval)
{
	if (interval->state == TG_STATE_USER || interval->state == TG_STATE_UNKNOWN) {
		if (interval->state == TG_STATE_USER)
			add_gap(account, interval->cpu, interval->span);
		account->inside_gap = 0;
	} else if (is_closed(account)) {
		if (interval->state == TG_STATE_PREEMPTED && !interval->is_woken)
			account->result.waits_until = interval->cpu->span.end;
	} else if (interval->state == TG_STATE_SLEEPING) {
		add_sleep(account, interval);
	} else {
		/* The time comes with its obstacles. */
		note_presence(account, interval->cpu->id, interval->span, false);
		if (tg_span_length(clip(account, interval->span)))
			note_reach(account, clip(account, interval->span).end);
	}
}

static void add_occurrence(struct tg_account *account, const struct tg_frame *frame,
			   struct tg_span span, int64_t own, bool may_count)
{
	bool counted = may_count && is_within(account, span.start);

	if (own || counted)
		tg_enter_occurrence(account, frame, clip(account, span),
				    own || frame->end_seen ? own : TG_UNKNOWN, counted);
}

static void end_frame(struct tg_account *account, const struct tg_frame *frame, int64_t own)
{
	struct tg_span span = { frame->begin, frame->span.end };
	bool may_count =
		frame->begin_seen && frame->serial > account->last_left &&
		(account->scope.cpu == TG_ALL_CPUS || account->scope.cpu == frame->first_cpu);

	if (frame->kind == TG_KIND_OTHER && !frame->name) {
		/* One that the trace or the window cuts off may have shown its name a moment later.
		 */
		bool is_whole = may_count && frame->returns && is_within(account, span.start) &&
				span.end <= account->scope.window.bounds.end;

		account->result.unnamed_visits += is_whole;
		may_count &= is_whole || own;
	}
	if (frame->is_exec && is_within(account, span.end) &&
	    (account->records.start == TG_UNKNOWN ||
	     span.start - account->records.start < LONGEST_LAUNCH))
		tg_enter_startup(account);
	account->result.interrupts += frame->is_interrupt && is_within(account, span.start);
	add_occurrence(account, frame, span, own, may_count);
}

/* Takes the time of the frame's earlier pieces out of the list. */
static int64_t resume(struct tg_account *account, const struct tg_frame *frame)
{
	for (size_t i = 0; i < account->paused_count; i++) {
		int64_t own = account->paused[i].own;

		if (account->paused[i].frame.serial == frame->serial) {
			if (i < --account->paused_count)
				account->paused[i] = account->paused[account->paused_count];
			return own;
		}
	}
	return 0;
}

static void pause_frame(struct tg_account *account, const struct tg_frame *frame, int64_t own)
{
	if (account->paused_count == account->paused_room)
		account->paused = tg_realloc(account->paused, ++account->paused_room,
					     sizeof(*account->paused));

	struct tg_paused *paused = &account->paused[account->paused_count++];

	tg_frame_copy(&paused->frame, frame);
	paused->own = own;
}

void tg_account_leave(struct tg_account *account)
{
	for (size_t i = 0; i < account->paused_count; i++)
		end_frame(account, &account->paused[i].frame, account->paused[i].own);
	while (account->paused_count)
		if (account->paused[--account->paused_count].frame.serial > account->last_left)
			account->last_left = account->paused[account->paused_count].frame.serial;
}

static void end_period(struct tg_account *account, const struct tg_thread *thread,
		       const struct tg_frame *period)
{
	bool counts = period->span.start <= account->scope.window.bounds.end;

	/* Where it ran before its last exec, as taskset for one, says nothing about the program. */
	for (size_t i = 0; i < account->cpu_count && counts && thread->comm != account->result.comm;
	     i++)
		account->cpus[i].time = 0;
	account->result.comm = thread->comm;
	account->inside_gap = 0;
	settle(account, period->span.end);
	note_presence(account, period->cpu, period->span, true);
	if (thread->records.end > account->records.end)
		account->records.end = thread->records.end;
	if (counts) {
		account->result.real_time = thread->prio < TG_FIRST_NORMAL_PRIO;
		account->result.deadline = thread->prio < 0;
	}
}

static void add_stall(struct tg_account *account, const struct tg_frame *stall)
{
	if (is_within(account, stall->span.end))
		tg_enter_occurrence(account, stall, stall->span, stall->span.end - stall->begin,
				    true);
}

static enum tg_state state_of(const struct tg_frame *frame)
{
	if (frame->is_guest)
		return TG_STATE_USER;
	return frame->kind == TG_KIND_TASK ? TG_STATE_PREEMPTED : TG_STATE_KERNEL;
}

static void add_time(struct tg_account *account, const struct tg_frame *frame, int64_t own)
{
	enum tg_state state = state_of(frame);

	account->result.time[state] += own;
	if (own)
		note_reach(account, clip(account, frame->span).end);
	if (frame->in_gap) {
		account->inside_gap += own;
		return;
	}
	if (state != TG_STATE_KERNEL)
		add_stretch(account, TG_STATE_KERNEL,
			    (struct tg_span){ frame->entered, frame->span.start });
	if (state != TG_STATE_KERNEL || frame->depth == 1)
		add_stretch(account, state, frame->span);
}

static void add_guest(struct tg_account *account, const struct tg_frame *frame, int64_t own)
{
	struct tg_result *result = &account->result;

	result->guest = (result->guest == TG_UNKNOWN ? 0 : result->guest) + own;
	if (own)
		tg_enter_gap(account, frame->cpu, clip(account, frame->span), frame->span);
}

void tg_account_frame(struct tg_account *account, const struct tg_thread *thread,
		      const struct tg_frame *frame)
{
	if (frame->kind == TG_KIND_HIDDEN) {
		add_stall(account, frame);
		return;
	}

	int64_t own = tg_nesting_own(&account->frames, frame,
				     tg_span_length(fresh(account, frame->span)));

	if (!frame->depth) {
		end_period(account, thread, frame);
		return;
	}
	/* Without edges, its time on the CPU cannot be split, apart from what has a name. */
	if (frame->is_unexplained || frame->is_folded)
		return;
	add_time(account, frame, own);
	if (frame->is_guest)
		add_guest(account, frame, own);
	else if (frame->pauses)
		pause_frame(account, frame, own + resume(account, frame));
	else
		end_frame(account, frame, own + resume(account, frame));
}

/* Where it is not known whose time a cause took, it still counts. */
static void add_untimed(struct tg_account *account, const struct tg_frame *frame)
{
	struct tg_span span = { frame->begin, frame->span.end };

	if ((frame->depth || frame->displaces || frame->kind == TG_KIND_WORK) &&
	    frame->begin_seen && is_within(account, span.start))
		tg_enter_occurrence(account, frame, clip(account, span), TG_UNKNOWN, true);
}

void tg_account_cpu_frame(struct tg_account *account, const struct tg_frame *frame)
{
	if (frame->kind == TG_KIND_HIDDEN) {
		add_stall(account, frame);
		return;
	}

	int64_t own =
		tg_nesting_own(&account->frames, frame, tg_span_length(clip(account, frame->span)));

	if (frame->pauses || (frame->kind == TG_KIND_OTHER && !frame->name) ||
	    (!frame->depth && frame->kind == TG_KIND_WORK))
		return;
	if (frame->is_stated) {
		add_occurrence(account, frame, frame->span, own, frame->begin_seen);
	} else if (frame->depth || frame->pid) {
		add_untimed(account, frame);
	} else {
		/* A CPU idles with a task runnable only if that may not run. */
		struct tg_frame throttle = *frame;

		throttle.kind = TG_KIND_THROTTLE;
		throttle.name = account->terms->throttle;
		add_untimed(account, &throttle);
	}
}

void tg_account_obstacle(struct tg_account *account, const struct tg_frame *frame)
{
	if (is_closed(account))
		return;
	if (frame->is_untimed) {
		if (!is_within(account, frame->span.start))
			return;
		if (!frame->depth)
			account->result.stranger = frame->pid;
		note_reach(account, frame->span.start + 1);
		add_untimed(account, frame);
		return;
	}

	struct tg_span span = fresh(account, frame->span);
	int64_t own = tg_nesting_own(&account->obstacles, frame, tg_span_length(span));

	if (frame->is_folded)
		return;
	if (!frame->depth) {
		add_stretch(account, TG_STATE_PREEMPTED, span);
		settle(account, span.end);
	}
	account->result.time[TG_STATE_PREEMPTED] += own;
	if (own)
		note_reach(account, span.end);
	add_occurrence(account, frame, frame->span, own,
		       frame->begin < frame->span.start ? own > 0 : frame->begin_seen);
}

void tg_account_wait(struct tg_account *account, const struct tg_ended_wait *wait)
{
	struct tg_span span = clip(account, wait->wait.longest);

	if (!is_closed(account) &&
	    (tg_span_length(span) || is_within(account, wait->wait.longest.start)))
		tg_waits_add(&account->result, wait, span);
}

void tg_account_wakeup(struct tg_account *account, const struct tg_ended_wakeup *wakeup)
{
	struct tg_span bounds = account->scope.window.bounds, span = wakeup->wakeup.span;

	if (is_closed(account) || span.end < bounds.start || span.end > bounds.end)
		return;
	if (!account->wakeups)
		account->wakeups = tg_wakeup_sums_create(account->terms->late, account->terms->top);
	tg_wakeup_sums_add(account->wakeups, wakeup);
}

void tg_account_migration(struct tg_account *account, int to, int64_t time)
{
	if (!is_within(account, time) || is_closed(account))
		return;
	account->result.migrations += !account->is_between_cpus;
	account->is_between_cpus = to == TG_NO_CPU;
	if (to != TG_NO_CPU)
		account->result.migrated_to = to;
}

void tg_account_ending(struct tg_account *account, const struct tg_thread *thread, bool is_here)
{
	/* Tools stop a trace because such a thread has not run, and people cut one there. */
	bool is_overdue = (thread->is_woken && thread->prio < TG_FIRST_NORMAL_PRIO) ||
			  (thread->is_runnable && account->terms->input->time_unit == TG_UNIT_NONE);

	tg_account_leave(account);
	account->has_ended = true;
	/* One that left for an untraced CPU waited until then, and nothing follows. */
	account->takes_rest = account->scope.window.fixed_end || account->is_between_cpus ||
			      account->records.end == TG_UNKNOWN || (is_overdue && is_here);
}

void tg_account_exit(struct tg_account *account, const struct tg_thread *thread)
{
	const struct tg_recording *recording = account->terms->input->recording;
	struct tg_span *records = &account->records;

	account->result.pid = thread->pid;
	if (account->scope.cpu == TG_ALL_CPUS)
		account->last_cpu = account->cpu_count ? account->cpus->cpu : thread->cpu;
	/* Before its fork and after its exit, there is nothing to account for. */
	account->scope.window.fixed_start &= !thread->parent || records->start == TG_UNKNOWN;
	account->scope.window.fixed_end &= !thread->has_exited || records->end == TG_UNKNOWN;
	if (records->end == TG_UNKNOWN) {
		account->result.real_time = thread->prio < TG_FIRST_NORMAL_PRIO;
		records->end = records->start;
	}
	if (account->takes_rest && account->reach > records->end)
		records->end = account->reach;
	/* It ran on, among lost records or on a CPU that was not traced. */
	if (recording && thread->is_lost && !thread->has_exited && records->start != TG_UNKNOWN &&
	    recording->end_ns > records->end)
		records->end = recording->end_ns;
	tg_flush_stretch(account);
}

struct tg_span tg_account_window(const struct tg_account *account)
{
	const struct tg_window *window = &account->scope.window;
	struct tg_span records = account->records;

	if (records.start != TG_UNKNOWN)
		records = tg_span_clip(records, window->bounds);
	return (struct tg_span){ window->fixed_start ? window->bounds.start : records.start,
				 window->fixed_end ? window->bounds.end : records.end };
}
