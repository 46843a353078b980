// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/doctor/audit.h"

#include <string.h>
#include <sys/stat.h>

#include "capture/doctor/check.h"

#define ANOTHER_CPU "use a CPU other than 0"

static void read_machine(struct tg_machine *machine)
{
	const char *root = machine->root;
	struct tg_cpuset partitions;

	machine->release = tg_sysroot_read(root, "/proc/sys/kernel/osrelease");
	machine->boot_line = tg_sysroot_read(root, "/proc/cmdline");
	machine->kernel = tg_kernel_version(machine->release);
	tg_sysroot_list(root, TG_CPU_DIR "/online", &machine->online);
	tg_sysroot_list(root, TG_CPU_DIR "/nohz_full", &machine->nohz_full);
	tg_sysroot_list(root, TG_CPU_DIR "/isolated", &machine->isolated);
	tg_sysroot_list(root, "/sys/fs/cgroup/cpuset.cpus.isolated", &partitions);
	tg_cpuset_or(&machine->isolated, &partitions);
}

static int last_cpu(const struct tg_cpuset *cpus)
{
	int last = -1;

	tg_for_each_cpu(cpu, cpus)
		last = cpu;
	return last;
}

static struct tg_error *choose_cpus(struct tg_machine *machine, const struct tg_cpuset *wanted)
{
	struct tg_cpuset apart = machine->isolated, offline;
	int last = last_cpu(&machine->online);

	tg_cpuset_or(&apart, &machine->nohz_full);
	if (last >= 0)
		tg_cpuset_and(&apart, &machine->online);
	machine->cpus = wanted ? *wanted : apart;
	if (!tg_cpuset_count(&machine->cpus))
		tg_cpuset_add(&machine->cpus, last < 0 ? 1 : last);

	offline = machine->cpus;
	tg_cpuset_subtract(&offline, &machine->online);
	if (last >= 0 && tg_cpuset_count(&offline))
		return tg_error(TG_ERR_HOST, "cannot audit %s: the machine has only %s online",
				tg_cpu_label(&offline).text, tg_cpu_label(&machine->online).text);

	machine->housekeeping = machine->online;
	tg_cpuset_subtract(&machine->housekeeping, &machine->cpus);
	tg_cpuset_subtract(&machine->housekeeping, &apart);
	if (!tg_cpuset_count(&machine->housekeeping))
		tg_cpuset_add(&machine->housekeeping, 0);
	return NULL;
}

/* No boot line sets CPU 0 apart, and work cannot leave the CPU that it must go to. */
static const char *find_obstacle(struct tg_exam *exam)
{
	const struct tg_setting *setting = exam->setting;

	if (setting->method == TG_BY_REBOOT && !exam->wish)
		return tg_cpuset_next(&exam->cpus, 1) < 0 ?
			       ANOTHER_CPU :
			       "the boot line asks for it; dmesg says why that failed";
	if ((setting->method == TG_BY_TASKS || tg_matches("{*}", setting->value)) &&
	    !tg_blame_all_but(exam, &exam->machine->housekeeping))
		return ANOTHER_CPU;
	return NULL;
}

static void prescribe(struct tg_exam *exam)
{
	const struct tg_setting *setting = exam->setting;
	struct tg_finding *finding = &exam->finding;
	const char *obstacle = find_obstacle(exam);

	if (obstacle) {
		tg_advise(exam, obstacle);
		free(tg_take(finding->command));
		return;
	}
	finding->fix = tg_exam_expand(exam, setting->change);
	finding->curable = true;
	if (!finding->risk)
		finding->risk = setting->risk;
	if (!finding->command)
		tg_shell_change(&finding->command, setting, &exam->cpus,
				&exam->machine->housekeeping);
}

static struct tg_finding run_check(struct tg_machine *machine, const struct tg_setting *setting)
{
	struct tg_exam exam = {
		.machine = machine,
		.root = machine->root,
		.setting = setting,
		.finding = { setting->id, .path = tg_setting_switch(setting),
			     .value = setting->value },
		.cpus = machine->cpus,
	};

	tg_check(&exam);
	if (exam.finding.status == TG_STATUS_WARN && !exam.finding.fix)
		prescribe(&exam);
	exam.finding.cpus = exam.cpus;
	exam.finding.wish = exam.wish;
	return exam.finding;
}

/* A later wish includes the earlier ones of its name, and replaces that name on the boot line. */
static void write_boot_line(const struct tg_machine *machine, struct tg_audit *audit)
{
	static const char *const names[] = { "nohz_full", "isolcpus", "rcu_nocbs", "irqaffinity",
					     "tsc" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		TG_FREE char *new = tg_boot_value(machine->boot_wishes, names[i]);
		TG_FREE char *old = tg_boot_value(machine->boot_line, names[i]);

		if (new)
			tg_concat(&audit->boot_add, "%s%s=%s", audit->boot_add ? " " : "", names[i],
				  new);
		/* Only the values of tsc= add up. */
		if (new &&old && strcmp(names[i], "tsc") != 0)
			tg_concat(&audit->boot_remove, "%s%s=%s", audit->boot_remove ? " " : "",
				  names[i], old);
	}
}

static struct tg_audit *run_checks(struct tg_machine *machine)
{
	TG_FREE struct tg_finding *findings = tg_alloc(tg_setting_count, sizeof(*findings));
	struct tg_audit *audit = tg_alloc(1, sizeof(*audit));

	for (size_t i = 0; i < tg_setting_count; i++)
		findings[i] = run_check(machine, &tg_settings[i]);
	for (enum tg_status status = 0; status < TG_STATUSES; status++) {
		for (size_t i = 0; i < tg_setting_count; i++) {
			if (findings[i].status == status)
				*tg_append(audit->findings, audit->finding_count) = findings[i];
		}
	}
	audit->cpus = machine->cpus;
	audit->housekeeping = machine->housekeeping;
	write_boot_line(machine, audit);
	return audit;
}

struct tg_error *tg_audit_machine(const char *sysroot, const struct tg_cpuset *cpus,
				  struct tg_audit **ret)
{
	TG_FREE char *root = NULL;
	struct stat status;

	if (!sysroot)
		sysroot = "/";
	if (stat(sysroot, &status) < 0 || !(root = realpath(sysroot, NULL)))
		return tg_error_errno("%s", sysroot);
	if (!S_ISDIR(status.st_mode))
		return tg_error(TG_ERR_HOST, "%s is not a folder that holds a saved proc and sys",
				sysroot);

	struct tg_machine machine = { .root = strcmp(root, "/") == 0 ? "" : root };

	read_machine(&machine);

	struct tg_error *error = choose_cpus(&machine, cpus);

	if (!error)
		*ret = run_checks(&machine);
	free(machine.release);
	free(machine.boot_line);
	free(machine.boot_wishes);
	return error;
}

void tg_audit_record(const struct tg_cpuset *cpus, struct tg_recording *recording)
{
	TG_AUTO(tg_audit) *audit = NULL;

	tg_error_destroy(tg_audit_machine(NULL, cpus, &audit));
	if (!audit)
		return;
	recording->housekeeping = tg_cpuset_format_list(&audit->housekeeping);
	for (size_t i = 0; i < audit->finding_count; i++) {
		struct tg_finding *finding = &audit->findings[i];

		*tg_append(recording->checks, recording->check_count) = (struct tg_recorded_check){
			.id = tg_strdup(finding->id),
			.status = tg_strdup(tg_status_key(finding->status)),
			.found = tg_take(finding->found),
			.fix = tg_take(finding->fix),
		};
	}
}
