// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * allocator N: a thread spins on the CPU that the program was pinned to, while the
 * main thread, on CPU 1, has malloc() and free() map and unmap a block N times.
 */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* Above the most to which malloc() raises its threshold for mmap(). */
#define BLOCK (64 << 20)

static atomic_bool spinning, finished;

static void *spin(void *unused)
{
	for (spinning = true; !finished;)
		;
	return unused;
}

int main(int argc, char **argv)
{
	cpu_set_t elsewhere = {};
	pthread_t spinner;

	CPU_SET(1, &elsewhere);
	if (argc != 2 || pthread_create(&spinner, NULL, spin, NULL) ||
	    sched_setaffinity(0, sizeof(elsewhere), &elsewhere))
		return EXIT_FAILURE;
	while (!spinning)
		usleep(1000);
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		volatile char *block = malloc(BLOCK);

		*block = 1;
		free((char *)block);
		usleep(20000);
	}
	finished = true;
	return pthread_join(spinner, NULL);
}
