// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/run.h"

#include <signal.h>
#include <string.h>

#include "capture/host/cgroup.h"
#include "capture/host/host.h"
#include "capture/host/signals.h"
#include "capture/host/sysroot.h"
#include "core/escape.h"

#define MAX_COMMAND_LENGTH 16384

static bool is_alive(pid_t pid)
{
	TG_FREE char *status = tg_sysroot_read("", "/proc/%d/status", pid);

	/* A leader that has left before its threads is a zombie too. */
	return status && !(strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n"));
}

static bool has_ended(const struct tg_run_options *options)
{
	return options->pid ? !is_alive(options->pid) :
			      *options->cgroup && !tg_cgroup_is_populated(options->cgroup);
}

struct tg_error *tg_run_check(const struct tg_run_options *options)
{
	if (!options->pid && !*options->cgroup)
		return NULL;
	if (!tg_host_has_kernel_pids())
		return tg_error(
			TG_ERR_HOST,
			"in a container, pids differ from those in a trace: run tracegap on the "
			"host or with --pid=host, or let it start the program");
	if (!has_ended(options))
		return NULL;
	return options->pid ?
		       tg_error(TG_ERR_HOST, "there is no process %d", options->pid) :
		       tg_error(TG_ERR_HOST, "the cgroup %s has no process", options->cgroup);
}

static int pending_stop_signal(void)
{
	struct tg_signal signal;

	while ((signal = tg_signals_wait(0)).number)
		if (signal.stops)
			return signal.number;
	return 0;
}

static void start(struct tg_recording *recording, const struct tg_run_options *options,
		  struct tg_child *child)
{
	if (child) {
		TG_FREE char *command = tg_escape_command(options->command.argv);

		recording->command = tg_strndup(command, MAX_COMMAND_LENGTH);
		recording->user = options->command.user ? tg_strdup(options->command.user) : NULL;
		recording->rt_priority = options->command.rt_priority;
		recording->no_aslr = options->command.no_aslr;
		recording->pid = child->pid;
		tg_child_release(child);
	} else if (options->pid) {
		recording->pid = options->pid;
		tg_host_add_family(recording, options->pid);
	} else if (*options->cgroup) {
		recording->cgroup = tg_strdup(options->cgroup);
		tg_cgroup_add_tasks(options->cgroup, recording);
	}
}

/* If a signal ends the run, *farewell becomes the one that COMMAND has yet to get, or 0. */
static struct tg_error *follow(struct tg_session *session, const struct tg_run_options *options,
			       struct tg_run *run, int *farewell)
{
	const struct tg_run_hooks *hooks = &options->hooks;
	int64_t end_ns = options->duration_ns ?
				 tg_session_recording(session)->start_ns + options->duration_ns :
				 TG_TIME_MAX;
	bool enough = false;

	for (int64_t left; !enough && (left = end_ns - tg_now()) > 0;) {
		struct tg_signal signal =
			tg_signals_wait(left < TG_DRAIN_INTERVAL ? left : TG_DRAIN_INTERVAL);

		if (signal.stops) {
			run->stop_signal = signal.number;
			*farewell = signal.pass_on ? signal.number : 0;
			break;
		}
		if (signal.number && hooks->signal && hooks->signal(hooks->context, signal.number))
			signal.pass_on = false;
		run->target_ended = run->child ? tg_child_has_ended(run->child) :
						 !options->outlasts_cgroup && has_ended(options);
		if (run->target_ended)
			break;
		if (run->child && signal.pass_on)
			kill(run->child->pid, signal.number);
		TG_TRY(hooks->drain ? hooks->drain(hooks->context, session, &enough) :
				      tg_session_drain(session));
	}
	return NULL;
}

static struct tg_error *record(struct tg_session *session, const struct tg_run_options *options,
			       struct tg_run *run, int *farewell)
{
	const struct tg_run_hooks *hooks = &options->hooks;

	TG_TRY(tg_session_prepare(session));
	if (hooks->before)
		TG_TRY(hooks->before(hooks->context, run->child));
	TG_TRY(tg_session_open(session));
	run->stop_signal = pending_stop_signal();
	if (!run->stop_signal) {
		start(tg_session_recording(session), options, run->child);
		*farewell = SIGTERM;
		TG_TRY(follow(session, options, run, farewell));
		run->recorded = true;
	}
	if (run->child)
		tg_session_recording(session)->exit_status = run->child->status;
	return tg_session_close(session);
}

struct tg_error *tg_run(struct tg_session *session, const struct tg_run_options *options,
			struct tg_run *run)
{
	int farewell = SIGKILL; /* for as long as COMMAND is at the gate */

	if (options->command.argv)
		TG_TRY(tg_child_create(&options->command, &run->child));
	else
		TG_TRY(tg_run_check(options));

	struct tg_error *error = record(session, options, run, &farewell);
	struct tg_child *child = run->child;

	/* Only now, so that the IPI that delivers it does not count against the kernel. */
	if (child)
		tg_child_dismiss(child, farewell);
	if (error)
		return error;
	if (child)
		tg_session_recording(session)->exit_status = child->status;
	if (child && child->exec_error)
		run->recorded = false;
	if (!run->recorded || !options->hooks.after)
		return NULL;
	return options->hooks.after(options->hooks.context, tg_session_recording(session));
}

int tg_run_finish(struct tg_run *run)
{
	TG_AUTO(tg_child) *child = tg_take(run->child);

	while (child && !tg_child_has_ended(child)) {
		struct tg_signal signal = tg_signals_wait(TG_SECOND);

		if (signal.pass_on)
			kill(child->pid, signal.number);
		/* It may ignore the signal, or get no turn on its CPU to act on it. */
		if (signal.stops && !tg_child_dismiss(child, 0))
			return 128 + signal.number;
	}
	if (!run->recorded && run->stop_signal)
		return 128 + run->stop_signal;
	return child ? child->status : 0;
}
