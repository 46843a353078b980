// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/trim/extent.h"

#include "core/hash.h"

/* Each link from a sender back to its first mover costs a reading, and a timer can rearm for ever.
 */
#define MAX_LINKS 4

#define NO_SPAN ((struct tg_span){ TG_TIME_MAX, TG_UNKNOWN })

#define for_each_followed(each, extent)                     \
	for (struct tg_followed *each = (extent)->followed; \
	     each < (extent)->followed + (extent)->followed_count; each++)

struct tg_mark {
	UT_hash_handle hh;
	uint64_t key;
	int links;
};

static struct tg_mark *find_mark(const struct tg_extent *extent, uint64_t key)
{
	struct tg_mark *mark;

	HASH_FIND_BYHASHVALUE(hh, extent->marks, &key, sizeof(key), (unsigned int)key, mark);
	return mark;
}

int tg_extent_find(const struct tg_extent *extent, enum tg_mark_type type, uint64_t key)
{
	const struct tg_mark *mark = find_mark(extent, tg_mix(tg_mix(0, key), type));

	return mark ? mark->links : -1;
}

void tg_extent_mark(struct tg_extent *extent, enum tg_mark_type type, uint64_t key, int links)
{
	key = tg_mix(tg_mix(0, key), type);

	struct tg_mark *mark = find_mark(extent, key);

	extent->is_full |= HASH_COUNT(extent->marks) >= extent->limit;
	if (mark ? mark->links <= links : extent->is_full)
		return;
	if (!mark) {
		mark = tg_alloc(1, sizeof(*mark));
		mark->key = key;
		HASH_ADD_BYHASHVALUE(hh, extent->marks, key, sizeof(key), (unsigned int)key, mark);
	}
	mark->links = links;
	extent->has_grown = true;
}

static uint64_t sender_key(int cpu, int64_t time)
{
	return tg_mix(tg_mix(0, (uint64_t)time), (uint64_t)cpu);
}

int tg_extent_find_sender(const struct tg_extent *extent, int cpu, int64_t time)
{
	return tg_extent_find(extent, TG_MARK_SENDER, sender_key(cpu, time));
}

void tg_extent_mark_sender(struct tg_extent *extent, const struct tg_frame *frame, int links)
{
	if (frame->sender.known && links <= MAX_LINKS)
		tg_extent_mark(extent, TG_MARK_SENDER,
			       sender_key(frame->sender.direct.cpu, frame->sent_time), links);
}

static bool touches(struct tg_span a, struct tg_span b)
{
	return a.start <= b.end && b.start <= a.end;
}

static void widen(struct tg_extent *extent, struct tg_span *span, struct tg_span other)
{
	extent->has_grown |= other.start < span->start || other.end > span->end;
	span->start = other.start < span->start ? other.start : span->start;
	span->end = other.end > span->end ? other.end : span->end;
}

bool tg_extent_follows(const struct tg_extent *extent, int32_t pid, int64_t time)
{
	for_each_followed(followed, extent)
		if (followed->pid == pid &&
		    touches(followed->reach, (struct tg_span){ time, time }))
			return true;
	return false;
}

static void add_range(struct tg_extent *extent, int cpu, struct tg_span span)
{
	struct tg_ranges *ranges = &extent->new_ranges[cpu + 1];

	extent->is_full |= extent->range_count >= extent->limit;
	if (span.end < span.start || extent->is_full)
		return;
	*tg_append(ranges->spans, ranges->count) = span;
	extent->range_count++;
	extent->was_told = true;
}

static void add_point(struct tg_extent *extent, int cpu, int64_t time)
{
	add_range(extent, cpu, (struct tg_span){ time, time });
}

static struct tg_extent *extent_of(struct tg_sink *sink)
{
	return (struct tg_extent *)sink;
}

/* Without a target, all that runs on the CPU counts. */
static bool counts(const struct tg_extent *extent, const struct tg_thread *thread, int cpu)
{
	const struct tg_result *result = extent->result;

	return (result->pid == TG_NO_PID || result->pid == thread->pid) &&
	       (extent->on_all_cpus || cpu == result->cpu);
}

static void note_state(struct tg_extent *extent, const struct tg_thread *thread,
		       struct tg_span span)
{
	for_each_followed(followed, extent) {
		if (followed->pid == thread->pid && touches(followed->wanted, span)) {
			widen(extent, &followed->reach, span);
			extent->was_told = true;
		}
	}
}

static void on_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	for_each_followed(followed, extent_of(sink))
		thread->wants_obstacles |= followed->pid == thread->pid;
}

static void on_interval(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_thread_interval *interval)
{
	struct tg_extent *extent = extent_of(sink);
	struct tg_span span = interval->span;
	int cpu = interval->cpu->id;

	note_state(extent, thread, span);
	if (!counts(extent, thread, cpu) || !touches(span, extent->window))
		return;
	if (interval->state == TG_STATE_PREEMPTED)
		add_range(extent, cpu, tg_span_clip(span, extent->window));
	/* The report says for how long the trace goes on without the target. */
	if (interval->state == TG_STATE_PREEMPTED && extent->open_end &&
	    span.end > extent->window.end)
		add_point(extent, cpu, interval->cpu->span.end);
	if (interval->state == TG_STATE_SLEEPING && !(interval->waker && interval->waker->known) &&
	    (!extent->open_end || span.start < extent->window.end))
		add_point(extent, cpu, span.end);
	if (interval->state == TG_STATE_USER && span.start <= extent->window.start)
		add_point(extent, cpu, span.start);
	if (interval->state == TG_STATE_USER && span.end >= extent->window.end)
		add_point(extent, cpu, span.end);
}

/* Until it shows again, whatever ran there may have been in its way. */
static void end_absence(struct tg_extent *extent, int64_t time)
{
	struct tg_span span = { extent->vanished_at, time };

	if (extent->vanished_at != TG_UNKNOWN && touches(span, extent->window)) {
		add_point(extent, extent->vanished_from, span.start);
		add_range(extent, extent->vanished_from, tg_span_clip(span, extent->window));
	}
	extent->vanished_at = TG_UNKNOWN;
}

static void on_frame(struct tg_sink *sink, struct tg_thread *thread, const struct tg_frame *frame)
{
	struct tg_extent *extent = extent_of(sink);
	struct tg_span life = { frame->begin, frame->span.end };

	if (!frame->depth || tg_is_own_call(frame->kind))
		note_state(extent, thread, life);
	if (!counts(extent, thread, frame->cpu))
		return;
	if (frame->depth && touches(life, extent->window)) {
		tg_extent_mark_sender(extent, frame, 0);
		extent->was_told = true;
	}
	if (frame->depth)
		return;
	if (thread->pid != extent->result->pid && touches(life, extent->window))
		tg_extent_mark_sender(extent, frame, 0);
	end_absence(extent, life.start);
	add_range(extent, frame->cpu, tg_span_clip(life, extent->window));
	if (!frame->end_seen) {
		extent->vanished_from = frame->cpu;
		extent->vanished_at = life.end;
	}
}

static void on_obstacle(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_frame *frame)
{
	struct tg_extent *extent = extent_of(sink);
	bool is_wanted = counts(extent, thread, frame->cpu) && touches(frame->span, extent->window);

	if (is_wanted)
		tg_extent_mark_sender(extent, frame, 0);
	for_each_followed(followed, extent)
		is_wanted |= followed->pid == thread->pid && followed->was_preempted &&
			     touches(frame->span, followed->reach);
	if (is_wanted && !frame->depth)
		tg_extent_mark(extent, TG_MARK_FRAME, tg_frame_id(frame), 0);
}

static void on_wait(struct tg_sink *sink, struct tg_thread *thread,
		    const struct tg_ended_wait *ended)
{
	struct tg_extent *extent = extent_of(sink);
	const struct tg_wait *wait = &ended->wait;

	note_state(extent, thread, wait->longest);
	for_each_followed(link, extent) {
		if (link->waiter == thread->pid && wait->link_count &&
		    link->pid == wait->chain->actor.pid && touches(link->during, wait->longest)) {
			widen(extent, &link->wanted, wait->longest);
			widen(extent, &link->reach, wait->longest);
		}
	}
}

/* A wake-up counts whole in the window in which it ends. */
static void on_wakeup(struct tg_sink *sink, struct tg_thread *thread,
		      const struct tg_ended_wakeup *ended)
{
	struct tg_extent *extent = extent_of(sink);
	const struct tg_wakeup *wakeup = &ended->wakeup;
	struct tg_span span = wakeup->span;

	note_state(extent, thread, span);
	if (!counts(extent, thread, wakeup->cpu) || !touches(span, extent->window))
		return;
	if (span.end > extent->window.end) {
		add_point(extent, wakeup->cpu, span.end);
		return;
	}
	widen(extent, &extent->window, span);
	if (extent->followed_count)
		widen(extent, &extent->followed->wanted, span);

	int64_t start = span.start - tg_holdup_reach(&wakeup->holdup);

	add_range(extent, wakeup->cpu, (struct tg_span){ start, span.end });
	if (ended->by_timer && wakeup->waker.known)
		add_range(extent, wakeup->waker.direct.cpu,
			  (struct tg_span){ start, span.start + ended->timer_delay });
}

static void on_exit_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	if (thread->pid == extent_of(sink)->result->pid)
		end_absence(extent_of(sink), TG_TIME_MAX);
}

static void follow_chain(struct tg_extent *extent, const struct tg_wait *wait)
{
	struct tg_span during = wait->longest.start == TG_UNKNOWN ? extent->window : wait->longest;
	int32_t waiter = extent->result->pid;

	for (size_t i = 0; i < wait->link_count && wait->chain[i].actor.pid > 0; i++) {
		const struct tg_link *link = &wait->chain[i];

		*tg_append(extent->followed, extent->followed_count) = (struct tg_followed){
			link->actor.pid, waiter,  during, link->doing == TG_DOING_PREEMPTED,
			NO_SPAN,	 NO_SPAN,
		};
		waiter = link->actor.pid;
	}
}

void tg_extent_init(struct tg_extent *extent, const struct tg_result *result, bool has_chains)
{
	struct tg_span window = result->window;

	if (window.start == TG_UNKNOWN)
		window = (struct tg_span){ 0, TG_TIME_MAX };
	extent->sink = (struct tg_sink){ .on_thread = on_thread,
					 .on_interval = on_interval,
					 .on_frame = on_frame,
					 .on_obstacle = on_obstacle,
					 .on_wait = on_wait,
					 .on_wakeup = on_wakeup,
					 .on_exit = on_exit_thread };
	extent->result = result;
	extent->window = window;
	extent->vanished_at = TG_UNKNOWN;
	extent->ranges = tg_alloc(TG_CPU_SLOTS, sizeof(*extent->ranges));
	extent->new_ranges = tg_alloc(TG_CPU_SLOTS, sizeof(*extent->ranges));
	if (result->pid != TG_NO_PID)
		*tg_append(extent->followed, extent->followed_count) =
			(struct tg_followed){ result->pid, .wanted = window, .reach = window };
	for (size_t i = 0; has_chains && i < result->wait_count; i++)
		follow_chain(extent, &result->waits[i]);
}

void tg_extent_deinit(struct tg_extent *extent)
{
	for (int slot = 0; slot < TG_CPU_SLOTS; slot++) {
		free(extent->ranges[slot].spans);
		free(extent->new_ranges[slot].spans);
	}
	free(extent->ranges);
	free(extent->new_ranges);
	free(extent->followed);
	TG_HASH_RELEASE(extent->marks, free);
}

static int by_start(const void *left, const void *right)
{
	return TG_COMPARE(((const struct tg_span *)left)->start,
			  ((const struct tg_span *)right)->start);
}

static void merge(struct tg_ranges *ranges)
{
	size_t count = 0;

	tg_sort(ranges->spans, ranges->count, sizeof(*ranges->spans), by_start);
	for (size_t i = 0; i < ranges->count; i++) {
		struct tg_span span = ranges->spans[i];

		if (!count || span.start > ranges->spans[count - 1].end)
			ranges->spans[count++] = span;
		else if (span.end > ranges->spans[count - 1].end)
			ranges->spans[count - 1].end = span.end;
	}
	ranges->count = count;
}

void tg_extent_end_reading(struct tg_extent *extent)
{
	end_absence(extent, TG_TIME_MAX);
	if (extent->result->pid == TG_NO_PID)
		add_range(extent, extent->result->cpu, extent->window);
	for (int slot = 0; slot < TG_CPU_SLOTS; slot++) {
		merge(&extent->new_ranges[slot]);
		extent->has_grown |= extent->new_ranges[slot].count != extent->ranges[slot].count;
		free(extent->ranges[slot].spans);
		extent->ranges[slot] = extent->new_ranges[slot];
		extent->new_ranges[slot] = (struct tg_ranges){};
	}
	extent->range_count = 0;
}
