// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * overhead: prints the nanoseconds of one syscall, and of one switch between two processes that
 * wake each other through a pipe. Each is from the fastest of many short batches. Run it pinned.
 */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 400, STEPS = 8 };

static int there[2], back[2];

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void call(void)
{
	syscall(SYS_getppid);
}

static void switch_twice(void)
{
	char byte = 0;

	if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
		err(1, "pipe");
}

static long fastest(void (*step)(void))
{
	long best = LONG_MAX;

	for (int batch = 0; batch < BATCHES; batch++) {
		long start = now();

		for (int i = 0; i < STEPS; i++)
			step();

		long time = now() - start;

		best = time < best ? time : best;
	}
	return best / STEPS;
}

int main(void)
{
	char byte;

	if (pipe(there) || pipe(back))
		err(1, "pipe");
	if (fork() == 0) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		return 0;
	}
	printf("%ld %ld\n", fastest(call), fastest(switch_twice) / 2);
	return 0;
}
