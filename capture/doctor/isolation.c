// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether the kernel has set the CPUs apart. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "capture/doctor/check.h"
#include "core/escape.h"

void tg_check_housekeeping(struct tg_exam *exam)
{
	const struct tg_machine *machine = exam->machine;
	struct tg_cpuset online;

	if (!tg_sysroot_list(exam->root, TG_CPU_DIR "/online", &online)) {
		tg_unreadable(exam, TG_CPU_DIR "/online");
	} else if (tg_cpuset_count(&online) == 1) {
		tg_found(exam, TG_STATUS_WARN, "the only CPU has to do all the system's work");
		tg_advise(exam, "use a machine with two CPUs or more");
	} else if (tg_cpuset_has(&exam->cpus, 0) && !tg_cpuset_has(&machine->nohz_full, 0)) {
		tg_found(exam, TG_STATUS_WARN,
			 "CPU 0 keeps time for the others, so no boot line can set it apart");
		tg_cpuset_remove(&exam->cpus, 0);
		if (!tg_cpuset_count(&exam->cpus))
			exam->cpus = machine->housekeeping;
	} else {
		tg_found(exam, TG_STATUS_OK, "the system's work can go to %s",
			 tg_cpu_label(&machine->housekeeping).text);
	}
}

/* Only a kernel with CONFIG_NO_HZ_FULL has the file, but a saved machine may just lack it. */
static void explain_missing_nohz_full(struct tg_exam *exam)
{
	if (!*exam->root && tg_cpuset_count(&exam->machine->online))
		tg_found(exam, TG_STATUS_WARN, "this kernel cannot stop the tick of a busy CPU");
	tg_advise(exam, "use a kernel that is built with CONFIG_NO_HZ_FULL=y");
}

void tg_check_nohz_full(struct tg_exam *exam)
{
	struct tg_cpuset tickless;

	if (!tg_sysroot_list(exam->root, TG_CPU_DIR "/nohz_full", &tickless)) {
		bool missing = errno == ENOENT;

		tg_unreadable(exam, TG_CPU_DIR "/nohz_full");
		if (missing)
			explain_missing_nohz_full(exam);
		return;
	}
	if (!tg_blame_all_but(exam, &tickless)) {
		tg_found(exam, TG_STATUS_OK, "the tick can stop on %s",
			 tg_cpu_label(&exam->cpus).text);
		return;
	}
	tg_found(exam, TG_STATUS_WARN, "the tick interrupts %s 100 to 1000 times a second",
		 tg_cpu_label(&exam->cpus).text);
	tg_wish_cpus(exam, "nohz_full=");
}

void tg_check_isolated(struct tg_exam *exam)
{
	struct tg_machine *machine = exam->machine;
	struct tg_cpuset listed;

	if (!tg_blame_all_but(exam, &machine->isolated)) {
		tg_found(exam, TG_STATUS_OK, "the scheduler moves no task to %s",
			 tg_cpu_label(&exam->cpus).text);
	} else if (!tg_sysroot_list(exam->root, TG_CPU_DIR "/isolated", &listed)) {
		tg_unreadable(exam, TG_CPU_DIR "/isolated");
	} else {
		tg_found(exam, TG_STATUS_WARN, "the scheduler may move any task to %s",
			 tg_cpu_label(&exam->cpus).text);
		/* The flags came with Linux 4.15. */
		tg_wish_cpus(exam, machine->kernel && machine->kernel < TG_KERNEL(4, 15) ?
					   "isolcpus=" :
					   "isolcpus=domain,");
	}
}

void tg_check_rcu_offload(struct tg_exam *exam)
{
	struct tg_machine *machine = exam->machine;
	TG_FREE char *listed = tg_boot_value(machine->boot_line, "rcu_nocbs");
	TG_FREE char *parameter = tg_exam_expand(exam, "rcu_nocbs={cpus}");

	if (!tg_blame_all_but(exam, &machine->nohz_full) ||
	    (listed && tg_boot_gives(machine->boot_line, parameter))) {
		tg_found(exam, TG_STATUS_OK, "RCU callbacks are offloaded");
	} else if (!machine->boot_line) {
		tg_found(exam, TG_STATUS_UNKNOWN, "cannot read /proc/cmdline");
	} else {
		tg_found(exam, TG_STATUS_WARN, "RCU callbacks run on %s",
			 tg_cpu_label(&exam->cpus).text);
		tg_wish_cpus(exam, "rcu_nocbs=");
	}
}

/* A workqueue runs where its own mask and the global one overlap, so the global one decides. */
void tg_check_workqueues(struct tg_exam *exam)
{
	struct tg_cpuset allowed;

	if (!tg_sysroot_mask(exam->root, TG_WORKQUEUE_MASK, &allowed))
		tg_unreadable(exam, TG_WORKQUEUE_MASK);
	else if (tg_blame(exam, &allowed))
		tg_found(exam, TG_STATUS_WARN, "unbound kernel work may run on %s",
			 tg_cpu_label(&exam->cpus).text);
	else
		tg_found(exam, TG_STATUS_OK, "unbound kernel work runs on %s",
			 tg_cpu_label(&allowed).text);
}

static const struct quota_file {
	const char *controllers; /* as /proc/self/cgroup lists them */
	const char *mount, *proof; /* a file that every cgroup of that version has */
	const char *name, *unlimited;
} quota_files[] = {
	{ "cpu|cpu,*|*,cpu", "/sys/fs/cgroup/cpu", "cpu.shares", "cpu.cfs_quota_us", "-1" },
	{ "", "/sys/fs/cgroup", "cgroup.controllers", "cpu.max", "max" },
};

/* Looks in a cgroup and those above it. Returns whether there is a quota. */
static bool find_quota(struct tg_exam *exam, const struct quota_file *file, char *group)
{
	TG_FREE char *proof = tg_sysroot_read(exam->root, "%s/%s", file->mount, file->proof);

	if (proof)
		tg_found(exam, TG_STATUS_OK, "this cgroup has no CPU quota");
	if (strcmp(group, "/") == 0)
		*group = '\0';
	for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
		*end = '\0';

		TG_FREE char *path = tg_format("%s%s/%s", file->mount, group, file->name);
		int64_t quota = tg_sysroot_number(exam->root, "%s", path);

		if (quota > 0) {
			TG_FREE char *word = tg_escape_shell(path);

			tg_found(exam, TG_STATUS_WARN,
				 "a cgroup stops its tasks after %" PRId64
				 " us a period, as a container's CPU limit does",
				 quota);
			tg_shell_add(&exam->finding.command, "echo %s >%s", file->unlimited, word);
			return true;
		}
	}
	return false;
}

void tg_check_cpu_quota(struct tg_exam *exam)
{
	TG_FREE char *groups = tg_sysroot_read(exam->root, "/proc/self/cgroup");

	if (groups)
		tg_found(exam, TG_STATUS_UNKNOWN, "no cgroups are mounted at /sys/fs/cgroup");
	else
		tg_unreadable(exam, "/proc/self/cgroup");
	for (char *rest = groups; rest;) {
		char *group = strsep(&rest, "\n");

		strsep(&group, ":");
		const char *controllers = strsep(&group, ":");

		for (size_t i = 0; group && i < ARRAY_SIZE(quota_files); i++) {
			if (tg_matches(quota_files[i].controllers, controllers) &&
			    find_quota(exam, &quota_files[i], group))
				return;
		}
	}
}
