// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/signals.h"

#include <signal.h>
#include <time.h>

#include "core/time.h"

static const struct held_signal {
	int number;
	bool stops, pass_on;
} held_signals[] = {
	{ SIGHUP, .stops = true, .pass_on = true },
	{ SIGINT, .stops = true, .pass_on = true },
	{ SIGQUIT, .stops = true, .pass_on = true },
	{ SIGTERM, .stops = true, .pass_on = true },
	{ SIGUSR1, .pass_on = true },
	{ SIGUSR2, .pass_on = true },
	{ SIGCHLD },
	{ SIGPIPE },
	{ SIGXFSZ },
};

/* Signals belong to the process, and so does this. */
static struct {
	bool active;
	sigset_t set, old_mask;
	sighandler_t old_sigchld;
} hold;

void tg_signals_hold(void)
{
	struct sigaction hangup;

	if (hold.active)
		return;
	sigemptyset(&hold.set);
	for (size_t i = 0; i < ARRAY_SIZE(held_signals); i++)
		sigaddset(&hold.set, held_signals[i].number);
	/* A blocked signal is queued even if it is ignored, which would defeat nohup. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
		sigdelset(&hold.set, SIGHUP);
	sigprocmask(SIG_BLOCK, &hold.set, &hold.old_mask);
	/* If we inherited SIG_IGN, the kernel would throw COMMAND's status away. */
	hold.old_sigchld = signal(SIGCHLD, SIG_DFL);
	hold.active = true;
}

void tg_signals_release(void)
{
	if (!hold.active)
		return;
	/* What is pending was meant for the work that is now over. */
	while (tg_signals_wait(0).number)
		;
	signal(SIGCHLD, hold.old_sigchld);
	sigprocmask(SIG_SETMASK, &hold.old_mask, NULL);
	hold.active = false;
}

struct tg_signal tg_signals_wait(int64_t timeout_ns)
{
	struct timespec timeout = { timeout_ns / TG_SECOND, timeout_ns % TG_SECOND };
	siginfo_t info;
	int number = sigtimedwait(&hold.set, &info, &timeout);

	for (size_t i = 0; i < ARRAY_SIZE(held_signals); i++) {
		const struct held_signal *held = &held_signals[i];

		/* The terminal's keys signal the whole group; a hangup may reach only its leader.
		 */
		if (held->number == number)
			return (struct tg_signal){
				.number = number,
				.stops = held->stops,
				.pass_on = held->pass_on &&
					   (info.si_code != SI_KERNEL || number == SIGHUP),
			};
	}
	return (struct tg_signal){};
}

int tg_signals_pending_stop(void)
{
	sigset_t pending;

	sigpending(&pending);
	for (size_t i = 0; i < ARRAY_SIZE(held_signals); i++)
		if (held_signals[i].stops && sigismember(&pending, held_signals[i].number))
			return held_signals[i].number;
	return 0;
}

int64_t tg_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * TG_SECOND + now.tv_nsec;
}
