// SPDX-License-Identifier: GPL-2.0-or-later
/* What changes a CPU's speed without the kernel's doing. */
#include <inttypes.h>
#include <string.h>

#include "capture/doctor/check.h"

/* The exit latency of a light sleep such as C1E. */
#define SHALLOW_IDLE_US 10

static const struct turbo_switch {
	const char *path, *off;
} turbo_switches[] = {
	{ TG_CPU_DIR "/intel_pstate/no_turbo", "1" },
	{ TG_CPU_DIR "/cpufreq/boost", "0" },
};

void tg_check_turbo(struct tg_exam *exam)
{
	tg_found(exam, TG_STATUS_UNKNOWN, "no frequency driver shows a turbo switch");
	for (size_t i = 0; i < ARRAY_SIZE(turbo_switches); i++) {
		const struct turbo_switch *turbo = &turbo_switches[i];
		TG_FREE char *value = tg_sysroot_read(exam->root, "%s", turbo->path);

		if (tg_matches(turbo->off, value)) {
			tg_found(exam, TG_STATUS_OK, "turbo is off");
		} else if (tg_matches("0|1", value)) {
			tg_found(exam, TG_STATUS_WARN, "turbo is on: %s", exam->setting->harm);
			exam->finding.path = turbo->path;
			exam->finding.value = turbo->off;
			tg_shell_add(&exam->finding.command, "echo %s >%s", turbo->off,
				     turbo->path);
			return;
		}
	}
}

void tg_check_smt(struct tg_exam *exam)
{
	struct tg_cpuset sharing = {}, outsiders = {}, siblings;

	tg_found(exam, TG_STATUS_OK, "no other CPU shares a core with %s",
		 tg_cpu_label(&exam->cpus).text);
	tg_for_each_cpu(cpu, &exam->cpus) {
		TG_FREE char *path =
			tg_format(TG_CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);

		if (!tg_sysroot_list(exam->root, path, &siblings))
			tg_unreadable(exam, path);
		tg_cpuset_remove(&siblings, cpu);
		if (tg_cpuset_count(&siblings))
			tg_cpuset_add(&sharing, cpu);
		tg_cpuset_or(&outsiders, &siblings);
	}
	if (!tg_cpuset_count(&sharing))
		return;

	tg_cpuset_subtract(&outsiders, &exam->cpus);
	if (!tg_cpuset_count(&outsiders)) {
		tg_found(exam, TG_STATUS_WARN, "%s share cores with each other",
			 tg_cpu_label(&sharing).text);
		tg_advise(exam, "use one CPU of each core, and leave the other idle");
		return;
	}
	tg_found(exam, TG_STATUS_WARN, "whatever runs on %s slows %s, on the same core",
		 tg_cpu_label(&outsiders).text, tg_cpu_label(&sharing).text);
	exam->cpus = outsiders;
	if (tg_cpuset_has(&outsiders, 0))
		tg_advise(exam, "choose a core other than that of CPU 0");
}

/* The longest exit latency that the CPU may have to pay, in microseconds; or TG_UNKNOWN. */
static int64_t deepest_idle(const char *root, int cpu)
{
	TG_FREE char *pattern = tg_format(TG_CPU_DIR "/cpu%d/cpuidle/state*", cpu);
	TG_AUTO(tg_paths) *states = tg_sysroot_glob(root, pattern);
	/* Here 0 means no limit, and "n/a" a limit of 0. */
	TG_FREE char *limit =
		tg_sysroot_read(root, TG_CPU_DIR "/cpu%d/power/pm_qos_resume_latency_us", cpu);
	int64_t allowed = limit && strcmp(limit, "0") != 0 ? strtoll(limit, NULL, 10) : INT64_MAX;
	int64_t deepest = TG_UNKNOWN;

	for (size_t i = 0; i < states->count; i++) {
		int64_t latency = tg_sysroot_number(root, "%s/latency", states->paths[i]);

		if (latency > allowed ||
		    tg_sysroot_number(root, "%s/disable", states->paths[i]) == 1)
			latency = 0;
		if (latency > deepest)
			deepest = latency;
	}
	return deepest;
}

void tg_check_idle_states(struct tg_exam *exam)
{
	TG_FREE char *driver = tg_sysroot_read(exam->root, TG_CPU_DIR "/cpuidle/current_driver");
	struct tg_cpuset deep = {};
	bool unreadable = false;
	int64_t worst = 0;

	tg_for_each_cpu(cpu, &exam->cpus) {
		int64_t latency = deepest_idle(exam->root, cpu);

		unreadable |= latency == TG_UNKNOWN;
		if (latency > SHALLOW_IDLE_US)
			tg_cpuset_add(&deep, cpu);
		if (latency > worst)
			worst = latency;
	}
	if (tg_blame(exam, &deep))
		tg_found(exam, TG_STATUS_WARN,
			 "waking %s takes up to %" PRId64 " us, if the program ever sleeps",
			 tg_cpu_label(&exam->cpus).text, worst);
	else if (tg_matches("none", driver))
		tg_found(exam, TG_STATUS_OK, "no driver enters deep idle states");
	else if (unreadable)
		tg_found(exam, TG_STATUS_UNKNOWN, "cannot read the idle states");
	else
		tg_found(exam, TG_STATUS_OK, "waking takes at most %" PRId64 " us", worst);
}

/* The eighth number of /proc/stat: ticks in which the host ran something else. */
static int64_t stolen_ticks(const char *root)
{
	TG_FREE char *stat = tg_sysroot_read(root, "/proc/stat");
	int64_t ticks = 0;

	if (!tg_matches("cpu *", stat))
		return 0;

	char *cursor = stat + strlen("cpu");

	for (int i = 0; i < 8; i++)
		ticks = strtoll(cursor, &cursor, 10);
	return ticks;
}

void tg_check_hypervisor(struct tg_exam *exam)
{
	TG_FREE char *type = tg_sysroot_read(exam->root, "/sys/hypervisor/type");
	TG_FREE char *product = tg_sysroot_read(exam->root, "/sys/class/dmi/id/product_name");
	int flag = tg_cpu_flag(exam->root, "hypervisor");
	int64_t stolen = stolen_ticks(exam->root);

	if (stolen > 0)
		tg_found(exam, TG_STATUS_WARN,
			 "a virtual machine, whose host has taken %.2f s of CPU time since boot",
			 (double)stolen / 100);
	else if (flag > 0 || type || (flag < 0 && tg_matches("*Virtual*|*KVM*|*QEMU*", product)))
		tg_found(exam, TG_STATUS_WARN,
			 "a virtual machine: no trace shows what its host takes");
	else if (flag == 0)
		tg_found(exam, TG_STATUS_OK, "the processor reports no hypervisor");
	else
		tg_found(exam, TG_STATUS_UNKNOWN,
			 "no sign of a hypervisor, and no flag to rule one out");
}

void tg_check_power(struct tg_exam *exam)
{
	TG_AUTO(tg_paths) *supplies = tg_sysroot_glob(exam->root, "/sys/class/power_supply/*");

	tg_found(exam, TG_STATUS_UNKNOWN, "the kernel shows no power supply");
	for (size_t i = 0; i < supplies->count; i++) {
		TG_FREE char *type = tg_sysroot_read(exam->root, "%s/type", supplies->paths[i]);
		int64_t online = tg_sysroot_number(exam->root, "%s/online", supplies->paths[i]);

		if (!tg_matches("Mains|USB*", type) || online == TG_UNKNOWN)
			continue;
		if (online) {
			tg_found(exam, TG_STATUS_OK, "the machine is plugged in");
			return;
		}
		if (tg_matches("Mains", type))
			tg_found(exam, TG_STATUS_WARN, "on battery, firmware may lower the clock");
	}
}
