// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/x86.h"

#include "config.h"
#include "tests/unit/unit.h"

#if TG_HAVE_ZYDIS
#define CODE(bytes) (const uint8_t *)(bytes), sizeof(bytes) - 1

START_TEST(instructions_are_classified)
{
	static const struct {
		const uint8_t *bytes;
		size_t size;
		const char *text;
		struct tg_instruction wanted;
	} cases[] = {
		{ CODE("\x48\xf7\xf1"), "div %rcx" },
		{ CODE("\x75\xfe"),
		  "jnz 0x1000",
		  { .flow = TG_FLOW_BRANCH, .target = 0x1000, .condition = 5 } },
		{ CODE("\x0f\x8c\x00\x01\x00\x00"),
		  "jl 0x1106",
		  { .flow = TG_FLOW_BRANCH, .target = 0x1106, .condition = 12 } },
		{ CODE("\xe3\x00"),
		  "jrcxz 0x1002",
		  { .flow = TG_FLOW_BRANCH, .target = 0x1002, .condition = TG_NO_CONDITION } },
		{ CODE("\xe8\xfb\xfe\xff\xff"),
		  "call 0xf00",
		  { .flow = TG_FLOW_CALL, .target = 0xf00, .traits = TG_MOVES_STACK } },
		{ CODE("\x3e\xff\xe0"), "notrack jmp", { .flow = TG_FLOW_JUMP } },
		{ CODE("\xf3\xc3"), "ret", { .flow = TG_FLOW_RETURN, .traits = TG_MOVES_STACK } },
		{ CODE("\xf3\xa4"), "rep movsb", { .traits = TG_REPEATS } },
		{ CODE("\xf3\x90"), "pause" },
		{ CODE("\x66\x90"), "nop", { .traits = TG_IS_PADDING } },
		{ CODE("\xf3\x0f\x1e\xfa"), "endbr64", { .traits = TG_IS_LANDING } },
		{ CODE("\x80\x7f\x08\x07"),
		  "cmpb $0x7, 0x8(%rdi)",
		  { .operation = TG_OP_CMP,
		    .traits = TG_USES_MEMORY | TG_HAS_DISPLACEMENT | TG_HAS_IMMEDIATE } },
		{ CODE("\x01\x05\x10\x00\x00\x00"),
		  "add",
		  { .operation = TG_OP_ADD_SUB,
		    .traits = TG_USES_MEMORY | TG_WRITES_MEMORY | TG_HAS_DISPLACEMENT |
			      TG_RIP_RELATIVE } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct tg_instruction *wanted = &cases[i].wanted;
		struct tg_routine routine = { .place = 0x1000 };
		size_t length;
		TG_FREE char *text = tg_x86_format(cases[i].bytes, cases[i].size, 0x1000, &length);

		tg_x86_decode(&routine, cases[i].bytes, cases[i].size);

		TG_FREE struct tg_instruction *got = routine.instructions;

		ck_assert_msg(strstr(text, cases[i].text) == text, "case %zu: %s", i, text);
		ck_assert_msg(got->length == cases[i].size && got->flow == wanted->flow &&
				      got->target == wanted->target &&
				      got->traits == wanted->traits &&
				      got->operation == wanted->operation &&
				      got->condition == wanted->condition,
			      "%s", text);
	}
}

START_TEST(decoding_stops_at_a_cut_instruction)
{
	struct tg_routine routine = {};

	tg_x86_decode(&routine, CODE("\x90\xc3\xe8\x00"));
	ck_assert_uint_eq(routine.instruction_count, 2);
	free(routine.instructions);
}

TG_SUITE(instructions_are_classified, decoding_stops_at_a_cut_instruction)
#else
START_TEST(names_the_missing_library)
{
	assert_fails(tg_x86_check(), "without Zydis");
}

TG_SUITE(names_the_missing_library)
#endif
