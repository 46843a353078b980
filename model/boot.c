// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/boot.h"

#include <ctype.h>
#include <string.h>

#include "core/cpuset.h"

/* The flags of isolcpus=, in the order of their bits. */
static const char *const isolation_flags[] = { "nohz,", "domain,", "managed_irq," };

enum { ISOLATE_TICK = 1 << 0, ISOLATE_DOMAIN = 1 << 1 };

static const struct implication {
	const char *wanted, *stronger;
} implications[] = {
	{ "mce=ignore_ce", "mce=off" },
	{ "nmi_watchdog=0", "nowatchdog" },
	{ "nosoftlockup", "nowatchdog" },
	{ "transparent_hugepage=madvise", "transparent_hugepage=never" },
	{ "tsc=nowatchdog", "tsc=reliable" },
};

int tg_kernel_version(const char *release)
{
	char *end;

	if (!release)
		return 0;

	unsigned long major = strtoul(release, &end, 10);
	unsigned long minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 1000;

	return major < 1000 && minor < 1000 ? TG_KERNEL((int)major, (int)minor) : 0;
}

/* Takes the next word, without its quotes. What follows "--" is for init. */
static char *next_word(const char **cursor)
{
	const char *from = *cursor + strspn(*cursor, " \t\r\n");
	char *word = tg_strdup(from), *to = word;

	for (bool quoted = false; *from && (quoted || !isspace((unsigned char)*from)); from++) {
		if (*from == '"')
			quoted = !quoted;
		else
			*to++ = *from;
	}
	*to = '\0';
	*cursor = from;
	if (*word && strcmp(word, "--") != 0)
		return word;
	free(word);
	return NULL;
}

/* The value in word, if it has that name. The kernel reads a dash in a name as an underscore. */
static const char *value_of(const char *word, const char *name)
{
	for (; *name && *name != '='; word++, name++) {
		if ((*word == '-' ? '_' : *word) != *name)
			return NULL;
	}
	if (*word == '=')
		return word + 1;
	return *word ? NULL : word;
}

char *tg_boot_value(const char *line, const char *name)
{
	char *last = NULL;

	for (char *word; line && (word = next_word(&line)); free(word)) {
		if (value_of(word, name)) {
			free(last);
			last = tg_strdup(value_of(word, name));
		}
	}
	return last;
}

/* Any of the words counts, because tsc= and mce= add up. */
static bool has_word(const char *line, const char *parameter)
{
	bool found = false;

	for (char *word; line && (word = next_word(&line)); free(word)) {
		const char *value = value_of(word, parameter);

		found |= value && strcmp(value, value_of(parameter, parameter)) == 0;
	}
	return found;
}

/* Skips the flags in front of the CPUs of isolcpus=. None means domain. */
static unsigned int take_flags(const char **value)
{
	unsigned int flags = 0;

	while (islower((unsigned char)**value) && strchr(*value, ',')) {
		for (size_t i = 0; i < ARRAY_SIZE(isolation_flags); i++) {
			if (strncmp(*value, isolation_flags[i], strlen(isolation_flags[i])) == 0)
				flags |= 1U << i;
		}
		*value = strchr(*value, ',') + 1;
	}
	return flags ? flags : ISOLATE_DOMAIN;
}

static long take_number(char **cursor)
{
	if (**cursor != 'N')
		return strtol(*cursor, cursor, 10);
	++*cursor;
	return TG_MAX_CPUS - 1;
}

/* A boot line may also say "all", "2-N" up to the last CPU, and "0-15:2/4" for two in four. */
static bool range_has(char *range, int cpu)
{
	long first = 0, last = TG_MAX_CPUS, used = 1, group = 1;

	if (strncmp(range, "all", 3) == 0) {
		range += 3;
	} else if (isdigit((unsigned char)*range)) {
		first = last = take_number(&range);
		if (*range == '-') {
			range++;
			last = take_number(&range);
		}
	} else {
		return false;
	}
	if (*range == ':') {
		used = strtol(range + 1, &range, 10);
		group = *range == '/' ? strtol(range + 1, NULL, 10) : 0;
	}
	return cpu >= first && cpu <= last && group > 0 && (cpu - first) % group < used;
}

static bool list_has(const char *list, int cpu)
{
	TG_FREE char *copy = tg_strdup(list);

	for (char *rest = copy; rest;) {
		if (range_has(strsep(&rest, ","), cpu))
			return true;
	}
	return false;
}

/* Whether the line's parameter of that name lists the CPU, and has the flags if any are asked. */
static bool lists(const char *line, const char *name, unsigned int flags, int cpu)
{
	TG_FREE char *value = tg_boot_value(line, name);
	const char *list = value;

	return list && (!flags || (take_flags(&list) & flags) == flags) && list_has(list, cpu);
}

static bool gives_cpu(const char *line, const char *parameter, unsigned int flags, int cpu)
{
	if (lists(line, parameter, flags, cpu))
		return true;
	if (flags)
		return false;

	/* A CPU without a tick also has its RCU callbacks offloaded. */
	TG_FREE char *nohz_full = tg_boot_value(line, "nohz_full");

	return nohz_full ? list_has(nohz_full, cpu) : lists(line, "isolcpus", ISOLATE_TICK, cpu);
}

/* The CPUs and flags of a parameter that sets CPUs apart; NULL for any other. */
static const char *isolated_cpus(const char *parameter, unsigned int *flags)
{
	const char *list = value_of(parameter, "isolcpus");

	*flags = list ? take_flags(&list) : 0;
	if (!list)
		list = value_of(parameter, "nohz_full");
	return list ? list : value_of(parameter, "rcu_nocbs");
}

bool tg_boot_gives(const char *line, const char *parameter)
{
	unsigned int flags;
	const char *list = isolated_cpus(parameter, &flags);

	if (list) {
		struct tg_cpuset cpus;
		TG_AUTO(tg_error) *error = tg_cpuset_parse_list(list, &cpus);

		tg_for_each_cpu(cpu, &cpus) {
			if (!gives_cpu(line, parameter, flags, cpu))
				return false;
		}
		return !error;
	}
	for (size_t i = 0; i < ARRAY_SIZE(implications); i++) {
		if (strcmp(parameter, implications[i].wanted) == 0 &&
		    has_word(line, implications[i].stronger))
			return true;
	}
	return has_word(line, parameter);
}

static bool isolates_tick(const char *line)
{
	TG_FREE char *value = tg_boot_value(line, "isolcpus");
	const char *list = value;

	return list && take_flags(&list) & ISOLATE_TICK;
}

bool tg_boot_has_clash(const char *line)
{
	TG_FREE char *nohz_full = tg_boot_value(line, "nohz_full");

	return nohz_full && isolates_tick(line);
}

char *tg_boot_merge(const char *line, const char *parameter)
{
	unsigned int flags;
	const char *list = isolated_cpus(parameter, &flags);
	TG_FREE char *value = tg_boot_value(line, parameter);
	const char *old = value;

	if (!list || !old)
		return tg_strdup(parameter);
	if (flags)
		flags |= take_flags(&old);
	if (flags && tg_boot_has_clash(line))
		flags &= ~(unsigned int)ISOLATE_TICK;
	/* Only what the kernel could have read as CPUs is worth keeping, or safe to print. */
	if (!*old || old[strspn(old, "0123456789,-:/Nal")])
		return tg_strdup(parameter);

	char *merged = tg_strndup(parameter, strcspn(parameter, "=") + 1);
	for (size_t i = 0; i < ARRAY_SIZE(isolation_flags); i++)
		tg_concat(&merged, "%s", flags >> i & 1 ? isolation_flags[i] : "");

	struct tg_cpuset cpus;
	TG_FREE char *both = tg_format("%s,%s", old, list);
	TG_AUTO(tg_error) *not_plain = tg_cpuset_parse_list(both, &cpus);
	TG_FREE char *tidy = tg_cpuset_format_list(&cpus);

	tg_concat(&merged, "%s", not_plain ? both : tidy);
	return merged;
}

char *tg_boot_change(const char *line, const char *parameter)
{
	const char *list = value_of(parameter, "nohz_full");

	if (!list || !isolates_tick(line))
		return tg_boot_merge(line, parameter);

	bool clash = tg_boot_has_clash(line);
	TG_FREE char *partner = tg_format("isolcpus=%s,%s", clash ? "domain" : "nohz", list);
	TG_FREE char *isolcpus = tg_boot_merge(line, partner);
	TG_FREE char *nohz_full = tg_boot_merge(line, parameter);

	return clash ? tg_format("%s %s", nohz_full, isolcpus) : tg_take(isolcpus);
}
