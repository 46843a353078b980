#include "analyzer/trim/extent.h"

#include "analyzer/driver/pass.h"

/* Each link from a sender back to its first mover costs a reading, and a timer can rearm for ever.
 */
#define MAX_LINKS 4

struct search {
	struct tg_extent *extent;
	struct tg_replay *replay;
	size_t max_senders;
	/* The last record at which the target's gap began, or was found to have begun. */
	uint64_t anchor;
};

struct tg_error *tg_replay_run(struct tg_replay *replay, const struct tg_observer *observer,
			       bool (*step)(void *context, const struct tg_event *event),
			       void *context)
{
	struct tg_source *source = replay->source;
	struct tg_query query = TG_QUERY_DEFAULT;
	TG_AUTO(tg_pass) *pass =
		tg_pass_create(&source->input, &query, replay->plan, &replay->roles);
	struct tg_batch batch;

	query.observer = observer;
	replay->pass = pass;
	replay->watch = tg_pass_cpu(pass, replay->result->cpu)->watch;
	replay->watch->observed = observer ? replay->result : NULL;
	replay->watch->final_tasks = &pass->tasks;
	replay->number = 0;
	TG_TRY(tg_pass_start(pass, source));
	do {
		TG_TRY(source->next(source, &batch));
		for (size_t i = 0; i < batch.count; i++) {
			replay->number++;
			if (!step(context, &batch.events[i]))
				return NULL;
		}
	} while (batch.count);
	tg_pass_finish(pass);
	step(context, NULL);
	return NULL;
}

static bool is_marked(struct tg_mark *marks, int64_t a, int64_t b)
{
	const int64_t key[2] = { a, b };
	struct tg_mark *found;

	HASH_FIND_BYHASHVALUE(hh, marks, key, sizeof(key),
			      (unsigned int)tg_mix((uint64_t)a, (uint64_t)b), found);
	return found;
}

static void mark(struct tg_mark **marks, int64_t a, int64_t b)
{
	if (is_marked(*marks, a, b))
		return;

	struct tg_mark *added = tg_alloc(1, sizeof(*added));

	added->key[0] = a;
	added->key[1] = b;
	HASH_ADD_BYHASHVALUE(hh, *marks, key, sizeof(added->key),
			     (unsigned int)tg_mix((uint64_t)a, (uint64_t)b), added);
}

bool tg_extent_has_sender(const struct tg_extent *extent, const struct tg_cpu *cpu,
			  const struct tg_event *event)
{
	return (event->type == TG_EVENT_QUEUE || event->type == TG_EVENT_WAKING) &&
	       is_marked(extent->senders, cpu->id, cpu->span.end);
}

bool tg_extent_has_episode(const struct tg_extent *extent, const struct tg_episode *episode)
{
	return is_marked(extent->episodes, 0, (int64_t)episode->serial);
}

static void mark_sender(struct search *search, const struct tg_sender *sender, int64_t time)
{
	if (sender->known && HASH_COUNT(search->extent->senders) < search->max_senders)
		mark(&search->extent->senders, sender->direct.cpu, time);
}

static void note_occurrence(void *context, const struct tg_result *result,
			    const struct tg_occurrence *occurrence)
{
	mark_sender(context, &occurrence->sender, occurrence->sent_time);
}

/* A marker is a place to start from. An inferred gap needs the whole visit before it. */
static void move_start(struct search *search, bool new_gap, bool new_task, bool left)
{
	struct tg_extent *extent = search->extent;
	const struct tg_watch *watch = search->replay->watch;
	const struct tg_cpu *cpu = watch->cpu;
	uint64_t number = search->replay->number;
	bool runs = watch->pid == TG_WHOLE_CPU || watch->presence == TG_RUNNING;

	if (left)
		extent->pause = number;
	if (new_task && !runs)
		extent->resume = number;
	if (!runs && watch->presence == TG_ABSENT) {
		extent->first = search->anchor = number;
	} else if (runs && new_gap) {
		bool at_marker = tg_cpu_has_markers(cpu) && cpu->mode == TG_IN_USER &&
				 cpu->gap_start == cpu->span.end;

		extent->first = at_marker ? number : search->anchor;
		search->anchor = number;
	}
}

static bool find_ends(void *context, const struct tg_event *event)
{
	struct search *search = context;
	struct tg_extent *extent = search->extent;
	struct tg_replay *replay = search->replay;

	if (!event) {
		extent->tasks = replay->pass->tasks;
		replay->pass->tasks = (struct tg_tasks){};
		return false;
	}

	const struct tg_watch *watch = replay->watch;
	const struct tg_cpu *cpu = watch->cpu;
	const struct tg_task *task = cpu->task;
	struct tg_span window = replay->result->window;
	int64_t gap_start = cpu->gap_start;
	bool was_in_gap = cpu->mode == TG_IN_USER, was_running = watch->presence == TG_RUNNING;

	tg_pass_feed(replay->pass, event);
	if (event->cpu != cpu->id || event->type >= TG_EVENT_LOST || window.start == TG_UNKNOWN ||
	    extent->last != UINT64_MAX)
		return true;

	bool new_gap = cpu->gap_start != gap_start, new_task = cpu->task != task;
	bool left = was_running && watch->presence != TG_RUNNING;

	if (cpu->span.end < window.start) {
		move_start(search, new_gap, new_task, left);
		if (event->type == TG_EVENT_TICK_STOP)
			extent->tick_stop = replay->number;
		if (event->type == TG_EVENT_SWITCH && left)
			extent->departure = watch->result.real_time ? replay->number : 0;
	} else if (cpu->span.end > window.end && (new_gap || new_task || !watch->target.fixed_end ||
						  (was_in_gap && cpu->mode != TG_IN_USER))) {
		extent->last = replay->number;
	}
	return true;
}

/* Notes what each sender was doing, and who had set that off. */
static bool follow_senders(void *context, const struct tg_event *event)
{
	struct search *search = context;
	struct tg_extent *extent = search->extent;

	if (!event || search->replay->number > extent->last)
		return false;
	tg_pass_feed(search->replay->pass, event);

	const struct tg_cpu *cpu = tg_pass_cpu(search->replay->pass, event->cpu);

	if (!cpu || !tg_extent_has_sender(extent, cpu, event) || tg_top(cpu)->type >= TG_ACT_STINT)
		return true;
	for (int i = 0; i < cpu->stack.count; i++)
		if (HASH_COUNT(extent->episodes) < search->max_senders)
			mark(&extent->episodes, 0,
			     (int64_t)tg_episode_of(cpu, &cpu->stack.frames[i])->serial);
	mark_sender(search, &tg_top_episode(cpu)->sender, tg_top_episode(cpu)->sent_time);
	return true;
}

struct tg_error *tg_extent_find(struct tg_extent *extent, struct tg_replay *replay,
				size_t max_senders)
{
	struct search search = { extent, replay, max_senders };
	const struct tg_observer observer = { &search, .occurrence = note_occurrence };
	unsigned int followed = 0;

	extent->last = UINT64_MAX;
	TG_TRY(tg_replay_run(replay, &observer, find_ends, &search));
	for (int link = 0; link < MAX_LINKS && followed < HASH_COUNT(extent->senders); link++) {
		followed = HASH_COUNT(extent->senders);
		TG_TRY(tg_replay_run(replay, NULL, follow_senders, &search));
	}
	return NULL;
}

void tg_extent_deinit(struct tg_extent *extent)
{
	TG_HASH_RELEASE(extent->senders, free);
	TG_HASH_RELEASE(extent->episodes, free);
	tg_tasks_deinit(&extent->tasks);
}
