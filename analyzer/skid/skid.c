// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/skid/skid.h"

#include <math.h>

#include "analyzer/skid/flow.h"
#include "analyzer/skid/fusion.h"

/* From a node or a routine to its index in the result. */
struct slot {
	const void *key;
	size_t index;
	UT_hash_handle hh;
};

struct judge {
	struct tg_flow *flow;
	const struct tg_fusion *fusion;
	bool precise;
	struct tg_blame *blame;
	struct slot *slots;
	double phase;
};

/* Samples that landed at one node, and the part of them that goes back along one step. */
struct share {
	struct tg_node *landed;
	struct tg_step step;
	int64_t samples;
	bool ambiguous;
};

/* The index for key, which is next if it had none. */
static size_t slot_of(struct judge *judge, const void *key, size_t next)
{
	struct slot *slot;

	HASH_FIND_PTR(judge->slots, &key, slot);
	if (!slot) {
		slot = tg_alloc(1, sizeof(*slot));
		*slot = (struct slot){ key, next };
		HASH_ADD_PTR(judge->slots, key, slot);
	}
	return slot->index;
}

/* A jump that others jump to also runs alone, so it keeps a row of its own. */
static bool is_pair(const struct judge *judge, struct tg_node *first, struct tg_node *second)
{
	return first && second &&
	       tg_fuses(judge->fusion, first->instruction, second->instruction) &&
	       !tg_flow_is_target(judge->flow, second);
}

static struct tg_hot_instruction new_row(const struct judge *judge, struct tg_node *node)
{
	struct tg_node *next = tg_node_after(node);
	struct tg_hot_instruction row = { .place = node->place,
					  .routine = node->body->routine,
					  .decoded = node->instruction,
					  .fused = is_pair(judge, node, next) };

	if (row.fused) {
		row.halves[0].place = node->place;
		row.halves[1].place = next->place;
	}
	return row;
}

static struct tg_hot_instruction *row_of(struct judge *judge, struct tg_node *node)
{
	struct tg_blame *blame = judge->blame;

	if (is_pair(judge, tg_node_before(node), node))
		node = tg_node_before(node);

	size_t index = slot_of(judge, node, blame->instruction_count);

	if (index == blame->instruction_count)
		*tg_append(blame->instructions, blame->instruction_count) = new_row(judge, node);
	return &blame->instructions[index];
}

static struct tg_hot_function *function_of(struct judge *judge, const struct tg_routine *routine)
{
	struct tg_blame *blame = judge->blame;
	size_t index = slot_of(judge, routine, blame->function_count);

	if (index == blame->function_count)
		tg_append(blame->functions, blame->function_count)->routine = routine;
	return &blame->functions[index];
}

static struct tg_landing *landing_of(struct tg_hot_instruction *row, const struct share *share)
{
	for (size_t i = 0; i < row->landing_count; i++)
		if (row->landings[i].place == share->landed->place &&
		    row->landings[i].step == share->step.type)
			return &row->landings[i];

	struct tg_landing *landing = tg_append(row->landings, row->landing_count);

	*landing = (struct tg_landing){ share->landed->place, share->landed->body->routine,
					share->step.type };
	return landing;
}

static void blame_share(struct judge *judge, const struct share *share)
{
	struct tg_node *from = share->step.from;
	struct tg_hot_instruction *row = row_of(judge, from ? from : share->landed);

	row->blamed += share->samples;
	if (!from) {
		row->unresolved += share->samples;
		return;
	}

	struct tg_landing *landing = landing_of(row, share);

	landing->samples += share->samples;
	if (share->ambiguous) {
		landing->ambiguous += share->samples;
		row->ambiguous += share->samples;
	}
}

static void blame_further(struct judge *judge, const struct share *share)
{
	const struct tg_node *node = share->step.from ? share->step.from : share->landed;

	function_of(judge, node->body->routine)->blamed_further += share->samples;
}

/* Where no way in shows a sample, the known ones count alike. */
static double weight_of(const struct tg_step *step, bool any_hot)
{
	return any_hot ? (double)step->weight : step->from != NULL;
}

/* Divides whole samples among the ways to node, in proportion to how hot each is. */
static void step_back(struct judge *judge, struct tg_node *node, struct tg_clues clues,
		      int64_t samples, void (*take)(struct judge *, const struct share *))
{
	const struct tg_step *steps;
	size_t count = tg_flow_steps_to(judge->flow, node, clues, &steps);
	double total = 0, sum = 0;
	bool any_hot = false;
	int64_t given = 0;

	for (size_t i = 0; i < count; i++)
		any_hot |= steps[i].weight > 0;
	for (size_t i = 0; i < count; i++)
		total += weight_of(&steps[i], any_hot);
	/* Rounding at a point that moves by the golden ratio favours none, and is repeatable. */
	judge->phase = fmod(judge->phase + 0.6180339887498949, 1);

	for (size_t i = 0; given < samples; i++) {
		sum += weight_of(&steps[i], any_hot);

		int64_t due = sum < total ?
				      (int64_t)((double)samples * sum / total + judge->phase) :
				      samples;

		if (due > given)
			take(judge, &(struct share){ node, steps[i], due - given, count > 1 });
		given = due;
	}
}

static bool stays(const struct judge *judge, const struct tg_node *node)
{
	return judge->precise || (node->instruction && node->instruction->traits & TG_REPEATS);
}

static void blame_hit(struct judge *judge, const struct tg_hit *hit)
{
	struct tg_node *node = tg_flow_node(judge->flow, hit->place);
	struct tg_hot_instruction *row = row_of(judge, node);

	row->samples += hit->count;
	if (row->fused)
		row->halves[node->place != row->place].samples += hit->count;
	if (stays(judge, node))
		row->blamed += hit->count;
	else
		step_back(judge, node, hit->clues, hit->count, blame_share);
}

static void add_to_totals(struct judge *judge, const struct tg_hot_instruction *row)
{
	struct tg_node *node = tg_flow_node(judge->flow, row->place);
	struct tg_hot_function *function = function_of(judge, row->routine);

	judge->blame->total += row->samples;
	judge->blame->ambiguous += row->ambiguous;
	judge->blame->unresolved += row->unresolved;
	function->samples += row->samples;
	function->blamed += row->blamed;

	int64_t staying = stays(judge, node) ? row->blamed : row->unresolved;

	function->blamed_further += staying;
	step_back(judge, node, (struct tg_clues){}, row->blamed - staying, blame_further);
}

#define MOST_BLAMED_FIRST(a, b)                                              \
	((a)->blamed != (b)->blamed ? TG_COMPARE((b)->blamed, (a)->blamed) : \
				      TG_COMPARE((b)->samples, (a)->samples))

static int compare_instructions(const void *left, const void *right)
{
	const struct tg_hot_instruction *a = left, *b = right;
	int order = MOST_BLAMED_FIRST(a, b);

	return order ? order : TG_COMPARE(a->place, b->place);
}

static int compare_functions(const void *left, const void *right)
{
	const struct tg_hot_function *a = left, *b = right;
	int order = MOST_BLAMED_FIRST(a, b);

	return order ? order : TG_COMPARE(a->routine->place, b->routine->place);
}

static int compare_landings(const void *left, const void *right)
{
	const struct tg_landing *a = left, *b = right;

	return a->samples != b->samples ? TG_COMPARE(b->samples, a->samples) :
					  TG_COMPARE(a->place, b->place);
}

static void rank(struct tg_blame *blame)
{
	struct tg_hot_function *functions = blame->functions;

	for (size_t i = 0; i < blame->instruction_count; i++)
		tg_sort(blame->instructions[i].landings, blame->instructions[i].landing_count,
			sizeof(struct tg_landing), compare_landings);
	tg_sort(blame->instructions, blame->instruction_count, sizeof(*blame->instructions),
		compare_instructions);
	tg_sort(functions, blame->function_count, sizeof(*functions), compare_functions);

	for (size_t i = 0; i < blame->function_count; i++)
		for (size_t j = 0; j < i && !functions[i].could_pass; j++)
			if (functions[i].samples > functions[j].samples ||
			    functions[i].blamed_further > functions[j].blamed_further)
				functions[i].could_pass = &functions[j];
}

struct tg_blame *tg_blame_create(const struct tg_profile *profile, const struct tg_code *code)
{
	TG_AUTO(tg_flow) *flow = tg_flow_create(code, profile);
	struct tg_blame *blame = tg_alloc(1, sizeof(*blame));
	struct judge judge = {
		.flow = flow,
		.fusion = tg_fusion_find(&profile->processor),
		.precise = profile->event == TG_SAMPLE_PRECISE,
		.blame = blame,
	};

	blame->fusion = judge.fusion ? judge.fusion->name : NULL;
	for (size_t i = 0; i < profile->hit_count; i++)
		blame_hit(&judge, &profile->hits[i]);
	for (size_t i = 0; i < blame->instruction_count; i++)
		add_to_totals(&judge, &blame->instructions[i]);
	TG_HASH_RELEASE(judge.slots, free);
	rank(blame);
	return blame;
}

void tg_blame_destroy(struct tg_blame *blame)
{
	for (size_t i = 0; i < blame->instruction_count; i++)
		free(blame->instructions[i].landings);
	free(blame->instructions);
	free(blame->functions);
	free(blame);
}
