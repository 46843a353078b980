// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/cpuset.h"

#include <ctype.h>
#include <string.h>

int tg_cpuset_next(const struct tg_cpuset *set, int cpu)
{
	for (; cpu < TG_MAX_CPUS; cpu = (cpu / 64 + 1) * 64) {
		uint64_t rest = set->words[cpu / 64] >> cpu % 64;

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

int tg_cpuset_count(const struct tg_cpuset *set)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		count += __builtin_popcountll(set->words[i]);
	return count;
}

bool tg_cpuset_equal(const struct tg_cpuset *a, const struct tg_cpuset *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

void tg_cpuset_or(struct tg_cpuset *set, const struct tg_cpuset *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		set->words[i] |= other->words[i];
}

void tg_cpuset_and(struct tg_cpuset *set, const struct tg_cpuset *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		set->words[i] &= other->words[i];
}

void tg_cpuset_subtract(struct tg_cpuset *set, const struct tg_cpuset *other)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		set->words[i] &= ~other->words[i];
}

static bool take_cpu(const char **cursor, int *cpu)
{
	char *end;
	unsigned long number = strtoul(*cursor, &end, 10);
	bool valid = isdigit((unsigned char)**cursor) && number < TG_MAX_CPUS;

	*cursor = end;
	*cpu = (int)number;
	return valid;
}

static bool take_range(const char **cursor, struct tg_cpuset *set)
{
	int first, last;

	if (!take_cpu(cursor, &first))
		return false;
	last = first;
	if (**cursor == '-') {
		++*cursor;
		if (!take_cpu(cursor, &last) || last < first)
			return false;
	}
	while (first <= last)
		tg_cpuset_add(set, first++);
	return true;
}

struct tg_error *tg_cpuset_parse_list(const char *text, struct tg_cpuset *set)
{
	const char *cursor = text;

	*set = (struct tg_cpuset){};
	while (*cursor && *cursor != '\n') {
		if ((cursor != text && *cursor++ != ',') || !take_range(&cursor, set))
			return tg_error(TG_ERR_USAGE,
					"'%s' is not a list of CPUs below %d, such as 3 or 1,4-7",
					text, TG_MAX_CPUS);
	}
	return NULL;
}

struct tg_error *tg_cpuset_parse_mask(const char *text, struct tg_cpuset *set)
{
	int cpu = 0;

	*set = (struct tg_cpuset){};
	for (size_t i = strcspn(text, "\n"); i--;) {
		int digit = tolower((unsigned char)text[i]);

		if (digit == ',')
			continue;
		if (!isxdigit(digit) || cpu == TG_MAX_CPUS)
			return tg_error(TG_ERR_USAGE, "'%s' is not a CPU mask", text);
		set->words[cpu / 64] |= (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10)
					<< cpu % 64;
		cpu += 4;
	}
	return NULL;
}

char *tg_cpuset_format_list(const struct tg_cpuset *set)
{
	char *text = tg_strdup("");

	tg_for_each_cpu(cpu, set) {
		if (!tg_cpuset_has(set, cpu - 1))
			tg_concat(&text, "%s%d", *text ? "," : "", cpu);
		else if (!tg_cpuset_has(set, cpu + 1))
			tg_concat(&text, "-%d", cpu);
	}
	return text;
}

char *tg_cpuset_format_mask(const struct tg_cpuset *set)
{
	char *text = NULL;

	for (int group = TG_MAX_CPUS / 32; group--;) {
		uint32_t bits = (uint32_t)(set->words[group / 2] >> group % 2 * 32);

		if (text)
			tg_concat(&text, ",%08x", bits);
		else if (bits || group == 0)
			tg_concat(&text, "%x", bits);
	}
	return text;
}
