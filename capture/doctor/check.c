// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/doctor/check.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void tg_found(struct tg_exam *exam, enum tg_status status, const char *format, ...)
{
	va_list args;

	free(exam->finding.found);
	va_start(args, format);
	exam->finding.found = tg_vformat(format, args);
	va_end(args);
	exam->finding.status = status;
}

void tg_unreadable(struct tg_exam *exam, const char *path)
{
	if (errno == ENOENT)
		tg_found(exam, TG_STATUS_UNKNOWN, "there is no %s", path);
	else if (errno == EINVAL)
		tg_found(exam, TG_STATUS_UNKNOWN, "cannot understand %s", path);
	else
		tg_found(exam, TG_STATUS_UNKNOWN, "cannot read %s: %s", path, strerror(errno));
}

void tg_advise(struct tg_exam *exam, const char *words)
{
	free(exam->finding.fix);
	exam->finding.fix = tg_strdup(words);
}

static char *placeholder_value(const char *key, const void *context)
{
	const struct tg_exam *exam = context;

	if (strcmp(key, "boot") == 0)
		return tg_strdup(exam->wish);
	if (strcmp(key, "others") == 0)
		return tg_cpuset_format_list(&exam->machine->housekeeping);
	return tg_cpuset_format_list(&exam->cpus);
}

char *tg_exam_expand(const struct tg_exam *exam, const char *template)
{
	return tg_expand(template, placeholder_value, exam);
}

struct tg_cpu_label tg_cpu_label(const struct tg_cpuset *cpus)
{
	TG_FREE char *list = tg_cpuset_format_list(cpus);
	int count = tg_cpuset_count(cpus);
	struct tg_cpu_label label;

	if (snprintf(label.text, sizeof(label.text), "CPU%s %s", count == 1 ? "" : "s", list) >=
	    (int)sizeof(label.text))
		snprintf(label.text, sizeof(label.text), "%d CPUs", count);
	return label;
}

bool tg_blame(struct tg_exam *exam, const struct tg_cpuset *bad)
{
	struct tg_cpuset blamed = exam->cpus;

	tg_cpuset_and(&blamed, bad);
	if (!tg_cpuset_count(&blamed))
		return false;
	exam->cpus = blamed;
	return true;
}

bool tg_blame_all_but(struct tg_exam *exam, const struct tg_cpuset *good)
{
	struct tg_cpuset bad = exam->cpus;

	tg_cpuset_subtract(&bad, good);
	return tg_blame(exam, &bad);
}

void tg_wish(struct tg_exam *exam, const char *parameter)
{
	struct tg_machine *machine = exam->machine;
	bool was_dropped = tg_boot_has_clash(machine->boot_line) &&
			   tg_matches("nohz_full=*|isolcpus=*", parameter);

	if (tg_boot_gives(machine->boot_line, parameter) && !was_dropped)
		return;
	free(exam->wish);
	exam->wish = tg_boot_change(machine->boot_line, parameter);

	TG_FREE char *words = tg_strdup(exam->wish);

	if (tg_boot_gives(machine->boot_wishes, parameter))
		return;
	for (char *rest = words; rest;) {
		TG_FREE char *merged = tg_boot_merge(machine->boot_wishes, strsep(&rest, " "));

		tg_concat(&machine->boot_wishes, " %s", merged);
	}
}

void tg_wish_cpus(struct tg_exam *exam, const char *prefix)
{
	struct tg_cpuset cpus = exam->machine->cpus;

	tg_cpuset_remove(&cpus, 0);

	TG_FREE char *list = tg_cpuset_format_list(&cpus);
	TG_FREE char *parameter = tg_format("%s%s", prefix, list);

	if (*list)
		tg_wish(exam, parameter);
}

/* The bit numbers of arch/x86/include/asm/cpufeatures.h, which udev relies on too. */
static const struct cpu_flag {
	const char *name, *bit;
} cpu_flags[] = {
	{ "constant_tsc", ",0068" },
	{ "nonstop_tsc", ",0078" },
	{ "hypervisor", ",009F" },
	{ "tsc_adjust", ",0121" },
};

int tg_cpu_flag(const char *root, const char *flag)
{
	/* Before Linux 5.19, reading /proc/cpuinfo interrupts CPUs to sample their frequency. */
	TG_FREE char *alias = tg_sysroot_read(root, TG_CPU_DIR "/modalias");

	if (tg_matches("cpu:type:x86*", alias)) {
		for (size_t i = 0; i < ARRAY_SIZE(cpu_flags); i++) {
			if (strcmp(flag, cpu_flags[i].name) == 0)
				return strstr(alias, cpu_flags[i].bit) != NULL;
		}
	}

	/* A saved machine is more likely to have that file, and cannot be interrupted. */
	TG_FREE char *info = *root ? tg_sysroot_read(root, "/proc/cpuinfo") : NULL;

	return info && tg_matches("flags*|*\nflags*", info) ? strstr(info, flag) != NULL : -1;
}
