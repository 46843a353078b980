// SPDX-License-Identifier: GPL-2.0-or-later
/* Whatever the events, however senseless their order, the account must add up. */
#include "analyzer/account/timeline.h"
#include "analyzer/driver/analyze.h"
#include "reports/pages/report.h"
#include "reports/render/render.h"
#include "tests/unit/unit.h"

enum { ROUNDS = 2000, MAX_EVENTS = 120 };

struct soup {
	struct tg_source source;
	struct tg_event events[MAX_EVENTS];
	size_t count, position, batch_size;
	unsigned int seed;
};

static struct tg_error *soup_next(struct tg_source *source, struct tg_batch *batch)
{
	struct soup *soup = (struct soup *)source;

	size_t left = soup->count - soup->position;

	batch->events = soup->events + soup->position;
	batch->count = left < soup->batch_size ? left : soup->batch_size;
	soup->position += batch->count;
	return NULL;
}

static struct tg_error *soup_rewind(struct tg_source *source)
{
	((struct soup *)source)->position = 0;
	return NULL;
}

static int below(struct soup *soup, int limit)
{
	return rand_r(&soup->seed) / 16 % limit;
}

static const struct tg_name *any_name(struct soup *soup)
{
	static const char *const names[] = {
		"vtime_user_enter",
		"vtime_user_exit",
		"irq_enter_rcu",
		"irq_exit_rcu",
		"__x64_sys_read",
		"handle_mm_fault",
		"flush_tlb_func",
		"tick_sched_timer",
		"__hrtimer_run_queues",
		"call_timer_fn",
		"run_timer_softirq",
		"_raw_spin_lock",
		"nmi_handle",
		"exit_to_user_mode_prepare",
		"process_one_work",
		"IPI",
		"plain",
		"reschedule",
		"futex",
		"execve",
	};

	return tg_names_get(soup->source.names, names[below(soup, ARRAY_SIZE(names))]);
}

static const struct tg_name *comm_of(struct soup *soup, int32_t pid)
{
	static const char *const comms[] = { "swapper/0", "loop", "kworker/0:1", "migration/0",
					     "hog" };

	return tg_names_get(soup->source.names, comms[pid]);
}

static void fill_fields(struct soup *soup, struct tg_event *event, int32_t *running)
{
	int32_t other = below(soup, 2) ? 1 : below(soup, 5);

	if (event->type == TG_EVENT_FUNCTION) {
		event->call.caller = any_name(soup);
	} else if (event->type == TG_EVENT_PAST) {
		static const uint8_t types[] = { TG_ACT_NMI, TG_ACT_IRQ, TG_ACT_THREAD,
						 TG_ACT_STALL };

		event->activity =
			(struct tg_activity_fields){ any_name(soup), .duration = below(soup, 90000),
						     .number = below(soup, 2),
						     .type = types[below(soup, 4)] };
	} else if (event->type >= TG_EVENT_BEGIN && event->type <= TG_EVENT_QUEUE) {
		event->activity =
			(struct tg_activity_fields){ any_name(soup), .object = 1,
						     .timer_ns = event->time - below(soup, 99000),
						     .type = (uint8_t)below(soup, TG_ACT_NMI) };
	} else if (event->type == TG_EVENT_SWITCH) {
		event->sched_switch = (struct tg_switch){ event->comm,
							  comm_of(soup, other),
							  *running,
							  other,
							  below(soup, 2) ? 120 : 49,
							  below(soup, 2) ? 120 : 49,
							  "RRSSDX?"[below(soup, 7)] };
		*running = other;
	} else if (event->type >= TG_EVENT_WAKING && event->type <= TG_EVENT_SETPRIO) {
		event->task = (struct tg_task_fields){ NULL,
						       other,
						       (int16_t)below(soup, 2),
						       (int16_t)below(soup, 140),
						       120,
						       (uint8_t)below(soup, 3) };
	} else if (event->type == TG_EVENT_LOCK_WAIT || event->type == TG_EVENT_LOCK_TAKEN) {
		event->lock = (struct tg_lock_fields){ 1, 1U << below(soup, 9) };
	} else if (event->type == TG_EVENT_SAMPLE) {
		event->sample =
			(struct tg_sample_fields){ below(soup, 99000), (uint8_t)below(soup, 3) };
	}
}

static void cook(struct soup *soup)
{
	static const uint8_t types[] = {
		TG_EVENT_OTHER,	     TG_EVENT_BEGIN,	  TG_EVENT_BEGIN,      TG_EVENT_END,
		TG_EVENT_SWITCH,     TG_EVENT_SWITCH,	  TG_EVENT_WAKING,     TG_EVENT_QUEUE,
		TG_EVENT_PAST,	     TG_EVENT_USER_ENTER, TG_EVENT_USER_EXIT,  TG_EVENT_FUNCTION,
		TG_EVENT_FUNCTION,   TG_EVENT_FUNCTION,	  TG_EVENT_RETURN,     TG_EVENT_MIGRATE,
		TG_EVENT_WAKEUP,     TG_EVENT_LOCK_WAIT,  TG_EVENT_LOCK_TAKEN, TG_EVENT_FORK,
		TG_EVENT_EXEC,	     TG_EVENT_EXIT,	  TG_EVENT_SETPRIO,    TG_EVENT_GUEST_ENTER,
		TG_EVENT_GUEST_EXIT, TG_EVENT_SAMPLE,	  TG_EVENT_LOST,
	};
	int variety = 6 + below(soup, ARRAY_SIZE(types) - 5);
	int rarity = 2 + below(soup, 8);
	int32_t running[2] = { 1, 0 };
	int64_t time = TG_SECOND;

	soup->batch_size = MAX_EVENTS;
	soup->count = 2 + (size_t)below(soup, MAX_EVENTS - 2);
	for (size_t i = 0; i < soup->count; i++) {
		struct tg_event *event = &soup->events[i];
		int cpu = i && below(soup, rarity) == 0;

		time += below(soup, 4) ? below(soup, 20000) : below(soup, 2000000);
		if (i && below(soup, 40) == 0)
			running[cpu] = below(soup, 5);
		*event = (struct tg_event){
			.time = time - (cpu ? below(soup, 3000) : 0),
			.name = any_name(soup),
			.comm = comm_of(soup, running[cpu]),
			.pid = running[cpu],
			.cpu = (int16_t)cpu,
			.type = i ? types[below(soup, variety)] : TG_EVENT_OTHER,
			.context = (uint8_t)below(soup, below(soup, 6) ? 2 : 5),
		};
		if (i && event[-1].type == TG_EVENT_FUNCTION && event[-1].cpu == cpu &&
		    below(soup, 3)) {
			event->type = TG_EVENT_FUNCTION;
			event->context = event[-1].context;
			event->name = below(soup, 2) ? event->name :
						       tg_names_get(soup->source.names, "plain");
		}
		if (event->type == TG_EVENT_RETURN)
			event->depth = (uint8_t)(1 + below(soup, 3));
		fill_fields(soup, event, &running[cpu]);
	}
}

static void check_stretch(void *context, const struct tg_result *result,
			  const struct tg_stretch *stretch)
{
	struct tg_span span = stretch->span;
	int64_t *last_end = context;

	ck_assert_int_ge(span.start, *last_end);
	ck_assert_int_ge(span.start, result->window.start);
	ck_assert_int_le(span.end, result->window.end);
	*last_end = span.end;
}

static void check_sums(const struct tg_result *result, unsigned int seed)
{
	int64_t time = 0, causes = 0, disturbed = 0;

	if (!result->timed || result->window.start == TG_UNKNOWN)
		return;
	for (int state = 0; state < TG_STATES; state++) {
		ck_assert_msg(result->time[state] >= 0, "seed %u: %s is negative", seed,
			      tg_state_key((enum tg_state)state));
		time += result->time[state];
	}
	for (const struct tg_cause *cause = result->causes;
	     cause < result->causes + result->cause_count; cause++) {
		if (cause->total == TG_UNKNOWN || cause->kind == TG_KIND_HIDDEN)
			continue;
		causes += cause->total;
		disturbed += tg_is_interruption(cause->kind, cause->name) ? cause->total : 0;
	}
	ck_assert_int_eq(time, tg_span_length(result->window));
	ck_assert_msg(causes == result->time[TG_STATE_KERNEL] + result->time[TG_STATE_PREEMPTED],
		      "seed %u: the causes do not sum to kernel and preempted time", seed);
	ck_assert_int_eq(disturbed, result->disturbed == TG_UNKNOWN ? 0 : result->disturbed);
}

static void check_delays(const struct tg_result *result, unsigned int seed)
{
	for (size_t i = 0; i < result->wakeups.listed; i++) {
		const struct tg_wakeup *wakeup = &result->wakeups.longest[i];
		int64_t sum = 0;

		for (size_t part = 0; part < wakeup->part_count; part++)
			sum += wakeup->parts[part].total;
		ck_assert_msg(sum == wakeup->duration, "seed %u: the parts do not sum", seed);
	}
	for (size_t i = 0; i < result->wait_count; i++)
		for (size_t link = 0; link < result->waits[i].link_count; link++)
			ck_assert_int_le(result->waits[i].chain[link].duration,
					 result->waits[i].max);
}

START_TEST(every_nanosecond_is_counted_once)
{
	TG_AUTO(tg_names) *names = tg_names_create();

	for (unsigned int seed = 1, misses = 0; seed <= ROUNDS; seed++) {
		struct soup soup = { { soup_next, soup_rewind, .names = names }, .seed = seed };
		struct tg_query query = TG_QUERY_DEFAULT;
		TG_AUTO(tg_analysis) *analysis = NULL;
		int64_t last_end = 0;
		const struct tg_observer observer = { &last_end, .stretch = check_stretch };

		cook(&soup);
		query.cpu = seed % 2 ? 0 : TG_NO_CPU;
		query.all = seed % 8 == 0;
		query.top = 2;
		query.observer = query.all ? NULL : &observer;
		if (seed % 3 == 0) {
			query.from = soup.events[0].time + below(&soup, 1000) - 1000;
			query.to = soup.events[soup.count / 2].time + 4000;
		}

		TG_AUTO(tg_error) *error = tg_analyze(&soup.source, &query, &analysis);

		/* A window may miss every thread, but seldom. */
		ck_assert(!error || (query.from != TG_UNKNOWN && ++misses < ROUNDS / 100));
		for (size_t i = 0; !error && i < analysis->stored_results; i++) {
			check_sums(&analysis->results[i], seed);
			check_delays(&analysis->results[i], seed);
		}
	}
}
END_TEST

static char *report_in_batches(struct soup *soup, size_t batch_size, int64_t preview)
{
	struct tg_query query = TG_QUERY_DEFAULT;
	TG_AUTO(tg_analysis) *analysis = NULL;
	char *json;
	size_t size;
	FILE *out = open_memstream(&json, &size);

	soup->batch_size = batch_size;
	query.preview = preview;
	assert_ok(tg_analyze(&soup->source, &query, &analysis));

	TG_AUTO(tg_doc) *doc = tg_report_build(analysis, analysis->results,
					       &(struct tg_report_options){ .expected = TG_MS });

	tg_render_json(doc, (struct tg_style){}, out);
	fclose(out);
	return json;
}

/* One event at a time also leaves the fast path nothing to skim. */
START_TEST(batches_and_preview_change_nothing)
{
	TG_AUTO(tg_names) *names = tg_names_create();

	for (unsigned int seed = 1; seed <= ROUNDS / 4; seed++) {
		struct soup soup = { { soup_next, soup_rewind, .names = names }, .seed = seed };

		cook(&soup);

		TG_FREE char *skimmed = report_in_batches(&soup, MAX_EVENTS, MAX_EVENTS);
		TG_FREE char *fed = report_in_batches(&soup, 1, below(&soup, MAX_EVENTS / 4));

		ck_assert_msg(strcmp(skimmed, fed) == 0, "seed %u gives two reports", seed);
	}
}
END_TEST

static int64_t time_on_lane(const struct tg_timeline *timeline, enum tg_state state)
{
	const struct tg_lane *lane = timeline->lanes;
	int64_t time = 0;

	for (size_t i = 0; i < lane->slice_count; i++)
		time += lane->slices[i].state == state ? tg_span_length(lane->slices[i].span) : 0;
	for (size_t i = 0; lane->bins && i < timeline->bins_per_lane; i++)
		time += lane->bins[i].time[state];
	return time;
}

/* Returns how many slices there were, kept or merged. */
static int64_t draw(struct soup *soup, size_t slices, int64_t time[TG_STATES])
{
	TG_AUTO(tg_collector) *collector =
		tg_collector_create((struct tg_timeline_limits){ 1, slices, .bins = 7 });
	struct tg_query query = TG_QUERY_DEFAULT;
	TG_AUTO(tg_analysis) *analysis = NULL;
	TG_FREE char *text = NULL;
	size_t size;
	int64_t sum = 0;

	query.cpu = 0;
	query.pid = 1;
	query.observer = tg_collector_observer(collector);
	assert_ok(tg_analyze(&soup->source, &query, &analysis));

	const struct tg_timeline *timeline = tg_collector_finish(collector);
	TG_AUTO(tg_doc) *doc = tg_report_build(analysis, analysis->results,
					       &(struct tg_report_options){ .expected = TG_MS });
	FILE *out = open_memstream(&text, &size);

	doc->timeline = timeline;
	tg_render_html(&doc, 1, out);
	tg_render_perfetto(&doc, 1, out);
	fclose(out);

	ck_assert_uint_le(timeline->slice_count, slices);
	for (enum tg_state state = 0; state < TG_STATES; state++)
		sum += time[state] = time_on_lane(timeline, state);
	ck_assert_int_eq(sum, tg_span_length(analysis->results->window));
	return (int64_t)timeline->slice_count + timeline->merged_interruptions +
	       timeline->merged_others;
}

START_TEST(merging_a_timeline_loses_no_time)
{
	TG_AUTO(tg_names) *names = tg_names_create();

	for (unsigned int seed = 1; seed <= ROUNDS / 20; seed++) {
		struct soup soup = { { soup_next, soup_rewind, .names = names }, .seed = seed };
		int64_t whole[TG_STATES], merged[TG_STATES];

		cook(&soup);
		ck_assert_int_eq(draw(&soup, 10 * MAX_EVENTS, whole), draw(&soup, 3, merged));
		ck_assert_mem_eq(whole, merged, sizeof(whole));
	}
}
END_TEST

TG_SUITE(every_nanosecond_is_counted_once, merging_a_timeline_loses_no_time,
	 batches_and_preview_change_nothing)
