/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a set of measurements is distributed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TG_MAX_MODES 4

struct tg_spread {
	size_t count;
	double min, median, mean, max;
	double deviation; /* the sample standard deviation; 0 for one value */
};
