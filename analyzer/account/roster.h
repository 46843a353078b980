/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A few figures on every thread and CPU, from which the driver chooses whom to report on. */
#pragma once

#include "analyzer/engine/engine.h"

#define TG_MAX_THREADS 2000000
#define TG_STARVED_THREADS 8

/* It is small, as there is one for each thread that ever lived. */
struct tg_roster_row {
	int32_t pid, tgid;
	uint32_t parent;
	uint8_t clone; /* enum tg_clone */
	bool is_user : 1;
	bool is_selected : 1; /* it ran or waited on a CPU that the query selects */
	bool has_execed : 1, has_exited : 1;
	bool is_launcher : 1; /* it waited for its children for most of its life */
	bool is_cyclic : 1; /* a timer woke it at real-time priority */
	bool is_filtered : 1; /* as in struct tg_thread */
	bool has_edges : 1; /* else user is all its time on a CPU */
	bool is_listed : 1;
	bool in_program : 1; /* by the evidence of a recording, its tgid or a fork */
	const struct tg_name *comm; /* its last */
	struct tg_span life;
	int64_t user;
	/* Roughly as in struct tg_result, and worst is no lower than there. */
	int64_t lost, worst;
};

struct tg_roster_cpu {
	struct tg_event_tally *tallies;
	struct tg_tally **cached; /* of those, by name id */
	struct tg_span *losses;
	size_t loss_count;
	int32_t timerlat_pid; /* or 0 */
	int64_t timerlat_max;
};

struct tg_roster {
	struct tg_sink sink;
	struct tg_engine *engine;
	const struct tg_input *input;
	struct tg_names *names;
	int cpu; /* or TG_NO_CPU for all */
	struct tg_span bounds;

	struct tg_roster_row *rows; /* by serial; the first is unused */
	size_t row_count;
	struct tg_task_summary *tasks; /* of the threads that have ended, without their names */
	size_t task_count;
	struct tg_roster_cpu *cpus; /* by slot */
	struct tg_roster_thread *live;
	int32_t *recorded; /* the pids that a recording gives as its program's, sorted */
	size_t recorded_count;

	/* The threads that waited longest for a CPU until they got it, each with that time. */
	struct tg_task_share starved[TG_STARVED_THREADS];
	bool has_filtered;

	/* Where a tool has marked that its limit was passed: by whom, or else on which CPU. */
	int32_t marking_pid;
	int marked_cpu;
};

/* Attaches itself to the engine, which must outlive it. */
struct tg_roster *tg_roster_create(struct tg_engine *engine, const struct tg_input *input,
				   struct tg_names *names, int cpu, struct tg_span bounds);
void tg_roster_destroy(struct tg_roster *roster);
TG_DEFINE_AUTO(tg_roster)

/* What a thread is called as a cause: its last comm, or its pid if the trace gives none. */
const struct tg_name *tg_roster_label(const struct tg_roster *roster, uint32_t thread);
/* These fill in what is known only at the end: last names, and what a stack shows. */
void tg_roster_complete_actor(const struct tg_roster *roster, struct tg_actor *actor);
void tg_roster_complete(const struct tg_roster *roster, struct tg_sender *sender);

bool tg_roster_has_loss(const struct tg_roster *roster, int cpu, struct tg_span window);
void tg_roster_common_events(const struct tg_roster *roster, int cpu, struct tg_tally *common);
