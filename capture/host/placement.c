// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/placement.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/host/cgroup.h"
#include "capture/host/host.h"

enum { HIGHEST_NICE = -20, DYING_MS = 1000 };

/* How the process was started. */
static struct {
	bool moved, hurried;
	struct tg_cpuset cpus;
	int nice;
	char *cgroup; /* if it has left that */
} origin;

static struct tg_cpuset get_affinity(void)
{
	cpu_set_t mask[TG_MAX_CPUS / CPU_SETSIZE] = {};
	struct tg_cpuset cpus = {};

	sched_getaffinity(0, sizeof(mask), mask);
	for (int cpu = 0; cpu < TG_MAX_CPUS; cpu++)
		if (CPU_ISSET_S((size_t)cpu, sizeof(mask), mask))
			tg_cpuset_add(&cpus, cpu);
	return cpus;
}

/* The kernel silently leaves out the CPUs that the task may not use, unless none is left. */
static bool set_affinity(pid_t pid, const struct tg_cpuset *cpus)
{
	cpu_set_t mask[TG_MAX_CPUS / CPU_SETSIZE] = {};

	tg_for_each_cpu(cpu, cpus)
		CPU_SET_S((size_t)cpu, sizeof(mask), mask);
	return sched_setaffinity(pid, sizeof(mask), mask) == 0;
}

struct tg_error *tg_pin(const struct tg_cpuset *cpus)
{
	TG_FREE char *list = tg_cpuset_format_list(cpus);
	struct tg_cpuset granted = set_affinity(0, cpus) ? get_affinity() : (struct tg_cpuset){};

	if (memcmp(&granted, cpus, sizeof(granted)) != 0)
		return tg_error(TG_ERR_HOST,
				"cannot run on CPU %s: it is offline or outside our cpuset", list);
	return NULL;
}

struct tg_error *tg_pin_child(const struct tg_cpuset *cpus)
{
	TG_AUTO(tg_error) *refusal = tg_pin(cpus);
	TG_FREE char *partition = refusal ? tg_cgroup_find_partition(cpus) : NULL;

	if (!partition)
		return tg_take(refusal);
	TG_TRY(tg_cgroup_move(getpid(), partition));
	return tg_pin(cpus);
}

/* Takes some CPUs out of a set, unless that would leave none. */
static void avoid(struct tg_cpuset *set, struct tg_cpuset unwanted)
{
	struct tg_cpuset rest = *set;

	tg_cpuset_subtract(&rest, &unwanted);
	if (tg_cpuset_count(&rest))
		*set = rest;
}

static void note_origin(void)
{
	if (!origin.moved)
		origin.cpus = get_affinity();
	origin.moved = true;
}

static bool leave_partition(void)
{
	TG_FREE char *cgroup = tg_cgroup_of(getpid());

	if (!cgroup || origin.cgroup || !tg_cgroup_is_in_partition(cgroup))
		return false;

	TG_AUTO(tg_error) *refusal = tg_cgroup_move(getpid(), "/");

	if (!refusal)
		origin.cgroup = tg_take(cgroup);
	return !refusal;
}

static bool move_to_best(struct tg_cpuset cpus, const struct tg_cpuset *targets)
{
	avoid(&cpus, tg_host_cpus("nohz_full"));
	avoid(&cpus, tg_host_cpus("isolated"));
	tg_for_each_cpu(cpu, targets) {
		TG_FREE char *siblings = tg_format("cpu%d/topology/thread_siblings_list", cpu);

		avoid(&cpus, tg_host_cpus(siblings));
	}
	return set_affinity(0, &cpus);
}

struct tg_error *tg_step_aside(const struct tg_cpuset *targets)
{
	struct tg_cpuset rest = tg_host_cpus("online"), allowed = get_affinity();

	note_origin();
	tg_cpuset_subtract(&rest, targets);
	tg_cpuset_and(&allowed, &rest);
	if (move_to_best(allowed, targets) || move_to_best(rest, targets) || set_affinity(0, &rest))
		return NULL;
	if (tg_cpuset_count(&rest) && leave_partition() && move_to_best(rest, targets))
		return NULL;
	return tg_error(TG_ERR_HOST, "tracegap has no CPU to itself");
}

void tg_keep_off(const struct tg_cpuset *cpus)
{
	struct tg_cpuset rest = get_affinity();

	note_origin();
	avoid(&rest, *cpus);
	set_affinity(0, &rest);
}

void tg_hurry(bool on)
{
	if (on && !origin.hurried)
		origin.nice = getpriority(PRIO_PROCESS, 0);
	if (on || origin.hurried)
		setpriority(PRIO_PROCESS, 0, on ? HIGHEST_NICE : origin.nice);
	origin.hurried = on;
}

void tg_step_back(void)
{
	tg_hurry(false);
	if (origin.cgroup)
		tg_error_destroy(tg_cgroup_move(getpid(), origin.cgroup));
	if (origin.moved)
		set_affinity(0, &origin.cpus);
}

void tg_kill_starved(pid_t child)
{
	struct tg_cpuset ours = get_affinity();
	TG_FREE char *cgroup = tg_cgroup_of(getpid());

	kill(child, SIGKILL);
	if (!set_affinity(child, &ours) && cgroup) {
		tg_error_destroy(tg_cgroup_move(child, cgroup));
		set_affinity(child, &ours);
	}
	for (int ms = 0; ms < DYING_MS && waitpid(child, NULL, WNOHANG) == 0; ms++)
		usleep(1000);
}
