/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Statistics for run times, which are skewed and often come in separate modes. */
#pragma once

#include "model/spread.h"

/* Sorts the values. There must be at least one. */
struct tg_spread tg_spread_of(double *values, size_t count);

/*
 * Splits sorted values into groups that lie far apart for their own widths, lowest first.
 * Returns how many there are: 1 if nothing stands apart.
 */
size_t tg_find_modes(const double *sorted, size_t count, struct tg_spread modes[TG_MAX_MODES]);

/* Pearson's r; NAN if there are fewer than three pairs or one side is constant. */
double tg_correlation(const double *x, const double *y, size_t count);

/* Whether unrelated values would give such an r less than once in a hundred tries. */
bool tg_correlation_is_clear(double r, size_t count);

/*
 * Two-sided permutation tests of count values against as many others, which assume nothing
 * of their distribution. Each returns a p-value, the same one for the same values.
 */
double tg_test_spread(const double *a, const double *b, size_t count);
double tg_test_shift(const double *a, const double *b, size_t count);

/* An estimate with its 95 % confidence interval, whose ends are NAN if the values are too few. */
struct tg_estimate {
	double value, low, high;
};

/* The median, between the order statistics of the sign test. Sorts the values. */
struct tg_estimate tg_estimate_median(double *values, size_t count);

/* Hodges and Lehmann's shift from a to b: the median of all differences. Sorts both. */
struct tg_estimate tg_estimate_shift(double *a, size_t a_count, double *b, size_t b_count);
