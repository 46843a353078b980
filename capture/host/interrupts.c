// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/interrupts.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct column {
	int cpu;
	/* The kernel's counts have 32 bits and wrap, so their sum may too. */
	uint32_t sum;
};

/* Offline CPUs have no column. */
struct tg_interrupt_counts {
	struct column *columns;
	size_t count;
};

/* NMIs, rows that repeat part of another (TLB is in CAL), and rows that count no interrupts. */
static const char *const ignored_rows[] = { "NMI:", "PMI:", "TLB:", "MCP:", "MCE:",
					    "RTR:", "ERR:", "MIS:", "Err:" };

static void read_header(struct tg_interrupt_counts *counts, const char *line)
{
	while ((line = strstr(line, "CPU"))) {
		line += strlen("CPU");
		tg_append(counts->columns, counts->count)->cpu = (int)strtol(line, NULL, 10);
	}
}

static void read_row(struct tg_interrupt_counts *counts, char *line)
{
	char *label = line + strspn(line, " "), *rest = strchr(label, ':');

	for (size_t i = 0; i < ARRAY_SIZE(ignored_rows); i++)
		if (strncmp(label, ignored_rows[i], strlen(ignored_rows[i])) == 0)
			return;
	if (!rest++)
		return;
	for (size_t i = 0; i < counts->count; i++)
		counts->columns[i].sum += (uint32_t)strtoul(rest, &rest, 10);
}

struct tg_interrupt_counts *tg_interrupt_counts_read(const char *path)
{
	FILE *file = fopen(path, "re");
	TG_FREE char *line = NULL;
	size_t size = 0;

	if (!file)
		return NULL;

	struct tg_interrupt_counts *counts = tg_alloc(1, sizeof(*counts));

	if (getline(&line, &size, file) > 0)
		read_header(counts, line);
	while (getline(&line, &size, file) > 0)
		read_row(counts, line);
	fclose(file);
	return counts;
}

void tg_interrupt_counts_destroy(struct tg_interrupt_counts *counts)
{
	free(counts->columns);
	free(counts);
}

static const struct column *find_column(const struct tg_interrupt_counts *counts, int cpu)
{
	for (size_t i = 0; counts && i < counts->count; i++)
		if (counts->columns[i].cpu == cpu)
			return &counts->columns[i];
	return NULL;
}

int64_t tg_interrupts_between(const struct tg_interrupt_counts *before,
			      const struct tg_interrupt_counts *after, int cpu)
{
	const struct column *first = find_column(before, cpu), *last = find_column(after, cpu);

	/* The sum falls if a device went away with its row. */
	if (!first || !last || last->sum - first->sum > INT32_MAX)
		return TG_UNKNOWN;
	return last->sum - first->sum;
}
