// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/compare/statistics.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"

#define Z_95 1.96

enum {
	SHUFFLES = 9999,
	/* Fewer values than this are outliers: no mode, and no proof of a wider spread. */
	MIN_MODE = 3,
	STRAYS = 4,
};

static int compare_doubles(const void *a, const void *b)
{
	return TG_COMPARE(*(const double *)a, *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share)
{
	double position = share * (double)(count - 1);
	size_t below = (size_t)position;

	if (below + 1 >= count)
		return sorted[count - 1];
	return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

static double sum_of(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum;
}

/* The sum of the products of the distances from the means. */
static double comoment(const double *x, const double *y, size_t count)
{
	double mean_x = sum_of(x, count) / (double)count, mean_y = sum_of(y, count) / (double)count;
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (x[i] - mean_x) * (y[i] - mean_y);
	return sum;
}

static struct tg_spread describe(const double *sorted, size_t count)
{
	return (struct tg_spread){
		.count = count,
		.min = sorted[0],
		.median = quantile(sorted, count, 0.5),
		.mean = sum_of(sorted, count) / (double)count,
		.max = sorted[count - 1],
		.deviation =
			count > 1 ? sqrt(comoment(sorted, sorted, count) / (double)(count - 1)) : 0,
	};
}

struct tg_spread tg_spread_of(double *values, size_t count)
{
	tg_sort(values, count, sizeof(*values), compare_doubles);
	return describe(values, count);
}

/*
 * Whether the values before and from split are two modes. Each side is taken without its outer
 * fifths, so that stragglers between them do not hide the gap. Small groups bunch by chance,
 * and need a wider one.
 */
static bool stands_apart(const double *sorted, size_t count, size_t split)
{
	const double *upper = sorted + split;
	size_t upper_count = count - split, smaller = split < upper_count ? split : upper_count;
	double lower_top = quantile(sorted, split, 0.8);
	double upper_bottom = quantile(upper, upper_count, 0.2);
	double widths = lower_top - quantile(sorted, split, 0.2) +
			quantile(upper, upper_count, 0.8) - upper_bottom;
	double gap = upper_bottom - lower_top;

	return gap > 0.005 * fabs(lower_top) && gap > widths * (2 + 15 / (double)smaller);
}

static double gap_at(const double *sorted, size_t split)
{
	return sorted[split] - sorted[split - 1];
}

/* Group i runs from cuts[i] to cuts[i + 1]. */
struct groups {
	size_t cuts[TG_MAX_MODES + 1];
	size_t count;
};

static bool cut_widest_gap(const double *sorted, struct groups *groups)
{
	size_t *cuts = groups->cuts, best = 0, place = 0;

	for (size_t i = 0; i < groups->count; i++) {
		for (size_t at = cuts[i] + MIN_MODE; at + MIN_MODE <= cuts[i + 1]; at++) {
			if (!best || gap_at(sorted, at) > gap_at(sorted, best)) {
				best = at;
				place = i + 1;
			}
		}
	}
	if (!best)
		return false;
	memmove(&cuts[place + 1], &cuts[place], (++groups->count - place) * sizeof(*cuts));
	cuts[place] = best;
	return true;
}

static bool join_closest_neighbours(const double *sorted, struct groups *groups)
{
	size_t *cuts = groups->cuts, best = 0;

	for (size_t i = 1; i < groups->count; i++) {
		size_t start = cuts[i - 1];

		if (!stands_apart(sorted + start, cuts[i + 1] - start, cuts[i] - start) &&
		    (!best || gap_at(sorted, cuts[i]) < gap_at(sorted, cuts[best])))
			best = i;
	}
	if (best)
		memmove(&cuts[best], &cuts[best + 1], (groups->count-- - best) * sizeof(*cuts));
	return best;
}

/* All cuts come first: a side that still held two modes would look too wide to stand apart. */
size_t tg_find_modes(const double *sorted, size_t count, struct tg_spread modes[TG_MAX_MODES])
{
	struct groups groups = { .cuts = { 0, count }, .count = 1 };

	while (groups.count < TG_MAX_MODES && cut_widest_gap(sorted, &groups))
		continue;
	while (join_closest_neighbours(sorted, &groups))
		continue;
	for (size_t i = 0; i < groups.count; i++)
		modes[i] = describe(sorted + groups.cuts[i], groups.cuts[i + 1] - groups.cuts[i]);
	return groups.count;
}

double tg_correlation(const double *x, const double *y, size_t count)
{
	if (count < 3)
		return NAN;

	double scale = sqrt(comoment(x, x, count) * comoment(y, y, count));

	return scale > 0 ? fmax(-1, fmin(1, comoment(x, y, count) / scale)) : NAN;
}

/* Fisher's transformation, against the normal distribution's two-sided 1 % point. */
bool tg_correlation_is_clear(double r, size_t count)
{
	return count > 3 && atanh(fabs(r)) * sqrt((double)count - 3) > 2.576;
}

/* How often a random half of the 2 * count scores is as far from its share as the first half. */
static double permute(double *scores, size_t count)
{
	double half = sum_of(scores, 2 * count) / 2;
	/* The margin keeps rounding from breaking a tie. */
	double seen = fabs(sum_of(scores, count) - half) - 1e-9 * half;
	unsigned short seed[3] = { 1, 2, 3 };
	int as_far = 1;

	for (int round = 0; round < SHUFFLES; round++) {
		double sum = 0;

		for (size_t i = 0; i < count; i++) {
			size_t drawn = i + (size_t)nrand48(seed) % (2 * count - i);
			double score = scores[drawn];

			scores[drawn] = scores[i];
			scores[i] = score;
			sum += score;
		}
		as_far += fabs(sum - half) >= seen;
	}
	return as_far / (SHUFFLES + 1.0);
}

static double *pool(const double *a, const double *b, size_t count)
{
	double *values = tg_alloc(2 * count, sizeof(*values));

	memcpy(values, a, count * sizeof(*a));
	memcpy(values + count, b, count * sizeof(*b));
	return values;
}

/* Brown and Forsythe's scores, distances from the own median, with the few largest capped. */
double tg_test_spread(const double *a, const double *b, size_t count)
{
	TG_FREE double *scores = pool(a, b, count);

	for (double *side = scores; side < scores + 2 * count; side += count) {
		double median = tg_spread_of(side, count).median;

		for (size_t i = 0; i < count; i++)
			side[i] = fabs(side[i] - median);
	}

	TG_FREE double *sorted = pool(scores, scores + count, count);

	tg_sort(sorted, 2 * count, sizeof(*sorted), compare_doubles);
	for (size_t i = 0; count > STRAYS && i < 2 * count; i++)
		scores[i] = fmin(scores[i], sorted[2 * count - 1 - STRAYS]);
	return permute(scores, count);
}

static size_t count_below(const double *sorted, size_t count, double value)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (sorted[middle] < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Wilcoxon's scores: ranks, which ties share. */
double tg_test_shift(const double *a, const double *b, size_t count)
{
	TG_FREE double *scores = pool(a, b, count), *sorted = pool(a, b, count);

	tg_sort(sorted, 2 * count, sizeof(*sorted), compare_doubles);
	for (size_t i = 0; i < 2 * count; i++)
		scores[i] =
			(double)(count_below(sorted, 2 * count, scores[i]) +
				 count_below(sorted, 2 * count, nextafter(scores[i], INFINITY)));
	return permute(scores, count);
}

/* The rank, from 1, of an interval's lower end among count values; 0 if there is none. */
static double lower_rank(double count, double variance)
{
	return fmax(0, floor((count + 1) / 2 - Z_95 * sqrt(variance)));
}

struct tg_estimate tg_estimate_median(double *values, size_t count)
{
	double median = tg_spread_of(values, count).median;
	size_t rank = (size_t)lower_rank((double)count, (double)count / 4);

	return (struct tg_estimate){ median, rank ? values[rank - 1] : NAN,
				     rank ? values[count - rank] : NAN };
}

struct differences {
	const double *a, *b; /* sorted */
	size_t a_count, b_count;
};

static double count_differences_up_to(const struct differences *all, double limit)
{
	double count = 0;

	for (size_t i = 0, j = 0; i < all->a_count; i++) {
		while (j < all->b_count && all->b[j] - all->a[i] <= limit)
			j++;
		count += (double)j;
	}
	return count;
}

/* By bisection, as there may be billions of them. */
static double nth_difference(const struct differences *all, double rank)
{
	double low = all->b[0] - all->a[all->a_count - 1],
	       high = all->b[all->b_count - 1] - all->a[0];

	for (int step = 0; step < 64; step++) {
		double middle = (low + high) / 2;

		if (count_differences_up_to(all, middle) >= rank)
			high = middle;
		else
			low = middle;
	}
	return high;
}

struct tg_estimate tg_estimate_shift(double *a, size_t a_count, double *b, size_t b_count)
{
	const struct differences all = { a, b, a_count, b_count };
	double count = (double)a_count * (double)b_count;
	double rank = lower_rank(count, count * (double)(a_count + b_count + 1) / 12);

	tg_sort(a, a_count, sizeof(*a), compare_doubles);
	tg_sort(b, b_count, sizeof(*b), compare_doubles);
	return (struct tg_estimate){
		(nth_difference(&all, ceil(count / 2)) +
		 nth_difference(&all, floor(count / 2) + 1)) /
			2,
		rank > 0 ? nth_difference(&all, rank) : NAN,
		rank > 0 ? nth_difference(&all, count + 1 - rank) : NAN,
	};
}
