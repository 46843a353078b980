// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/counters.h"

#include <ctype.h>
#include <string.h>

/* The letters that perf allows after an event. */
#define MODIFIERS "ukhIGHpPSDWebRX"

static const struct {
	const char *alias, *name;
} aliases[] = {
	{ "cpu-cycles", TG_CYCLES },
	{ "cpu_cycles", TG_CYCLES },
	{ "cpu_clk_unhalted.thread", TG_CYCLES },
	{ "cpu_clk_unhalted.ref_tsc", TG_REF_CYCLES },
	{ "inst_retired", TG_INSTRUCTIONS },
	{ "inst_retired.any", TG_INSTRUCTIONS },
	{ "branch-instructions", "branches" },
	{ "cs", TG_SWITCHES },
	{ "faults", TG_FAULTS },
	{ "migrations", "cpu-migrations" },
};

void tg_counters_destroy(struct tg_counters *counters)
{
	for (size_t i = 0; i < counters->count; i++)
		free(counters->items[i].name);
	for (size_t i = 0; i < counters->note_count; i++)
		free(counters->notes[i]);
	free(counters->items);
	free(counters->notes);
	free(counters);
}

/* If only modifiers follow the mark, cuts it off with them and collects them. */
static bool cut_modifiers(char *mark, char **modifiers)
{
	if (!mark || mark[1 + strspn(mark + 1, MODIFIERS)])
		return false;
	tg_concat(modifiers, "%s", mark + 1);
	*mark = '\0';
	return true;
}

char *tg_counter_name(const char *spelling, enum tg_mode *mode)
{
	TG_FREE char *copy = tg_strdup(spelling), *modifiers = tg_strdup("");
	char *name = copy, *slash = strchr(copy, '/'), *pmu_end = strstr(copy, "::");

	if (slash && slash != strrchr(copy, '/') && cut_modifiers(strrchr(copy, '/'), &modifiers))
		name = slash + 1;
	else if (pmu_end)
		name = pmu_end + strlen("::");
	while (cut_modifiers(strrchr(name, ':'), &modifiers))
		continue;

	bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');

	*mode = user == kernel ? TG_MODE_ALL : user ? TG_MODE_USER : TG_MODE_KERNEL;
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (strcmp(name, aliases[i].alias) == 0)
			return tg_strdup(aliases[i].name);
	return tg_strdup(name);
}

bool tg_counter_is_time(const char *name)
{
	static const char *const times[] = { TG_ELAPSED,     TG_TASK_CLOCK, TG_USER_TIME,
					     TG_SYSTEM_TIME, TG_TSC,	    "cpu-clock" };

	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		if (strcmp(name, times[i]) == 0)
			return true;
	return false;
}

bool tg_counter_is_basic(const char *name)
{
	return tg_counter_is_time(name) || strcmp(name, TG_CYCLES) == 0 ||
	       strcmp(name, TG_REF_CYCLES) == 0 || strcmp(name, TG_INSTRUCTIONS) == 0;
}

const struct tg_counter *tg_counters_find(const struct tg_counters *counters, const char *name)
{
	for (size_t i = 0; counters && i < counters->count; i++)
		if (strcmp(counters->items[i].name, name) == 0)
			return &counters->items[i];
	return NULL;
}

int64_t tg_counters_get(const struct tg_counters *counters, const char *name, enum tg_mode mode)
{
	const struct tg_counter *counter = tg_counters_find(counters, name);

	return counter ? counter->value[mode] : TG_UNKNOWN;
}

enum tg_mode tg_counter_mode(const struct tg_counter *counter)
{
	if (counter->value[TG_MODE_ALL] != TG_UNKNOWN)
		return TG_MODE_ALL;
	return counter->value[TG_MODE_USER] != TG_UNKNOWN ? TG_MODE_USER : TG_MODE_KERNEL;
}

static void complete_modes(int64_t value[TG_MODES])
{
	int64_t *all = &value[TG_MODE_ALL], *user = &value[TG_MODE_USER];
	int64_t *kernel = &value[TG_MODE_KERNEL];

	if ((*all == TG_UNKNOWN) + (*user == TG_UNKNOWN) + (*kernel == TG_UNKNOWN) != 1)
		return;
	if (*all == TG_UNKNOWN)
		*all = *user + *kernel;
	else if (*user == TG_UNKNOWN)
		*user = *all > *kernel ? *all - *kernel : 0;
	else
		*kernel = *all > *user ? *all - *user : 0;
}

void tg_counters_set(struct tg_counters *counters, const char *name, enum tg_mode mode,
		     int64_t value, double coverage)
{
	struct tg_counter *counter = (struct tg_counter *)tg_counters_find(counters, name);

	if (!counter) {
		counter = tg_append(counters->items, counters->count);
		*counter = (struct tg_counter){ .name = tg_strdup(name),
						.value = { TG_UNKNOWN, TG_UNKNOWN, TG_UNKNOWN },
						.coverage = 1 };
	}
	/* A clock runs in every mode, whatever its modifier says. */
	counter->value[tg_counter_is_time(name) ? TG_MODE_ALL : mode] = value;
	if (coverage < counter->coverage)
		counter->coverage = coverage;
	complete_modes(counter->value);
}

void tg_counters_note(struct tg_counters *counters, char *sentence)
{
	*tg_append(counters->notes, counters->note_count) = sentence;
}
