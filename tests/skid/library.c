// SPDX-License-Identifier: GPL-2.0-or-later
void slow_return(void);

/* The ret has to fetch its address from memory, and the samples for that land in the caller. */
__attribute__((naked)) void slow_return(void)
{
	asm("clflush (%rsp); mfence; nop; nop; nop; nop; ret");
}
