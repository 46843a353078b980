// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Programs with a planted slowness. Each spins by the clock, so a loaded emulator can only add
 * to its times.
 *
 *	planted run FILE N	the Nth run, as counted in FILE, is slow
 *	planted rouse FILE N	the Nth run writes a byte to the FIFO "alarm"
 *	planted rival		spins for a second after a byte on stdin
 *	planted regions N	the Nth of a hundred regions is slow
 *	planted stack		slow if the stack is in the upper half of a page
 *	planted steady		never slow
 */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <tracegap.h>
#include <unistd.h>

#define MS 1000000

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void spin(int64_t ns)
{
	for (int64_t end = now() + ns; now() < end;)
		continue;
}

static long count_run(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

	return write(fd, "x", 1) == 1 ? lseek(fd, 0, SEEK_CUR) : 0;
}

static int rouse(long run, long number)
{
	if (run == number && write(open("alarm", O_WRONLY), "x", 1) != 1)
		return 1;
	spin(100 * MS);
	return 0;
}

static int rival(void)
{
	char byte;

	if (read(STDIN_FILENO, &byte, 1) != 1)
		return 1;
	spin(1000 * MS);
	return 0;
}

static void *mark_regions(void *slow)
{
	spin(MS);

	struct tracegap_region all = tracegap_begin("all");

	for (long i = 1; i <= 100; i++) {
		struct tracegap_region step = tracegap_begin("step");

		spin(i == *(long *)slow ? 1000 * MS : MS / 10);
		tracegap_end(step);
	}
	tracegap_end(all);
	return NULL;
}

int main(int argc, char **argv)
{
	long number = strtol(argv[argc - 1], NULL, 10);
	pthread_t thread;

	if (argc == 4 && strcmp(argv[1], "run") == 0)
		spin(count_run(argv[2]) == number ? 2000 * MS : 100 * MS);
	else if (argc == 4 && strcmp(argv[1], "rouse") == 0)
		return rouse(count_run(argv[2]), number);
	else if (argc == 2 && strcmp(argv[1], "rival") == 0)
		return rival();
	else if (argc == 3 && strcmp(argv[1], "regions") == 0)
		return pthread_create(&thread, NULL, mark_regions, &number) ||
		       pthread_join(thread, NULL);
	else if (argc == 2 && strcmp(argv[1], "stack") == 0)
		spin((uintptr_t)&number & 2048 ? 200 * MS : MS);
	else if (argc == 2 && strcmp(argv[1], "steady") == 0)
		spin(MS);
	else
		return 2;
	return 0;
}
