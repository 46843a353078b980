/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What `skid` hands from layer to layer: samples, decoded code, and the blame
 * that follows from the two.
 *
 * A place is an address that means the same in every process: the index of a
 * file, and an address in that file. Address 0 stands for all of an unreadable one.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/name.h"

#define TG_ADDRESS_BITS 48
#define TG_MAX_FILES (1 << (64 - TG_ADDRESS_BITS))
#define TG_NOWHERE 0

static inline uint64_t tg_place(size_t file, uint64_t address)
{
	return (uint64_t)file << TG_ADDRESS_BITS | address;
}

static inline size_t tg_place_file(uint64_t place)
{
	return (size_t)(place >> TG_ADDRESS_BITS);
}

static inline uint64_t tg_place_address(uint64_t place)
{
	return place & ((UINT64_C(1) << TG_ADDRESS_BITS) - 1);
}

/* The bits of RFLAGS that conditional jumps test. */
enum { TG_CF = 1 << 0, TG_PF = 1 << 2, TG_ZF = 1 << 6, TG_SF = 1 << 7, TG_OF = 1 << 11 };

/* What the registers of a sample tell of the way there. All zero if nothing. */
struct tg_clues {
	/* Where the word on top of the stack points, if at code: perhaps a return address. */
	uint64_t stack_top;
	uint16_t flags;
	/* A register holds the sample's address, as after `jmp *%rax`. */
	bool in_register;
	bool known;
};

/* The samples that are alike. */
struct tg_hit {
	uint64_t place;
	struct tg_clues clues;
	int64_t count;
};

enum tg_sample_event {
	TG_SAMPLE_PRECISE,
	TG_SAMPLE_CYCLES,
	TG_SAMPLE_CPU_CLOCK,
	TG_SAMPLE_EVENTS,
};

/* As --event and JSON spell it. */
static inline const char *tg_sample_event_key(enum tg_sample_event event)
{
	return (const char *[]){ "precise", "cycles", "cpu-clock" }[event];
}

/* As CPUID gives it. */
struct tg_processor {
	char vendor[13];
	unsigned int family, model;
};

struct tg_profile {
	enum tg_sample_event event;
	int64_t period; /* in cycles, or for cpu-clock in nanoseconds */
	struct tg_processor processor;
	struct tg_hit *hits;
	size_t hit_count;
	int64_t lost_records, throttles;
	int64_t max_rate; /* kernel.perf_event_max_sample_rate at the end, or TG_UNKNOWN */
};

enum tg_flow_type {
	TG_FLOW_NEXT,
	TG_FLOW_BRANCH, /* to the target or the next instruction */
	TG_FLOW_JUMP,
	TG_FLOW_CALL,
	TG_FLOW_RETURN,
	TG_FLOW_STOP, /* a trap */
};

/* The operations that some processor fuses with a conditional jump. */
enum tg_operation {
	TG_OP_OTHER,
	TG_OP_TEST,
	TG_OP_CMP,
	TG_OP_AND,
	TG_OP_ADD_SUB,
	TG_OP_INC_DEC,
	TG_OP_OR_XOR,
	TG_OPERATIONS,
};

enum tg_trait {
	TG_USES_MEMORY = 1 << 0,
	TG_WRITES_MEMORY = 1 << 1,
	TG_HAS_IMMEDIATE = 1 << 2,
	TG_HAS_DISPLACEMENT = 1 << 3,
	TG_RIP_RELATIVE = 1 << 4,
	TG_MOVES_STACK = 1 << 5,
	TG_REPEATS = 1 << 6, /* a rep string instruction, which an interrupt can cut short */
	TG_IS_PADDING = 1 << 7,
	TG_IS_LANDING = 1 << 8, /* endbr64 */
};

/* For jrcxz and loop, which test no flags. Conditions below it are numbered as in the opcode. */
#define TG_NO_CONDITION 16

struct tg_instruction {
	uint64_t place;
	uint64_t target; /* of a branch, jump or call; TG_NOWHERE if that is indirect */
	uint16_t traits; /* enum tg_trait */
	uint8_t length;
	uint8_t flow; /* enum tg_flow_type */
	uint8_t operation; /* enum tg_operation */
	uint8_t condition; /* of a branch */
};

/* A function, or with no instructions all the code of a file that lies in no known function. */
struct tg_routine {
	char *name;
	const char *path;
	uint64_t place;
	struct tg_instruction *instructions; /* in order */
	size_t instruction_count;
};

struct tg_code {
	/* Never NULL, and the same pointer for every place in one routine. */
	const struct tg_routine *(*routine_at)(void *context, uint64_t place);
	void *context;
};

/* How one instruction leads to the next. */
enum tg_step_type {
	TG_STEP_NEXT,
	TG_STEP_JUMP,
	TG_STEP_CALL,
	TG_STEP_RETURN,
};

/* Samples that landed at place and were given to another instruction. */
struct tg_landing {
	uint64_t place;
	const struct tg_routine *routine;
	enum tg_step_type step;
	int64_t samples;
	/* Those of them for which something else may have run before place. */
	int64_t ambiguous;
};

/* One instruction of a fused pair, with the samples that landed on it. */
struct tg_half {
	uint64_t place;
	int64_t samples;
	const struct tg_name *text;
};

/* An instruction or a fused pair that has samples or blame. */
struct tg_hot_instruction {
	uint64_t place;
	const struct tg_routine *routine;
	bool decoded, fused;
	int64_t samples, blamed;
	/* Parts of blamed: a guess among several predecessors; left here for want of any. */
	int64_t ambiguous, unresolved;
	struct tg_landing *landings; /* most samples first */
	size_t landing_count;
	struct tg_half halves[2]; /* if fused */
	/* NULL and 0, as are the halves' texts, until someone with the file fills them in. */
	const struct tg_name *text, *file;
	int line;
};

struct tg_hot_function {
	const struct tg_routine *routine;
	int64_t samples, blamed;
	/* What blamed would be if samples had skidded by two instructions. */
	int64_t blamed_further;
	/* The highest ranked function that this one passes at a skid of 0 or 2, or NULL. */
	const struct tg_hot_function *could_pass;
};

/* Both lists have the most blamed first. In each, samples and blamed sum to the total. */
struct tg_blame {
	int64_t total, ambiguous, unresolved;
	const char *fusion; /* whose rules, or NULL if none apply */
	struct tg_hot_instruction *instructions;
	size_t instruction_count;
	struct tg_hot_function *functions;
	size_t function_count;
};
