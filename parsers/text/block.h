/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Compares 64 bytes at once, with whatever vectors the CPU has. */
#pragma once

#include "parsers/raw/digits.h"

#define TG_BLOCK 64

/* Bit n of the result is set if byte n is the same in both. */
typedef uint64_t tg_block_match(const char *a, const char *b);

static inline uint64_t tg_match_portably(const char *a, const char *b)
{
	uint64_t equal = 0;

#pragma GCC unroll 8
	for (int i = 0; i < TG_BLOCK; i += 8) {
		uint64_t difference = tg_load_word(a + i) ^ tg_load_word(b + i);
		uint64_t carried = (difference & TG_EACH_BYTE(0x7f)) + TG_EACH_BYTE(0x7f);
		uint64_t zero_bytes = ~(carried | difference) & TG_EACH_BYTE(0x80);

		/* This gathers the top bit of each byte in the highest byte. */
		equal |= zero_bytes * UINT64_C(0x0002040810204081) >> 56 << i;
	}
	return equal;
}

#ifdef __x86_64__
#include <immintrin.h>

#define TG_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define TG_AVX512 __attribute__((target("avx512bw,bmi,bmi2")))

static inline bool tg_has_avx2(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/* The CPUs without VBMI2 lower their clock for 64-byte vectors. */
static inline bool tg_has_avx512(void)
{
	return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2");
}

TG_AVX2 static inline uint64_t tg_match_avx2(const char *a, const char *b)
{
	const __m256i_u *left = (const __m256i_u *)a, *right = (const __m256i_u *)b;
	uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(left[0], right[0]));
	uint32_t high = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(left[1], right[1]));

	return (uint64_t)high << 32 | low;
}

TG_AVX512 static inline uint64_t tg_match_avx512(const char *a, const char *b)
{
	return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(a), _mm512_loadu_si512(b));
}
#endif
