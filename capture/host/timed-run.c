// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/timed-run.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/host/child.h"
#include "capture/host/signals.h"
#include "capture/host/sysroot.h"

static struct tg_error *silence(void *unused)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(null, STDOUT_FILENO) < 0)
		return tg_error_errno("cannot open /dev/null");
	return NULL;
}

struct schedstat {
	int64_t running, waiting;
};

/* A kernel without CONFIG_SCHED_INFO has no such file. */
static struct schedstat read_schedstat(pid_t pid)
{
	TG_FREE char *text = tg_sysroot_read("", "/proc/%d/schedstat", pid);
	struct schedstat times = { 0, TG_UNKNOWN };
	char *rest;

	if (text) {
		times.running = strtoll(text, &rest, 10);
		times.waiting = strtoll(rest, NULL, 10);
	}
	return times;
}

static int64_t cpu_time_of_children(void)
{
	struct rusage usage;

	getrusage(RUSAGE_CHILDREN, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * TG_SECOND +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * TG_US;
}

/* A program in the shell's place is the thread whose delay we can read. */
static char *script_for(const char *line)
{
	bool is_simple = !strpbrk(line, ";&|(){}!\n") && line[strcspn(line, "= ")] != '=';

	return tg_format("%s%s", is_simple ? "exec " : "", line);
}

struct tg_error *tg_time_command(const char *line, struct tg_run_times *times)
{
	TG_FREE char *script = script_for(line);
	char *const argv[] = { "/bin/sh", "-c", script, NULL };
	TG_AUTO(tg_child) *child = NULL;
	siginfo_t info;

	/* If we inherited SIG_IGN, the kernel would throw the child's figures away. */
	signal(SIGCHLD, SIG_DFL);
	TG_TRY(tg_child_create(&(struct tg_child_options){ argv, .prepare = silence }, &child));

	struct schedstat at_gate = read_schedstat(child->pid);
	int64_t cpu = cpu_time_of_children() + at_gate.running, start = tg_now();

	tg_child_release(child);
	/* Until it is reaped, its schedstat stays. */
	if (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOWAIT)) != 0)
		return tg_error_errno("cannot wait for %s", line);

	int64_t time = tg_now() - start, waiting = read_schedstat(child->pid).waiting;

	if (!tg_child_has_ended(child) || child->status != 0)
		return tg_error(
			TG_ERR_USAGE,
			"'%s' ended with status %d, and a run that fails has no time to compare",
			line, child->status);
	*times = (struct tg_run_times){ {
		[TG_RUN_TIME] = time,
		[TG_RUN_OWN] = at_gate.waiting == TG_UNKNOWN || waiting == TG_UNKNOWN ?
				       TG_UNKNOWN :
				       time - (waiting - at_gate.waiting),
		[TG_RUN_CPU] = cpu_time_of_children() - cpu,
	} };
	return NULL;
}
