// SPDX-License-Identifier: GPL-2.0-or-later
/* Every way to compare a block that this CPU can run, against the obvious one. */
#include <stdio.h>

#include "parsers/text/block.h"
#include "tests/unit/unit.h"

static void assert_exact(tg_block_match *match)
{
	static const char awkward[] = { 0, 1, '\n', 0x7f, (char)0x80, (char)0x81, (char)0xff };
	unsigned int seed = 1;
	char a[TG_BLOCK + 1], b[TG_BLOCK];

	for (int round = 0; round < 2000; round++) {
		uint64_t equal = 0;

		for (int i = 0; i < TG_BLOCK; i++) {
			a[i + 1] = awkward[(size_t)rand_r(&seed) % sizeof(awkward)];
			b[i] = awkward[(size_t)rand_r(&seed) % sizeof(awkward)];
			equal |= (uint64_t)(a[i + 1] == b[i]) << i;
		}
		ck_assert_uint_eq(match(a + 1, b), equal);
	}
}

START_TEST(blocks_match_byte_by_byte)
{
	assert_exact(tg_match_portably);
#ifdef __x86_64__
	if (tg_has_avx2())
		assert_exact(tg_match_avx2);
	else
		puts("skipped: this CPU has no AVX2");
	if (tg_has_avx512())
		assert_exact(tg_match_avx512);
	else
		puts("skipped: this CPU has no AVX-512");
#endif
}
END_TEST

TG_SUITE(blocks_match_byte_by_byte)
