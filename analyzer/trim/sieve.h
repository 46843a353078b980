/*
 * Picks the records that a result rests on: those of its window, enough on both sides to show
 * in which state the window begins and ends, and those of its senders, wherever they are.
 */
#pragma once

#include "analyzer/driver/analyze.h"

/* How much of the window to leave out. Each step also takes those before it. */
enum tg_thinning {
	TG_THIN_NOTHING,
	TG_THIN_MOST_FUNCTIONS, /* inner functions, but for those of the longest interruption */
	TG_THIN_FUNCTIONS,
	TG_THIN_EVENTS, /* events that change nothing in the analysis */
	TG_THIN_STACKS, /* the senders' kernel stacks */
	TG_THINNINGS,
};

/* Takes each record that is kept, and returns whether it wants more. */
struct tg_sink {
	bool (*take)(void *context, const struct tg_event *event);
	void *context;
};

struct tg_sieve;

/*
 * Reads the source several times. The query must give one result. Memory is bounded by
 * following no more than max_senders.
 */
struct tg_error *tg_sieve_create(struct tg_source *source, const struct tg_query *query,
				 size_t max_senders, struct tg_sieve **ret);
void tg_sieve_destroy(struct tg_sieve *sieve);
TG_DEFINE_AUTO(tg_sieve)

/*
 * Reads once more, and describes what the sink got. Tasks have their last names throughout.
 * The description borrows its strings from the sieve.
 */
struct tg_error *tg_sieve_run(struct tg_sieve *sieve, enum tg_thinning thinning,
			      struct tg_sink sink, struct tg_trim *description);

/* Whether the records reach back to the first of the target's CPU. */
bool tg_sieve_keeps_start(const struct tg_sieve *sieve);
