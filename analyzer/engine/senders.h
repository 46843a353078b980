/* Joins what runs on a CPU to whoever queued it, on any CPU. */
#pragma once

#include "analyzer/engine/cpu.h"

/* What is queued and has not yet run. */
struct tg_senders {
	struct tg_queued *queued;
	bool has_calls; /* the trace shows who queues each cross-CPU call */
};

void tg_senders_clear(struct tg_senders *senders);

/* Takes any event, after its CPU has. */
void tg_senders_feed(struct tg_cpu *cpu, const struct tg_event *event, int64_t time);

/* Gives the episode the sender of the activity that is beginning. A stint's object is its pid. */
void tg_senders_claim(struct tg_cpu *cpu, const struct tg_begin *begin, struct tg_episode *episode);

/* Gives a sender its last name and what its stack shows, once the tasks are known. */
void tg_sender_complete(struct tg_sender *sender, struct tg_roles *roles,
			const struct tg_tasks *tasks);
