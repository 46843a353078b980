/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sees everything in the window of a result, where that keeps only sums and the longest. */
#pragma once

#include "model/result.h"

/* A gap is one USER stretch even if an NMI lies in it. Time that no stretch covers is unknown. */
struct tg_stretch {
	enum tg_state state;
	struct tg_span span;
	/* Of a sleep, if the trace shows them. */
	const struct tg_name *name;
	struct tg_sender waker;
};

/* Any call may be NULL. */
struct tg_observer {
	void *context;
	/* Comes first, with the finished analysis. */
	void (*begin)(void *context, const struct tg_analysis *analysis);
	/* Which of its results and threads to see. If NULL, its results. */
	bool (*wants)(void *context, const struct tg_result *result);
	/* What each thread did, in order of time. */
	void (*stretch)(void *context, const struct tg_result *result,
			const struct tg_stretch *stretch);
	/* Each cause as it ends, so an inner one comes before the one around it. */
	void (*occurrence)(void *context, const struct tg_result *result,
			   const struct tg_occurrence *occurrence);
};
