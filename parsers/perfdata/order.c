// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/order.h"

/* A CPU has one, and for a moment two where an interrupt overtook a record. */
#define MAX_OPEN_RUNS (2 * TG_MAX_CPUS)

struct open_run {
	struct tg_cursor cursor;
	struct tg_perf_record record;
};

struct tg_perf_turn {
	uint64_t time;
	/* Of two records with one time, that of the earlier run goes first. */
	size_t rank;
	struct open_run *run;
};

static inline bool is_before(const struct tg_perf_turn *a, const struct tg_perf_turn *b)
{
	return a->time < b->time || (a->time == b->time && a->rank < b->rank);
}

static inline void sift_down(struct tg_perf_order *order, struct tg_perf_turn turn)
{
	struct tg_perf_turn *turns = order->turns;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < order->turn_count; at = child) {
		if (child + 1 < order->turn_count)
			child += is_before(&turns[child + 1], &turns[child]);
		if (!is_before(&turns[child], &turn))
			break;
		turns[at] = turns[child];
	}
	turns[at] = turn;
}

static void close_run(struct open_run *run)
{
	tg_cursor_deinit(&run->cursor);
	free(run);
}

/* The index has seen each record whole. */
static inline struct tg_error *read_record(struct tg_perf_order *order, struct open_run *run)
{
	if (tg_perf_record_read(&run->cursor, &run->record) &&
	    tg_perf_record_identify(order->header, &run->record))
		return NULL;
	tg_cursor_fail(&run->cursor, "the file changed while being read");
	return tg_cursor_check(&run->cursor);
}

static struct tg_error *begin_run(struct tg_perf_order *order)
{
	const struct tg_perf_run *span = &order->index->runs[order->begun];

	if (order->turn_count == MAX_OPEN_RUNS)
		return tg_error(TG_ERR_LIMIT,
				"more than the limit of %d buffers cover the same time",
				MAX_OPEN_RUNS);
	if (!order->turns)
		order->turns = tg_realloc(NULL, MAX_OPEN_RUNS, sizeof(*order->turns));

	struct tg_perf_turn turn = { span->time, order->begun++, tg_alloc(1, sizeof(*turn.run)) };
	size_t at = order->turn_count++;

	for (; at && is_before(&turn, &order->turns[(at - 1) / 2]); at = (at - 1) / 2)
		order->turns[at] = order->turns[(at - 1) / 2];
	order->turns[at] = turn;
	turn.run->cursor = tg_cursor_at(span->binary, span->start, "the records");
	turn.run->cursor.end = span->end;
	return read_record(order, turn.run);
}

static struct tg_error *advance(struct tg_perf_order *order)
{
	struct tg_perf_turn turn = order->turns[0];

	order->done += turn.run->record.size;
	if (turn.run->cursor.at == turn.run->cursor.end) {
		close_run(turn.run);
		turn = order->turns[--order->turn_count];
	} else {
		TG_TRY(read_record(order, turn.run));
		turn.time = turn.run->record.time;
	}
	sift_down(order, turn);
	return NULL;
}

struct tg_error *tg_perf_order_next(struct tg_perf_order *order, const struct tg_perf_record **ret)
{
	const struct tg_perf_index *index = order->index;

	*ret = NULL;
	if (order->given)
		TG_TRY(advance(order));
	while (order->begun < index->run_count &&
	       (!order->turn_count || index->runs[order->begun].time < order->turns[0].time))
		TG_TRY(begin_run(order));
	order->given = order->turn_count;
	if (order->given)
		*ret = &order->turns[0].run->record;
	return NULL;
}

void tg_perf_order_reset(struct tg_perf_order *order)
{
	for (size_t i = 0; i < order->turn_count; i++)
		close_run(order->turns[i].run);
	free(order->turns);
	*order = (struct tg_perf_order){ order->header, order->index };
}
