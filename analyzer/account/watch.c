#include "analyzer/account/watch.h"

enum { MAX_TICK_DEPENDENCIES = 16 };

static void switch_out(struct tg_watch *watch, int64_t time, bool runnable)
{
	watch->presence = TG_SWITCHED_OUT;
	watch->asleep_since = time;
	watch->runnable_at = runnable ? time : TG_TIME_MAX;
	watch->left_at = TG_TIME_MAX;
	watch->woken = watch->sleep_is_assumed = false;
}

struct tg_watch *tg_watch_create(struct tg_cpu *cpu, const struct tg_target *target)
{
	const struct tg_recording *recording = cpu->pass->input->recording;
	struct tg_watch *watch = tg_alloc(1, sizeof(*watch));

	watch->cpu = cpu;
	watch->target = *target;
	watch->pid = target->pid == TG_NO_PID ? TG_WHOLE_CPU : target->pid;
	watch->first_loss = TG_TIME_MAX;
	watch->open_loss = watch->woken_running_at = TG_UNKNOWN;
	watch->gap_bar = watch->gap_record = -1;
	watch->interruption_bar = watch->interruption_record = -1;
	watch->runtime.wanted = cpu->pass->query->runtime;
	watch->result.migrated_to = TG_NO_CPU;
	if (recording && !recording->command && watch->pid != TG_WHOLE_CPU) {
		switch_out(watch, recording->start_ns, false);
		watch->sleep_is_assumed = true;
	}
	return watch;
}

void tg_watch_destroy(struct tg_watch *watch)
{
	tg_result_deinit(&watch->result);
	tg_causes_deinit(&watch->causes);
	tg_runtime_search_deinit(&watch->runtime);
	free(watch->calls.ring);
	free(watch);
}

static struct tg_span clip(const struct tg_watch *watch, struct tg_span span)
{
	return tg_span_clip(span, watch->target.bounds);
}

/* Sleep is written down only when it ends, since the window may end where it began. */
static void settle_sleep(struct tg_watch *watch, int64_t time)
{
	struct tg_span sleep = { watch->asleep_since, time };

	if (watch->presence != TG_SWITCHED_OUT || watch->asleep_since >= watch->runnable_at)
		return;
	sleep = tg_span_clip(sleep, (struct tg_span){ 0, watch->runnable_at });
	sleep = tg_span_clip(sleep, (struct tg_span){ 0, watch->left_at });
	if (!watch->sleep_is_assumed)
		tg_account_stretch(watch, TG_STATE_SLEEPING, clip(watch, sleep));
	watch->asleep_since = TG_TIME_MAX;
}

void tg_watch_switch_in(struct tg_watch *watch, int64_t time, bool by_switch)
{
	if (by_switch || watch->woken)
		settle_sleep(watch, time);
	watch->presence = TG_RUNNING;
}

/* Before Linux 5.18, a task that is woken on its way to sleep is logged as still runnable. */
static bool was_woken_on_its_way(const struct tg_watch *watch, const struct tg_switch *change,
				 int64_t time)
{
	return change->prev_state == 'R' && change->next_pid == 0 &&
	       watch->woken_running_at != TG_UNKNOWN &&
	       time - watch->woken_running_at <= TG_FUNCTION_SILENCE;
}

void tg_watch_switch_out(struct tg_watch *watch, const struct tg_switch *change, int64_t time)
{
	switch_out(watch, time, change->prev_state == 'R');
	watch->woken = was_woken_on_its_way(watch, change, time);
	watch->woken_running_at = TG_UNKNOWN;
	if (change->prev_state == '?')
		watch->presence = TG_ABSENT;
	watch->is_dead = change->prev_state == 'X';
	if (time <= watch->target.bounds.end) {
		watch->result.real_time = change->prev_prio < TG_FIRST_NORMAL_PRIO;
		watch->result.deadline = change->prev_prio < 0;
	}
}

void tg_watch_vanish(struct tg_watch *watch)
{
	const struct tg_stack *stack = &watch->cpu->stack;

	watch->presence = TG_VANISHED;
	watch->may_sleep = false;
	for (int i = TG_VISIT; i < stack->count; i++)
		watch->may_sleep |=
			tg_is_own_call(tg_episode_of(watch->cpu, &stack->frames[i])->kind);
	/* A record of no episode, so that the last function does not get the time away. */
	if (watch->calls.count)
		tg_calls_add(&watch->calls, &(struct tg_event){}, watch->cpu->now, 0);
}

void tg_watch_wake(struct tg_watch *watch, int64_t time)
{
	int64_t charged_until = watch->cpu->charged_until;

	if (watch->presence == TG_RUNNING)
		watch->woken_running_at = time;
	if (watch->presence != TG_SWITCHED_OUT || watch->runnable_at != TG_TIME_MAX ||
	    time < watch->asleep_since)
		return;
	/* The waker's clock may be a little behind. */
	watch->runnable_at = time > charged_until ? time : charged_until;
	watch->woken = true;
	watch->sleep_is_assumed = false;
}

/* Time on another CPU is outside this account, so it stays unknown. */
void tg_watch_migrate(struct tg_watch *watch, int destination, int64_t time)
{
	bool counts = tg_span_has(watch->target.bounds, time);

	if (watch->presence != TG_SWITCHED_OUT || destination == watch->cpu->id ||
	    watch->sleep_is_assumed)
		return;
	if (watch->left_at == TG_TIME_MAX) {
		watch->left_at = time;
		watch->result.migrations += counts;
	}
	if (destination != TG_NO_CPU && counts)
		watch->result.migrated_to = destination;
}

void tg_watch_found_elsewhere(struct tg_watch *watch, int cpu, int64_t time)
{
	const struct tg_cpu *here = watch->cpu;

	if (watch->presence != TG_SWITCHED_OUT || time < here->charged_until)
		return;
	/* If this CPU went idle with the target runnable, it had already been taken away. */
	if (here->task && here->task == here->idle && watch->runnable_at <= here->charged_until &&
	    !here->stack.frames[TG_STINT].episode.charged)
		time = here->stack.frames[TG_STINT].episode.begin;
	tg_watch_migrate(watch, cpu, time);
}

void tg_watch_lose(struct tg_watch *watch, int64_t time, bool by_overrun)
{
	if (!watch->is_dead || watch->target.fixed_end)
		settle_sleep(watch, time);
	if (by_overrun && watch->open_loss == TG_UNKNOWN) {
		watch->open_loss = watch->last_loss = time;
		watch->was_alive_at_loss = watch->presence != TG_ABSENT && !watch->is_dead;
	}
	watch->presence = TG_ABSENT;
}

void tg_watch_end_loss(struct tg_watch *watch, int64_t time)
{
	/* Until the reading ends, an open end of the window is that of the records so far. */
	struct tg_span window = tg_watch_window(watch);

	if (window.start != TG_UNKNOWN && time > window.start &&
	    watch->open_loss < watch->first_loss)
		watch->first_loss = watch->open_loss;
	watch->open_loss = TG_UNKNOWN;
}

static bool is_stint(const struct tg_watch *watch, const struct tg_episode *episode)
{
	return episode == &watch->cpu->stack.frames[TG_STINT].episode;
}

/* Without edges, the target's time on the CPU cannot be split, apart from what has a name. */
static bool is_unexplained(const struct tg_watch *watch, const struct tg_episode *episode)
{
	return watch->cpu->edges == TG_EDGES_NONE && episode->kind == TG_KIND_OTHER;
}

void tg_watch_charge(struct tg_watch *watch, struct tg_episode *episode, struct tg_span span)
{
	enum tg_state state = episode->kind == TG_KIND_TASK ? TG_STATE_PREEMPTED : TG_STATE_KERNEL;

	if (episode->own) {
		if (is_stint(watch, episode) || is_unexplained(watch, episode))
			return;
	} else if (watch->presence == TG_SWITCHED_OUT && span.end > watch->runnable_at) {
		settle_sleep(watch, span.end);
		span = tg_span_clip(span, (struct tg_span){ watch->runnable_at, watch->left_at });
		state = TG_STATE_PREEMPTED;
	} else {
		return;
	}

	span = clip(watch, span);
	episode->charged += tg_span_length(span);
	if (episode->own && watch->cpu->mode == TG_IN_USER) {
		watch->inside_gap += tg_span_length(span);
		watch->result.time[state] += tg_span_length(span);
	} else {
		tg_account_stretch(watch, state, span);
	}
}

void tg_watch_gap(struct tg_watch *watch, struct tg_span gap)
{
	const struct tg_cpu *cpu = watch->cpu;
	struct tg_span clipped = clip(watch, gap);

	if (cpu->edges == TG_EDGES_NONE ||
	    (watch->pid != cpu->task->process->pid && watch->pid != TG_WHOLE_CPU))
		return;
	/* Rounded timestamps make some real gaps empty, but an empty inferred one is nothing. */
	if (!tg_span_length(clipped) && !(tg_cpu_has_markers(cpu) && gap.start == gap.end &&
					  tg_span_has(watch->target.bounds, gap.start)))
		return;

	tg_account_gap(watch, clipped, gap);
	watch->result.time[TG_STATE_USER] -= watch->inside_gap;
	if (watch->runtime.wanted != TG_UNKNOWN)
		tg_runtime_search_add(&watch->runtime, clipped);
}

static void write_down(struct tg_watch *watch, const struct tg_episode *episode,
		       struct tg_span span, bool may_count)
{
	bool counted = may_count && tg_span_has(watch->target.bounds, span.start);

	if (episode->charged || counted)
		tg_account_occurrence(watch, episode, clip(watch, span), counted);
}

static void close_own(struct tg_watch *watch, struct tg_episode *episode, struct tg_span span)
{
	bool is_unnamed = episode->kind == TG_KIND_OTHER && !episode->name;
	struct tg_stack *stack = &watch->cpu->stack;

	if (is_stint(watch, episode) || is_unexplained(watch, episode))
		return;
	if (!is_unnamed) {
		write_down(watch, episode, span, episode->begin_seen);
		return;
	}
	if (stack->count > TG_VISIT + 1) {
		tg_episode_of(watch->cpu, &stack->frames[stack->count - 2])->charged +=
			episode->charged;
		return;
	}

	/* One that the trace or the window cuts off may have shown its name a moment later. */
	bool is_whole = episode->begin_seen && watch->cpu->visit_ends &&
			tg_span_has(watch->target.bounds, span.start) &&
			span.end <= watch->target.bounds.end;

	watch->result.unnamed_visits += is_whole;
	write_down(watch, episode, span, is_whole || (episode->begin_seen && episode->charged));
}

/* The IPI that tells an idle CPU about the target's own wake-up. */
static bool delivers_wakeup(const struct tg_watch *watch, const struct tg_episode *episode)
{
	return watch->woken && watch->cpu->task == watch->cpu->idle &&
	       episode->kind == TG_KIND_IPI && episode->name &&
	       (strcmp(episode->name->text, "reschedule") == 0 ||
		strcmp(episode->name->text, "sched_ttwu_pending") == 0 ||
		episode->name->text == strstr(episode->name->text, "call_function"));
}

static void close_while_waiting(struct tg_watch *watch, struct tg_episode *episode,
				struct tg_span span)
{
	struct tg_cpu *cpu = watch->cpu;
	bool is_in_the_way = is_stint(watch, episode) || episode->kind == TG_KIND_WORK;

	if (!is_in_the_way &&
	    (tg_is_own_call(episode->kind) || episode->kind == TG_KIND_OTHER ||
	     span.start < watch->runnable_at || delivers_wakeup(watch, episode))) {
		cpu->stack.frames[TG_STINT].episode.charged += episode->charged;
		return;
	}
	if (is_stint(watch, episode) && cpu->task == cpu->idle) {
		episode->kind = watch->woken ? TG_KIND_WAKEUP : TG_KIND_THROTTLE;
		episode->name = tg_names_get(cpu->pass->roles->names, tg_kind_key(episode->kind));
		episode->outranks = false;
		if (watch->woken)
			tg_senders_claim(cpu,
					 &(struct tg_begin){ TG_ACT_STINT,
							     .object = (uint32_t)watch->pid },
					 episode);
	}

	bool was_there = span.start < watch->runnable_at;

	if (was_there)
		span.start = watch->runnable_at;
	write_down(watch, episode, span,
		   span.start < watch->left_at &&
			   (was_there ? episode->charged > 0 : episode->begin_seen));
}

/* Where the target's state is not known, causes still count, without their time. */
static void close_untimed(struct tg_watch *watch, struct tg_episode *episode, struct tg_span span)
{
	const struct tg_cpu *cpu = watch->cpu;
	bool is_whole_cpu = watch->pid == TG_WHOLE_CPU;

	if (!is_whole_cpu && (watch->may_sleep || cpu->task == cpu->idle ||
			      tg_is_own_call(episode->kind) || episode->kind == TG_KIND_OTHER))
		return;
	if (episode->process && !is_whole_cpu && tg_span_has(watch->target.bounds, span.start))
		watch->result.stranger = episode->process->pid;
	if ((episode->kind == TG_KIND_OTHER && !episode->name) ||
	    (episode->process && !episode->displaces))
		return;
	if (episode->process && cpu->task == cpu->idle) {
		episode->kind = TG_KIND_THROTTLE;
		episode->name = tg_names_get(cpu->pass->roles->names, tg_kind_key(episode->kind));
	}
	episode->end_seen = false;
	write_down(watch, episode, span, episode->begin_seen);
}

void tg_watch_close(struct tg_watch *watch, struct tg_episode *episode, int64_t time)
{
	struct tg_span span = { episode->begin, time };

	if (episode->own)
		close_own(watch, episode, span);
	else if (watch->presence == TG_SWITCHED_OUT)
		close_while_waiting(watch, episode, span);
	else if (watch->presence == TG_VANISHED || watch->pid == TG_WHOLE_CPU)
		close_untimed(watch, episode, span);
}

void tg_watch_stall(struct tg_watch *watch, int64_t end, int64_t duration)
{
	struct tg_episode stall = { TG_KIND_HIDDEN, .charged = duration, .end_seen = true };

	/* hwlat logs a stall when its sampling window ends, so only that moment is known. */
	if (tg_span_has(watch->target.bounds, end))
		tg_account_occurrence(watch, &stall, (struct tg_span){ end, end }, true);
}

void tg_watch_tick(struct tg_watch *watch, const struct tg_name *dependency, int64_t time)
{
	struct tg_result *result = &watch->result;

	/* The kernel logs each failure to stop, so one from before the window may still hold. */
	if (time < watch->target.bounds.start)
		result->tick_dependency_count = 0;
	if (!dependency || time >= watch->target.bounds.end)
		return;
	for (size_t i = 0; i < result->tick_dependency_count; i++) {
		if (result->tick_dependencies[i].name == dependency) {
			result->tick_dependencies[i].count++;
			return;
		}
	}
	if (result->tick_dependency_count < MAX_TICK_DEPENDENCIES)
		*tg_append(result->tick_dependencies, result->tick_dependency_count) =
			(struct tg_tally){ dependency, 1 };
}

void tg_watch_finish(struct tg_watch *watch)
{
	if (watch->open_loss != TG_UNKNOWN)
		tg_watch_end_loss(watch, TG_TIME_MAX);

	int64_t end = tg_watch_window(watch).end;

	if (watch->presence == TG_SWITCHED_OUT && !watch->target.fixed_end && !watch->woken &&
	    watch->runnable_at == watch->asleep_since && watch->left_at == TG_TIME_MAX)
		watch->result.waits_until = watch->cpu->span.end;
	settle_sleep(watch, end < watch->cpu->now ? end : watch->cpu->now);
	tg_account_flush(watch);
}

/* Past its last record: among those that were lost at the end, or on a CPU that was not traced. */
static bool may_have_run_on(const struct tg_watch *watch, struct tg_span records)
{
	if (watch->was_alive_at_loss && watch->last_loss >= records.end)
		return true;
	return watch->presence == TG_SWITCHED_OUT && watch->left_at != TG_TIME_MAX &&
	       records.start != TG_UNKNOWN;
}

struct tg_span tg_watch_window(const struct tg_watch *watch)
{
	const struct tg_target *target = &watch->target;
	const struct tg_recording *recording = watch->cpu->pass->input->recording;
	const struct tg_process *process = tg_process_find(&watch->cpu->pass->tasks, watch->pid);
	struct tg_span records = watch->cpu->span;

	if (process) {
		const struct tg_task *task = tg_process_task(process, target->cpu);

		records = task ? (struct tg_span){ task->first, task->last } :
				 (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
	}
	if (recording && recording->end_ns > records.end && may_have_run_on(watch, records))
		records.end = recording->end_ns;
	if (records.start != TG_UNKNOWN)
		records = tg_span_clip(records, target->bounds);
	return (struct tg_span){ target->fixed_start ? target->bounds.start : records.start,
				 target->fixed_end ? target->bounds.end : records.end };
}
