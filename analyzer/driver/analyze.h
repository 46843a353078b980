/* Events in, results out. Nothing under analyzer/ does I/O. */
#pragma once

#include "model/result.h"

/*
 * Sees everything in the window of each result, where a result keeps only sums
 * and the longest. It costs one more reading of the source. Any call may be NULL.
 */
struct tg_observer {
	void *context;
	/* Comes first, with the finished analysis. */
	void (*begin)(void *context, const struct tg_analysis *analysis);
	/*
	 * What the target did, in order of time. A gap is one USER stretch even if an NMI lies in
	 * it. Time that no stretch covers is unknown.
	 */
	void (*stretch)(void *context, const struct tg_result *result, enum tg_state state,
			struct tg_span span);
	/* Each cause as it ends, so an inner one comes before the one around it. */
	void (*occurrence)(void *context, const struct tg_result *result,
			   const struct tg_occurrence *occurrence);
};

/* What to analyse. Start from TG_QUERY_DEFAULT. Times are in the input's unit. */
struct tg_query {
	int cpu;
	int32_t pid;
	const char *comm;
	/* One result for each CPU, instead of one in all. */
	bool all;
	int64_t from, to, runtime;
	const char *arch;
	/* How many of the longest gaps and interruptions to list. */
	size_t top;
	const struct tg_observer *observer;
	/* Called after each batch with how much of the current reading is done. */
	void (*progress)(double share);
};

#define TG_QUERY_DEFAULT                           \
	((struct tg_query){ .cpu = TG_NO_CPU,      \
			    .pid = TG_NO_PID,      \
			    .from = TG_UNKNOWN,    \
			    .to = TG_UNKNOWN,      \
			    .runtime = TG_UNKNOWN, \
			    .top = 10 })

/*
 * Reads the source from its start, more than once if it has to. Fails if the
 * source does, or if the query selects nothing. The analysis borrows from the source.
 */
struct tg_error *tg_analyze(struct tg_source *source, const struct tg_query *query,
			    struct tg_analysis **ret);
