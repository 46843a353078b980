/*
 * Some things are known only at the end of a trace, yet decide how its start is
 * read: a CPU's edges, the target, the window. The plan holds them as the last
 * reading found them, and a reading counts once it bears its own plan out.
 */
#pragma once

#include "analyzer/driver/analyze.h"
#include "analyzer/engine/cpu.h"

/* Arrays by CPU start with TG_NO_CPU. */
#define TG_CPU_SLOTS (TG_MAX_CPUS + 1)

struct tg_target {
	int cpu;
	int32_t pid; /* TG_NO_PID for the whole CPU */
	/* An open end is 0 or TG_TIME_MAX, and comes to lie at the target's first or last record.
	 */
	struct tg_span bounds;
	bool fixed_start, fixed_end;
};

struct tg_plan {
	struct tg_seen seen[TG_CPU_SLOTS];
	const char *arch;
	struct tg_target *targets;
	size_t target_count;
};

void tg_plan_destroy(struct tg_plan *plan);
TG_DEFINE_AUTO(tg_plan)

/* Takes over what the reading found. Returns whether that calls for another. */
bool tg_plan_revise(struct tg_plan *plan, const struct tg_pass *pass);

/* Says why the query selects nothing in a whole reading. */
struct tg_error *tg_plan_explain_emptiness(const struct tg_pass *pass);

/* tg_analyze() that also hands over the plan that it settled on. */
struct tg_error *tg_analyze_with_plan(struct tg_source *source, const struct tg_query *query,
				      struct tg_analysis **ret, struct tg_plan **plan);
