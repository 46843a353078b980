// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/child.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/host/keeper.h"
#include "capture/host/placement.h"
#include "capture/host/signals.h"
#include "capture/host/sysroot.h"
#include "core/time.h"

enum { NOT_STARTED = 125, NOT_EXECUTABLE = 126, NOT_FOUND = 127, SIGNALLED = 128 };

#define MAX_MESSAGE 1024
#define GRACE (2 * TG_SECOND)

static struct tg_error *become(const char *name)
{
	const struct passwd *user = getpwnam(name);

	if (!user)
		return tg_error(TG_ERR_HOST, "there is no user '%s'", name);
	setenv("HOME", user->pw_dir, 1);
	setenv("USER", user->pw_name, 1);
	setenv("LOGNAME", user->pw_name, 1);

	/* initgroups() may overwrite the entry. */
	uid_t uid = user->pw_uid;
	gid_t gid = user->pw_gid;

	if (initgroups(name, gid) < 0 || setgid(gid) < 0 || setuid(uid) < 0)
		return tg_error_errno("cannot become user '%s'", name);
	return NULL;
}

/* exec would do it while the CPU is traced, and closing a trace buffer raises an irq_work. */
static void close_our_files(int gate)
{
	TG_AUTO(tg_paths) *files = tg_sysroot_glob("", "/proc/self/fd/*");

	for (size_t i = 0; i < files->count; i++) {
		int fd = (int)strtol(basename(files->paths[i]), NULL, 10);

		if (fd != gate && fcntl(fd, F_GETFD) == FD_CLOEXEC)
			close(fd);
	}
}

static struct tg_error *prepare(const struct tg_child_options *options, int gate)
{
	const struct sched_param priority = { .sched_priority = options->rt_priority };
	const unsigned long query = 0xffffffff;

	/* First, since another real-time task may be holding its CPU. */
	if (options->rt_priority && sched_setscheduler(0, SCHED_FIFO, &priority) < 0)
		return tg_error_errno("cannot take real-time priority %d", options->rt_priority);
	tg_step_back();
	if (options->cpus)
		TG_TRY(tg_pin_child(options->cpus));
	if (options->no_aslr &&
	    personality((unsigned long)personality(query) | ADDR_NO_RANDOMIZE) < 0)
		return tg_error_errno("cannot turn off address randomization");
	if (options->prepare)
		TG_TRY(options->prepare(options->context));
	close_our_files(gate);
	return options->user ? become(options->user) : NULL;
}

/* Each side says one thing at a time. An empty message means "go on". */
static void say(int gate, const char *message)
{
	send(gate, message, strlen(message) + 1, MSG_NOSIGNAL);
}

static bool hear(int gate, int flags, char message[MAX_MESSAGE])
{
	ssize_t length = TEMP_FAILURE_RETRY(recv(gate, message, MAX_MESSAGE - 1, flags));

	message[length > 0 ? length : 0] = '\0';
	return length > 0;
}

static _Noreturn void run_child(const struct tg_child_options *options, int gate)
{
	char message[MAX_MESSAGE];

	tg_signals_release();

	struct tg_error *error = prepare(options, gate);

	say(gate, error ? error->message : "");
	if (error || !hear(gate, 0, message))
		_exit(NOT_STARTED);
	execvp(options->argv[0], options->argv);
	error = tg_error_errno("cannot run %s", options->argv[0]);
	say(gate, error->message);
	_exit(error->errnum == ENOENT ? NOT_FOUND : NOT_EXECUTABLE);
}

struct tg_error *tg_child_create(const struct tg_child_options *options, struct tg_child **ret)
{
	char message[MAX_MESSAGE];
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return tg_error_errno("cannot start %s", options->argv[0]);

	TG_AUTO(tg_child) *child = tg_alloc(1, sizeof(*child));

	*child = (struct tg_child){ .pid = fork(), .status = -1, .gate = ends[0] };
	if (child->pid == 0) {
		close(ends[0]);
		run_child(options, ends[1]);
	}
	close(ends[1]);
	if (child->pid < 0)
		return tg_error_errno("cannot start %s", options->argv[0]);
	if (!tg_await_child(child->pid, child->gate)) {
		tg_kill_starved(child->pid);
		return tg_error(
			TG_ERR_HOST,
			"%s gets no turn on its CPU: a real-time task lets nothing else run "
			"there\nChoose another CPU, or a higher priority with --rt.",
			options->argv[0]);
	}
	if (!hear(child->gate, 0, message) || *message) {
		waitpid(child->pid, NULL, 0);
		return tg_error(TG_ERR_HOST, "%s",
				*message ? message : "the command was killed before it ran");
	}
	*ret = tg_take(child);
	return NULL;
}

void tg_child_release(struct tg_child *child)
{
	say(child->gate, "");
}

bool tg_child_has_ended(struct tg_child *child)
{
	char message[MAX_MESSAGE];
	int status;

	if (child->status >= 0)
		return true;
	if (waitpid(child->pid, &status, WNOHANG) != child->pid)
		return false;
	child->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
	if (hear(child->gate, MSG_DONTWAIT, message))
		child->exec_error = tg_error(TG_ERR_HOST, "%s", message);
	return true;
}

bool tg_child_dismiss(struct tg_child *child, int signal)
{
	if (signal && !tg_child_has_ended(child))
		kill(child->pid, signal);
	return tg_child_wait(child, GRACE);
}

bool tg_child_wait(struct tg_child *child, int64_t timeout_ns)
{
	int64_t deadline = timeout_ns < 0 ? TG_TIME_MAX : tg_now() + timeout_ns;

	while (!tg_child_has_ended(child)) {
		int64_t left = deadline - tg_now();

		if (left <= 0)
			return false;

		struct tg_signal signal = tg_signals_wait(left < TG_SECOND ? left : TG_SECOND);

		if (signal.pass_on)
			kill(child->pid, signal.number);
	}
	return true;
}

void tg_child_destroy(struct tg_child *child)
{
	close(child->gate);
	tg_error_destroy(child->exec_error);
	free(child);
}
