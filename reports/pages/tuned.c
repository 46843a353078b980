// SPDX-License-Identifier: GPL-2.0-or-later
/* A plan as a profile for the tuned daemon, which applies it at each boot. */
#include <string.h>

#include "core/pattern.h"
#include "reports/pages/tune.h"

#define SYSCTL_DIR "/proc/sys/"

struct sections {
	char *sysctl, *sysfs, *vm;
	bool isolates;
};

static void add_write(struct sections *sections, const struct tg_write *write)
{
	TG_FREE char *key = tg_format("\n%s=", write->path);
	char **section = &sections->sysfs;

	if (tg_matches("*/transparent_hugepage/enabled", write->path)) {
		section = &sections->vm;
		free(key);
		key = tg_strdup("\ntransparent_hugepages=");
	} else if (tg_matches(SYSCTL_DIR "*/*", write->path)) {
		section = &sections->sysctl;
		free(key);
		key = tg_format("\n%s=", write->path + strlen(SYSCTL_DIR));
		*strchr(key, '/') = '.';
	}
	if (!*section || !strstr(*section, key))
		tg_concat(section, "%s%s", key, write->new);
}

/* Of the parameters that doctor asks for, only tsc= has a risk. */
static char *boot_words(const char *line, bool risky)
{
	TG_FREE char *copy = line ? tg_strdup(line) : NULL;
	char *words = NULL;

	for (char *rest = copy; rest;) {
		const char *word = strsep(&rest, " ");

		if (risky || !tg_matches("tsc=*", word))
			tg_concat(&words, "%s%s", words ? " " : "", word);
	}
	return words;
}

static void add_section(char **text, const char *name, char *lines)
{
	if (lines)
		tg_concat(text, "\n[%s]%s\n", name, lines);
	free(lines);
}

char *tg_tuned_profile(const struct tg_tuning *tuning, bool risky)
{
	TG_FREE char *cpus = tg_cpuset_format_list(&tuning->cpus);
	TG_FREE char *boot = boot_words(tuning->boot_add, risky);
	char *text = tg_format("# Save as /etc/tuned/tracegap/tuned.conf (from tuned 2.23, under "
			       "/etc/tuned/profiles/),\n# and run: tuned-adm profile tracegap\n"
			       "[main]\nsummary=Keep CPU %s quiet, as planned by tracegap\n",
			       cpus);
	struct sections sections = {};

	for (const struct tg_tune_step *step = tuning->steps;
	     step < tuning->steps + tuning->step_count; step++) {
		if (!step->new || (step->setting->risk && !risky && !step->is_earlier))
			continue;
		/* The numbers of interrupts and tasks do not last past a reboot. */
		if (step->setting->method == TG_BY_TASKS || step->setting->method == TG_BY_IRQS)
			sections.isolates = true;
		for (size_t i = 0; step->setting->method == TG_BY_FILE && i < step->write_count;
		     i++)
			add_write(&sections, &step->writes[i]);
	}
	add_section(&text, "sysctl", sections.sysctl);
	add_section(&text, "vm", sections.vm);
	add_section(&text, "sysfs", sections.sysfs);
	if (sections.isolates)
		tg_concat(&text, "\n[scheduler]\nisolated_cores=%s\n", cpus);
	if (!boot)
		return text;
	tg_concat(&text, "\n# With this section, tuned edits the boot loader's configuration.\n");
	if (tuning->boot_remove)
		tg_concat(&text, "# First take this off the boot line: %s\n", tuning->boot_remove);
	tg_concat(&text, "[bootloader]\ncmdline_tracegap=%s\n", boot);
	return text;
}
