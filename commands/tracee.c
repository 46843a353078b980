// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/tracee.h"

#include <string.h>

#include "capture/ftrace/tracefs.h"
#include "capture/host/cgroup.h"
#include "commands/messages.h"

bool tg_tracee_is_program(const struct tg_tracee *tracee)
{
	return tracee->run.command.argv || tracee->run.pid || tracee->cgroup || tracee->unit;
}

struct tg_error *tg_tracee_find(struct tg_tracee *tracee)
{
	TG_FREE char *cgroup = NULL;
	bool pins = tg_cpuset_count(&tracee->session.cpus) && !tracee->no_pin;

	tracee->run.command.cpus = pins ? &tracee->session.cpus : NULL;
	if (tracee->cgroup)
		TG_TRY(tg_cgroup_find(tracee->cgroup, &cgroup));
	if (tracee->unit)
		TG_TRY(tg_cgroup_find_unit(tracee->unit, &cgroup));
	if (cgroup)
		snprintf(tracee->run.cgroup, sizeof(tracee->run.cgroup), "%s", cgroup);
	return tg_run_check(&tracee->run);
}

/* docs/performance.md has the measurements behind these figures. */
static void state_cost(const struct tg_session_options *options)
{
	if (options->gentle)
		tg_warn("setting up interrupts every CPU about 200 times, and the end about 400");
	else
		tg_warn("setting up interrupts every CPU 1000 times or more, and so does the end; "
			"in between, each syscall is slower\n"
			"--gentle takes a few hundred, and leaves syscalls alone.");
}

static void pass_on_warnings(struct tg_session *session)
{
	TG_FREE char *warnings = tg_session_take_warnings(session);

	for (char *rest = warnings; rest;)
		tg_warn("%s", strsep(&rest, "\n"));
}

struct tg_error *tg_tracee_open(struct tg_tracee *tracee, struct tg_session **ret)
{
	TG_TRY(tg_tracee_find(tracee));
	tg_tracefs_mount();
	TG_TRY(tg_tracefs_check());
	if (!tracee->run.command.argv)
		state_cost(&tracee->session);
	TG_TRY(tg_session_create(&tracee->session, ret));
	pass_on_warnings(*ret);
	return NULL;
}

void tg_tracee_close(struct tg_session *session)
{
	if (!session)
		return;
	pass_on_warnings(session);
	if (!tg_session_end(session))
		tg_warn("the kernel is holding up the removal of our tracing, as it does while a "
			"real-time task starves a CPU\n"
			"It is switched off, and the process tg-keeper removes it when it can.");
	tg_session_destroy(session);
}
