// SPDX-License-Identifier: GPL-2.0-or-later
/* skid-subject MODE: x86-64 loops whose slow instruction is known. Each takes 0.3 s of CPU time. */
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { ROUNDS = 200000, MEMORY_SIZE = 64 << 20 };

void slow_return(void); /* in library.c */

static char *memory;

__attribute__((noinline)) static void divide(uint64_t rounds)
{
	asm volatile("mov $-1, %%rax; mov $3, %%ecx\n"
		     "1: mov $1, %%edx; div %%rcx; or %1, %%rax; inc %%rsi; dec %0; jnz 1b"
		     : "+r"(rounds)
		     : "r"(1UL << 63)
		     : "rax", "rcx", "rdx", "rsi", "cc");
}

__attribute__((noinline)) static void miss(uint64_t rounds)
{
	static uint64_t state = 1;

	asm volatile("1: imul $1664525, %1, %1; add $1013904223, %1; mov %1, %%rdx; and %3, %%rdx\n"
		     "cmpb $7, 8(%2,%%rdx); je 2f; dec %0; jnz 1b\n2:"
		     : "+r"(rounds), "+r"(state)
		     : "r"(memory), "r"((uint64_t)MEMORY_SIZE - 1)
		     : "rdx", "cc", "memory");
}

__attribute__((noinline)) static void call_library(uint64_t rounds)
{
	for (rounds /= 10; rounds; rounds--)
		slow_return();
}

static void read_clock(uint64_t rounds)
{
	struct timespec now;

	while (rounds--)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

static void run_generated_code(uint64_t rounds)
{
	static const uint8_t loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 }; /* dec; jnz; ret */
	void *code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	((void (*)(uint64_t))memcpy(code, loop, sizeof(loop)))(100 * rounds);
}

static const struct mode {
	const char *name;
	void (*run)(uint64_t rounds);
} modes[] = {
	{ "div", divide },
	{ "miss", miss },
	{ "return", call_library },
	{ "vdso", read_clock },
	{ "jit", run_generated_code },
};

static void *repeat(void *argument)
{
	const struct mode *mode = argument;
	struct timespec used;

	do {
		mode->run(ROUNDS);
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	} while (!used.tv_sec && used.tv_nsec < 300000000);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	for (size_t i = 0; argc == 2 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (strcmp(argv[1], modes[i].name) != 0)
			continue;
		if (modes[i].run == miss)
			memory = mmap(NULL, MEMORY_SIZE + 8, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		/* The loop goes on in a thread after the first one has gone. */
		if (pthread_create(&thread, NULL, repeat, (void *)&modes[i]))
			return 1;
		pthread_exit(NULL);
	}
	return 2;
}
