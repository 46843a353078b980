/* One reading of the source under one plan. */
#pragma once

#include "analyzer/driver/plan.h"
#include "analyzer/engine/senders.h"
#include "analyzer/kernel/syscalls.h"

/* A task counts once for each CPU that it ran on. */
#define TG_MAX_TASKS 2000000

struct tg_event_tally {
	UT_hash_handle hh;
	struct tg_tally tally;
};

struct tg_pass {
	const struct tg_query *query;
	const struct tg_input *input;
	const struct tg_plan *plan;
	struct tg_roles *roles;
	struct tg_span selected; /* the query's from and to */

	struct tg_cpu **cpus; /* by slot */
	int cpu_slots; /* in use */
	struct tg_tasks tasks;
	struct tg_senders senders;
	struct tg_syscalls syscalls;
	const struct tg_name *tick, *flush_tlb_func, *nmi_handle;

	bool is_complete;
	int64_t records, lost_records, clock_steps;
	bool uncounted_loss;
	const struct tg_cpu *newest_cpu; /* the last to show its first record */
	bool unmerged;
	int64_t exec_time; /* of the recorded command, or TG_UNKNOWN */
	uint64_t episodes;
};

/* The arguments must outlive the pass. */
struct tg_pass *tg_pass_create(const struct tg_input *input, const struct tg_query *query,
			       const struct tg_plan *plan, struct tg_roles *roles);
void tg_pass_destroy(struct tg_pass *pass);
TG_DEFINE_AUTO(tg_pass)

/* Reads from the start until the end, or until it has seen limit records. */
struct tg_error *tg_pass_run(struct tg_pass *pass, struct tg_source *source, int64_t limit);

/* The steps of tg_pass_run(), for a caller that looks at the state between two events. */
struct tg_error *tg_pass_start(struct tg_pass *pass, struct tg_source *source);
void tg_pass_feed(struct tg_pass *pass, const struct tg_event *event);
void tg_pass_finish(struct tg_pass *pass);

/* A task that is a target somewhere has come onto this CPU. */
void tg_pass_target_runs(struct tg_pass *pass, struct tg_cpu *cpu, int64_t time, bool by_switch);

/* Moves the results out of a complete reading. */
struct tg_analysis *tg_summarize(struct tg_pass *pass);

static inline struct tg_cpu *tg_pass_cpu(const struct tg_pass *pass, int cpu)
{
	return pass->cpus[cpu + 1];
}

#define tg_for_each_traced_cpu(cpu, pass)                    \
	for (int slot = 0; slot < (pass)->cpu_slots; slot++) \
		for (struct tg_cpu *cpu = (pass)->cpus[slot]; cpu; cpu = NULL)
