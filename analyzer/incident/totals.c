// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/incident/totals.h"

#define MAX_BRIEF_NAMES (TG_MAX_CAUSE_NAMES * 2 / 3)

static struct tg_cause_total *find(const struct tg_cpu_totals *cpu, enum tg_kind kind,
				   const struct tg_name *name)
{
	for (size_t i = 0; i < cpu->count; i++)
		if (cpu->causes[i].name == name && cpu->causes[i].kind == kind)
			return &cpu->causes[i];
	return NULL;
}

void tg_totals_add(struct tg_stall_totals *totals, int cpu, enum tg_kind kind,
		   const struct tg_name *name, int64_t time, bool is_stall)
{
	while (totals->cpu_count <= (size_t)cpu)
		(void)tg_append(totals->cpus, totals->cpu_count);

	struct tg_cpu_totals *list = &totals->cpus[cpu];
	struct tg_cause_total *cause = find(list, kind, name);

	if (!cause && list->named >= (is_stall ? TG_MAX_CAUSE_NAMES : MAX_BRIEF_NAMES)) {
		name = NULL;
		cause = find(list, kind, NULL);
	}
	if (!cause) {
		if (!list->causes)
			list->causes = tg_alloc(TG_MAX_CAUSE_NAMES + TG_KINDS, sizeof(*cause));
		cause = &list->causes[list->count++];
		*cause = (struct tg_cause_total){ kind, name };
		list->named += name != NULL;
	}
	cause->total += time;
	cause->has_grown = true;
}

static void sweep(struct tg_cpu_totals *cpu)
{
	bool has_room = cpu->named < MAX_BRIEF_NAMES;
	size_t kept = 0;

	for (size_t i = 0; i < cpu->count; i++) {
		if (has_room || cpu->causes[i].has_grown || !cpu->causes[i].name) {
			cpu->causes[kept] = cpu->causes[i];
			cpu->causes[kept++].has_grown = false;
		}
	}
	cpu->named -= cpu->count - kept;
	cpu->count = kept;
}

void tg_totals_sweep(struct tg_stall_totals *totals)
{
	for (size_t i = 0; i < totals->cpu_count; i++)
		sweep(&totals->cpus[i]);
}

void tg_totals_rename(struct tg_stall_totals *totals, struct tg_names *names)
{
	for (size_t cpu = 0; cpu < totals->cpu_count; cpu++) {
		for (size_t i = 0; i < totals->cpus[cpu].count; i++) {
			struct tg_cause_total *cause = &totals->cpus[cpu].causes[i];

			cause->name = tg_names_get(names, tg_name_text(cause->name));
		}
	}
}

void tg_totals_deinit(struct tg_stall_totals *totals)
{
	for (size_t i = 0; i < totals->cpu_count; i++)
		free(totals->cpus[i].causes);
	free(totals->cpus);
}
