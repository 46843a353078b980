// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the target's program, and chooses which of its threads to list. */
#include "analyzer/driver/choice.h"

/* Of the listed threads, these are chosen by their longest delay and the rest by their loss. */
#define LISTED_BY_WORST 16

/* A tgid is reused. A process whose fork is in the trace has no threads from before its time. */
static bool may_be_one(const struct tg_roster_row *a, const struct tg_roster_row *b)
{
	return (!a->parent && !b->parent) ||
	       (a->life.start <= b->life.end && b->life.start <= a->life.end);
}

bool tg_mark_program(struct tg_roster *roster, uint32_t target)
{
	const struct tg_trim *trim = roster->input->trim;

	if (!target || roster->recorded_count || (trim && trim->program_count))
		return roster->rows[target].in_program;

	TG_FREE uint32_t *leaders = tg_alloc(roster->row_count, sizeof(*leaders));
	int32_t tgid = roster->rows[target].tgid;
	bool is_shown = tgid || roster->rows[target].parent;

	for (uint32_t i = 1; i < roster->row_count; i++) {
		const struct tg_roster_row *row = &roster->rows[i];

		leaders[i] = row->parent && row->clone != TG_CLONE_PROCESS && !row->has_execed ?
				     leaders[row->parent] :
				     i;
	}
	for (uint32_t i = 1; i < roster->row_count; i++) {
		struct tg_roster_row *row = &roster->rows[i];

		row->in_program = leaders[i] == leaders[target];
		if (tgid && row->tgid)
			row->in_program =
				row->tgid == tgid &&
				(row->in_program || may_be_one(&roster->rows[leaders[i]],
							       &roster->rows[leaders[target]]));
		is_shown |= row->in_program && i != target;
	}
	roster->rows[target].in_program = is_shown;
	return is_shown;
}

/* Keeps the threads with the most of something, the most first. */
struct ranking {
	uint32_t threads[TG_MAX_LISTED_THREADS];
	int64_t values[TG_MAX_LISTED_THREADS];
	size_t count, limit;
};

static void offer(struct ranking *ranking, uint32_t thread, int64_t value)
{
	if (ranking->count == ranking->limit && value <= ranking->values[ranking->count - 1])
		return;

	size_t at = ranking->count < ranking->limit ? ranking->count++ : ranking->count - 1;

	for (; at && ranking->values[at - 1] < value; at--) {
		ranking->threads[at] = ranking->threads[at - 1];
		ranking->values[at] = ranking->values[at - 1];
	}
	ranking->threads[at] = thread;
	ranking->values[at] = value;
}

static void list(struct tg_choosing *choosing, uint32_t thread)
{
	struct tg_analysis *analysis = choosing->analysis;
	struct tg_roster_row *row = &choosing->roster->rows[thread];

	if (!row->is_listed && analysis->thread_count < TG_MAX_LISTED_THREADS) {
		row->is_listed = true;
		*tg_append(analysis->threads, analysis->thread_count) =
			tg_choose_thread(choosing, thread);
	}
}

static bool is_present(const struct tg_choosing *choosing, const struct tg_roster_row *row)
{
	struct tg_span bounds = choosing->window.bounds;

	return row->is_selected && !row->is_filtered && row->life.start <= bounds.end &&
	       (row->life.end >= bounds.start || (!row->has_exited && choosing->window.fixed_end));
}

static bool is_member(const struct tg_choosing *choosing, const struct tg_roster_row *row,
		      bool is_shown)
{
	const struct tg_query *query = choosing->query;

	/* It has only pieces of other threads. */
	if (choosing->roster->input->trim)
		return false;
	if (is_shown)
		return row->in_program;
	return query->comm ? tg_has_comm(row, query->comm) :
			     row->is_user && query->pid == TG_NO_PID;
}

static void note_unlisted(struct tg_analysis *analysis, const struct tg_roster_row *row)
{
	double share = (double)row->lost / (double)(tg_span_length(row->life) ?: 1);

	analysis->unlisted_threads++;
	if (row->worst > analysis->unlisted_worst)
		analysis->unlisted_worst = row->worst;
	if (share > analysis->unlisted_share)
		analysis->unlisted_share = share < 1 ? share : 1;
}

/* Another task is worth a word if one wait of its for a CPU was twice the target's whole loss. */
static void choose_victim(struct tg_choosing *choosing, bool is_shown)
{
	const struct tg_roster *roster = choosing->roster;
	struct tg_task_share *victim = &choosing->analysis->victim;

	for (size_t i = 0; i < TG_STARVED_THREADS; i++) {
		struct tg_task_share other = roster->starved[i];
		const struct tg_roster_row *row = &roster->rows[other.thread];

		other.comm = row->comm;
		if (other.total > victim->total && !is_member(choosing, row, is_shown) &&
		    other.total > 2 * roster->rows[choosing->target].lost)
			*victim = other;
	}
}

void tg_choose_program(struct tg_choosing *choosing)
{
	struct tg_roster *roster = choosing->roster;
	struct ranking by_loss = { .limit = TG_MAX_LISTED_THREADS };
	struct ranking by_worst = { .limit = LISTED_BY_WORST };

	if (!choosing->target)
		return;

	bool is_recorded = roster->rows[choosing->target].in_program;
	bool is_shown = tg_mark_program(roster, choosing->target);
	bool seeks_victim = !is_recorded && choosing->analysis->choice != TG_CHOSEN_BY_QUERY &&
			    roster->input->time_unit == TG_UNIT_NS;

	choosing->analysis->knows_program =
		is_shown || choosing->analysis->choice == TG_CHOSEN_BY_QUERY;
	for (uint32_t i = 1; i < roster->row_count; i++) {
		const struct tg_roster_row *row = &roster->rows[i];

		if (is_present(choosing, row) && is_member(choosing, row, is_shown)) {
			offer(&by_loss, i, row->lost);
			offer(&by_worst, i, row->worst);
		}
	}
	if (seeks_victim && !roster->has_filtered)
		choose_victim(choosing, is_shown);
	list(choosing, choosing->target);
	for (size_t i = 0; i < by_worst.count; i++)
		list(choosing, by_worst.threads[i]);
	for (size_t i = 0; i < by_loss.count; i++)
		list(choosing, by_loss.threads[i]);
	for (const struct tg_roster_row *row = roster->rows + 1;
	     row < roster->rows + roster->row_count; row++)
		if (!row->is_listed && is_present(choosing, row) &&
		    is_member(choosing, row, is_shown))
			note_unlisted(choosing->analysis, row);
}

static int by_loss(const void *left, const void *right)
{
	const struct tg_result *a = *(const struct tg_result *const *)left;
	const struct tg_result *b = *(const struct tg_result *const *)right;

	if (a->is_launcher != b->is_launcher)
		return a->is_launcher - b->is_launcher;
	return TG_COMPARE(tg_result_sure_loss(b), tg_result_sure_loss(a)) ?: TG_COMPARE(a, b);
}

void tg_order_program(struct tg_analysis *analysis)
{
	tg_sort(analysis->threads, analysis->thread_count, sizeof(*analysis->threads), by_loss);
}
