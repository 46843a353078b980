// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/starvation.h"

#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/host/host.h"
#include "capture/host/placement.h"
#include "capture/host/signals.h"
#include "capture/host/sysroot.h"

/* RT throttling and the fair server each give normal tasks a turn every second or two. */
#define PATIENCE (3 * TG_SECOND)

enum { LOOKS = 8, PAUSE_US = 5000 };

/* The CPU of a real-time task that is runnable, or -1. */
static int held_cpu(const char *task)
{
	TG_FREE char *stat = tg_sysroot_read("", "%s/stat", task);

	if (!tg_stat_is_runnable(stat) || tg_stat_field(stat, TG_STAT_PRIORITY) >= 0)
		return -1;
	return (int)tg_stat_field(stat, TG_STAT_PROCESSOR);
}

struct tg_cpuset tg_held_cpus(void)
{
	TG_AUTO(tg_paths) *tasks = tg_sysroot_glob("", "/proc/[0-9]*/task/*");
	struct tg_cpuset cpus = {};

	for (size_t i = 0; i < tasks->count; i++) {
		int cpu = held_cpu(tasks->paths[i]);

		if (strtol(basename(tasks->paths[i]), NULL, 10) == gettid())
			continue;
		for (int look = 1; cpu >= 0 && look < LOOKS; look++) {
			usleep(PAUSE_US);
			cpu = held_cpu(tasks->paths[i]);
		}
		if (cpu >= 0)
			tg_cpuset_add(&cpus, cpu);
	}
	return cpus;
}

static _Noreturn void visit(int cpu)
{
	struct tg_cpuset only = {};

	tg_cpuset_add(&only, cpu);
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
	_exit(tg_pin(&only) != NULL);
}

/* Whether a turn comes depends on several settings and on the kernel, so a task tries it. */
struct tg_cpuset tg_starved_cpus(void)
{
	/* In a pid namespace we cannot see whose the CPUs are. */
	bool blind = !tg_host_has_kernel_pids();
	struct tg_cpuset held = tg_held_cpus(), starved = {};
	struct tg_cpuset suspects = blind ? tg_host_cpus("online") : held;
	TG_FREE pid_t *visitors = tg_alloc(TG_MAX_CPUS, sizeof(*visitors));

	tg_for_each_cpu(cpu, &suspects)
		if ((visitors[cpu] = fork()) == 0)
			visit(cpu);

	int64_t deadline = tg_now() + PATIENCE;

	tg_for_each_cpu(cpu, &suspects) {
		int status = 1;
		pid_t ended = -1;

		while (visitors[cpu] > 0 && !(ended = waitpid(visitors[cpu], &status, WNOHANG)) &&
		       tg_now() < deadline && !tg_signals_pending_stop())
			usleep(PAUSE_US);
		if (!ended)
			tg_kill_starved(visitors[cpu]);
		if (!ended || (status && tg_cpuset_has(&held, cpu)))
			tg_cpuset_add(&starved, cpu);
	}
	return starved;
}
