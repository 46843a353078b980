// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/nesting.h"

#include <sys/param.h>

#include "core/hash.h"

/* The kernel's FTRACE_RETFUNC_DEPTH is 50. */
#define MAX_DEPTH 64

struct stand_in {
	UT_hash_handle hh;
	const struct tg_name *comm;
	int32_t pid;
};

struct cpu {
	/* From switches without pids, and the banners that function_graph has for a task column. */
	const struct tg_name *comm;
	int32_t pid;
	/* The task whose open functions these are; NULL for one that began before the trace. */
	int32_t caller_pid;
	const struct tg_name *callers[MAX_DEPTH];
	uint8_t depth;
	unsigned int era;
};

struct tg_nesting {
	/* By CPU + 1. */
	struct cpu *cpus[TG_MAX_CPUS + 1];
	/* Counts the interruptions of all CPUs at once. */
	unsigned int era;
	struct stand_in *stand_ins;
};

struct tg_nesting *tg_nesting_create(void)
{
	return tg_alloc(1, sizeof(struct tg_nesting));
}

void tg_nesting_destroy(struct tg_nesting *nesting)
{
	for (size_t i = 0; i < ARRAY_SIZE(nesting->cpus); i++)
		free(nesting->cpus[i]);
	TG_HASH_RELEASE(nesting->stand_ins, free);
	free(nesting);
}

static void forget_callers(struct cpu *cpu)
{
	memset(cpu->callers, 0, sizeof(cpu->callers));
	cpu->depth = 0;
}

static struct cpu *cpu_of(struct tg_nesting *nesting, int number)
{
	struct cpu **cpu = &nesting->cpus[number + 1];

	if (!*cpu) {
		*cpu = tg_alloc(1, sizeof(**cpu));
		(*cpu)->pid = TG_NO_PID;
	}
	if ((*cpu)->era != nesting->era)
		forget_callers(*cpu);
	(*cpu)->era = nesting->era;
	return *cpu;
}

void tg_nesting_interrupt(struct tg_nesting *nesting, int cpu)
{
	if (cpu == TG_NO_CPU)
		nesting->era++;
	else if (nesting->cpus[cpu + 1])
		forget_callers(nesting->cpus[cpu + 1]);
}

static int32_t stand_in_for(struct tg_nesting *nesting, const struct tg_name *comm)
{
	struct stand_in *task;

	if (!strcmp(comm->text, "<idle>") || !strcmp(comm->text, "swapper") ||
	    !strncmp(comm->text, "swapper/", strlen("swapper/")))
		return 0;
	HASH_FIND_PTR(nesting->stand_ins, &comm, task);
	if (!task) {
		task = tg_alloc(1, sizeof(*task));
		task->comm = comm;
		task->pid = TG_FIRST_STAND_IN + (int32_t)HASH_COUNT(nesting->stand_ins);
		HASH_ADD_PTR(nesting->stand_ins, comm, task);
	}
	return task->pid;
}

bool tg_nesting_has_stand_ins(const struct tg_nesting *nesting)
{
	return nesting->stand_ins;
}

/* Makes a switch of a sched_switch that has lost every pid, if the event is one. */
static bool number_switch(struct tg_nesting *nesting, struct tg_event *event)
{
	struct tg_switch *change = &event->sched_switch;

	if (event->type != TG_EVENT_OTHER || event->pid != TG_NO_PID || !event->name ||
	    strcmp(event->name->text, "sched_switch") != 0 || !change->prev_comm ||
	    !change->next_comm || change->prev_pid != TG_NO_PID || change->next_pid != TG_NO_PID)
		return false;
	event->type = TG_EVENT_SWITCH;
	event->comm = change->prev_comm;
	event->pid = change->prev_pid = stand_in_for(nesting, change->prev_comm);
	change->next_pid = stand_in_for(nesting, change->next_comm);
	return true;
}

void tg_nesting_look_ahead(struct tg_nesting *nesting, const struct tg_chunk *chunk)
{
	for (const struct tg_event *event = chunk->events; event < chunk->events + chunk->count;
	     event++) {
		if (event->type != TG_EVENT_BANNER && event->pid != TG_NO_PID)
			continue;

		struct tg_event copy = *event;
		bool switches = copy.type == TG_EVENT_BANNER || number_switch(nesting, &copy);
		struct cpu *cpu = switches ? cpu_of(nesting, copy.cpu) : NULL;

		if (cpu && cpu->pid == TG_NO_PID) {
			cpu->pid = copy.sched_switch.prev_pid;
			cpu->comm = copy.sched_switch.prev_comm;
		}
	}
}

static void follow_call(struct cpu *cpu, struct tg_event *event)
{
	bool returns = event->type == TG_EVENT_RETURN;
	bool opens = !returns && !event->call.duration;

	if (cpu->caller_pid != event->pid)
		forget_callers(cpu);
	cpu->caller_pid = event->pid;
	if (event->depth == TG_DEPTH_BY_BRACES)
		event->depth = (uint8_t)(cpu->depth + (!returns || !cpu->depth));
	if (event->depth >= MAX_DEPTH) {
		cpu->depth = (uint8_t)(MAX_DEPTH - returns);
		return;
	}
	if (returns)
		event->name = event->name ?: cpu->callers[event->depth];
	else
		event->call.caller = event->call.caller ?: cpu->callers[event->depth - 1];
	cpu->callers[event->depth] = opens ? event->name : NULL;
	cpu->depth = (uint8_t)(event->depth - !opens);
}

/* A hand may have shortened a name, or left a blanked pid on it. */
static bool is_same_task(const struct tg_name *a, const struct tg_name *b)
{
	return !a || !b || !strncmp(a->text, b->text, MIN(a->length, b->length));
}

void tg_nesting_follow(struct tg_nesting *nesting, struct tg_event *event)
{
	if (event->type != TG_EVENT_BANNER && event->pid != TG_NO_PID && !event->depth)
		return;

	struct cpu *cpu = cpu_of(nesting, event->cpu);

	if (event->type == TG_EVENT_BANNER || number_switch(nesting, event)) {
		cpu->pid = event->sched_switch.next_pid;
		cpu->comm = event->sched_switch.next_comm;
		return;
	}
	if (event->pid == TG_NO_PID && nesting->stand_ins &&
	    !is_same_task(event->comm, cpu->comm)) {
		event->pid = stand_in_for(nesting, event->comm);
	} else if (event->pid == TG_NO_PID && cpu->pid != TG_NO_PID) {
		event->pid = cpu->pid;
		event->comm = cpu->comm;
	}
	if (event->depth)
		follow_call(cpu, event);
}
