#include "capture/host/host.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "capture/host/child.h"
#include "capture/host/sysroot.h"

struct tg_cpuset tg_host_cpus(const char *name)
{
	TG_FREE char *path = tg_format("/sys/devices/system/cpu/%s", name);
	struct tg_cpuset cpus;

	tg_sysroot_list("", path, &cpus);
	return cpus;
}

/* Takes some CPUs out of a set, unless that would leave none. */
static void avoid(struct tg_cpuset *set, struct tg_cpuset unwanted)
{
	struct tg_cpuset rest = *set;

	tg_for_each_cpu(cpu, &unwanted)
		tg_cpuset_remove(&rest, cpu);
	if (tg_cpuset_count(&rest))
		*set = rest;
}

/* Those of the CPUs that the calling thread's affinity leaves out. */
static struct tg_cpuset forbidden(struct tg_cpuset cpus)
{
	cpu_set_t allowed[TG_MAX_CPUS / CPU_SETSIZE] = {};

	sched_getaffinity(0, sizeof(allowed), allowed);
	tg_for_each_cpu(cpu, &cpus)
		if (CPU_ISSET_S((size_t)cpu, sizeof(allowed), allowed))
			tg_cpuset_remove(&cpus, cpu);
	return cpus;
}

bool tg_host_has_only(const struct tg_cpuset *cpus)
{
	struct tg_cpuset online = tg_host_cpus("online");

	return tg_cpuset_count(cpus) == 1 && memcmp(cpus, &online, sizeof(online)) == 0;
}

struct tg_error *tg_host_step_aside(const struct tg_cpuset *targets)
{
	struct tg_cpuset rest = tg_host_cpus("online");
	TG_FREE char *online = tg_cpuset_format_list(&rest);

	tg_for_each_cpu(cpu, targets) {
		if (!tg_cpuset_has(&rest, cpu))
			return tg_error(TG_ERR_HOST, "CPU %d is not online; this machine has %s",
					cpu, online);
		tg_cpuset_remove(&rest, cpu);
	}
	if (!tg_cpuset_count(&rest))
		return tg_error(TG_ERR_HOST,
				"tracegap needs a CPU to itself: leave one of %s out of -c",
				online);
	avoid(&rest, forbidden(rest));
	avoid(&rest, tg_host_cpus("nohz_full"));
	avoid(&rest, tg_host_cpus("isolated"));
	tg_for_each_cpu(cpu, targets) {
		TG_FREE char *siblings = tg_format("cpu%d/topology/thread_siblings_list", cpu);

		avoid(&rest, tg_host_cpus(siblings));
	}

	struct tg_error *error = tg_pin(&rest);

	return error ? tg_error_at(error, "tracegap needs a CPU besides those of -c") : NULL;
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

enum { STATE_FIELD = 3, PROCESSOR_FIELD = 39, RT_PRIORITY_FIELD };

/* A field of a task's stat file if the task is runnable, or -1. */
static int field_if_runnable(const char *stat, int wanted)
{
	const char *space = strrchr(stat, ')');

	if (!space++ || strncmp(space, " R", 2) != 0)
		return -1;
	for (int field = STATE_FIELD; space && field < wanted; field++)
		space = strchr(space + 1, ' ');
	return space ? (int)strtol(space, NULL, 10) : -1;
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
		int cpu = stat ? field_if_runnable(stat, PROCESSOR_FIELD) : -1;

		for (size_t j = 0; stat && j < recording->cpu_count; j++) {
			int32_t *pid = &recording->cpus[j].pid;

			if (recording->cpus[j].cpu == cpu)
				*pid = *pid ? -1 : (int32_t)strtol(stat, NULL, 10);
		}
	}
}

struct tg_cpuset tg_host_real_time_cpus(void)
{
	TG_AUTO(tg_paths) *tasks = tg_sysroot_glob("", "/proc/[0-9]*/task/*");
	struct tg_cpuset cpus = {};

	for (size_t i = 0; i < tasks->count; i++) {
		TG_FREE char *stat = tg_sysroot_read("", "%s/stat", tasks->paths[i]);

		if (stat && field_if_runnable(stat, RT_PRIORITY_FIELD) > 0)
			tg_cpuset_add(&cpus, field_if_runnable(stat, PROCESSOR_FIELD));
	}
	return cpus;
}

void tg_host_add_family(struct tg_recording *recording, int32_t pid)
{
	TG_FREE char *pattern = tg_format("/proc/%d/task/*", pid);
	TG_AUTO(tg_paths) *threads = tg_sysroot_glob("", pattern);

	for (size_t i = 0; i < threads->count; i++) {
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
