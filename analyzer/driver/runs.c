// SPDX-License-Identifier: GPL-2.0-or-later
/* Under hyperfine, make or a shell loop, each child like the target's is a run. */
#include "analyzer/driver/choice.h"

/* A launcher may start each run through a shell or two. */
#define MAX_GENERATIONS 8
/* Besides the slowest, so many around the median get a result. */
#define TYPICAL_RUNS 3

struct run {
	uint32_t child;
	uint32_t main; /* of it and its descendants, the one with the most user time */
	int64_t length;
};

/* Gives each child of the launcher that is like the target's, in order of birth. */
static struct run *find_runs(const struct tg_roster *roster, uint32_t launcher, uint32_t target,
			     size_t *count)
{
	const struct tg_roster_row *rows = roster->rows;
	TG_FREE uint32_t *run_of = tg_alloc(roster->row_count, sizeof(*run_of));
	struct run *runs = NULL;
	size_t all = 0;

	for (uint32_t i = launcher + 1; i < roster->row_count; i++) {
		const struct tg_roster_row *row = &rows[i];

		if (row->parent == launcher &&
		    (row->has_execed || row->clone == TG_CLONE_PROCESS)) {
			*tg_append(runs, all) = (struct run){ i, i, tg_span_length(row->life) };
			run_of[i] = (uint32_t)all;
		} else if (runs && (run_of[i] = run_of[row->parent]) &&
			   row->user > rows[runs[run_of[i] - 1].main].user) {
			runs[run_of[i] - 1].main = i;
		}
	}
	*count = 0;
	for (size_t i = 0; i < all; i++)
		if (rows[runs[i].main].comm == rows[target].comm &&
		    rows[runs[i].main].is_selected && rows[runs[i].child].has_exited &&
		    tg_span_has(roster->bounds, rows[runs[i].child].life.start))
			runs[(*count)++] = runs[i];
	return runs;
}

static int by_length(const void *left, const void *right)
{
	const struct run *a = *(const struct run *const *)left;
	const struct run *b = *(const struct run *const *)right;

	return TG_COMPARE(b->length, a->length) ?: TG_COMPARE(a, b);
}

static void describe(struct tg_choosing *choosing, const struct run *runs, size_t count)
{
	const struct tg_roster_row *rows = choosing->roster->rows;
	struct tg_analysis *analysis = choosing->analysis;
	TG_FREE const struct run **order = tg_alloc(count, sizeof(*order));

	analysis->runs = tg_alloc(count, sizeof(*analysis->runs));
	analysis->run_count = count;
	for (size_t i = 0; i < count; i++) {
		const struct tg_roster_row *child = &rows[runs[i].child];

		analysis->runs[i] =
			(struct tg_child_run){ child->pid, rows[runs[i].main].comm, child->life };
		order[i] = &runs[i];
	}
	tg_sort(order, count, sizeof(*order), by_length);
	for (size_t i = 0; i < count; i++)
		if (i < TG_MAX_EXPLAINED_RUNS - TYPICAL_RUNS ||
		    (i + 1 >= count / 2 && i + 1 < count / 2 + TYPICAL_RUNS))
			analysis->runs[order[i] - runs].result =
				tg_choose_thread(choosing, order[i]->main);
}

void tg_choose_runs(struct tg_choosing *choosing)
{
	const struct tg_roster *roster = choosing->roster;
	uint32_t ancestor = roster->rows[choosing->target].parent;

	if (roster->input->time_unit != TG_UNIT_NS || roster->input->trim)
		return;
	for (int i = 0; ancestor && i < MAX_GENERATIONS;
	     i++, ancestor = roster->rows[ancestor].parent) {
		if (!roster->rows[ancestor].is_launcher)
			continue;

		size_t count;
		TG_FREE struct run *runs = find_runs(roster, ancestor, choosing->target, &count);

		if (count > 1) {
			describe(choosing, runs, count);
			return;
		}
	}
}

static uint32_t thread_of(const struct tg_choosing *choosing, const struct tg_region *region)
{
	const struct tg_roster *roster = choosing->roster;

	if (region->pid <= 0)
		return choosing->target;
	for (uint32_t i = 1; i < roster->row_count; i++) {
		const struct tg_roster_row *row = &roster->rows[i];

		if (row->pid == region->pid && row->is_selected &&
		    (!row->has_exited || row->life.end >= region->start_ns))
			return i;
	}
	return 0;
}

void tg_choose_regions(struct tg_choosing *choosing, const struct tg_region *const regions[2])
{
	struct tg_analysis *analysis = choosing->analysis;

	for (int i = 0; i < 2; i++) {
		uint32_t thread = regions[i] ? thread_of(choosing, regions[i]) : 0;

		if (!thread)
			continue;
		analysis->extremes[i] = &analysis->results[analysis->stored_results];
		*tg_append(choosing->scopes, analysis->stored_results) =
			tg_region_scope(thread, regions[i]);
	}
}

static void contrast(struct tg_analysis *analysis, const struct tg_result *slow,
		     const struct tg_result *usual)
{
	if (slow && usual)
		tg_find_lead_against(&analysis->results[slow - analysis->results], usual);
}

void tg_contrast_runs(struct tg_analysis *analysis)
{
	const struct tg_child_run *usual = NULL, *runs = analysis->runs;

	contrast(analysis, analysis->extremes[1] ?: analysis->target, analysis->extremes[0]);
	for (size_t i = 0; i < analysis->run_count; i++)
		if (runs[i].result &&
		    (!usual || tg_span_length(runs[i].span) < tg_span_length(usual->span)))
			usual = &runs[i];
	for (size_t i = 0; i < analysis->run_count && usual; i++)
		contrast(analysis, runs[i].result, usual->result);
}
