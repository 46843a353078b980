// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/host.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "capture/host/sysroot.h"

struct tg_cpuset tg_host_cpus(const char *name)
{
	TG_FREE char *path = tg_format("/sys/devices/system/cpu/%s", name);
	struct tg_cpuset cpus;

	tg_sysroot_list("", path, &cpus);
	return cpus;
}

/* Only the first entry is read: on older kernels each one interrupts its CPU for the frequency. */
static char *cpu_model(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	TG_FREE char *line = NULL;
	char *model = NULL;
	size_t size;

	while (file && getline(&line, &size, file) > 1) {
		const char *value = strstr(line, ": ");

		*strchrnul(line, '\n') = '\0';
		if (value && strstr(line, "model name") == line)
			tg_concat(&model, "%s", value + 2);
		/* arm64 has numbers in place of a name. */
		if (value && strstr(line, "CPU implementer") == line)
			tg_concat(&model, "%simplementer %s", model ? ", " : "", value + 2);
		if (value && strstr(line, "CPU part") == line)
			tg_concat(&model, " part %s", value + 2);
	}
	if (file)
		fclose(file);
	return model;
}

void tg_host_describe(struct tg_recording *recording, const struct tg_cpuset *targets)
{
	struct tg_cpuset nohz_full = tg_host_cpus("nohz_full");
	struct utsname system;

	uname(&system);
	recording->kernel_release = tg_strdup(system.release);
	recording->arch = tg_strdup(system.machine);
	recording->host = tg_strdup(system.nodename);
	recording->boot_line = tg_sysroot_read("", "/proc/cmdline");
	recording->cpu_model = cpu_model();
	tg_for_each_cpu(cpu, targets)
		*tg_append(recording->cpus, recording->cpu_count) = (struct tg_recorded_cpu){
			.cpu = cpu,
			.nohz_full = tg_cpuset_has(&nohz_full, cpu),
			.pid = -1,
			.interrupts = TG_UNKNOWN,
		};
}

void tg_host_find_running(struct tg_recording *recording)
{
	TG_AUTO(tg_paths) *tasks = tg_sysroot_glob("", "/proc/[0-9]*/task/*");

	if (!tg_host_has_kernel_pids() || !tasks->count)
		return;
	for (size_t i = 0; i < recording->cpu_count; i++)
		recording->cpus[i].pid = 0;
	for (size_t i = 0; i < tasks->count; i++) {
		TG_FREE char *stat = tg_sysroot_read("", "%s/stat", tasks->paths[i]);
		int cpu = tg_stat_is_runnable(stat) ? (int)tg_stat_field(stat, TG_STAT_PROCESSOR) :
						      -1;

		for (size_t j = 0; stat && j < recording->cpu_count; j++) {
			int32_t *pid = &recording->cpus[j].pid;

			if (recording->cpus[j].cpu == cpu)
				*pid = *pid ? -1 : (int32_t)strtol(stat, NULL, 10);
		}
	}
}

void tg_host_add_family(struct tg_recording *recording, int32_t pid)
{
	TG_FREE char *pattern = tg_format("/proc/%d/task/*", pid);
	TG_AUTO(tg_paths) *threads = tg_sysroot_glob("", pattern);

	for (size_t i = 0; pid != getpid() && i < threads->count; i++) {
		TG_FREE char *children = tg_sysroot_read("", "%s/children", threads->paths[i]);
		long child;

		*tg_append(recording->tasks, recording->task_count) =
			(int32_t)strtol(basename(threads->paths[i]), NULL, 10);
		for (char *rest = children; rest && (child = strtol(rest, &rest, 10)) > 0;)
			tg_host_add_family(recording, (int32_t)child);
	}
}

bool tg_host_has_kernel_pids(void)
{
	const ino_t initial_namespace = 0xeffffffc; /* PROC_PID_INIT_INO */
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) < 0 || namespace.st_ino == initial_namespace;
}
