/*
 * Resizing a trace buffer waits, beyond the reach of any signal, for a kworker on each CPU. Whether
 * one gets to run depends on several settings and on the kernel, so a normal task tries it first.
 */
#include "capture/ftrace/starvation.h"

#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/host/child.h"
#include "capture/host/host.h"
#include "capture/host/signals.h"

/* RT throttling and the fair server each give normal tasks a turn once a second. */
#define PATIENCE (3 * TG_SECOND)

static _Noreturn void visit(int cpu)
{
	struct tg_cpuset only = {};

	tg_cpuset_add(&only, cpu);
	sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
	_exit(tg_pin(&only) != NULL);
}

static bool is_starved(int cpu)
{
	cpu_set_t ours[TG_MAX_CPUS / CPU_SETSIZE] = {};
	int64_t deadline = tg_now() + PATIENCE;
	pid_t probe = fork();

	if (probe == 0)
		visit(cpu);
	while (probe > 0 && waitpid(probe, NULL, WNOHANG) == 0) {
		if (tg_now() < deadline) {
			usleep(5000);
			continue;
		}
		/* Even to die, it needs a CPU. */
		kill(probe, SIGKILL);
		sched_getaffinity(0, sizeof(ours), ours);
		sched_setaffinity(probe, sizeof(ours), ours);
		waitpid(probe, NULL, 0);
		return true;
	}
	return false;
}

struct tg_error *tg_check_starvation(void)
{
	struct tg_cpuset held = tg_host_real_time_cpus();

	tg_for_each_cpu(cpu, &held) {
		if (is_starved(cpu))
			return tg_error(
				TG_ERR_HOST,
				"a real-time task lets nothing else run on CPU %d, and setting up tracing "
				"would wait for that forever\n"
				"For the time of the recording, run `sysctl kernel.sched_rt_runtime_us=950000` "
				"or, from Linux 6.12, `echo 50000000 >/sys/kernel/debug/sched/fair_server/cpu%d/runtime`. "
				"Or let tracegap start the program, with --rt.",
				cpu, cpu);
	}
	return NULL;
}
