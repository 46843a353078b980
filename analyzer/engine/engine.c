// SPDX-License-Identifier: GPL-2.0-or-later
/* Hands each event to its CPU, and deals with those that concern other CPUs too. */
#include "analyzer/engine/state.h"

static const char *const refill_names[TG_REFILLS] = { "sched_cfs_period_timer",
						      "sched_rt_period_timer", "dl_task_timer" };

__attribute__((cold, noinline)) static struct tg_cpu *add_cpu(struct tg_engine *engine, int id)
{
	struct tg_cpu *cpu = tg_alloc(1, sizeof(*cpu));

	cpu->engine = engine;
	cpu->info.id = id;
	cpu->info.span = (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
	cpu->outgoing = TG_NO_PID;
	cpu->timer_now = cpu->timerlat.fired = TG_UNKNOWN;
	tg_enabled_presume(cpu);
	if (engine->totals.last_cpu < id)
		engine->totals.last_cpu = id;
	return engine->cpus[id + 1] = cpu;
}

struct tg_cpu *tg_cpu_get(struct tg_engine *engine, int id)
{
	return engine->cpus[id + 1] ?: add_cpu(engine, id);
}

struct tg_engine *tg_engine_create(const struct tg_input *input, struct tg_names *names,
				   const struct tg_enabled_events *enabled)
{
	struct tg_engine *engine = tg_alloc(1, sizeof(*engine));
	const char *arch = enabled ? enabled->arch : NULL;

	if (!arch)
		arch = input->recording && input->recording->arch ? input->recording->arch :
								    input->arch;
	engine->input = input;
	engine->enabled = enabled;
	engine->cpus = tg_alloc(TG_CPU_SLOTS, sizeof(*engine->cpus));
	engine->names = engine->symbols->names = engine->syscalls.names = names;
	engine->syscalls.arch = tg_name_text(tg_names_get(names, arch));
	engine->totals = (struct tg_engine_totals){ .arch = engine->syscalls.arch,
						    .exec_time = TG_UNKNOWN,
						    .last_cpu = TG_NO_CPU };
	engine->tick = tg_names_get(names, "tick");
	engine->flush_tlb_func = tg_names_get(names, "flush_tlb_func");
	engine->nmi_handle = tg_names_get(names, "nmi_handle");
	engine->page_fault = tg_names_get(names, "page_fault");
	engine->hrtimer_wakeup = tg_names_get(names, "hrtimer_wakeup");
	engine->idle = tg_names_get(names, "idle");
	for (enum tg_kind kind = 0; kind < TG_KINDS; kind++)
		engine->kind_names[kind] = tg_names_get(names, tg_kind_key(kind));
	for (int i = 0; i < TG_REFILLS; i++) {
		engine->refill_names[i] = tg_names_get(names, refill_names[i]);
		engine->refills[i] = TG_UNKNOWN;
	}
	return engine;
}

void tg_engine_destroy(struct tg_engine *engine)
{
	tg_for_each_traced_cpu(cpu, engine) {
		tg_task_free(cpu->idle);
		tg_task_free(cpu->nameless);
		free(cpu->osnoise.held);
		free(cpu->history);
		free(cpu);
	}
	TG_HASH_RELEASE(engine->tasks, tg_task_free);
	tg_senders_clear(engine);
	tg_symbols_deinit(engine->symbols);
	free(engine->cpus);
	free(engine);
}

void tg_engine_attach(struct tg_engine *engine, struct tg_sink *sink)
{
	sink->slot = engine->sink_count;
	engine->sinks[engine->sink_count++] = sink;
}

const struct tg_engine_totals *tg_engine_totals(const struct tg_engine *engine)
{
	return &engine->totals;
}

const struct tg_cpu_info *tg_engine_cpu(const struct tg_engine *engine, int cpu)
{
	return engine->cpus[cpu + 1] ? &engine->cpus[cpu + 1]->info : NULL;
}

static void start(struct tg_engine *engine)
{
	const struct tg_recording *recording = engine->input->recording;

	engine->has_started = true;
	if (engine->input->trim)
		tg_cpu_get(engine, engine->input->trim->cpu);
	for (size_t i = 0; recording && i < recording->cpu_count; i++)
		tg_cpu_start_recording(tg_cpu_get(engine, recording->cpus[i].cpu),
				       &recording->cpus[i]);
}

static void lose_records(struct tg_engine *engine, const struct tg_event *event)
{
	struct tg_engine_totals *totals = &engine->totals;

	engine->losses++;
	if (event->type == TG_EVENT_CUT) {
		tg_for_each_traced_cpu(cpu, engine)
			tg_cpu_lose_records(cpu);
		return;
	}

	struct tg_cpu *cpu = tg_cpu_get(engine, event->cpu);

	if (event->lost == TG_UNKNOWN || event->lost > TG_TIME_MAX - totals->lost_records)
		totals->uncounted_loss = true;
	else
		totals->lost_records += event->lost;
	tg_cpu_lose_records(cpu);
	cpu->is_losing = true;
	/* Anything may have been queued again meanwhile, by someone else. */
	tg_senders_clear(engine);
}

static void end_loss(struct tg_cpu *cpu, int64_t time)
{
	tg_notify(cpu->engine, on_loss, cpu->info.id, (struct tg_span){ cpu->lost_at, time });
	cpu->is_losing = false;
}

/* As when the files of several CPUs are joined end to end. */
__attribute__((cold)) static bool starts_in_the_past(const struct tg_engine *engine, int64_t time)
{
	const struct tg_cpu *previous = engine->newest_cpu;

	return previous && previous->info.span.end - time > TG_EVENT_SILENCE;
}

/* Without a clock, the order of the records stands in for time. */
static int64_t time_of(struct tg_engine *engine, struct tg_cpu *cpu, const struct tg_event *event)
{
	struct tg_span *span = &cpu->info.span;
	int64_t time =
		engine->input->time_unit == TG_UNIT_NONE ? engine->totals.records : event->time;

	if (time < span->end) {
		engine->totals.clock_steps += time != TG_UNKNOWN;
		return span->end;
	}
	if (time == TG_UNKNOWN)
		return 0;
	if (span->start == TG_UNKNOWN) {
		span->start = time;
		engine->totals.unmerged |= starts_in_the_past(engine, time);
		engine->newest_cpu = cpu;
	}
	return span->end = time;
}

/* What a record says about other tasks and CPUs. */
static void spread(struct tg_cpu *cpu, const struct tg_event *event, int64_t time)
{
	switch (event->type) {
	case TG_EVENT_QUEUE:
	case TG_EVENT_STACK:
		tg_senders_feed(cpu, event, time);
		break;
	case TG_EVENT_WAKING:
	case TG_EVENT_WAKEUP:
		tg_sched_wake(cpu, event, time);
		break;
	case TG_EVENT_MIGRATE:
		tg_sched_migrate(cpu->engine, tg_task_find(cpu->engine, event->task.pid),
				 event->task.cpu, time);
		break;
	case TG_EVENT_FORK:
	case TG_EVENT_EXEC:
	case TG_EVENT_RENAME:
	case TG_EVENT_EXIT:
		tg_task_feed(cpu, event, time);
		break;
	case TG_EVENT_SETPRIO:
	case TG_EVENT_LOCK_WAIT:
	case TG_EVENT_LOCK_TAKEN:
	case TG_EVENT_BLOCK_IO:
		tg_wait_feed(cpu, event, time);
		break;
	default:
		break;
	}
}

static struct tg_cpu *feed(struct tg_engine *engine, const struct tg_event *event)
{
	struct tg_cpu *cpu = tg_cpu_get(engine, event->cpu);
	bool is_record = !(event->flags & TG_FLAG_SAME_RECORD);

	engine->totals.records += is_record;
	cpu->info.records += is_record;

	int64_t time = time_of(engine, cpu, event);

	if (cpu->is_losing)
		end_loss(cpu, time);
	tg_cpu_feed(cpu, event, time);
	spread(cpu, event, time);
	if (HASH_COUNT(engine->tasks) > engine->task_limit)
		tg_tasks_sweep(engine);
	return cpu;
}

void tg_engine_feed(struct tg_engine *engine, const struct tg_event *events, size_t count)
{
	if (!engine->has_started)
		start(engine);
	for (size_t done = 0; done < count;) {
		const struct tg_event *event = &events[done++];

		tg_prefetch_events(event);
		if (event->type >= TG_EVENT_LOST) {
			lose_records(engine, event);
			continue;
		}

		struct tg_cpu *cpu = feed(engine, event);

		if (event->type == TG_EVENT_FUNCTION)
			done += tg_cpu_skim(cpu, event + 1, count - done);
	}
}

void tg_engine_finish(struct tg_engine *engine)
{
	if (!engine->has_started)
		start(engine);
	tg_for_each_traced_cpu(cpu, engine) {
		if (cpu->is_losing)
			end_loss(cpu, TG_TIME_MAX);
		tg_cpu_finish(cpu);
	}
	while (engine->tasks)
		tg_task_end(engine, engine->tasks);
	tg_for_each_traced_cpu(cpu, engine) {
		if (cpu->idle)
			tg_task_end(engine, tg_take(cpu->idle));
		if (cpu->nameless)
			tg_task_end(engine, tg_take(cpu->nameless));
	}
}
