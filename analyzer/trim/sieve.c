/* No list says which records matter: one does if it changes the state of the analysis. */
#include "analyzer/trim/sieve.h"

#include "analyzer/driver/pass.h"
#include "analyzer/trim/extent.h"

struct tg_sieve {
	struct tg_plan *plan;
	struct tg_analysis *analysis;
	struct tg_replay replay;
	struct tg_extent extent;
};

struct sifting {
	struct tg_sieve *sieve;
	enum tg_thinning thinning;
	struct tg_sink sink;
	struct tg_trim *description;
	bool refused;
	/* The target CPU's last record, if it was left out: the next may make it an end. */
	struct tg_event held;
	bool holds;
	int64_t kept_time;
	/* By CPU slot: whether a kernel stack that follows is wanted. */
	bool wants_stack[TG_CPU_SLOTS];
};

struct tg_error *tg_sieve_create(struct tg_source *source, const struct tg_query *query,
				 size_t max_senders, struct tg_sieve **ret)
{
	TG_AUTO(tg_sieve) *sieve = tg_alloc(1, sizeof(*sieve));

	TG_TRY(tg_analyze_with_plan(source, query, &sieve->analysis, &sieve->plan));
	sieve->replay = (struct tg_replay){ source, sieve->plan, sieve->analysis->results,
					    .roles.names = source->names };
	TG_TRY(tg_extent_find(&sieve->extent, &sieve->replay, max_senders));
	*ret = tg_take(sieve);
	return NULL;
}

void tg_sieve_destroy(struct tg_sieve *sieve)
{
	tg_extent_deinit(&sieve->extent);
	tg_roles_deinit(&sieve->replay.roles);
	tg_analysis_cleanup(&sieve->analysis);
	tg_plan_cleanup(&sieve->plan);
	free(sieve);
}

bool tg_sieve_keeps_start(const struct tg_sieve *sieve)
{
	return !sieve->extent.first;
}

#define DIGEST(...) \
	digest((const uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

static uint64_t digest(const uint64_t *words, size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++)
		hash = tg_mix(hash + 1, words[i]);
	return hash;
}

/* Of all frames or, with an extent, of those that its senders sent from. */
static uint64_t digest_frames(const struct tg_cpu *cpu, const struct tg_extent *extent)
{
	uint64_t hash = 0;

	for (int i = 0; cpu && i < cpu->stack.count; i++) {
		const struct tg_frame *frame = &cpu->stack.frames[i];
		const struct tg_episode *episode = tg_episode_of(cpu, frame);

		if (!extent || tg_extent_has_episode(extent, episode))
			hash = DIGEST(hash, frame->type, frame->signs, frame->context,
				      episode->serial, episode->kind, (uintptr_t)episode->name,
				      episode->site);
	}
	return hash;
}

/* What a record of any CPU can change about the target. */
static uint64_t digest_watch(const struct tg_watch *watch)
{
	return DIGEST(watch->presence, (uint64_t)watch->runnable_at, (uint64_t)watch->left_at,
		      (uint64_t)watch->woken_running_at, (uint64_t)watch->result.migrated_to,
		      watch->result.ran_guest);
}

static uint64_t digest_cpu(const struct tg_cpu *cpu)
{
	return DIGEST(digest_frames(cpu, NULL), digest_watch(cpu->watch), (uintptr_t)cpu->task,
		      cpu->mode, cpu->marked, (uint64_t)cpu->charged_until,
		      (uint64_t)cpu->strays.last);
}

static void use_last_name(const struct tg_sieve *sieve, int32_t pid, const struct tg_name **comm)
{
	const struct tg_process *process =
		pid > 0 ? tg_process_find(&sieve->extent.tasks, pid) : NULL;

	if (process && process->comm)
		*comm = process->comm;
}

/* The record that gave a task its last name may be far from the window. */
static void keep(struct sifting *sifting, struct tg_event event)
{
	const struct tg_sieve *sieve = sifting->sieve;

	if (event.type < TG_EVENT_LOST)
		use_last_name(sieve, event.pid, &event.comm);
	if (event.type == TG_EVENT_SWITCH) {
		use_last_name(sieve, event.sched_switch.prev_pid, &event.sched_switch.prev_comm);
		use_last_name(sieve, event.sched_switch.next_pid, &event.sched_switch.next_comm);
	} else if (event.type >= TG_EVENT_WAKING && event.type <= TG_EVENT_RENAME) {
		const struct tg_name *comm = event.task.comm;

		use_last_name(sieve, event.task.pid, &event.task.comm);
		if (event.type >= TG_EVENT_EXEC && comm != event.task.comm)
			event.type = TG_EVENT_OTHER;
	}
	sifting->refused |= !sifting->sink.take(sifting->sink.context, &event);
}

static void keep_held(struct sifting *sifting)
{
	if (sifting->holds) {
		keep(sifting, sifting->held);
		sifting->kept_time = sifting->held.time;
	}
	sifting->holds = false;
}

static bool is_expendable(const struct sifting *sifting, const struct tg_event *event)
{
	const struct tg_trim *description = sifting->description;
	struct tg_span window = sifting->sieve->replay.result->window;
	uint64_t number = sifting->sieve->replay.number;
	int64_t time = event->time;

	if (number == sifting->sieve->extent.first || number == sifting->sieve->extent.last ||
	    (time == window.end && description->open_end && time != TG_UNKNOWN))
		return false;
	if (event->type == TG_EVENT_FUNCTION || event->type == TG_EVENT_RETURN)
		return sifting->thinning > TG_THIN_NOTHING &&
		       (time < description->whole_start || time >= description->whole_end);
	return sifting->thinning >= TG_THIN_EVENTS &&
	       (event->type == TG_EVENT_OTHER || event->type == TG_EVENT_QUEUE ||
		(event->type >= TG_EVENT_EXIT && event->type <= TG_EVENT_THRESHOLD) ||
		event->type == TG_EVENT_SAMPLE || event->type == TG_EVENT_USER_STACK ||
		event->type == TG_EVENT_WAKING || event->type == TG_EVENT_WAKEUP);
}

/* Leaving records out must not make a silence that would end an NMI or an unmarked visit. */
static int64_t longest_silence(const struct tg_cpu *cpu, bool in_nmi)
{
	if (in_nmi)
		return TG_NMI_SILENCE * 4 / 5;
	return (cpu->seen.functions ? TG_FUNCTION_SILENCE : TG_EVENT_SILENCE) * 4 / 5;
}

/* A record of the target's CPU, in or next to the window. */
static bool sift_near(struct sifting *sifting, const struct tg_event *event)
{
	struct tg_replay *replay = &sifting->sieve->replay;
	const struct tg_cpu *cpu = replay->watch->cpu;
	uint64_t before = digest_cpu(cpu), unseen_ends = cpu->unseen_ends;
	bool in_nmi = cpu->stack.count && tg_top(cpu)->type == TG_ACT_NMI;
	bool silence_counts = in_nmi || (cpu->mode == TG_IN_KERNEL && !cpu->marked);

	tg_pass_feed(replay->pass, event);

	bool matters = digest_cpu(cpu) != before || !is_expendable(sifting, event) ||
		       tg_extent_has_sender(&sifting->sieve->extent, cpu, event);
	bool is_overdue = event->time != TG_UNKNOWN && sifting->kept_time != TG_UNKNOWN &&
			  event->time - sifting->kept_time > longest_silence(cpu, in_nmi);

	bool ends_held = cpu->unseen_ends != unseen_ends || event->type == TG_EVENT_PAST;

	if (ends_held || (silence_counts && (matters || is_overdue)))
		keep_held(sifting);
	sifting->holds = !matters;
	sifting->held = *event;
	if (matters)
		sifting->kept_time = event->time;
	return matters;
}

static bool sift_far(struct sifting *sifting, const struct tg_event *event)
{
	const struct tg_extent *extent = &sifting->sieve->extent;
	struct tg_replay *replay = &sifting->sieve->replay;
	uint64_t frames = digest_frames(tg_pass_cpu(replay->pass, event->cpu), extent);
	uint64_t watch = digest_watch(replay->watch);

	tg_pass_feed(replay->pass, event);

	const struct tg_cpu *cpu = tg_pass_cpu(replay->pass, event->cpu);

	return digest_frames(cpu, extent) != frames || tg_extent_has_sender(extent, cpu, event) ||
	       (replay->number > extent->first && digest_watch(replay->watch) != watch) ||
	       replay->number == extent->tick_stop || replay->number == extent->departure;
}

static void sift_loss(struct sifting *sifting, const struct tg_event *event)
{
	struct tg_replay *replay = &sifting->sieve->replay;
	int64_t lost_before = replay->pass->lost_records;

	if (event->type == TG_EVENT_CUT || event->cpu == replay->result->cpu)
		keep_held(sifting);
	tg_pass_feed(replay->pass, event);
	if (replay->number < sifting->sieve->extent.first)
		return;
	sifting->description->lost_elsewhere -= replay->pass->lost_records - lost_before;
	keep(sifting, *event);
}

static bool sift(void *context, const struct tg_event *event)
{
	struct sifting *sifting = context;
	const struct tg_extent *extent = &sifting->sieve->extent;
	struct tg_replay *replay = &sifting->sieve->replay;
	uint64_t number = replay->number;

	if (!event || number > extent->last) {
		keep_held(sifting);
		return false;
	}

	bool *wants_stack = &sifting->wants_stack[event->cpu + 1];
	bool is_near = event->cpu == replay->result->cpu && number >= extent->first &&
		       (number <= extent->pause || number >= extent->resume);

	if (event->type >= TG_EVENT_LOST) {
		sift_loss(sifting, event);
	} else if (event->type == TG_EVENT_STACK) {
		tg_pass_feed(replay->pass, event);
		if (*wants_stack || (is_near && sifting->thinning == TG_THIN_NOTHING))
			keep(sifting, *event);
	} else if (is_near ? sift_near(sifting, event) : sift_far(sifting, event)) {
		*wants_stack =
			sifting->thinning < TG_THIN_STACKS &&
			tg_extent_has_sender(extent, tg_pass_cpu(replay->pass, event->cpu), event);
		keep(sifting, *event);
	} else {
		*wants_stack = false;
	}
	return !sifting->refused;
}

static struct tg_trim describe(const struct tg_sieve *sieve, enum tg_thinning thinning)
{
	const struct tg_analysis *analysis = sieve->analysis;
	const struct tg_result *result = analysis->results;
	const struct tg_seen *seen = &sieve->plan->seen[result->cpu + 1];
	struct tg_trim trim = {
		.cpu = result->cpu,
		.pid = result->pid,
		.start = result->window.start,
		.end = result->window.end,
		.open_end = !sieve->plan->targets->fixed_end &&
			    sieve->plan->targets->bounds.end != result->window.end,
		.kernel_release = (char *)analysis->input->kernel_release,
		.arch = (char *)analysis->arch,
		.edges = (char *)tg_edges_key(tg_seen_edges(seen)),
		.functions = seen->functions,
		.switches = seen->switches,
		.begins = seen->begins,
		.ends = seen->ends,
		.excerpt = analysis->input->excerpt,
		.lost_elsewhere = analysis->lost_records,
		.thinned = thinning > TG_THIN_NOTHING || analysis->input->trim,
	};

	if (analysis->input->trim && thinning == TG_THIN_NOTHING)
		trim.thinned = analysis->input->trim->thinned;
	if (thinning == TG_THIN_MOST_FUNCTIONS && result->listed_interruptions &&
	    !analysis->input->trim) {
		struct tg_span longest = result->interruptions->occurrence.span;

		if (longest.start > trim.start && longest.end < trim.end) {
			trim.whole_start = longest.start;
			trim.whole_end = longest.end + 1;
		}
	}
	return trim;
}

struct tg_error *tg_sieve_run(struct tg_sieve *sieve, enum tg_thinning thinning,
			      struct tg_sink sink, struct tg_trim *description)
{
	struct sifting sifting = { sieve, thinning, sink, description, .kept_time = TG_UNKNOWN };

	*description = describe(sieve, thinning);
	return tg_replay_run(&sieve->replay, NULL, sift, &sifting);
}
