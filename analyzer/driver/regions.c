// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/driver/regions.h"

#include <string.h>

#include "analyzer/compare/statistics.h"

static int compare_by_name(const void *a, const void *b)
{
	const struct tg_region *x = *(const struct tg_region *const *)a;
	const struct tg_region *y = *(const struct tg_region *const *)b;

	return strcmp(x->name, y->name) ?: TG_COMPARE(x, y);
}

static int compare_groups(const void *a, const void *b)
{
	const struct tg_region_group *x = a, *y = b;
	int order = TG_COMPARE(y->spread.max - y->spread.median, x->spread.max - x->spread.median);

	if (!order)
		order = TG_COMPARE(y->spread.max, x->spread.max);
	return order ?: strcmp(x->name, y->name);
}

static struct tg_region_group describe_group(const struct tg_region *first_of_all,
					     const struct tg_region *const *members, size_t count)
{
	TG_FREE double *durations = tg_alloc(count, sizeof(*durations));
	size_t fastest = 0, slowest = 0;

	for (size_t i = 0; i < count; i++) {
		durations[i] = (double)tg_region_duration(members[i]);
		if (durations[i] < durations[fastest])
			fastest = i;
		if (durations[i] > durations[slowest])
			slowest = i;
	}
	return (struct tg_region_group){ .name = members[0]->name,
					 .spread = tg_spread_of(durations, count),
					 .fastest = (size_t)(members[fastest] - first_of_all),
					 .slowest = (size_t)(members[slowest] - first_of_all) };
}

struct tg_region_group *tg_group_regions(const struct tg_recording *recording, size_t *count)
{
	size_t total = recording->region_count;
	TG_FREE const struct tg_region **sorted = tg_alloc(total + 1, sizeof(*sorted));
	struct tg_region_group *groups = NULL;

	for (size_t i = 0; i < total; i++)
		sorted[i] = &recording->regions[i];
	tg_sort(sorted, total, sizeof(*sorted), compare_by_name);

	*count = 0;
	for (size_t first = 0, end = 1; end <= total; end++) {
		if (end < total && strcmp(sorted[end]->name, sorted[first]->name) == 0)
			continue;
		*tg_append(groups, *count) =
			describe_group(recording->regions, sorted + first, end - first);
		first = end;
	}
	tg_sort(groups, *count, sizeof(*groups), compare_groups);
	return groups;
}

void tg_find_extremes(const struct tg_recording *recording, const struct tg_query *query,
		      const struct tg_region *extremes[2])
{
	if (!recording || !query->compares_regions ||
	    (!query->region && (query->from != TG_UNKNOWN || query->to != TG_UNKNOWN ||
				query->runtime != TG_UNKNOWN)))
		return;

	size_t count, i = 0;
	TG_FREE struct tg_region_group *groups = tg_group_regions(recording, &count);

	while (query->region && i < count && strcmp(groups[i].name, query->region->name) != 0)
		i++;
	if (i == count || groups[i].spread.count < 2)
		return;
	extremes[0] = &recording->regions[groups[i].fastest];
	extremes[1] = query->region ? NULL : &recording->regions[groups[i].slowest];
}

static bool is_which(const char *text)
{
	return strcmp(text, "slowest") == 0 || strcmp(text, "fastest") == 0 ||
	       (*text && !text[strspn(text, "0123456789")]);
}

/* A NULL name matches all. */
static const struct tg_region *pick(const struct tg_recording *recording, const char *name,
				    const char *which, size_t *matches)
{
	int sign = (strcmp(which, "slowest") == 0) - (strcmp(which, "fastest") == 0);
	size_t number = strtoul(which, NULL, 10);
	const struct tg_region *best = NULL;

	*matches = 0;
	for (size_t i = 0; i < recording->region_count; i++) {
		const struct tg_region *region = &recording->regions[i];

		if (name && strcmp(region->name, name) != 0)
			continue;
		if (++*matches == number ||
		    (sign && (!best ||
			      sign * tg_region_duration(region) > sign * tg_region_duration(best))))
			best = region;
	}
	return best;
}

struct tg_error *tg_find_region(const struct tg_recording *recording, const char *choice,
				const struct tg_region **ret)
{
	const char *colon = strrchr(choice, ':'), *which = colon ? colon + 1 : choice;
	size_t matches = 0;

	if (!recording || !recording->region_count)
		return tg_error(TG_ERR_NO_MATCH,
				"the trace has no regions: mark them in the program with "
				"tracegap.h, and run it under tracegap record");

	TG_FREE char *name = colon ? tg_strndup(choice, (size_t)(colon - choice)) : NULL;

	if (is_which(which))
		*ret = pick(recording, name, which, &matches);
	if (!matches)
		*ret = pick(recording, choice, "slowest", &matches);
	if (*ret)
		return NULL;
	if (matches)
		return tg_error(TG_ERR_NO_MATCH, "there is no region %s: they run from 1 to %zu",
				choice, matches);
	return tg_error(TG_ERR_NO_MATCH,
			"no region is named '%s'; one is '%s', and tracegap report lists all",
			name && is_which(which) ? name : choice, recording->regions[0].name);
}

void tg_query_region(struct tg_query *query, const struct tg_region *region)
{
	query->from = region->start_ns;
	query->to = region->end_ns;
	query->runtime = TG_UNKNOWN;
	query->region = region;
	if (query->pid == TG_NO_PID && !query->comm && region->pid > 0) {
		query->pid = region->pid;
		query->all = false;
	}
}
