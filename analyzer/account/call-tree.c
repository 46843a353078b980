// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/call-tree.h"

#include <string.h>

enum { MAX_DEPTH = 64, MAX_STORED_NODES = 400 };

struct tree {
	struct tg_call_node *nodes;
	size_t count;
	size_t open[MAX_DEPTH]; /* the path to the last node */
	int depth;
};

void tg_calls_add(struct tg_calls *calls, const struct tg_event *events, size_t count, int64_t time,
		  uint64_t frame)
{
	if (!calls->ring)
		calls->ring = tg_realloc(NULL, TG_KEPT_CALLS, sizeof(*calls->ring));

	struct tg_call_record *ring = calls->ring;
	uint64_t first = calls->count;

	for (size_t i = 0; i < count; i++)
		ring[(first + i) % TG_KEPT_CALLS] =
			(struct tg_call_record){ i ? events[i].time : time, frame, events[i].name,
						 events[i].call.caller };
	calls->count = first + count;
}

static void add_node(struct tree *tree, const struct tg_name *function, int64_t self)
{
	if (tree->depth == MAX_DEPTH)
		tree->depth--;
	tree->open[tree->depth] = tree->count;
	*tg_append(tree->nodes, tree->count) =
		(struct tg_call_node){ function, tree->depth++, .self = self };
	for (int i = 0; i < tree->depth; i++)
		tree->nodes[tree->open[i]].total += self;
}

static void add_call(struct tree *tree, const struct tg_call_record *call, int64_t self)
{
	int depth = call->caller ? tree->depth : 0;

	while (depth && tree->nodes[tree->open[depth - 1]].function != call->caller)
		depth--;
	if (depth || !call->caller) {
		tree->depth = depth;
	} else {
		/* An untraced caller has no known parent. Beside the last call is nearest. */
		tree->depth -= tree->depth > 0;
		add_node(tree, call->caller, 0);
	}
	add_node(tree, call->function, self);
}

static int by_function(const void *left, const void *right)
{
	const struct tg_call_node *a = left, *b = right;

	return TG_COMPARE((uintptr_t)a->function, (uintptr_t)b->function);
}

static void offer_hot(struct tg_function_time *hot, struct tg_function_time candidate)
{
	for (int i = 0; i < TG_HOT_FUNCTIONS; i++) {
		if (candidate.time > hot[i].time ||
		    (candidate.time && candidate.time == hot[i].time &&
		     tg_name_compare(candidate.function, hot[i].function) < 0)) {
			struct tg_function_time displaced = hot[i];

			hot[i] = candidate;
			candidate = displaced;
		}
	}
}

static void find_hot(struct tree *tree, struct tg_function_time *hot)
{
	tg_sort(tree->nodes, tree->count, sizeof(*tree->nodes), by_function);
	for (size_t i = 0; i < tree->count;) {
		struct tg_function_time sum = { tree->nodes[i].function };

		while (i < tree->count && tree->nodes[i].function == sum.function)
			sum.time += tree->nodes[i++].self;
		offer_hot(hot, sum);
	}
}

void tg_calls_profile(const struct tg_calls *calls, uint64_t frame,
		      struct tg_interruption *interruption)
{
	struct tg_span bounds = interruption->occurrence.span;
	uint64_t oldest = calls->count > TG_KEPT_CALLS ? calls->count - TG_KEPT_CALLS : 0;
	uint64_t first = calls->count;
	struct tree tree = {};

	while (first > oldest && calls->ring[(first - 1) % TG_KEPT_CALLS].time >= bounds.start)
		first--;
	for (uint64_t i = first; i < calls->count; i++) {
		const struct tg_call_record *call = &calls->ring[i % TG_KEPT_CALLS];
		struct tg_span span = { call->time, bounds.end };

		if (i + 1 < calls->count)
			span.end = calls->ring[(i + 1) % TG_KEPT_CALLS].time;
		if (call->frame == frame && call->time <= bounds.end)
			add_call(&tree, call, tg_span_length(tg_span_clip(span, bounds)));
	}
	if (!tree.count)
		return;

	interruption->call_count = tree.count < MAX_STORED_NODES ? tree.count : MAX_STORED_NODES;
	interruption->calls = tg_alloc(interruption->call_count, sizeof(*tree.nodes));
	memcpy(interruption->calls, tree.nodes, interruption->call_count * sizeof(*tree.nodes));
	find_hot(&tree, interruption->hot);
	free(tree.nodes);
}
