// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/compare.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "analyzer/compare/judge.h"
#include "analyzer/compare/ledger.h"

#define LAYOUT                                                                          \
	"If the speed is steady within a process and differs between them, the memory " \
	"layout is the usual reason."

/* The first row that matches counts. */
static const struct tg_costly_event suspects[] = {
	{ "machine_clears*",
	  "the CPU threw away work, as when a load ran ahead of a store to the "
	  "same address",
	  1000, "store-bypass", "Data that another thread writes to raises this counter too." },
	{ "*address_alias", "loads waited for stores 4096 bytes away", 50, "env-size", LAYOUT },
	{ "*store_forward*", "loads waited for stores that overlap them", 50, "env-size", LAYOUT },
	{ "*split_*", "accesses straddled cache lines", 50, "env-size", LAYOUT },
	{ "*turbo_license*", "wide vector instructions slowed the core", 4, NULL,
	  "Rebuild with -mprefer-vector-width=128." },
	{ "*br*mis*", "branches were mispredicted", 60, "aslr", LAYOUT },
	{ "*tlb*", "address translations missed the TLB", 500, "aslr",
	  "Then try the data in huge pages." },
	{ "*miss*", "accesses missed a cache", 1000, "aslr",
	  "If that changes nothing, try the data in huge pages and idle the CPUs that share the "
	  "cache." },
	{ TG_SMI, "firmware took the CPU", 1e7, NULL,
	  "Look for the firmware setting behind them; the hwlat tracer times them." },
	{ TG_FAULTS, "the program touched new pages", 20000, NULL,
	  "Touch and lock its memory before the timed part." },
	{ "*migrations", "the program moved between CPUs and lost its caches", 1e6, NULL,
	  "Pin it to one CPU." },
	{ TG_SWITCHES, "other tasks shared the CPU and its caches", 1e5, NULL,
	  "Isolate the CPU: `tracegap doctor` says how." },
	{ "*", NULL, 1000, "aslr", LAYOUT },
};

static double relative_change(const struct tg_counter_change *change)
{
	return fabs(log(((double)change->value[1] + 1) / ((double)change->value[0] + 1)));
}

static int compare_counter_changes(const void *a, const void *b)
{
	const struct tg_counter_change *x = a, *y = b;

	return TG_COMPARE(relative_change(y), relative_change(x)) ?: strcmp(x->name, y->name);
}

static void add_counter_change(struct tg_comparison *comparison, const struct tg_counter *a,
			       const struct tg_counter *b)
{
	struct tg_counter_change *change =
		tg_append(comparison->counters, comparison->counter_count);
	enum tg_mode mode = TG_MODE_ALL;

	while (mode < TG_MODES && (a->value[mode] == TG_UNKNOWN || b->value[mode] == TG_UNKNOWN))
		mode++;
	change->name = a->name;
	change->value[0] = a->value[mode < TG_MODES ? mode : tg_counter_mode(a)];
	change->value[1] = b->value[mode < TG_MODES ? mode : tg_counter_mode(b)];
	if (mode == TG_MODES)
		comparison->doubts |= TG_DOUBT_MIXED_MODES;
	if (a->coverage < 0.99 || b->coverage < 0.99)
		comparison->doubts |= TG_DOUBT_MULTIPLEXED;
}

static void pair_counters(struct tg_comparison *comparison)
{
	const struct tg_counters *counters = comparison->runs[0].counters;

	for (size_t i = 0; counters && i < counters->count; i++) {
		const struct tg_counter *a = &counters->items[i];
		const struct tg_counter *b =
			tg_counters_find(comparison->runs[1].counters, a->name);

		if (b && !tg_counter_is_time(a->name))
			add_counter_change(comparison, a, b);
	}
	tg_sort(comparison->counters, comparison->counter_count, sizeof(*comparison->counters),
		compare_counter_changes);
}

static const struct tg_costly_event *find_suspect(const char *name)
{
	const struct tg_costly_event *suspect = suspects;

	while (fnmatch(suspect->pattern, name, 0) != 0)
		suspect++;
	return suspect;
}

/* The counter that rose most, of those that rose by enough events to have cost the cycles. */
static void name_suspect(struct tg_comparison *comparison)
{
	int slow = tg_slower(comparison);
	const double *cpi = comparison->measure[TG_ACCOUNT_CPI];
	double extra_cycles =
		(cpi[slow] - cpi[!slow]) * comparison->measure[TG_ACCOUNT_INSTRUCTIONS][slow];

	for (size_t i = 0; i < comparison->counter_count; i++) {
		const struct tg_counter_change *change = &comparison->counters[i];
		const struct tg_costly_event *suspect = find_suspect(change->name);
		double before = (double)change->value[!slow], after = (double)change->value[slow];

		if (!tg_counter_is_basic(change->name) && !strstr(change->name, "cycles") &&
		    after > 1.2 * before &&
		    (after - before) * suspect->max_cost > extra_cycles / 2) {
			comparison->suspect_counter = change;
			comparison->suspect = suspect;
			comparison->cycles_per_event = extra_cycles / (after - before);
			return;
		}
	}
}

static const struct tg_cause *cause_of(const struct tg_cause_change *change)
{
	return change->cause[0] ?: change->cause[1];
}

/* Each trace has its own table of names, so they match by text. */
static int compare_identities(const void *a, const void *b)
{
	const struct tg_cause *x = cause_of(a), *y = cause_of(b);

	return TG_COMPARE(x->kind, y->kind) ?: tg_name_compare(x->name, y->name);
}

static int compare_cause_changes(const void *a, const void *b)
{
	const struct tg_cause_change *x = a, *y = b;
	int order = TG_COMPARE(llabs(y->extra_time), llabs(x->extra_time));

	if (!order)
		order = TG_COMPARE(llabs(y->extra_count), llabs(x->extra_count));
	return order ?: compare_identities(a, b);
}

static void pair_causes(struct tg_comparison *comparison)
{
	TG_FREE struct tg_cause_change *all = NULL;
	struct tg_cause_change *pair = NULL;
	size_t count = 0;

	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < comparison->runs[side].result->cause_count; i++)
			tg_append(all, count)->cause[side] =
				&comparison->runs[side].result->causes[i];
	tg_sort(all, count, sizeof(*all), compare_identities);

	for (size_t i = 0; i < count; i++) {
		const struct tg_cause *cause = cause_of(&all[i]);
		int side = !all[i].cause[0], sign = side ? 1 : -1;

		if (!pair || compare_identities(pair, &all[i]) != 0)
			pair = tg_append(comparison->causes, comparison->cause_count);
		pair->cause[side] = cause;
		pair->extra_count += sign * cause->count;
		if (cause->total != TG_UNKNOWN)
			pair->extra_time += sign * cause->total;
	}
	tg_sort(comparison->causes, comparison->cause_count, sizeof(*comparison->causes),
		compare_cause_changes);
}

/* The most that a page fault or the like plausibly costs, in a guest too. */
#define UNTIMED_COST (100 * TG_US)

static const struct tg_cause_change *find_untimed(const struct tg_comparison *comparison)
{
	int slow = tg_slower(comparison);
	const struct tg_cause_change *most = NULL;

	for (size_t i = 0; i < comparison->cause_count; i++) {
		const struct tg_cause_change *change = &comparison->causes[i];
		const struct tg_cause *cause = change->cause[slow];
		int64_t extra = slow ? change->extra_count : -change->extra_count;

		if (cause && (cause->total == TG_UNKNOWN || cause->endless > cause->count / 2) &&
		    extra > cause->count / 3 &&
		    extra > llabs(comparison->excess) / 2 / UNTIMED_COST &&
		    (!most || extra > llabs(most->extra_count)))
			most = change;
	}
	return most;
}

static unsigned doubts_about_traces(const struct tg_result *a, const struct tg_result *b)
{
	unsigned doubts = 0;

	if (a->time[TG_STATE_UNKNOWN] || b->time[TG_STATE_UNKNOWN])
		doubts |= TG_DOUBT_UNKNOWN_TIME;
	if (a->functions != b->functions || a->edges != b->edges)
		doubts |= TG_DOUBT_MIXED_TRACING;
	else if (!a->functions && a->edges <= TG_EDGES_INFERRED)
		doubts |= TG_DOUBT_EVENTS_ONLY;
	if (a->alternative_count || b->alternative_count)
		doubts |= TG_DOUBT_OTHER_WINDOWS;
	if (a->comm && b->comm && tg_name_compare(a->comm, b->comm) != 0)
		doubts |= TG_DOUBT_OTHER_TARGET;
	return doubts;
}

struct tg_error *tg_compare(struct tg_side a, struct tg_side b, struct tg_comparison **ret)
{
	TG_AUTO(tg_comparison) *comparison = tg_alloc(1, sizeof(*comparison));

	comparison->runs[0] = a;
	comparison->runs[1] = b;
	TG_TRY(tg_ledger_draw_up(comparison));
	pair_counters(comparison);
	if (comparison->doubts & TG_DOUBT_NO_TIME && !comparison->counter_count)
		return tg_error(
			TG_ERR_BAD_INPUT,
			"%s shares no measure of time and no counter with %s: include the line "
			"'seconds time elapsed', or count -e duration_time",
			a.name, b.name);
	if (comparison->verdict == TG_ACCOUNT_CPI)
		name_suspect(comparison);
	if (a.result && b.result) {
		pair_causes(comparison);
		comparison->untimed = find_untimed(comparison);
		comparison->doubts |= doubts_about_traces(a.result, b.result);
	}
	if (a.unbounded || b.unbounded)
		comparison->doubts |= TG_DOUBT_UNBOUNDED;
	tg_judge(comparison, TG_DEFAULT_LIMIT);
	*ret = tg_take(comparison);
	return NULL;
}

struct tg_side tg_side_of(const char *name, const struct tg_analysis *analysis, bool whole)
{
	const struct tg_recording *recording = analysis->input->recording;
	struct tg_side run = { name, analysis, analysis->target ?: analysis->results,
			       .unbounded = whole && !recording };

	if (recording && whole)
		run.counters = &recording->counters;
	return run;
}

void tg_side_narrow_to_task(struct tg_side *run)
{
	run->time = tg_span_length(run->result->window);
	if (!tg_counters_cover(run->counters, run->result))
		run->counters = NULL;
}
