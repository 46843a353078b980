// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/timeline.h"

#include <string.h>

#include "core/hash.h"

/* An interruption's cause keeps this many slices for each that another series keeps. */
enum { INTERRUPTION_WEIGHT = 4, MAX_BINS_PER_LANE = 2048 };

/* The slices of one cause or state on one lane. It has no padding, as it is hashed. */
struct series_key {
	const struct tg_name *name;
	uint16_t kind, state;
	uint32_t lane;
};

struct series {
	struct series_key key;
	const struct tg_cause *cause;
	int64_t bar; /* a slice must be longer than this to stand a chance */
	size_t seen; /* while ranking */
	UT_hash_handle hh;
};

struct candidate {
	struct tg_interval slice;
	struct series *series;
	size_t rank, serial;
};

struct tg_collector {
	struct tg_observer observer;
	struct tg_timeline_limits limits;
	struct tg_timeline timeline;
	int64_t *reach; /* for each lane, where its last stretch ended */
	struct series *series;
	struct candidate *candidates;
	size_t candidate_count, serial;
};

static struct series *find_series(struct tg_collector *collector, size_t lane,
				  const struct tg_interval *slice)
{
	struct series_key key;
	struct series *series;

	memset(&key, 0, sizeof(key));
	key.name = slice->name;
	key.kind = (uint16_t)slice->kind;
	key.state = (uint16_t)slice->state;
	key.lane = (uint32_t)lane;
	HASH_FIND(hh, collector->series, &key, sizeof(key), series);
	if (!series) {
		series = tg_alloc(1, sizeof(*series));
		series->key = key;
		series->bar = -1;
		HASH_ADD(hh, collector->series, key, sizeof(key), series);
	}
	return series;
}

static bool interrupts(const struct tg_interval *slice)
{
	return !tg_is_stretch(slice) && tg_is_interruption(slice->kind, slice->name);
}

static int64_t size_of(const struct tg_interval *slice)
{
	if (tg_is_stretch(slice))
		return tg_span_length(slice->span);
	return slice->duration > 0 ? slice->duration : 0;
}

static void merge(struct tg_timeline *timeline, struct tg_lane *lane,
		  const struct tg_interval *slice)
{
	int64_t origin = lane->result->window.start;
	size_t index = (size_t)((slice->span.start - origin) / lane->bin_width);

	if (!lane->bins)
		lane->bins = tg_alloc(timeline->bins_per_lane, sizeof(*lane->bins));
	if (interrupts(slice)) {
		struct tg_bin *bin = &lane->bins[index];

		if (!bin->interruptions++ || size_of(slice) > size_of(&bin->longest)) {
			bin->longest = *slice;
			bin->longest.sender = NULL;
		}
		timeline->merged_interruptions++;
		return;
	}
	timeline->merged_others++;
	for (int64_t start = origin + (int64_t)index * lane->bin_width;
	     tg_is_stretch(slice) && start < slice->span.end; start += lane->bin_width) {
		struct tg_span bounds = { start, start + lane->bin_width };

		lane->bins[index++].time[slice->state] +=
			tg_span_length(tg_span_clip(slice->span, bounds));
	}
}

static int by_size(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	int order = TG_COMPARE(size_of(&b->slice), size_of(&a->slice));

	return order ? order : TG_COMPARE(a->serial, b->serial);
}

static int by_rank(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return a->rank != b->rank ? TG_COMPARE(a->rank, b->rank) : by_size(a, b);
}

/* The series take turns, so that a million ticks cannot crowd out one short IPI. */
static void prune(struct tg_collector *collector)
{
	struct candidate *list = collector->candidates;
	size_t count = collector->candidate_count;

	if (count <= collector->limits.slices)
		return;
	tg_sort(list, count, sizeof(*list), by_size);
	for (size_t i = 0; i < count; i++)
		list[i].series->seen = 0;
	for (size_t i = 0; i < count; i++)
		list[i].rank = ++list[i].series->seen *
			       (interrupts(&list[i].slice) ? 1 : INTERRUPTION_WEIGHT);
	tg_sort(list, count, sizeof(*list), by_rank);

	collector->candidate_count = collector->limits.slices;
	for (struct candidate *loser = list + collector->limits.slices; loser < list + count;
	     loser++) {
		struct series *series = loser->series;

		if (size_of(&loser->slice) > series->bar)
			series->bar = size_of(&loser->slice);
		merge(&collector->timeline, &collector->timeline.lanes[series->key.lane],
		      &loser->slice);
		free(loser->slice.sender);
	}
}

static void offer(struct tg_collector *collector, size_t lane, struct tg_interval slice,
		  const struct tg_sender *sender)
{
	struct tg_timeline *timeline = &collector->timeline;
	struct tg_span window = timeline->lanes[lane].result->window;

	if (window.start == TG_UNKNOWN || slice.span.start == TG_UNKNOWN)
		return;
	slice.span = tg_span_clip(slice.span, window);
	if (slice.span.start > window.end)
		return;
	slice.span.end = slice.span.start + tg_span_length(slice.span);

	struct series *series = find_series(collector, lane, &slice);

	slice.cause = series->cause;
	if (size_of(&slice) <= series->bar) {
		merge(timeline, &timeline->lanes[lane], &slice);
		return;
	}
	if (sender && sender->known) {
		slice.sender = tg_alloc(1, sizeof(*sender));
		*slice.sender = *sender;
	}
	*tg_append(collector->candidates, collector->candidate_count) =
		(struct candidate){ slice, series, .serial = collector->serial++ };
	if (collector->candidate_count == 2 * collector->limits.slices)
		prune(collector);
}

static void advance(struct tg_collector *collector, size_t lane, struct tg_interval slice,
		    int64_t end, const struct tg_sender *waker)
{
	slice.span = (struct tg_span){ collector->reach[lane], end };
	if (slice.span.start == TG_UNKNOWN || !tg_span_length(slice.span))
		return;
	offer(collector, lane, slice, waker);
	collector->reach[lane] = end;
}

/* lane_count if it has none. */
static size_t lane_of(const struct tg_collector *collector, const struct tg_result *result)
{
	const struct tg_timeline *timeline = &collector->timeline;
	size_t lane = 0;

	while (lane < timeline->lane_count && timeline->lanes[lane].result != result)
		lane++;
	return lane;
}

static bool wants(void *context, const struct tg_result *result)
{
	const struct tg_collector *collector = context;

	return lane_of(collector, result) < collector->timeline.lane_count;
}

static void see_stretch(void *context, const struct tg_result *result,
			const struct tg_stretch *stretch)
{
	struct tg_collector *collector = context;
	size_t lane = lane_of(collector, result);
	struct tg_interval slice = { .state = stretch->state,
				     .name = stretch->name,
				     .sent_time = stretch->span.end };

	advance(collector, lane, (struct tg_interval){ .state = TG_STATE_UNKNOWN },
		stretch->span.start, NULL);
	advance(collector, lane, slice, stretch->span.end, &stretch->waker);
}

static void see_occurrence(void *context, const struct tg_result *result,
			   const struct tg_occurrence *occurrence)
{
	struct tg_collector *collector = context;
	size_t lane = lane_of(collector, result);
	struct tg_interval slice = {
		.span = occurrence->span,
		.state = TG_STATES,
		.kind = occurrence->kind,
		.name = occurrence->name,
		.duration = occurrence->duration,
		.sent_time = occurrence->sent_time,
	};

	offer(collector, lane, slice, &occurrence->sender);
}

static void begin_lane(struct tg_collector *collector, const struct tg_result *result)
{
	struct tg_timeline *timeline = &collector->timeline;
	size_t index = timeline->lane_count++;
	int64_t length = result->window.start == TG_UNKNOWN ? 0 : tg_span_length(result->window);

	timeline->lanes[index].result = result;
	timeline->lanes[index].bin_width = length / (int64_t)timeline->bins_per_lane + 1;
	collector->reach[index] = result->window.start;
	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];
		struct tg_interval like = { .state = TG_STATES, cause->kind, cause->name };

		find_series(collector, index, &like)->cause = cause;
	}
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static void begin(void *context, const struct tg_analysis *analysis)
{
	struct tg_collector *collector = context;
	struct tg_timeline *timeline = &collector->timeline;
	bool by_cpu = collector->limits.by_cpu || !analysis->thread_count;
	size_t count = smaller(by_cpu ? analysis->result_count : analysis->thread_count,
			       collector->limits.lanes);

	timeline->analysis = analysis;
	if (analysis->input->time_unit != TG_UNIT_NS || !count)
		return;
	timeline->lanes = tg_alloc(count, sizeof(*timeline->lanes));
	timeline->bins_per_lane = smaller(collector->limits.bins / count + 1, MAX_BINS_PER_LANE);
	collector->reach = tg_alloc(count, sizeof(*collector->reach));
	if (!by_cpu)
		begin_lane(collector, analysis->target);
	for (size_t i = 0; timeline->lane_count < count; i++)
		if (by_cpu || analysis->threads[i] != analysis->target)
			begin_lane(collector,
				   by_cpu ? &analysis->results[i] : analysis->threads[i]);
}

struct tg_collector *tg_collector_create(struct tg_timeline_limits limits)
{
	struct tg_collector *collector = tg_alloc(1, sizeof(*collector));

	collector->limits = limits;
	collector->observer = (struct tg_observer){
		.context = collector,
		.begin = begin,
		.wants = wants,
		.stretch = see_stretch,
		.occurrence = see_occurrence,
	};
	return collector;
}

const struct tg_observer *tg_collector_observer(struct tg_collector *collector)
{
	return &collector->observer;
}

/* Of two with the same span, the one that was seen later is the outer. */
static int by_start(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->slice.span.start != b->slice.span.start)
		return TG_COMPARE(a->slice.span.start, b->slice.span.start);
	if (a->slice.span.end != b->slice.span.end)
		return TG_COMPARE(b->slice.span.end, a->slice.span.end);
	return TG_COMPARE(b->serial, a->serial);
}

const struct tg_timeline *tg_collector_finish(struct tg_collector *collector)
{
	struct tg_timeline *timeline = &collector->timeline;

	for (size_t i = 0; i < timeline->lane_count; i++)
		advance(collector, i, (struct tg_interval){ .state = TG_STATE_UNKNOWN },
			timeline->lanes[i].result->window.end, NULL);
	prune(collector);
	tg_sort(collector->candidates, collector->candidate_count, sizeof(*collector->candidates),
		by_start);
	for (size_t i = 0; i < collector->candidate_count; i++) {
		const struct candidate *candidate = &collector->candidates[i];
		struct tg_lane *lane = &timeline->lanes[candidate->series->key.lane];

		*tg_append(lane->slices, lane->slice_count) = candidate->slice;
	}
	timeline->slice_count = collector->candidate_count;
	return timeline;
}

void tg_collector_destroy(struct tg_collector *collector)
{
	for (size_t i = 0; i < collector->candidate_count; i++)
		free(collector->candidates[i].slice.sender);
	for (size_t i = 0; i < collector->timeline.lane_count; i++) {
		free(collector->timeline.lanes[i].slices);
		free(collector->timeline.lanes[i].bins);
	}
	TG_HASH_RELEASE(collector->series, free);
	free(collector->timeline.lanes);
	free(collector->candidates);
	free(collector->reach);
	free(collector);
}
