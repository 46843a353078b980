// SPDX-License-Identifier: GPL-2.0-or-later
/* loop N: executes 2 * N instructions more than `loop 0`, for N of the same length. arm64 only. */
#include <stdlib.h>

int main(int argc, char **argv)
{
	unsigned long rounds = strtoul(argv[argc - 1], NULL, 10) + 1;

#ifdef __aarch64__
	__asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#endif
	return rounds != 0;
}
