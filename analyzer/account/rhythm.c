// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/rhythm.h"

#include <stdbool.h>

#include "core/memory.h"

#define MIN_INTERVALS 2

static int by_value(const void *a, const void *b)
{
	return TG_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Few intervals can agree by chance, so they must agree closely. */
static void vote(struct tg_rhythm *rhythm, int64_t interval)
{
	if (llabs(interval - rhythm->candidate) <=
	    rhythm->candidate / (rhythm->intervals > 3 ? 10 : 100)) {
		rhythm->matches++;
		rhythm->matching_sum += interval;
	}
	rhythm->skips += interval - rhythm->candidate >= rhythm->candidate / 2;
}

static void nominate(struct tg_rhythm *rhythm)
{
	size_t count = (size_t)rhythm->intervals;

	tg_sort(rhythm->sample, count, sizeof(*rhythm->sample), by_value);
	rhythm->candidate = rhythm->sample[count / 2];
	for (size_t i = 0; i < count; i++)
		vote(rhythm, rhythm->sample[i]);
}

void tg_rhythm_add(struct tg_rhythm *rhythm, int64_t interval)
{
	rhythm->sum += interval;
	if (rhythm->intervals++ >= TG_SAMPLED_INTERVALS) {
		vote(rhythm, interval);
		return;
	}
	rhythm->sample[rhythm->intervals - 1] = interval;
	if (rhythm->intervals == TG_SAMPLED_INTERVALS)
		nominate(rhythm);
}

static bool has_votes(struct tg_rhythm *rhythm)
{
	if (!rhythm || rhythm->intervals < MIN_INTERVALS)
		return false;
	if (rhythm->intervals < TG_SAMPLED_INTERVALS)
		nominate(rhythm);
	return true;
}

/* One length must fit most of the intervals, and most of the time: bursts have no period. */
int64_t tg_rhythm_period(struct tg_rhythm *rhythm)
{
	if (!has_votes(rhythm) || 4 * rhythm->matches < 3 * rhythm->intervals ||
	    rhythm->matching_sum < rhythm->sum / 2)
		return 0;
	return rhythm->matching_sum / rhythm->matches;
}

int64_t tg_rhythm_loop_period(struct tg_rhythm *rhythm)
{
	if (!has_votes(rhythm) || rhythm->matches < MIN_INTERVALS ||
	    4 * (rhythm->matches + rhythm->skips) < 3 * rhythm->intervals ||
	    rhythm->matching_sum < rhythm->sum / 4)
		return 0;
	return rhythm->matching_sum / rhythm->matches;
}
