// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's switches. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "capture/doctor/check.h"

#define CLOCKSOURCE_DIR "/sys/devices/system/clocksource/clocksource0"
#define TRACING_DIR "/sys/kernel/tracing"

static char *cpu_number(const char *key, const void *cpu)
{
	return tg_format("%d", *(const int *)cpu);
}

/* A file such as "always [madvise] never" marks its choice. */
static char *read_choice(const char *root, const char *path)
{
	TG_FREE char *text = tg_sysroot_read(root, "%s", path);
	const char *mark = text ? strchr(text, '[') : NULL;

	if (text && !*text) {
		errno = EINVAL;
		return NULL;
	}
	return mark ? tg_strndup(mark + 1, strcspn(mark + 1, "]")) : tg_take(text);
}

void tg_check_value(struct tg_exam *exam)
{
	const struct tg_setting *setting = exam->setting;
	TG_FREE char *worst = NULL;
	struct tg_cpuset bad = {};
	bool unreadable = false;

	tg_for_each_cpu(cpu, &exam->cpus) {
		TG_FREE char *path = tg_expand(setting->path, cpu_number, &cpu);
		TG_FREE char *value = read_choice(exam->root, path);

		if (!value) {
			tg_unreadable(exam, path);
			unreadable = true;
		} else if (!tg_matches(setting->good, value)) {
			tg_cpuset_add(&bad, cpu);
			free(worst);
			worst = tg_take(value);
		} else if (!unreadable) {
			tg_found(exam, TG_STATUS_OK, "%s is %.40s", setting->label, value);
		}
	}
	if (tg_blame(exam, &bad))
		tg_found(exam, TG_STATUS_WARN, "%s is %.40s: %s", setting->label, worst,
			 setting->harm);
}

/* Both watchdogs keep to one mask, which leaves out nohz_full CPUs from the start. */
void tg_check_watchdog(struct tg_exam *exam)
{
	struct tg_cpuset watched;

	if (tg_sysroot_list(exam->root, "/proc/sys/kernel/watchdog_cpumask", &watched) &&
	    !tg_blame(exam, &watched))
		tg_found(exam, TG_STATUS_OK, "kernel.watchdog_cpumask leaves out %s",
			 tg_cpu_label(&exam->cpus).text);
	else if (tg_sysroot_number(exam->root, "/proc/sys/kernel/watchdog") == 0)
		tg_found(exam, TG_STATUS_OK, "kernel.watchdog is 0");
	else
		tg_check_value(exam);
}

/* check_system_tsc_reliable() in arch/x86/kernel/tsc.c; later kernels allow more sockets. */
static bool trusts_tsc(const struct tg_machine *machine)
{
	struct tg_cpuset nodes;

	tg_sysroot_list(machine->root, "/sys/devices/system/node/online", &nodes);
	return machine->kernel >= TG_KERNEL(5, 16) && tg_cpuset_count(&nodes) <= 2 &&
	       tg_cpu_flag(machine->root, "constant_tsc") > 0 &&
	       tg_cpu_flag(machine->root, "nonstop_tsc") > 0 &&
	       tg_cpu_flag(machine->root, "tsc_adjust") > 0;
}

void tg_check_tsc_watchdog(struct tg_exam *exam)
{
	struct tg_machine *machine = exam->machine;
	bool old = machine->kernel && machine->kernel < TG_KERNEL(5, 2);
	const char *parameter = old ? "tsc=reliable" : "tsc=nowatchdog";
	TG_FREE char *clocks =
		tg_sysroot_read(exam->root, CLOCKSOURCE_DIR "/available_clocksource");

	if (!clocks) {
		tg_unreadable(exam, CLOCKSOURCE_DIR "/available_clocksource");
	} else if (!tg_matches("tsc|tsc *|* tsc|* tsc *", clocks)) {
		tg_found(exam, TG_STATUS_OK, "there is no TSC clocksource to watch");
	} else if (tg_boot_gives(machine->boot_line, parameter) || trusts_tsc(machine)) {
		tg_found(exam, TG_STATUS_OK, "the kernel trusts the TSC");
	} else if (!machine->boot_line) {
		tg_found(exam, TG_STATUS_UNKNOWN, "cannot read /proc/cmdline");
	} else {
		tg_found(exam, TG_STATUS_WARN, "a timer checks the TSC on each CPU in turn");
		tg_wish(exam, parameter);
	}
}

void tg_check_mce_poll(struct tg_exam *exam)
{
	if (tg_sysroot_number(exam->root,
			      "/sys/devices/system/machinecheck/machinecheck0/ignore_ce") == 1)
		tg_found(exam, TG_STATUS_OK, "corrected errors are ignored");
	else
		tg_check_value(exam);
}

void tg_check_fair_server(struct tg_exam *exam)
{
	int kernel = exam->machine->kernel;

	tg_check_value(exam);
	if (exam->finding.status == TG_STATUS_UNKNOWN && kernel && kernel < TG_KERNEL(6, 12))
		tg_found(exam, TG_STATUS_OK, "kernels before 6.12 have none");
}

void tg_check_rt_throttling(struct tg_exam *exam)
{
	int64_t period = tg_sysroot_number(exam->root, "/proc/sys/kernel/sched_rt_period_us");

	if (period > 0 && tg_sysroot_number(exam->root, "%s", exam->setting->path) >= period)
		tg_found(exam, TG_STATUS_OK, "real-time tasks may use the whole period");
	else
		tg_check_value(exam);
	if (exam->finding.status != TG_STATUS_WARN || exam->machine->kernel < TG_KERNEL(6, 12))
		return;

	/* The fair server took over, but the sysctl stayed. */
	TG_FREE char *config =
		tg_sysroot_read(exam->root, "/boot/config-%s", exam->machine->release);

	if (!config)
		tg_found(exam, TG_STATUS_UNKNOWN,
			 "it applies only with CONFIG_RT_GROUP_SCHED, and /boot has no config");
	else if (!strstr(config, "CONFIG_RT_GROUP_SCHED=y"))
		tg_found(exam, TG_STATUS_OK, "this kernel is built without it");
}

void tg_check_vmstat(struct tg_exam *exam)
{
	struct tg_cpuset spared = exam->machine->isolated;

	/* cpu_is_isolated() counts nohz_full in 6.12, and no longer in 7.3. */
	if (exam->machine->kernel < TG_KERNEL(7, 0))
		tg_cpuset_or(&spared, &exam->machine->nohz_full);
	if (exam->machine->kernel >= TG_KERNEL(6, 5) && !tg_blame_all_but(exam, &spared))
		tg_found(exam, TG_STATUS_OK, "this kernel spares isolated CPUs");
	else
		tg_check_value(exam);
}

void tg_check_swap(struct tg_exam *exam)
{
	TG_FREE char *areas = tg_sysroot_read(exam->root, "/proc/swaps");

	if (!areas)
		tg_unreadable(exam, "/proc/swaps");
	else if (strchr(areas, '\n')) /* more than the header */
		tg_found(exam, TG_STATUS_WARN, "swap is on: the program's pages may be taken away");
	else
		tg_found(exam, TG_STATUS_OK, "there is no swap");
}

/* Neither value is wrong: a fixed layout repeats, but may be a lucky or an unlucky one. */
void tg_check_aslr(struct tg_exam *exam)
{
	int64_t level = tg_sysroot_number(exam->root, "%s", exam->setting->path);

	if (level == TG_UNKNOWN)
		tg_unreadable(exam, exam->setting->path);
	else if (level)
		tg_found(exam, TG_STATUS_OK, "on: layout, and so speed, may vary between runs");
	else
		tg_found(exam, TG_STATUS_OK, "off: runs repeat one layout, which may be biased");
	if (level > 0)
		tg_advise(exam, exam->setting->change);
}

void tg_check_tracing(struct tg_exam *exam)
{
	TG_FREE char *lockdown = read_choice(exam->root, "/sys/kernel/security/lockdown");
	TG_FREE char *folder = tg_format("%s" TRACING_DIR, exam->root);
	TG_FREE char *instances = tg_format("%s/instances", folder);

	if (tg_matches("confidentiality", lockdown)) {
		tg_found(exam, TG_STATUS_WARN, "kernel lockdown forbids tracing, even to root");
		tg_advise(exam, "boot with lockdown=integrity, or without Secure Boot");
	} else if (access(instances, *exam->root ? F_OK : W_OK) == 0) {
		tg_found(exam, TG_STATUS_OK, "tracefs is mounted%s",
			 *exam->root ? "" : " and writable");
	} else if (errno != ENOENT) {
		tg_found(exam, TG_STATUS_WARN, "this user cannot trace: %s", strerror(errno));
	} else if (access(folder, F_OK) == 0) {
		bool may_mount = *exam->root || geteuid() == 0;

		tg_found(exam, may_mount ? TG_STATUS_OK : TG_STATUS_WARN,
			 "tracefs is not mounted, which tracegap record does for itself as root");
	} else {
		tg_unreadable(exam, TRACING_DIR);
	}
}
