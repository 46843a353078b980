/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The control flow around a profile's samples, read backwards: what can have run just before? */
#pragma once

#include "core/hash.h"
#include "model/profile.h"

struct tg_body;

struct tg_node {
	uint64_t place;
	struct tg_body *body;
	/* NULL where no instruction is known to start. */
	const struct tg_instruction *instruction;
	int64_t samples;
	/* The samples of its basic block up to here, as a measure of how much it runs. */
	int64_t heat;
	/* Of a call: the functions that samples found running under it. */
	struct tg_body **callees;
	size_t callee_count;
};

struct tg_nodes {
	struct tg_node **items;
	size_t count;
};

/* The nodes of one routine. */
struct tg_body {
	const struct tg_routine *routine;
	struct tg_node *nodes;
	struct tg_nodes returns, indirect_jumps, jumps_out;
	/* It never moves the stack pointer, so the return address is always on top. */
	bool frameless;
	uint64_t last_search;
	UT_hash_handle hh;
};

struct tg_step {
	/* NULL stands for code that is not known. */
	struct tg_node *from;
	enum tg_step_type type;
	int64_t weight;
};

struct tg_flow;

/* Borrows the code. */
struct tg_flow *tg_flow_create(const struct tg_code *code, const struct tg_profile *profile);
void tg_flow_destroy(struct tg_flow *flow);
TG_DEFINE_AUTO(tg_flow)

/* The node lives as long as the flow. */
struct tg_node *tg_flow_node(struct tg_flow *flow, uint64_t place);

/* The neighbours in memory, within the routine; or NULL. */
struct tg_node *tg_node_before(struct tg_node *node);
struct tg_node *tg_node_after(struct tg_node *node);

/* Whether a direct jump or call is known to lead here. */
bool tg_flow_is_target(const struct tg_flow *flow, const struct tg_node *node);

/* Gives at least one step. They last until the next call. */
size_t tg_flow_steps_to(struct tg_flow *flow, struct tg_node *node, struct tg_clues clues,
			const struct tg_step **ret);
