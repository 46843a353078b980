// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/untraced.h"

#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "capture/host/host.h"
#include "capture/host/signals.h"
#include "capture/host/usage.h"
#include "commands/messages.h"
#include "core/escape.h"
#include "reports/pages/usage.h"

#define SHORTEST_PAUSE (20 * TG_MS)
#define LONGEST_PAUSE (200 * TG_MS)

/* Returns the signal that COMMAND has yet to get, or 0. */
static int follow(struct tg_usage_watch *watch, int64_t duration_ns, struct tg_recording *recording,
		  struct tg_run *run)
{
	int64_t end_ns = duration_ns ? recording->start_ns + duration_ns : TG_TIME_MAX;

	for (int64_t pause = SHORTEST_PAUSE; tg_now() < end_ns;) {
		struct tg_signal signal = tg_signals_wait(MAX(MIN(pause, end_ns - tg_now()), 0));

		recording->end_ns = tg_now();
		tg_usage_watch_poll(watch);
		if (signal.stops) {
			run->stop_signal = signal.number;
			return signal.pass_on ? signal.number : 0;
		}
		if (tg_child_has_ended(run->child))
			return 0;
		if (signal.pass_on)
			kill(run->child->pid, signal.number);
		/* A program with many threads is looked at less often. */
		pause = MIN(MAX(20 * (tg_now() - recording->end_ns), SHORTEST_PAUSE),
			    LONGEST_PAUSE);
	}
	return SIGTERM;
}

/* sudo has a PATH of its own, so tracegap goes by its full name. */
static char *command_for_root(const struct tg_record_options *record)
{
	TG_FREE char *self = realpath("/proc/self/exe", NULL);
	TG_FREE char *program = tg_escape_shell(self ?: "tracegap");
	TG_FREE char *arguments = tg_escape_command(record->arguments);
	const struct passwd *user = record->tracee.run.command.user ? NULL : getpwuid(getuid());
	TG_FREE char *name = user ? tg_escape_shell(user->pw_name) : NULL;

	return tg_format("sudo %s record %s%s%s%s", program, name ? "--user " : "", name ?: "",
			 name ? " " : "", arguments);
}

/* A refusal says what is wrong on its first line, and what to do on its second. */
static struct tg_doc *describe(const struct tg_record_options *record, const struct tg_usage *usage,
			       const char *refusal)
{
	const char *remedy = strchrnul(refusal, '\n');
	TG_FREE char *why = tg_format("no trace was made: %.*s", (int)(remedy - refusal), refusal);
	TG_FREE char *command = geteuid() ? command_for_root(record) : NULL;
	const struct tg_usage_options options = {
		.expected = record->reporting.expected,
		.refusal = why,
		.advice = command ? "To see who delayed it, when and for how long:" :
			  *remedy ? remedy + 1 :
				    "Run it where tracefs can be used.",
		.command = command,
	};

	return tg_usage_build(usage, &options);
}

struct tg_error *tg_untraced_run(struct tg_record_options *record, const struct tg_error *refusal,
				 struct tg_run *run, struct tg_doc **doc)
{
	struct tg_run_options *options = &record->tracee.run;
	TG_AUTO(tg_recording) *recording = tg_alloc(1, sizeof(*recording));
	TG_AUTO(tg_instruments) *instruments = NULL;
	struct tg_cpuset cpus = tg_host_cpus("online");

	TG_TRY(tg_instruments_create(&record->instruments, &cpus, &instruments));
	tg_instruments_attach(instruments, options);
	tg_host_describe(recording, &cpus);
	TG_TRY(tg_child_create(&options->command, &run->child));
	recording->command = tg_escape_command(options->command.argv);
	recording->pid = run->child->pid;

	TG_AUTO(tg_usage_watch) *watch = tg_usage_watch_create(recording);
	struct tg_error *error = options->hooks.before(options->hooks.context, run->child);

	if (error) {
		tg_child_dismiss(run->child, SIGKILL);
		return error;
	}
	recording->start_ns = recording->end_ns = tg_now();
	tg_child_release(run->child);
	tg_child_dismiss(run->child, follow(watch, options->duration_ns, recording, run));
	recording->exit_status = run->child->status;
	run->recorded = !run->child->exec_error;
	if (!run->recorded) {
		tg_warn("%s", run->child->exec_error->message);
		return NULL;
	}
	TG_TRY(options->hooks.after(options->hooks.context, recording));
	*doc = describe(record, tg_usage_watch_stop(watch), refusal->message);
	return NULL;
}
