// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/usage.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture/host/cgroup.h"
#include "capture/host/host.h"
#include "capture/host/quota.h"
#include "core/hash.h"

enum { MAX_THREADS = 65536, STEAL_COLUMN = 8 };

struct thread {
	struct tg_thread_usage usage;
	UT_hash_handle hh;
};

struct tg_usage_watch {
	struct tg_usage usage;
	struct thread *threads;
	struct tg_cpuset cpus; /* that they were seen on */
	struct tg_quotas *quotas;
	/* At the start. */
	struct rusage children;
	struct tg_thread_usage first;
	int64_t stolen_ticks[TG_MAX_CPUS];
};

static bool read_thread(int32_t pid, struct tg_thread_usage *thread)
{
	TG_FREE char *times = tg_sysroot_read("", "/proc/%d/schedstat", pid);
	TG_FREE char *stat = tg_sysroot_read("", "/proc/%d/task/%d/stat", pid, pid);
	const char *open = stat ? strchr(stat, '(') : NULL,
		   *close = open ? strrchr(open, ')') : NULL;
	char *rest;

	if (!times || !close)
		return false;
	thread->pid = pid;
	snprintf(thread->comm, sizeof(thread->comm), "%.*s", (int)(close - open - 1), open + 1);
	thread->cpu = (int)tg_stat_field(stat, TG_STAT_PROCESSOR);
	thread->running = strtoll(times, &rest, 10);
	thread->waiting = strtoll(rest, NULL, 10);
	return thread->cpu >= 0 && thread->cpu < TG_MAX_CPUS;
}

static void read_stolen_ticks(int64_t ticks[TG_MAX_CPUS])
{
	FILE *stat = fopen("/proc/stat", "re");
	char line[512];

	if (!stat)
		return;
	while (fgets(line, sizeof(line), stat) && strncmp(line, "cpu", 3) == 0) {
		char *rest = line + 3;
		/* The first line is the sum, and has no number. */
		long cpu = *rest == ' ' ? TG_MAX_CPUS : strtol(rest, &rest, 10);

		for (int column = 0; cpu < TG_MAX_CPUS && column < STEAL_COLUMN; column++)
			ticks[cpu] = strtoll(rest, &rest, 10);
	}
	fclose(stat);
}

struct tg_usage_watch *tg_usage_watch_create(struct tg_recording *recording)
{
	struct tg_usage_watch *watch = tg_alloc(1, sizeof(*watch));

	watch->usage.recording = recording;
	watch->quotas = tg_quotas_create();
	getrusage(RUSAGE_CHILDREN, &watch->children);
	read_stolen_ticks(watch->stolen_ticks);
	read_thread(recording->pid, &watch->first);
	return watch;
}

void tg_usage_watch_destroy(struct tg_usage_watch *watch)
{
	TG_HASH_RELEASE(watch->threads, free);
	tg_quotas_destroy(watch->quotas);
	free(watch->usage.threads);
	free(watch->usage.cgroup.path);
	free(watch->usage.cgroup.quota_path);
	free(watch);
}

static void look_at(struct tg_usage_watch *watch, int32_t pid)
{
	struct tg_thread_usage now;
	struct thread *thread;

	if (!read_thread(pid, &now))
		return;
	if (pid == watch->first.pid) {
		now.running -= watch->first.running;
		now.waiting -= watch->first.waiting;
	}
	tg_cpuset_add(&watch->cpus, now.cpu);
	HASH_FIND(hh, watch->threads, &pid, sizeof(pid), thread);
	if (thread) {
		thread->usage = now;
	} else if (HASH_COUNT(watch->threads) < MAX_THREADS) {
		thread = tg_alloc(1, sizeof(*thread));
		thread->usage = now;
		HASH_ADD(hh, watch->threads, usage.pid, sizeof(pid), thread);
	}
}

void tg_usage_watch_poll(struct tg_usage_watch *watch)
{
	struct tg_recording family = {};

	tg_host_add_family(&family, watch->usage.recording->pid);
	for (size_t i = 0; i < family.task_count; i++)
		look_at(watch, family.tasks[i]);
	free(family.tasks);
}

static int64_t between(struct timeval from, struct timeval to)
{
	return (to.tv_sec - from.tv_sec) * TG_SECOND + (to.tv_usec - from.tv_usec) * TG_US;
}

static void take_rusage(struct tg_usage *usage, const struct rusage *before)
{
	bool has_ended = usage->recording->exit_status >= 0;
	struct rusage now;

	getrusage(RUSAGE_CHILDREN, &now);
	usage->user = has_ended ? between(before->ru_utime, now.ru_utime) : TG_UNKNOWN;
	usage->system = has_ended ? between(before->ru_stime, now.ru_stime) : TG_UNKNOWN;
	usage->minor_faults = has_ended ? now.ru_minflt - before->ru_minflt : TG_UNKNOWN;
	usage->major_faults = has_ended ? now.ru_majflt - before->ru_majflt : TG_UNKNOWN;
	usage->voluntary = has_ended ? now.ru_nvcsw - before->ru_nvcsw : TG_UNKNOWN;
	usage->involuntary = has_ended ? now.ru_nivcsw - before->ru_nivcsw : TG_UNKNOWN;
}

static void take_cpus(struct tg_usage_watch *watch)
{
	struct tg_recording *recording = watch->usage.recording;
	TG_FREE int64_t *now = tg_alloc(TG_MAX_CPUS, sizeof(*now));
	int64_t ticks = 0;
	size_t kept = 0;

	read_stolen_ticks(now);
	for (size_t i = 0; i < recording->cpu_count; i++) {
		int cpu = recording->cpus[i].cpu;

		if (!tg_cpuset_has(&watch->cpus, cpu))
			continue;
		recording->cpus[kept++] = recording->cpus[i];
		if (now[cpu] > watch->stolen_ticks[cpu])
			ticks += now[cpu] - watch->stolen_ticks[cpu];
	}
	recording->cpu_count = kept;
	/* A machine whose hypervisor does not tell looks like one from which nothing was taken. */
	watch->usage.stolen = ticks ? ticks * (TG_SECOND / sysconf(_SC_CLK_TCK)) : TG_UNKNOWN;
}

static int by_waiting(const void *first, const void *second)
{
	const struct tg_thread_usage *a = first, *b = second;

	return TG_COMPARE(b->waiting, a->waiting) ?: TG_COMPARE(a->pid, b->pid);
}

const struct tg_usage *tg_usage_watch_stop(struct tg_usage_watch *watch)
{
	struct tg_usage *usage = &watch->usage;

	take_rusage(usage, &watch->children);
	take_cpus(watch);
	for (const struct thread *thread = watch->threads; thread; thread = thread->hh.next)
		*tg_append(usage->threads, usage->thread_count) = thread->usage;
	tg_sort(usage->threads, usage->thread_count, sizeof(*usage->threads), by_waiting);
	usage->cgroup.path = tg_cgroup_of(getpid());
	tg_quotas_update(watch->quotas);
	if (usage->cgroup.path)
		tg_quotas_describe(watch->quotas, &usage->cgroup);
	return usage;
}
