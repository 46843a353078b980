// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/skid/fusion.h"

#include <limits.h>
#include <string.h>

enum {
	UNSIGNED = 0x00cc, /* jb, jae, jbe, ja */
	EQUALITY = 0x0030, /* je, jne */
	SIGNED = 0xf000, /* jl, jge, jle, jg */
	ORDER = UNSIGNED | EQUALITY | SIGNED,
	ANY = 0xffff,
};

#define INTEL_OBSTACLES                                                              \
	{                                                                            \
		TG_WRITES_MEMORY, TG_RIP_RELATIVE, TG_USES_MEMORY | TG_HAS_IMMEDIATE \
	}
#define AMD_OBSTACLES                                                                     \
	{                                                                                 \
		TG_WRITES_MEMORY, TG_RIP_RELATIVE, TG_HAS_DISPLACEMENT | TG_HAS_IMMEDIATE \
	}

static const struct tg_fusion nehalem = {
	"Intel Nehalem",
	{ [TG_OP_TEST] = ANY, [TG_OP_CMP] = ORDER },
	INTEL_OBSTACLES,
};

static const struct tg_fusion sandy_bridge = {
	"Intel Sandy Bridge",
	{
		[TG_OP_TEST] = ANY,
		[TG_OP_AND] = ANY,
		[TG_OP_CMP] = ORDER,
		[TG_OP_ADD_SUB] = ORDER,
		[TG_OP_INC_DEC] = EQUALITY | SIGNED,
	},
	INTEL_OBSTACLES,
};

static const struct tg_fusion ice_lake = {
	"Intel Ice Lake",
	{ [TG_OP_TEST] = ANY, [TG_OP_AND] = ANY, [TG_OP_CMP] = ORDER, [TG_OP_ADD_SUB] = ORDER },
	{ TG_USES_MEMORY },
};

static const struct tg_fusion bulldozer = {
	"AMD Bulldozer",
	{ [TG_OP_TEST] = ANY, [TG_OP_CMP] = ANY },
	AMD_OBSTACLES,
};

static const struct tg_fusion zen3 = {
	"AMD Zen 3",
	{
		[TG_OP_TEST] = ANY,
		[TG_OP_AND] = ANY,
		[TG_OP_CMP] = ANY,
		[TG_OP_ADD_SUB] = ANY,
		[TG_OP_INC_DEC] = ANY,
		[TG_OP_OR_XOR] = ANY,
	},
	AMD_OBSTACLES,
};

#define INTEL "GenuineIntel"
#define AMD "AuthenticAMD"

/* The first row that matches wins. Core 2 has none: it does not fuse in 64-bit mode. */
static const struct lineage {
	const struct tg_fusion *rules;
	const char *vendor;
	unsigned int first_family, last_family, first_model;
	uint8_t models[24]; /* none means any */
} lineages[] = {
	{ &nehalem, INTEL, 6, 6, .models = { 0x1a, 0x1e, 0x1f, 0x25, 0x2c, 0x2e, 0x2f } },
	{ &sandy_bridge, INTEL, 6, 6,
	  .models = { 0x2a, 0x2d, 0x3a, 0x3c, 0x3d, 0x3e, 0x3f, 0x45, 0x46, 0x47,
		      0x4e, 0x4f, 0x55, 0x56, 0x5e, 0x66, 0x8e, 0x9e, 0xa5, 0xa6 } },
	/* Atom, Xeon Phi, and those with efficiency cores alone. */
	{ NULL, INTEL, 6, 6,
	  .models = { 0x6e, 0x75, 0x7a, 0x85, 0x86, 0x96, 0x9c, 0xaf, 0xb6, 0xbe, 0xdd } },
	{ &ice_lake, INTEL, 6, 6, .first_model = 0x6a },
	{ &ice_lake, INTEL, 0x12, UINT_MAX },
	{ &bulldozer, AMD, 0x15, 0x15 },
	{ &bulldozer, AMD, 0x17, 0x17 },
	{ &bulldozer, "HygonGenuine", 0x18, 0x18 },
	{ &zen3, AMD, 0x19, UINT_MAX },
};

static bool belongs(const struct tg_processor *processor, const struct lineage *row)
{
	if (strcmp(processor->vendor, row->vendor) != 0 || processor->family < row->first_family ||
	    processor->family > row->last_family || processor->model < row->first_model)
		return false;
	for (const uint8_t *model = row->models; *model; model++)
		if (*model == processor->model)
			return true;
	return !row->models[0];
}

const struct tg_fusion *tg_fusion_find(const struct tg_processor *processor)
{
	for (size_t i = 0; i < ARRAY_SIZE(lineages); i++)
		if (belongs(processor, &lineages[i]))
			return lineages[i].rules;
	return NULL;
}

bool tg_fuses(const struct tg_fusion *rules, const struct tg_instruction *first,
	      const struct tg_instruction *second)
{
	if (!rules || second->flow != TG_FLOW_BRANCH)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(rules->obstacles) && rules->obstacles[i]; i++)
		if ((first->traits & rules->obstacles[i]) == rules->obstacles[i])
			return false;
	return rules->conditions[first->operation] >> second->condition & 1;
}
