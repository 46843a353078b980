// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/incident/detector.h"

#include "analyzer/incident/overlap.h"
#include "parsers/trace.h"
#include "tests/unit/unit.h"

/* "wait loop 30; ": the longest stall of each incident, in whole milliseconds. */
static void spell(void *text, const struct tg_incident *incident)
{
	const struct tg_stall *stall = &incident->longest;

	tg_concat(text, "%s %s %d%s; ", tg_trigger_key(stall->trigger), stall->comm,
		  (int)(stall->duration / TG_MS), stall->is_ongoing ? "+" : "");
}

static void spell_recovery(void *text, const struct tg_stall *stall)
{
	tg_concat(text, "ended %d; ", (int)(stall->duration / TG_MS));
}

struct watch {
	struct tg_names *names;
	struct tg_detector *detector;
	char *text;
	int64_t now;
};

static void begin(struct watch *watch, struct tg_detector_options options)
{
	struct tg_recorded_cpu cpus[] = { { 2, .pid = -1 }, { 3, .pid = -1 } };
	const struct tg_recording recording = {
		.arch = "x86_64", .pid = -1, .cpus = cpus, .cpu_count = 2, .others_scheduled = true
	};

	*watch = (struct watch){ tg_names_create(), .text = tg_strdup("") };
	options.triggers = options.triggers ?: TG_TIMED_TRIGGERS;
	options.on_incident = spell;
	options.on_recovery = spell_recovery;
	options.context = &watch->text;
	watch->detector = tg_detector_create(&options, &recording, watch->names);
}

static void expect(struct watch *watch, const char *text)
{
	tg_detector_finish(watch->detector, watch->now);
	ck_assert_str_eq(watch->text, text);
	tg_detector_destroy(watch->detector);
	tg_names_destroy(watch->names);
	free(watch->text);
}

static void feed_file(struct watch *watch, char *path)
{
	const struct tg_trace_options options = { .paths = &path, .path_count = 1 };
	TG_AUTO(tg_source) *source = NULL;
	struct tg_batch batch;

	assert_ok(tg_trace_open(&options, watch->names, &source));
	do {
		assert_ok(source->next(source, &batch));
		for (size_t i = 0; i < batch.count; i++) {
			watch->now = batch.events[i].time;
			tg_detector_feed(watch->detector, &batch.events[i], 1);
			tg_detector_advance(watch->detector, watch->now, 0);
		}
	} while (batch.count);
}

START_TEST(finds_the_planted_stalls_of_real_traces)
{
	static const struct {
		char *path;
		const char *incidents;
	} rows[] = {
		{ "testdata/team/6.12-chain-3.txt.xz",
		  "wait loop 25; wait loop 28; wait loop 26; " },
		{ "testdata/team/6.12-outrank-3.txt.xz",
		  "wakeup loop 30; wakeup loop 30; wakeup loop 30; " },
		{ "testdata/team/6.12-pollers-3.txt.xz",
		  "preemption poll-3 59; preemption poll-3 59; preemption poll-3 60; " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct watch watch;

		begin(&watch, (struct tg_detector_options){ 20 * TG_MS });
		feed_file(&watch, rows[i].path);
		expect(&watch, rows[i].incidents);
	}
}

/* Pids from 10 up are named "a", "b" and so on. */
static const struct tg_name *comm_of(const struct watch *watch, int32_t pid)
{
	return tg_names_get(watch->names, pid ? (char[]){ (char)('a' + pid - 10), 0 } : "swapper");
}

/* Time passes as in a watch, which looks every 50 ms and cannot wait for over a second. */
static void feed(struct watch *watch, int ms, struct tg_event event)
{
	while (watch->now + 50 * TG_MS < ms * TG_MS) {
		watch->now += 50 * TG_MS;
		tg_detector_advance(watch->detector, watch->now, watch->now - TG_SECOND);
	}
	event.time = ms * TG_MS;
	event.name = event.name ?: tg_names_get(watch->names, "event");
	tg_detector_feed(watch->detector, &event, 1);
}

static void swap(struct watch *watch, int ms, int16_t cpu, int32_t prev, char state, int32_t next)
{
	feed(watch, ms,
	     (struct tg_event){ .type = TG_EVENT_SWITCH,
				.cpu = cpu,
				.pid = prev,
				.sched_switch = { comm_of(watch, prev), comm_of(watch, next), prev,
						  next, 120, 120, state } });
}

static void pass(struct watch *watch, int ms)
{
	feed(watch, ms, (struct tg_event){ .cpu = 0 });
}

enum { A = 10, B, C, D, LIMIT = 40 * TG_MS };

START_TEST(a_stall_waits_for_a_longer_one_that_overlaps_it)
{
	struct watch watch;

	begin(&watch, (struct tg_detector_options){ LIMIT });
	swap(&watch, 100, 2, A, 'R', B);
	swap(&watch, 140, 3, C, 'R', D);
	swap(&watch, 150, 2, B, 'S', A);
	swap(&watch, 840, 3, D, 'S', C);
	swap(&watch, 900, 3, C, 'R', D);
	swap(&watch, 940, 3, D, 'S', C);
	swap(&watch, 950, 1, 14, 'R', 15);
	swap(&watch, 999, 1, 15, 'S', 14);
	expect(&watch, "preemption c 700; ");
}

START_TEST(two_threads_that_take_turns_have_a_stall_each)
{
	struct watch watch;

	begin(&watch, (struct tg_detector_options){ LIMIT });
	swap(&watch, 100, 2, A, 'R', B);
	swap(&watch, 170, 2, B, 'R', A);
	swap(&watch, 230, 2, A, 'S', B);
	expect(&watch, "preemption a 70; preemption b 60; ");
}

START_TEST(a_stall_that_goes_on_is_reported_once)
{
	struct watch watch;

	begin(&watch, (struct tg_detector_options){ LIMIT });
	swap(&watch, 100, 2, A, 'R', B);
	swap(&watch, 2000, 2, B, 'S', C);
	swap(&watch, 3100, 2, C, 'S', A);
	swap(&watch, 3200, 2, A, 'R', B);
	swap(&watch, 3260, 2, B, 'S', A);
	swap(&watch, 3300, 2, A, 'D', 0);
	pass(&watch, 9000);
	expect(&watch, "preemption a 1050+; ended 3000; preemption a 60; wait a 1050+; ");
}

START_TEST(many_short_turns_are_no_interruption)
{
	for (int only = 0; only < 2; only++) {
		struct watch watch;

		begin(&watch, (struct tg_detector_options){
				      LIMIT, only ? 1U << TG_TRIGGER_INTERRUPTION : 0 });
		swap(&watch, 100, 2, A, 'R', B);
		swap(&watch, 130, 2, B, 'S', C);
		swap(&watch, 160, 2, C, 'S', A);
		expect(&watch, only ? "" : "preemption a 60; ");
	}
}

START_TEST(lost_records_make_no_stall)
{
	struct watch watch;

	begin(&watch, (struct tg_detector_options){ LIMIT });
	swap(&watch, 100, 2, A, 'R', B);
	swap(&watch, 100, 3, C, 'D', 0);
	feed(&watch, 110, (struct tg_event){ .type = TG_EVENT_LOST, .cpu = 2, .lost = 7 });
	swap(&watch, 500, 2, B, 'S', A);
	pass(&watch, 3000);
	ck_assert_int_eq(tg_detector_totals(watch.detector)->losses, 1);
	expect(&watch, "");
}

static void fork_task(struct watch *watch, int ms, int32_t parent, int32_t child)
{
	feed(watch, ms,
	     (struct tg_event){
		     .type = TG_EVENT_FORK, .cpu = 2, .pid = parent, .task.pid = child });
}

START_TEST(a_program_has_its_children_but_not_whoever_gets_their_pids)
{
	struct watch watch;

	begin(&watch, (struct tg_detector_options){ LIMIT, .has_program = true });
	tg_detector_set_program(watch.detector, &(int32_t){ A }, 1);
	fork_task(&watch, 90, A, B);
	swap(&watch, 100, 2, A, 'S', B);
	swap(&watch, 110, 2, B, 'R', C);
	swap(&watch, 160, 2, C, 'R', B);
	swap(&watch, 300, 2, B, 'X', C);
	fork_task(&watch, 310, C, B);
	swap(&watch, 320, 2, C, 'S', B);
	swap(&watch, 330, 2, B, 'R', D);
	swap(&watch, 400, 2, D, 'S', B);
	expect(&watch, "preemption b 50; ");
}

START_TEST(a_call_is_timed_through_recursion_and_longjmp)
{
	const struct tg_call_trigger trigger = { "serve", "in", "out", LIMIT };
	static const struct {
		int ms;
		const char *event;
	} steps[] = { { 10, "out" },  { 20, "in" },   { 100, "in" }, { 110, "in" },
		      { 120, "out" }, { 170, "out" }, { 300, "in" }, { 310, "out" } };
	struct watch watch;

	begin(&watch, (struct tg_detector_options){ LIMIT, .calls = &trigger, .call_count = 1 });
	swap(&watch, 1, 2, 0, 'R', A);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		feed(&watch, steps[i].ms,
		     (struct tg_event){ .name = tg_names_get(watch.names, steps[i].event),
					.cpu = 2,
					.pid = A });
	expect(&watch, "call a 70; ");
}

enum { SPACE = 400 };

/* In half units, so that two that only lie side by side differ from two that touch. */
static void cover(void *covered, const struct tg_incident *incident)
{
	for (int64_t half = 2 * incident->span.start; half <= 2 * incident->span.end; half++)
		((int *)covered)[half]++;
}

START_TEST(stalls_in_any_order_join_into_their_union)
{
	unsigned int seed = 1;

	for (int round = 0; round < 200; round++) {
		int expected[2 * SPACE] = {}, covered[2 * SPACE] = {};
		struct tg_overlaps overlaps = { 0, cover, covered };

		for (int i = 0; i < 30; i++) {
			int start = 1 + rand_r(&seed) % (SPACE - 30), length = rand_r(&seed) % 20;

			tg_overlaps_add(&overlaps,
					&(struct tg_stall){ .span = { start, start + length } });
			for (int half = 2 * start; half <= 2 * (start + length); half++)
				expected[half] = 1;
		}
		tg_overlaps_release(&overlaps, SPACE, SPACE, 0);
		tg_overlaps_deinit(&overlaps);
		ck_assert_mem_eq(covered, expected, sizeof(expected));
	}
}

TG_SUITE(finds_the_planted_stalls_of_real_traces, a_stall_waits_for_a_longer_one_that_overlaps_it,
	 two_threads_that_take_turns_have_a_stall_each, a_stall_that_goes_on_is_reported_once,
	 many_short_turns_are_no_interruption, lost_records_make_no_stall,
	 a_program_has_its_children_but_not_whoever_gets_their_pids,
	 a_call_is_timed_through_recursion_and_longjmp, stalls_in_any_order_join_into_their_union)
