// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/hook.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/host/placement.h"
#include "capture/host/signals.h"

struct tg_error *tg_hooks_start(struct tg_hooks *hooks, const char *command, int input,
				const char *variable, const char *value)
{
	if (hooks->count == TG_MAX_HOOKS)
		return tg_error(TG_ERR_LIMIT, "was not run, as %d earlier ones have yet to end",
				TG_MAX_HOOKS);

	pid_t pid = fork();

	if (pid < 0)
		return tg_error_errno("cannot be started");
	if (pid == 0) {
		/* It keeps our CPUs, so that it stays off the watched ones. */
		tg_hurry(false);
		setsid();
		tg_signals_release();
		if (dup2(input, STDIN_FILENO) >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 &&
		    setenv(variable, value, 1) == 0)
			execl("/bin/sh", "sh", "-c", "--", command, NULL);
		_exit(127);
	}
	hooks->running[hooks->count++] = (struct tg_hook){ pid, tg_now() + TG_HOOK_TIME };
	return NULL;
}

struct tg_error *tg_hooks_reap(struct tg_hooks *hooks)
{
	for (size_t i = hooks->count; i--;) {
		struct tg_hook hook = hooks->running[i];
		bool is_late = tg_now() > hook.deadline_ns;
		int status;

		if (waitpid(hook.pid, &status, WNOHANG) != hook.pid) {
			if (is_late)
				kill(-hook.pid, SIGKILL);
			continue;
		}
		hooks->running[i] = hooks->running[--hooks->count];
		if (WIFSIGNALED(status) && is_late)
			return tg_error(TG_ERR_LIMIT, "was killed after %d s",
					(int)(TG_HOOK_TIME / TG_SECOND));
		if (WIFSIGNALED(status))
			return tg_error(TG_ERR_HOST, "got the signal '%s'",
					strsignal(WTERMSIG(status)));
		if (WEXITSTATUS(status))
			return tg_error(TG_ERR_HOST, "exited with %d", WEXITSTATUS(status));
	}
	return NULL;
}
