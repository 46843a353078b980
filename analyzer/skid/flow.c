// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/skid/flow.h"

enum { MAX_TAIL_CALLS = 8 };

/* What is kept by place, since the routine there may never be decoded. */
struct address {
	uint64_t place;
	struct tg_nodes sources; /* the direct jumps and calls to it */
	struct tg_node stray; /* its node, if no instruction starts there */
	UT_hash_handle hh;
};

struct tg_flow {
	const struct tg_code *code;
	struct tg_body *bodies;
	struct address *addresses;
	struct tg_step *steps;
	size_t step_count;
	uint64_t search;
};

static void add_node(struct tg_nodes *nodes, struct tg_node *node)
{
	*tg_append(nodes->items, nodes->count) = node;
}

static struct address *find_address(const struct tg_flow *flow, uint64_t place)
{
	struct address *address;

	HASH_FIND(hh, flow->addresses, &place, sizeof(place), address);
	return address;
}

static struct address *get_address(struct tg_flow *flow, uint64_t place)
{
	struct address *address = find_address(flow, place);

	if (!address) {
		address = tg_alloc(1, sizeof(*address));
		address->place = place;
		HASH_ADD(hh, flow->addresses, place, sizeof(place), address);
	}
	return address;
}

static int compare_place(const void *key, const void *element)
{
	uint64_t place = *(const uint64_t *)key;
	const struct tg_instruction *instruction = element;

	return place < instruction->place ? -1 : place - instruction->place >= instruction->length;
}

/* The node whose instruction covers the place, or NULL. */
static struct tg_node *node_around(const struct tg_body *body, uint64_t place)
{
	const struct tg_routine *routine = body->routine;
	const struct tg_instruction *found =
		routine->instruction_count ?
			bsearch(&place, routine->instructions, routine->instruction_count,
				sizeof(*found), compare_place) :
			NULL;

	return found ? &body->nodes[found - routine->instructions] : NULL;
}

static void index_node(struct tg_flow *flow, struct tg_node *node)
{
	const struct tg_instruction *instruction = node->instruction;
	struct tg_body *body = node->body;

	if (instruction->flow == TG_FLOW_RETURN)
		add_node(&body->returns, node);
	else if (instruction->traits & TG_MOVES_STACK)
		body->frameless = false;

	if (instruction->target) {
		add_node(&get_address(flow, instruction->target)->sources, node);
		if (instruction->flow != TG_FLOW_CALL && !node_around(body, instruction->target))
			add_node(&body->jumps_out, node);
	} else if (instruction->flow == TG_FLOW_JUMP) {
		add_node(&body->indirect_jumps, node);
	}
}

static struct tg_body *body_at(struct tg_flow *flow, uint64_t place)
{
	const struct tg_routine *routine = flow->code->routine_at(flow->code->context, place);
	struct tg_body *body;

	HASH_FIND_PTR(flow->bodies, &routine, body);
	if (body)
		return body;
	body = tg_alloc(1, sizeof(*body));
	body->routine = routine;
	body->nodes = tg_alloc(routine->instruction_count, sizeof(*body->nodes));
	body->frameless = true;
	HASH_ADD_PTR(flow->bodies, routine, body);

	for (size_t i = 0; i < routine->instruction_count; i++) {
		body->nodes[i] = (struct tg_node){ routine->instructions[i].place, body,
						   &routine->instructions[i] };
		index_node(flow, &body->nodes[i]);
	}
	return body;
}

struct tg_node *tg_flow_node(struct tg_flow *flow, uint64_t place)
{
	struct tg_body *body = body_at(flow, place);
	struct tg_node *node = node_around(body, place);

	if (node && node->place == place)
		return node;
	node = &get_address(flow, place)->stray;
	node->place = place;
	node->body = body;
	return node;
}

struct tg_node *tg_node_before(struct tg_node *node)
{
	return node->instruction && node > node->body->nodes ? node - 1 : NULL;
}

struct tg_node *tg_node_after(struct tg_node *node)
{
	const struct tg_body *body = node->body;

	return node->instruction && node + 1 < body->nodes + body->routine->instruction_count ?
		       node + 1 :
		       NULL;
}

static struct tg_nodes sources_of(const struct tg_flow *flow, const struct tg_node *node)
{
	const struct address *address = find_address(flow, node->place);

	return address ? address->sources : (struct tg_nodes){};
}

bool tg_flow_is_target(const struct tg_flow *flow, const struct tg_node *node)
{
	return sources_of(flow, node).count;
}

/* The call that pushed the word on top of the stack, if one can have. */
static struct tg_node *find_call(struct tg_flow *flow, struct tg_clues clues)
{
	if (!tg_place_address(clues.stack_top))
		return NULL;

	struct tg_node *call = node_around(body_at(flow, clues.stack_top - 1), clues.stack_top - 1);

	return call && call->instruction->flow == TG_FLOW_CALL &&
			       call->place + call->instruction->length == clues.stack_top ?
		       call :
		       NULL;
}

/* If a call to entry only passes through an indirect jump, as in the PLT: that jump. */
static struct tg_node *stub_jump(struct tg_node *entry)
{
	if (entry->instruction && entry->instruction->traits & TG_IS_LANDING)
		entry = tg_node_after(entry);
	return entry && entry->instruction && entry->instruction->flow == TG_FLOW_JUMP &&
			       !entry->instruction->target ?
		       entry :
		       NULL;
}

/* Where the return address is on top of the stack, a sample shows who calls its function. */
static void learn_caller(struct tg_flow *flow, struct tg_node *node, struct tg_clues clues)
{
	if (!node->instruction || (tg_node_before(node) && !node->body->frameless &&
				   node->instruction->flow != TG_FLOW_RETURN))
		return;

	struct tg_node *call = find_call(flow, clues);

	if (!call)
		return;
	for (size_t i = 0; i < call->callee_count; i++)
		if (call->callees[i] == node->body)
			return;
	*tg_append(call->callees, call->callee_count) = node->body;
}

static void measure_heat(const struct tg_flow *flow, struct tg_body *body)
{
	int64_t heat = 0;

	for (size_t i = 0; i < body->routine->instruction_count; i++) {
		struct tg_node *node = &body->nodes[i];

		node->heat = node->samples + (tg_flow_is_target(flow, node) ? 0 : heat);
		heat = node->instruction->flow == TG_FLOW_NEXT ? node->heat : 0;
	}
}

struct tg_flow *tg_flow_create(const struct tg_code *code, const struct tg_profile *profile)
{
	struct tg_flow *flow = tg_alloc(1, sizeof(*flow));

	flow->code = code;
	for (size_t i = 0; i < profile->hit_count; i++) {
		const struct tg_hit *hit = &profile->hits[i];
		struct tg_node *node = tg_flow_node(flow, hit->place);

		/* The compiler moves cold parts out of a function, and they jump back in. */
		for (size_t j = 0; !node->samples && j < node->body->jumps_out.count; j++)
			body_at(flow, node->body->jumps_out.items[j]->instruction->target);
		node->samples += hit->count;
		learn_caller(flow, node, hit->clues);
	}
	for (struct tg_body *body = flow->bodies; body; body = body->hh.next)
		measure_heat(flow, body);
	return flow;
}

static void release_body(struct tg_body *body)
{
	for (size_t i = 0; i < body->routine->instruction_count; i++)
		free(body->nodes[i].callees);
	free(body->nodes);
	free(body->returns.items);
	free(body->indirect_jumps.items);
	free(body->jumps_out.items);
	free(body);
}

static void release_address(struct address *address)
{
	free(address->sources.items);
	free(address);
}

void tg_flow_destroy(struct tg_flow *flow)
{
	TG_HASH_RELEASE(flow->bodies, release_body);
	TG_HASH_RELEASE(flow->addresses, release_address);
	free(flow->steps);
	free(flow);
}

static void add_step(struct tg_flow *flow, struct tg_node *from, enum tg_step_type type)
{
	*tg_append(flow->steps, flow->step_count) =
		(struct tg_step){ from, type, from ? from->heat : 0 };
}

/* A jump changes no flag, so those of the sample still show which way it went. */
static bool can_go(const struct tg_instruction *branch, struct tg_clues clues, bool taken)
{
	if (branch->flow != TG_FLOW_BRANCH || branch->condition == TG_NO_CONDITION || !clues.known)
		return true;

	bool carry = clues.flags & TG_CF, zero = clues.flags & TG_ZF, sign = clues.flags & TG_SF;
	bool overflow = clues.flags & TG_OF, parity = clues.flags & TG_PF, less = sign != overflow;
	const bool holds[] = { overflow, carry,	 zero, carry || zero,
			       sign,	 parity, less, less || zero };

	/* An odd condition is the opposite of the one before it. */
	return (holds[branch->condition / 2] != branch->condition % 2) == taken;
}

/* Adds the ways back from a function. False if it may also leave through unknown code. */
static bool add_returns(struct tg_flow *flow, struct tg_body *body, int tail_calls)
{
	bool complete = tail_calls < MAX_TAIL_CALLS;

	if (body->last_search == flow->search)
		return true;
	body->last_search = flow->search;
	for (size_t i = 0; i < body->returns.count; i++)
		add_step(flow, body->returns.items[i], TG_STEP_RETURN);
	for (size_t i = 0; tail_calls < MAX_TAIL_CALLS && i < body->jumps_out.count; i++) {
		struct tg_node *next =
			tg_flow_node(flow, body->jumps_out.items[i]->instruction->target);

		if (!next->instruction || stub_jump(next) ||
		    !add_returns(flow, next->body, tail_calls + 1))
			complete = false;
	}
	return complete;
}

static void add_steps_from_callees(struct tg_flow *flow, const struct tg_node *call)
{
	uint64_t target = call->instruction->target;
	/* An indirect call may also reach functions that no sample caught. */
	bool complete = target && add_returns(flow, body_at(flow, target), 0);

	for (size_t i = 0; i < call->callee_count; i++)
		add_returns(flow, call->callees[i], 0);

	if (!flow->step_count) {
		add_step(flow, NULL, TG_STEP_RETURN);
		flow->steps[0].weight = call->heat;
	} else if (!complete) {
		add_step(flow, NULL, TG_STEP_RETURN);
	}
}

/* Nothing runs on from a jump, a return or a trap, nor from the padding behind one. */
static bool is_dead_end(const struct tg_flow *flow, struct tg_node *node)
{
	for (; node && node->instruction->traits & TG_IS_PADDING; node = tg_node_before(node))
		if (node->samples || tg_flow_is_target(flow, node))
			return false;
	return node && node->instruction->flow != TG_FLOW_NEXT &&
	       node->instruction->flow != TG_FLOW_BRANCH && node->instruction->flow != TG_FLOW_CALL;
}

static void add_steps_from_above(struct tg_flow *flow, struct tg_node *above, struct tg_clues clues)
{
	if (above->instruction->flow == TG_FLOW_CALL)
		add_steps_from_callees(flow, above);
	else if (!is_dead_end(flow, above) && can_go(above->instruction, clues, false))
		add_step(flow, above, TG_STEP_NEXT);
}

/* Adds the way in from the call on top of the stack, unless a tail call lies between them. */
static bool add_step_from_call(struct tg_flow *flow, struct tg_node *node, struct tg_node *call,
			       struct tg_clues clues)
{
	const struct tg_instruction *instruction = call->instruction;
	bool entry = !tg_node_before(node);
	bool could_aim_here = instruction->traits & TG_USES_MEMORY || clues.in_register;

	if (instruction->target ? instruction->target == node->place : entry && could_aim_here) {
		add_step(flow, call, TG_STEP_CALL);
		return true;
	}

	struct tg_node *jump = entry && instruction->target ?
				       stub_jump(tg_flow_node(flow, instruction->target)) :
				       NULL;

	if (jump)
		add_step(flow, jump, TG_STEP_JUMP);
	return jump;
}

static void add_direct_steps(struct tg_flow *flow, struct tg_node *node, struct tg_node *call,
			     struct tg_clues clues)
{
	bool called = call && add_step_from_call(flow, node, call, clues);
	struct tg_nodes sources = sources_of(flow, node);

	for (size_t i = 0; i < sources.count; i++) {
		struct tg_node *from = sources.items[i];

		if (from->instruction->flow == TG_FLOW_CALL) {
			if (!call)
				add_step(flow, from, TG_STEP_CALL);
		} else if ((!called || from->body == node->body) &&
			   can_go(from->instruction, clues, true)) {
			add_step(flow, from, TG_STEP_JUMP);
		}
	}
}

/* A jump through memory leaves no clue, so it is suspected only where nothing else leads. */
static void add_indirect_steps(struct tg_flow *flow, const struct tg_body *body,
			       struct tg_clues clues)
{
	bool unreached = !flow->step_count;

	for (size_t i = 0; i < body->indirect_jumps.count; i++) {
		struct tg_node *jump = body->indirect_jumps.items[i];
		bool checkable = clues.known && !(jump->instruction->traits & TG_USES_MEMORY);

		if (checkable ? clues.in_register : unreached)
			add_step(flow, jump, TG_STEP_JUMP);
	}
}

size_t tg_flow_steps_to(struct tg_flow *flow, struct tg_node *node, struct tg_clues clues,
			const struct tg_step **ret)
{
	struct tg_node *above = tg_node_before(node);
	struct tg_node *call = node->instruction ? find_call(flow, clues) : NULL;

	flow->step_count = 0;
	flow->search++;
	if (above)
		add_steps_from_above(flow, above, clues);
	if (node->instruction)
		add_direct_steps(flow, node, call, clues);

	if (above)
		add_indirect_steps(flow, node->body, clues);
	else if (call && call->instruction->target && !flow->step_count)
		add_indirect_steps(flow, body_at(flow, call->instruction->target), clues);

	/* Without a return address, anyone may have called a function. */
	if (!flow->step_count || (!above && !call))
		add_step(flow, NULL, TG_STEP_CALL);
	*ret = flow->steps;
	return flow->step_count;
}
