// SPDX-License-Identifier: GPL-2.0-or-later
#include <math.h>

#include "analyzer/compare/statistics.h"
#include "tests/unit/unit.h"

enum { MOST = 200 };

static unsigned short seed[3] = { 7, 7, 7 };

static double normal(void)
{
	return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

/* Shapes that run times with a single mode take. */
static double draw(int shape)
{
	switch (shape) {
	case 0:
		return 100 + normal();
	case 1:
		return 100 - log(1 - erand48(seed));
	case 2:
		return 100 + exp(normal());
	default:
		return 100 + 3 * erand48(seed);
	}
}

#define SHAPES 4

static void fill(double *values, size_t count, int shape)
{
	for (size_t i = 0; i < count; i++)
		values[i] = draw(shape);
}

static size_t modes_of(double *values, size_t count, struct tg_spread *modes)
{
	tg_spread_of(values, count);
	return tg_find_modes(values, count, modes);
}

START_TEST(spread_of_known_values)
{
	double values[] = { 9, 2, 4, 4, 5, 4, 5, 7 }, one = 3;
	struct tg_spread spread = tg_spread_of(values, ARRAY_SIZE(values));

	ck_assert(spread.min == 2 && spread.median == 4.5 && spread.mean == 5 && spread.max == 9);
	ck_assert_double_eq_tol(spread.deviation, sqrt(32.0 / 7), 1e-12);
	spread = tg_spread_of(&one, 1);
	ck_assert(spread.median == 3 && spread.deviation == 0);
}
END_TEST

START_TEST(one_mode_is_rarely_split)
{
	static const size_t counts[] = { 6, 10, 30, MOST };
	struct tg_spread modes[TG_MAX_MODES];
	double values[MOST];

	for (int shape = 0; shape < SHAPES; shape++) {
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
			int split = 0;

			for (int trial = 0; trial < 500; trial++) {
				fill(values, counts[i], shape);
				split += modes_of(values, counts[i], modes) > 1;
			}
			ck_assert_msg(split <= 10, "shape %d, %zu values: %d of 500 split", shape,
				      counts[i], split);
		}
	}
}
END_TEST

START_TEST(planted_modes_are_found)
{
	struct tg_spread modes[TG_MAX_MODES];
	double values[30];

	for (int trial = 0; trial < 100; trial++) {
		for (size_t i = 0; i < 30; i++)
			values[i] = (i % 5 ? 163.8 : 178.4) + 0.2 * draw(1) - 20;
		ck_assert_uint_eq(modes_of(values, 30, modes), 2);
		ck_assert_uint_eq(modes[1].count, 6);

		for (size_t i = 0; i < 30; i++)
			values[i] = (double)(i % 3) * 50 + 0.2 * draw(0) + 80;
		ck_assert_uint_eq(modes_of(values, 30, modes), 3);
	}
}
END_TEST

START_TEST(correlation_of_known_values)
{
	double x[] = { 1, 2, 3, 4, 5 }, y[] = { 2, 1, 4, 3, 5 }, flat[] = { 1, 1, 1, 1, 1 };

	ck_assert_double_eq_tol(tg_correlation(x, y, 5), 0.8, 1e-12);
	ck_assert(isnan(tg_correlation(x, flat, 5)) && isnan(tg_correlation(x, y, 2)));
	ck_assert(!tg_correlation_is_clear(0.8, 5) && tg_correlation_is_clear(-0.8, 20));
	ck_assert(!tg_correlation_is_clear(NAN, 20));
}
END_TEST

START_TEST(false_alarms_are_rare)
{
	int spread_alarms = 0, shift_alarms = 0;
	double a[15], b[15];

	for (int trial = 0; trial < 200; trial++) {
		fill(a, 15, trial % SHAPES);
		fill(b, 15, trial % SHAPES);
		spread_alarms += tg_test_spread(a, b, 15) < 0.05;
		shift_alarms += tg_test_shift(a, b, 15) < 0.05;
	}
	/* 10 are expected, give or take 3. */
	ck_assert_int_le(spread_alarms, 18);
	ck_assert_int_le(shift_alarms, 18);
	ck_assert(tg_test_spread(a, a, 15) == 1 && tg_test_shift(a, a, 15) == 1);
}
END_TEST

START_TEST(a_second_mode_is_a_wider_spread_despite_strays)
{
	double a[30], b[30];

	for (int trial = 0; trial < 20; trial++) {
		fill(a, 30, trial % SHAPES);
		fill(b, 30, trial % SHAPES);
		a[0] = 10000;
		for (size_t i = 0; i < 30; i += 2)
			b[i] += 50;
		ck_assert_double_lt(tg_test_spread(a, b, 30), 0.005);
	}
}
END_TEST

START_TEST(a_shift_is_no_change_of_spread)
{
	double a[20], b[20];

	fill(a, 20, 1);
	for (size_t i = 0; i < 20; i++)
		b[i] = a[i] + 8;
	ck_assert_double_lt(tg_test_shift(a, b, 20), 0.001);
	ck_assert_double_gt(tg_test_spread(a, b, 20), 0.9);
}
END_TEST

START_TEST(intervals_of_known_values)
{
	double a[] = { 5, 1, 4, 2, 3 }, b[] = { 11, 15, 12, 14, 13, 16 };
	struct tg_estimate shift = tg_estimate_shift(a, 5, b, 5);

	/* The tables give the third and the 23rd of the 25 differences. */
	ck_assert_double_eq_tol(shift.value, 10, 1e-9);
	ck_assert_double_eq_tol(shift.low, 7, 1e-9);
	ck_assert_double_eq_tol(shift.high, 13, 1e-9);
	ck_assert(isnan(tg_estimate_shift(a, 3, b, 3).low));
	ck_assert(isnan(tg_estimate_median(b, 5).high));
	ck_assert_double_eq(tg_estimate_median(b, 6).high, 16);
}
END_TEST

START_TEST(intervals_hold_the_truth_in_19_of_20)
{
	int shifts = 0, medians = 0;

	for (int trial = 0; trial < 2000; trial++) {
		double a[30], b[30], differences[30];

		for (int i = 0; i < 30; i++) {
			a[i] = draw(trial % SHAPES);
			b[i] = draw(trial % SHAPES) + 2;
			differences[i] = b[i] - a[i];
		}

		struct tg_estimate shift = tg_estimate_shift(a, 30, b, 20);
		struct tg_estimate median = tg_estimate_median(differences, 30);

		shifts += shift.low <= 2 && shift.high >= 2;
		medians += median.low <= 2 && median.high >= 2;
	}
	ck_assert_msg(shifts > 1870 && shifts < 1950 && medians > 1870 && medians < 1950, "%d, %d",
		      shifts, medians);
}
END_TEST

TG_SUITE(intervals_of_known_values, intervals_hold_the_truth_in_19_of_20, spread_of_known_values,
	 one_mode_is_rarely_split, planted_modes_are_found, correlation_of_known_values,
	 false_alarms_are_rare, a_second_mode_is_a_wider_spread_despite_strays,
	 a_shift_is_no_change_of_spread)
