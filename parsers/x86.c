// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/x86.h"

#include "config.h"

#if TG_HAVE_ZYDIS
#include <Zydis/Zydis.h>

struct decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static const struct {
	ZydisMnemonic mnemonic;
	struct tg_instruction meaning;
} mnemonics[] = {
	{ ZYDIS_MNEMONIC_ADD, { .operation = TG_OP_ADD_SUB } },
	{ ZYDIS_MNEMONIC_AND, { .operation = TG_OP_AND } },
	{ ZYDIS_MNEMONIC_CALL, { .flow = TG_FLOW_CALL } },
	{ ZYDIS_MNEMONIC_CMP, { .operation = TG_OP_CMP } },
	{ ZYDIS_MNEMONIC_DEC, { .operation = TG_OP_INC_DEC } },
	{ ZYDIS_MNEMONIC_ENDBR64, { .traits = TG_IS_LANDING } },
	{ ZYDIS_MNEMONIC_HLT, { .flow = TG_FLOW_STOP } },
	{ ZYDIS_MNEMONIC_INC, { .operation = TG_OP_INC_DEC } },
	{ ZYDIS_MNEMONIC_INT3, { .flow = TG_FLOW_STOP } },
	{ ZYDIS_MNEMONIC_JMP, { .flow = TG_FLOW_JUMP } },
	{ ZYDIS_MNEMONIC_NOP, { .traits = TG_IS_PADDING } },
	{ ZYDIS_MNEMONIC_OR, { .operation = TG_OP_OR_XOR } },
	{ ZYDIS_MNEMONIC_RET, { .flow = TG_FLOW_RETURN } },
	{ ZYDIS_MNEMONIC_SUB, { .operation = TG_OP_ADD_SUB } },
	{ ZYDIS_MNEMONIC_TEST, { .operation = TG_OP_TEST } },
	{ ZYDIS_MNEMONIC_UD2, { .flow = TG_FLOW_STOP } },
	{ ZYDIS_MNEMONIC_XOR, { .operation = TG_OP_OR_XOR } },
};

struct tg_error *tg_x86_check(void)
{
	return NULL;
}

static bool decode(const uint8_t *bytes, size_t size, struct decoded *decoded)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded->instruction,
						   decoded->operands));
}

static uint16_t operand_traits(const ZydisDecodedOperand *operand)
{
	bool written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
		return written && operand->reg.value == ZYDIS_REGISTER_RSP ? TG_MOVES_STACK : 0;
	if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
		return 0;
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return operand->imm.is_relative ? 0 : TG_HAS_IMMEDIATE;
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
		return 0;
	return TG_USES_MEMORY | (written ? TG_WRITES_MEMORY : 0) |
	       (operand->mem.base == ZYDIS_REGISTER_RIP ? TG_RIP_RELATIVE : 0);
}

/* Jcc is 0x70 or, after 0x0f, 0x80, plus its condition. */
static uint8_t condition_of(const ZydisDecodedInstruction *branch)
{
	int first = branch->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70;

	return (branch->opcode & 0xf0) == first ? branch->opcode & 0xf : TG_NO_CONDITION;
}

static struct tg_instruction describe(const struct decoded *decoded, uint64_t place)
{
	const ZydisDecodedInstruction *from = &decoded->instruction;
	struct tg_instruction to = {};

	for (size_t i = 0; i < ARRAY_SIZE(mnemonics); i++)
		if (mnemonics[i].mnemonic == from->mnemonic)
			to = mnemonics[i].meaning;
	to.place = place;
	to.length = from->length;
	if (from->meta.category == ZYDIS_CATEGORY_COND_BR && from->raw.imm[0].is_relative) {
		to.flow = TG_FLOW_BRANCH;
		to.condition = condition_of(from);
	}
	if (to.flow != TG_FLOW_NEXT && from->raw.imm[0].is_relative)
		to.target =
			tg_place(tg_place_file(place),
				 tg_place_address(place + to.length + from->raw.imm[0].value.u));
	for (size_t i = 0; i < from->operand_count; i++)
		to.traits |= operand_traits(&decoded->operands[i]);
	if (from->raw.disp.size)
		to.traits |= TG_HAS_DISPLACEMENT;
	if (from->attributes &
	    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
		to.traits |= TG_REPEATS;
	return to;
}

void tg_x86_decode(struct tg_routine *routine, const uint8_t *bytes, size_t size)
{
	struct decoded decoded;

	for (size_t done = 0; decode(bytes + done, size - done, &decoded);
	     done += decoded.instruction.length)
		*tg_append(routine->instructions, routine->instruction_count) =
			describe(&decoded, routine->place + done);
}

char *tg_x86_format(const uint8_t *bytes, size_t size, uint64_t address, size_t *length)
{
	/* As close to objdump and perf annotate as Zydis goes. */
	static const struct {
		ZydisFormatterProperty property;
		ZyanUPointer value;
	} style[] = {
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE },
		{ ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};
	ZydisFormatter formatter;
	struct decoded decoded;
	char text[256];

	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < ARRAY_SIZE(style); i++)
		ZydisFormatterSetProperty(&formatter, style[i].property, style[i].value);
	if (!decode(bytes, size, &decoded) ||
	    ZYAN_FAILED(ZydisFormatterFormatInstruction(
		    &formatter, &decoded.instruction, decoded.operands,
		    decoded.instruction.operand_count_visible, text, sizeof(text), address, NULL)))
		return NULL;
	*length = decoded.instruction.length;
	return tg_strdup(text);
}
#else
struct tg_error *tg_x86_check(void)
{
	return tg_error(TG_ERR_UNSUPPORTED,
			"cannot decode instructions: tracegap was built without Zydis");
}

void tg_x86_decode(struct tg_routine *routine, const uint8_t *bytes, size_t size)
{
}

char *tg_x86_format(const uint8_t *bytes, size_t size, uint64_t address, size_t *length)
{
	return NULL;
}
#endif
