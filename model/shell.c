// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/shell.h"

#include <string.h>

#include "core/pattern.h"

#define SYSCTL_DIR "/proc/sys/"
#define MAX_REPEATS 2

void tg_shell_add(char **lines, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	TG_FREE char *line = tg_vformat(format, args);
	va_end(args);
	tg_concat(lines, "%s%s", *lines ? "\n" : "", line);
}

static char *as_number(const char *key, const void *number)
{
	return tg_format("%d", *(const int *)number);
}

static char *as_variable(const char *key, const void *unused)
{
	return tg_strdup("$n");
}

void tg_shell_for_each(char **lines, const char *command, const int *numbers, size_t count)
{
	if (count <= MAX_REPEATS) {
		for (size_t i = 0; i < count; i++) {
			TG_FREE char *line = tg_expand(command, as_number, &numbers[i]);

			tg_shell_add(lines, "%s", line);
		}
		return;
	}

	TG_FREE char *body = tg_expand(command, as_variable, NULL);

	tg_shell_add(lines, "for n in");
	for (size_t i = 0; i < count; i++)
		tg_concat(lines, " %d", numbers[i]);
	tg_concat(lines, "; do %s; done", body);
}

static char *as_cpus(const char *key, const void *cpus)
{
	return strcmp(key, "mask") == 0 ? tg_cpuset_format_mask(cpus) : tg_cpuset_format_list(cpus);
}

/* The value is as struct tg_setting spells it, and the path needs no quotes. */
static void add_write(char **lines, const char *path, const char *value,
		      const struct tg_cpuset *cpus, const struct tg_cpuset *others)
{
	TG_FREE char *word = tg_expand(value, as_cpus, others);
	TG_FREE char *command = tg_format("echo %s >%s", word, path);
	TG_FREE int *numbers = NULL;
	size_t count = 0;

	if (tg_matches(SYSCTL_DIR "*", path)) {
		TG_FREE char *name = tg_strdup(path + strlen(SYSCTL_DIR));

		*strchr(name, '/') = '.';
		tg_shell_add(lines, "sysctl %s=%s", name, word);
	} else if (strchr(path, '{')) {
		tg_for_each_cpu(cpu, cpus)
			*tg_append(numbers, count) = cpu;
		tg_shell_for_each(lines, command, numbers, count);
	} else {
		tg_shell_add(lines, "%s", command);
	}
}

void tg_shell_change(char **lines, const struct tg_setting *setting, const struct tg_cpuset *cpus,
		     const struct tg_cpuset *others)
{
	const struct tg_setting *first = tg_setting_find(setting->after);

	if (first)
		add_write(lines, tg_setting_switch(first), first->value, cpus, others);
	if (setting->command)
		tg_shell_add(lines, "%s", setting->command);
	else if (setting->value && tg_setting_switch(setting))
		add_write(lines, tg_setting_switch(setting), setting->value, cpus, others);
}

char *tg_shell_inline(const char *words, const char *lines)
{
	TG_FREE char *copy = lines ? tg_strdup(lines) : NULL;
	char *text = tg_strdup(words);

	for (char *rest = copy; rest;) {
		const char *lead = rest == copy ? ": `" : "; ", *line = strsep(&rest, "\n");

		tg_concat(&text, "%s%s%s", lead, line, rest ? "" : "`");
	}
	return text;
}
