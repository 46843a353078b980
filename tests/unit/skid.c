// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/skid/skid.h"

#include "analyzer/skid/fusion.h"
#include "tests/unit/unit.h"

/* Routine n of a made-up program starts at 100 * n, and each instruction is one byte long. */
enum { SPACING = 100, MAX_ROUTINES = 8, MAX_HITS = 64, JE = 4, JNE = 5, JS = 8, JL = 12 };

#define PLAIN     \
	{         \
		0 \
	}
#define NOP                             \
	{                               \
		.traits = TG_IS_PADDING \
	}
#define PUSH                             \
	{                                \
		.traits = TG_MOVES_STACK \
	}
#define CMP                            \
	{                              \
		.operation = TG_OP_CMP \
	}
#define RET                            \
	{                              \
		.flow = TG_FLOW_RETURN \
	}
#define JMP(to)                                      \
	{                                            \
		.flow = TG_FLOW_JUMP, .target = (to) \
	}
#define JMP_MEMORY                                             \
	{                                                      \
		.flow = TG_FLOW_JUMP, .traits = TG_USES_MEMORY \
	}
#define CALL(to)                                                               \
	{                                                                      \
		.flow = TG_FLOW_CALL, .target = (to), .traits = TG_MOVES_STACK \
	}
#define JCC(code, to)                                                       \
	{                                                                   \
		.flow = TG_FLOW_BRANCH, .condition = (code), .target = (to) \
	}

static struct world {
	struct tg_routine routines[MAX_ROUTINES];
	struct tg_instruction instructions[MAX_ROUTINES][SPACING];
	struct tg_hit hits[MAX_HITS];
	struct tg_profile profile;
} world;

static const struct tg_processor zen4 = { "AuthenticAMD", 0x19, 0x11 };

static void begin(void)
{
	world = (struct world){ .profile = { TG_SAMPLE_CPU_CLOCK, .hits = world.hits } };
}

static void define(uint64_t place, const struct tg_instruction *instructions, size_t count)
{
	struct tg_instruction *copy = world.instructions[place / SPACING];

	for (size_t i = 0; i < count; i++) {
		copy[i] = instructions[i];
		copy[i].place = place + i;
		copy[i].length = 1;
	}
	world.routines[place / SPACING] = (struct tg_routine){ NULL, NULL, place, copy, count };
}

#define ROUTINE(place, ...)                                     \
	define(place, (struct tg_instruction[]){ __VA_ARGS__ }, \
	       ARRAY_SIZE(((struct tg_instruction[]){ __VA_ARGS__ })))
#define HIT(where, samples, ...)                 \
	(world.hits[world.profile.hit_count++] = \
		 (struct tg_hit){ where, { .known = true, __VA_ARGS__ }, samples })

static const struct tg_routine *routine_at(void *context, uint64_t place)
{
	return &world.routines[place / SPACING];
}

static struct tg_blame *judge(void)
{
	return tg_blame_create(&world.profile, &(struct tg_code){ routine_at });
}

static struct tg_hot_instruction at(const struct tg_blame *blame, uint64_t place)
{
	for (size_t i = 0; i < blame->instruction_count; i++)
		if (blame->instructions[i].place == place)
			return blame->instructions[i];
	return (struct tg_hot_instruction){};
}

#define assert_certain(place, samples)                              \
	do {                                                        \
		ck_assert_int_eq(at(blame, place).blamed, samples); \
		ck_assert_int_eq(at(blame, place).ambiguous, 0);    \
		ck_assert_int_eq(at(blame, place).unresolved, 0);   \
	} while (0)

START_TEST(flags_show_which_way_a_branch_went)
{
	begin();
	ROUTINE(100, PLAIN, JCC(JL, 104), JCC(JE, 104), JMP(105), PLAIN, RET);
	HIT(104, 10, .flags = TG_SF);
	HIT(104, 20, .flags = TG_ZF | TG_SF | TG_OF);
	HIT(103, 5);

	TG_AUTO(tg_blame) *blame = judge();

	assert_certain(101, 10);
	assert_certain(102, 25);
}

START_TEST(a_join_is_divided_by_heat_and_marked)
{
	begin();
	ROUTINE(100, PLAIN, PLAIN, JMP(105), PLAIN, PLAIN, RET);
	HIT(101, 30);
	HIT(104, 10);
	HIT(105, 100);

	TG_AUTO(tg_blame) *blame = judge();

	ck_assert_int_eq(at(blame, 102).ambiguous, 75);
	ck_assert_int_eq(at(blame, 104).ambiguous, 25);
	ck_assert_int_eq(blame->ambiguous, 100);
}

START_TEST(padding_after_a_jump_is_no_way_in)
{
	begin();
	ROUTINE(100, PLAIN, JMP(104), NOP, NOP, RET);
	HIT(104, 9);

	TG_AUTO(tg_blame) *blame = judge();

	assert_certain(101, 9);
}

START_TEST(an_entry_goes_to_the_call_on_the_stack)
{
	begin();
	ROUTINE(100, CALL(200), CALL(200), CALL(300), CALL(401), CALL(0), RET);
	ROUTINE(200, PLAIN, RET);
	ROUTINE(300, PLAIN, JMP(200));
	ROUTINE(400, JMP_MEMORY, JMP_MEMORY);
	HIT(200, 1, .stack_top = 101);
	HIT(200, 2, .stack_top = 102);
	HIT(200, 3, .stack_top = 103);
	HIT(200, 4, .stack_top = 104);
	HIT(200, 5, .stack_top = 105, .in_register = true);

	TG_AUTO(tg_blame) *blame = judge();

	assert_certain(100, 1);
	assert_certain(101, 2);
	assert_certain(301, 3);
	assert_certain(401, 4);
	assert_certain(104, 5);
}

START_TEST(a_return_is_followed_through_tail_calls_and_stubs)
{
	begin();
	ROUTINE(100, CALL(200), CALL(400), CALL(401), RET);
	ROUTINE(200, PLAIN, JMP(300));
	ROUTINE(300, PLAIN, RET);
	ROUTINE(400, JMP_MEMORY, JMP_MEMORY);
	ROUTINE(500, PUSH, PLAIN, RET);
	HIT(101, 50);
	HIT(502, 1, .stack_top = 102);
	HIT(102, 20);
	/* Under a frame, the top of the stack is no return address. */
	HIT(501, 1, .stack_top = 103);
	HIT(103, 7);

	TG_AUTO(tg_blame) *blame = judge();

	assert_certain(301, 50);
	assert_certain(502, 20);
	ck_assert_int_eq(at(blame, 301).landings[0].step, TG_STEP_RETURN);
	ck_assert_int_eq(at(blame, 103).unresolved, 7);
	ck_assert_uint_eq(blame->functions[2].routine->place, 100);
	ck_assert_ptr_eq(blame->functions[2].could_pass, &blame->functions[0]);
}

START_TEST(a_switch_is_found_by_its_register)
{
	begin();
	ROUTINE(100, PLAIN, JMP(0), PLAIN, PLAIN, RET);
	HIT(102, 4, .in_register = true);
	HIT(103, 6);

	TG_AUTO(tg_blame) *blame = judge();

	assert_certain(101, 4);
	assert_certain(102, 6);
}

START_TEST(a_fused_pair_is_one_row)
{
	begin();
	world.profile.processor = zen4;
	ROUTINE(100, PLAIN, CMP, JCC(JNE, 100), RET);
	HIT(102, 3);
	HIT(103, 40, .flags = TG_ZF);

	TG_AUTO(tg_blame) *blame = judge();

	assert_certain(101, 43);
	ck_assert(at(blame, 101).fused);
	ck_assert_int_eq(at(blame, 101).samples, 3);
	ck_assert_int_eq(at(blame, 101).halves[0].samples, 0);
	ck_assert_int_eq(at(blame, 101).halves[1].samples, 3);
	ck_assert_uint_eq(at(blame, 102).place, 0);
}

static void check_samples_that_stay(bool precise)
{
	begin();
	world.profile.event = precise ? TG_SAMPLE_PRECISE : TG_SAMPLE_CYCLES;
	ROUTINE(100, PLAIN, { .traits = TG_REPEATS }, PLAIN, RET);
	HIT(101, 8);
	HIT(103, 5);

	TG_AUTO(tg_blame) *blame = judge();

	assert_certain(101, 8);
	assert_certain(precise ? 103 : 102, 5);
}

START_TEST(precise_and_interrupted_samples_stay)
{
	check_samples_that_stay(false);
	check_samples_that_stay(true);
}

START_TEST(each_processor_fuses_by_its_own_rules)
{
	static const struct {
		struct tg_processor processor;
		struct tg_instruction first;
		uint8_t condition;
		bool fuses;
	} cases[] = {
		{ { "GenuineIntel", 6, 0x17 }, CMP, JE, false },
		{ { "GenuineIntel", 6, 0x1a }, CMP, JL, true },
		{ { "GenuineIntel", 6, 0x55 }, CMP, JS, false },
		{ { "GenuineIntel", 6, 0x55 }, { .operation = TG_OP_INC_DEC }, JNE, true },
		{ { "GenuineIntel", 6, 0x55 }, { .operation = TG_OP_OR_XOR }, JNE, false },
		{ { "GenuineIntel", 6, 0x9e },
		  { .operation = TG_OP_CMP, .traits = TG_USES_MEMORY },
		  JE,
		  true },
		{ { "GenuineIntel", 6, 0x8f },
		  { .operation = TG_OP_CMP, .traits = TG_USES_MEMORY },
		  JE,
		  false },
		{ { "GenuineIntel", 6, 0x8f }, { .operation = TG_OP_INC_DEC }, JNE, false },
		{ { "GenuineIntel", 6, 0x96 }, CMP, JE, false },
		{ { "AuthenticAMD", 0x17, 0x31 }, CMP, JS, true },
		{ { "AuthenticAMD", 0x17, 0x31 }, { .operation = TG_OP_ADD_SUB }, JE, false },
		{ { "AuthenticAMD", 0x19, 0x01 }, { .operation = TG_OP_OR_XOR }, JE, true },
		{ { "AuthenticAMD", 0x19, 0x01 }, CMP, TG_NO_CONDITION, false },
		{ { "AuthenticAMD", 0x19, 0x01 },
		  { .operation = TG_OP_CMP, .traits = TG_HAS_DISPLACEMENT | TG_HAS_IMMEDIATE },
		  JE,
		  false },
		{ { "CentaurHauls", 6, 0x55 }, CMP, JE, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_msg(tg_fuses(tg_fusion_find(&cases[i].processor), &cases[i].first,
				       &(struct tg_instruction)JCC(cases[i].condition, 1)) ==
				      cases[i].fuses,
			      "case %zu", i);
}

static uint16_t below(unsigned int *seed, int limit)
{
	return (uint16_t)(rand_r(seed) % limit);
}

/* Some places are past the end of their routine, and routine 0 is never decoded. */
static uint64_t random_place(unsigned int *seed)
{
	uint64_t routine = below(seed, MAX_ROUTINES);

	return routine * SPACING + below(seed, 14);
}

static void make_random_code(unsigned int *seed)
{
	for (uint64_t place = SPACING; place < MAX_ROUTINES * SPACING; place += SPACING) {
		struct tg_instruction code[12] = {};

		for (struct tg_instruction *one = code; one < code + ARRAY_SIZE(code); one++) {
			one->flow = below(seed, 2) ? (uint8_t)below(seed, TG_FLOW_STOP + 1) : 0;
			one->condition = (uint8_t)below(seed, TG_NO_CONDITION + 1);
			one->traits = (uint16_t)(1 << below(seed, 16) & 0x1ff);
			if (one->flow == TG_FLOW_NEXT)
				one->operation = (uint8_t)below(seed, TG_OPERATIONS);
			else if (one->flow < TG_FLOW_RETURN && below(seed, 4))
				one->target = random_place(seed);
		}
		define(place, code, ARRAY_SIZE(code));
	}
}

static void assert_conserved(const struct tg_blame *blame, int64_t total)
{
	int64_t sums[5] = {};

	for (size_t i = 0; i < blame->instruction_count; i++) {
		const struct tg_hot_instruction *hot = &blame->instructions[i];

		sums[0] += hot->samples;
		sums[1] += hot->blamed;
		if (hot->ambiguous + hot->unresolved > hot->blamed ||
		    (world.profile.event == TG_SAMPLE_PRECISE && hot->blamed != hot->samples))
			ck_abort_msg("the row of %d is wrong", (int)hot->place);
	}
	for (size_t i = 0; i < blame->function_count; i++) {
		sums[2] += blame->functions[i].samples;
		sums[3] += blame->functions[i].blamed;
		sums[4] += blame->functions[i].blamed_further;
	}
	for (size_t i = 0; i < ARRAY_SIZE(sums); i++)
		ck_assert_int_eq(sums[i], total);
}

START_TEST(samples_are_conserved)
{
	unsigned int seed = 1;

	for (int round = 0; round < 500; round++) {
		int64_t total = 0;

		begin();
		world.profile.processor = zen4;
		world.profile.event = (enum tg_sample_event)(round % TG_SAMPLE_EVENTS);
		make_random_code(&seed);
		while (world.profile.hit_count < MAX_HITS) {
			struct tg_hit *hit = &world.hits[world.profile.hit_count++];

			hit->place = random_place(&seed);
			hit->clues.stack_top = random_place(&seed);
			hit->clues.flags = below(&seed, 4096);
			hit->clues.in_register = below(&seed, 2);
			hit->clues.known = below(&seed, 4);
			hit->count = 1 + (rand_r(&seed) >> round % 31);
			total += hit->count;
		}

		TG_AUTO(tg_blame) *blame = judge();

		assert_conserved(blame, total);
	}
}

TG_SUITE(flags_show_which_way_a_branch_went, a_join_is_divided_by_heat_and_marked,
	 padding_after_a_jump_is_no_way_in, an_entry_goes_to_the_call_on_the_stack,
	 a_return_is_followed_through_tail_calls_and_stubs, a_switch_is_found_by_its_register,
	 a_fused_pair_is_one_row, precise_and_interrupted_samples_stay,
	 each_processor_fuses_by_its_own_rules, samples_are_conserved)
