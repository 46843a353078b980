// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfstat/perf-stat.h"

#include <string.h>

#include "analyzer/compare/compare.h"
#include "reports/pages/compare.h"
#include "tests/fuzz/fuzz.h"

static const char other_run[] = " Performance counter stats for './a.out':\n\n"
				"  164.12 msec task-clock\n"
				"  492,360,000 cycles\n"
				"  984,720,000 instructions\n"
				"  1,200 branch-misses\n\n"
				"  0.164500000 seconds time elapsed\n";

static void compare(const struct tg_counters *a, const struct tg_counters *b)
{
	TG_AUTO(tg_comparison) *comparison = NULL;
	int64_t sum = 0;

	if (!tg_fuzz_succeeds(tg_compare((struct tg_side){ "a", .counters = a },
					 (struct tg_side){ "b", .counters = b }, &comparison)))
		return;
	TG_AUTO(tg_doc) *doc = tg_compare_build(comparison);

	for (int account = 0; account < TG_ACCOUNTS; account++)
		if (comparison->ledger[account] != TG_UNKNOWN)
			sum += comparison->ledger[account];
	require(sum == comparison->excess);
	tg_fuzz_render(doc);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TG_AUTO(tg_counters) *counters = NULL;
	TG_AUTO(tg_counters) *other = NULL;

	if (!tg_fuzz_succeeds(tg_perf_stat_parse((const char *)data, size, &counters)) || !counters)
		return 0;
	require(counters->count <= TG_MAX_COUNTERS);
	require(tg_fuzz_succeeds(tg_perf_stat_parse(other_run, strlen(other_run), &other)) &&
		other);
	compare(size & 1 ? counters : other, size & 1 ? other : counters);
	return 0;
}
