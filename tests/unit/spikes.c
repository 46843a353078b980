// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/spikes/spikes.h"

#include <stdio.h>
#include <unistd.h>

#include "analyzer/spikes/timing.h"
#include "parsers/trace.h"
#include "tests/unit/unit.h"

/* Times are microseconds after second 1, and a tick is a nanosecond. */
#define AT(us) (TG_SECOND + (us)*TG_US)
#define LINE(us, body) "loop-7 [003] d.h1. 1." us ": " body "\n"
#define TICK(begin, end)                                                                         \
	LINE(begin, "local_timer_entry: vector=236")                                             \
	LINE(begin, "hrtimer_expire_entry: hrtimer=00000000aa function=tick_nohz_handler now=1") \
	LINE(end, "hrtimer_expire_exit: hrtimer=00000000aa")                                     \
	LINE(end, "local_timer_exit: vector=236")
#define IRQ(begin, end)                                    \
	LINE(begin, "irq_handler_entry: irq=30 name=eth0") \
	LINE(end, "irq_handler_exit: irq=30 ret=handled")

static struct tg_timing timing;

static struct scene {
	struct tg_spike spikes[8];
	size_t count, next;
	struct tg_names *names;
	struct tg_source *trace;
	struct tg_spike_findings *findings;
} scene;

static bool next_spike(void *context, struct tg_spike *spike)
{
	if (scene.next == scene.count)
		return false;
	*spike = scene.spikes[scene.next++];
	return true;
}

static void rewind_spikes(void *context)
{
	scene.next = 0;
}

static void add_sample(int64_t ticks, int64_t count)
{
	timing.bins[tg_bin_of((uint64_t)ticks)] += count;
	timing.sum += ticks * count;
	if (ticks >= TG_EXACT_TICKS && (!timing.long_min || ticks < timing.long_min))
		timing.long_min = ticks;
	if (ticks >= TG_EXACT_TICKS && ticks > timing.long_max)
		timing.long_max = ticks;
}

static void add_spike(int64_t start, int64_t end)
{
	struct tg_spike spike = { { AT(start), AT(end) }, (end - start) * TG_US };

	scene.spikes[scene.count++] = spike;
	timing.spike_ns += spike.ticks;
	add_sample(spike.ticks, 1);
}

/* Two brief interrupts show that the trace watched from before the first spike to after the last.
 */
static void open_trace(const char *records)
{
	char path[] = "/tmp/tracegap-test-XXXXXX", *paths[] = { path };
	int fd = mkstemp(path);

	dprintf(fd, IRQ("000001", "000002") "%s" IRQ("900000", "900001"), records);
	close(fd);
	scene.names = tg_names_create();
	assert_ok(tg_trace_open(&(struct tg_trace_options){ paths, 1 }, scene.names, &scene.trace));
	unlink(path);
}

static const struct tg_spike_findings *explain(const char *records)
{
	struct tg_query query = TG_QUERY_DEFAULT;

	query.pid = 7;
	query.top = 2;
	timing.window = (struct tg_span){ AT(1), AT(900001) };
	if (records)
		open_trace(records);
	assert_ok(tg_spikes_explain(&timing, (struct tg_spike_source){ next_spike, rewind_spikes },
				    scene.trace, query, &scene.findings));

	int64_t sum = scene.findings->unexplained_ns;

	for (size_t i = 0; i < scene.findings->cause_count; i++)
		sum += scene.findings->causes[i].total;
	ck_assert_int_eq(sum, timing.spike_ns);
	return scene.findings;
}

static void clear(void)
{
	if (scene.findings)
		tg_spike_findings_destroy(scene.findings);
	if (scene.trace) {
		tg_source_destroy(scene.trace);
		tg_names_destroy(scene.names);
	}
	memset(&scene, 0, sizeof(scene));
	memset(&timing, 0, sizeof(timing));
}

#define assert_cause(index, wanted, times, us)                               \
	do {                                                                 \
		ck_assert_int_eq(findings->causes[index].kind, wanted);      \
		ck_assert_int_eq(findings->causes[index].count, times);      \
		ck_assert_int_eq(findings->causes[index].total, (us)*TG_US); \
	} while (0)

START_TEST(the_way_in_and_out_goes_to_the_first_cause)
{
	clear();
	add_spike(1000, 1030);
	add_spike(5000, 5020);

	const struct tg_spike_findings *findings =
		explain(TICK("001005", "001015") IRQ("001016", "001020") TICK("005005", "005010"));

	ck_assert_uint_eq(findings->cause_count, 2);
	assert_cause(0, TG_KIND_TICK, 2, 46);
	assert_cause(1, TG_KIND_IRQ, 1, 4);
	ck_assert_int_eq(findings->traced_count, 2);
	ck_assert_int_eq(findings->brief_count, 2);
}

START_TEST(a_tick_is_not_blamed_for_the_stall_before_it)
{
	clear();
	add_spike(100, 110);
	add_spike(1000, 6000);
	add_spike(7000, 7020);

	const struct tg_spike_findings *findings = explain(TICK("005990", "005998"));

	assert_cause(0, TG_KIND_HIDDEN, 3, 5022);
	assert_cause(1, TG_KIND_TICK, 1, 8);
	ck_assert_uint_eq(findings->listed, 2);
	ck_assert_int_eq(findings->longest[0].kind, TG_KIND_HIDDEN);
	ck_assert_int_eq(findings->longest[1].spike.span.start, AT(7000));
}

START_TEST(a_spike_in_lost_records_is_not_hidden)
{
	clear();
	add_spike(500, 510);
	add_spike(3000, 3020);
	add_spike(8000, 8030);

	const struct tg_spike_findings *findings =
		explain(IRQ("001000", "001001") "CPU:3 [LOST 12 EVENTS]\n" IRQ("006000", "006001"));

	assert_cause(0, TG_KIND_HIDDEN, 2, 40);
	ck_assert_int_eq(findings->unexplained_count, 1);
	ck_assert(!findings->longest[1].explained);
}

START_TEST(a_spike_that_touches_a_record_is_not_hidden)
{
	clear();
	add_spike(1000, 1010);
	add_spike(1010, 1030);

	const struct tg_spike_findings *findings = explain(IRQ("001009", "001025"));

	assert_cause(0, TG_KIND_IRQ, 1, 20);
	ck_assert_int_eq(findings->hidden_count, 0);
}

START_TEST(without_a_trace_nothing_is_hidden)
{
	clear();
	add_spike(1000, 1010);
	ck_assert_int_eq(explain(NULL)->unexplained_count, 1);
	ck_assert_uint_eq(scene.findings->cause_count, 0);
}

START_TEST(the_distribution_comes_from_the_bins)
{
	clear();
	add_sample(22, 3);
	add_sample(24, 5);
	add_sample(40291, 2);

	struct tg_distribution samples = tg_timing_distribution(&timing);

	ck_assert_int_eq(samples.min, 22);
	ck_assert_int_eq(samples.median, 24);
	ck_assert_int_eq(samples.max, 40291);
	ck_assert_double_eq_tol(samples.mean, 8076.8, 0.001);
	ck_assert_double_eq_tol(samples.deviation, 16107.1, 0.1);
	ck_assert_int_eq(samples.histogram[4], 8);
	ck_assert_int_eq(samples.histogram[15], 2);

	for (size_t bin = 0; bin < TG_BINS; bin += 7)
		if (tg_bin_of((uint64_t)tg_bin_floor(bin)) != bin)
			ck_abort_msg("bin %zu does not hold its own floor", bin);
	ck_assert_uint_eq(tg_bin_of(INT64_MAX), TG_BINS - 1);
}

START_TEST(counters_convict_or_clear_only_what_they_can)
{
	enum { U = TG_SUSPICION_UNKNOWN, S = TG_SUSPICION_SEEN, R = TG_SUSPICION_RULED_OUT };
	static const struct {
		int64_t guest, steal, smis, halted;
		int suspicions[TG_SUSPECTS];
	} cases[] = {
		{ 0, 0, 0, 85 * TG_US, { R, R, S } },
		{ 0, 0, 3, 0, { R, S, R } },
		{ 0, 0, TG_UNKNOWN, TG_SECOND, { R, U, U } },
		{ 1, 0, 0, 85 * TG_US, { U, U, U } },
		{ TG_UNKNOWN, 10 * TG_MS, TG_UNKNOWN, TG_UNKNOWN, { S, U, U } },
	};

	clear();
	timing.spike_ns = 100 * TG_US;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		timing.guest = cases[i].guest;
		timing.steal_ns = cases[i].steal;
		timing.smi_count = cases[i].smis;
		timing.halted_ns = cases[i].halted;
		for (enum tg_suspect suspect = 0; suspect < TG_SUSPECTS; suspect++)
			ck_assert_int_eq(tg_timing_suspicion(&timing, suspect, timing.spike_ns),
					 cases[i].suspicions[suspect]);
	}
}

TG_SUITE(the_way_in_and_out_goes_to_the_first_cause, a_tick_is_not_blamed_for_the_stall_before_it,
	 a_spike_in_lost_records_is_not_hidden, a_spike_that_touches_a_record_is_not_hidden,
	 without_a_trace_nothing_is_hidden, the_distribution_comes_from_the_bins,
	 counters_convict_or_clear_only_what_they_can)
