// SPDX-License-Identifier: GPL-2.0-or-later
/* No list says which records matter: one does if it changes the state of the engine. */
#include "analyzer/trim/state.h"

static void mark_frames(struct tg_filter *filter, const struct tg_cpu_digest *cpu)
{
	for (int i = 0; i < cpu->level_count; i++)
		tg_extent_mark(&filter->extent, TG_MARK_FRAME, cpu->levels[i].frame, 0);
}

void tg_mark_new_frames(struct tg_filter *filter, const struct step *step)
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
	tg_mark_new_frames(filter, step);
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
	const struct pid *entry = tg_filter_pid(filter, pid);

	tg_mark_record(filter, entry ? entry->left : 0);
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
		tg_mark_record(filter, step->lane->previous);
}

/* Else the next record to stay would pass for the target's first after the switch. */
static bool ends_wakeup(struct tg_filter *filter, const struct step *step)
{
	if (!step->before.is_switching || step->lane->kept != ESSENTIAL || !step->after.top ||
	    step->after.top->pid != filter->result->pid)
		return false;
	tg_mark_new_frames(filter, step);
	return true;
}

int tg_judge_record(struct tg_filter *filter, const struct step *step)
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
