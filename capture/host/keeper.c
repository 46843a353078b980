// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "capture/host/signals.h"
#include "core/time.h"

#define PATIENCE (6 * TG_SECOND)

enum { LOOK_MS = 100 };

struct answer {
	bool failed;
	char text[1024];
};

static int64_t cpu_time(pid_t pid)
{
	struct timespec time = {};
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) == 0)
		clock_gettime(clock, &time);
	return time.tv_sec * TG_SECOND + time.tv_nsec;
}

bool tg_await_child(pid_t child, int fd)
{
	int64_t used = -1, idle_ns = 0;

	/* Counting looks, not the clock, leaves out any time for which we were stopped as well. */
	while (poll(&(struct pollfd){ fd, POLLIN }, 1, LOOK_MS) <= 0) {
		int64_t now_used = cpu_time(child);

		idle_ns = now_used == used ? idle_ns + LOOK_MS * TG_MS : 0;
		used = now_used;
		if (idle_ns >= (tg_signals_pending_stop() ? TG_SECOND : PATIENCE))
			return false;
	}
	return true;
}

/* What ends our process group, or all that bear our name, must not end the keeper. */
static void detach(void)
{
	int null = open("/dev/null", O_RDWR);
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "tg-keeper");
	/* Nor may it hold up whoever reads our output to its end. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) == 0)
			dup2(null, fd);
}

static _Noreturn void keep(const struct tg_keeper_job *job, int socket)
{
	struct answer answer = {};
	char *note = NULL, nothing;

	detach();

	struct tg_error *error = job->set_up(job->context, &note);

	answer.failed = error != NULL;
	snprintf(answer.text, sizeof(answer.text), "%s", error ? error->message : note ? note : "");
	send(socket, &answer, sizeof(answer), MSG_NOSIGNAL);
	TEMP_FAILURE_RETRY(recv(socket, &nothing, 1, 0));
	job->tear_down(job->context);
	_exit(0);
}

struct tg_error *tg_keeper_start(struct tg_keeper *keeper, const struct tg_keeper_job *job,
				 char **note)
{
	struct answer answer;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return tg_error_errno("cannot start a process");

	pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		keep(job, ends[1]);
	}
	close(ends[1]);
	if (pid < 0 || !tg_await_child(pid, ends[0])) {
		close(ends[0]);
		errno = pid < 0 ? errno : ETIMEDOUT;
		return tg_error_errno("cannot start a process");
	}
	*keeper = (struct tg_keeper){ pid, ends[0] };
	if (recv(keeper->socket, &answer, sizeof(answer), 0) != sizeof(answer))
		return tg_error(TG_ERR_HOST, "our process %d was killed during the set-up", pid);
	if (answer.failed)
		return tg_error(TG_ERR_HOST, "%s", answer.text);
	*note = *answer.text ? tg_strdup(answer.text) : NULL;
	return NULL;
}

bool tg_keeper_dismiss(struct tg_keeper *keeper)
{
	if (!keeper->pid)
		return true;
	shutdown(keeper->socket, SHUT_WR);

	bool ended = tg_await_child(keeper->pid, keeper->socket);

	if (ended)
		waitpid(keeper->pid, NULL, 0);
	close(keeper->socket);
	*keeper = (struct tg_keeper){};
	return ended;
}
