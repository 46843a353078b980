// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/factors.h"

#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>

#include "capture/host/sysroot.h"

#define QUERY_PERSONALITY 0xffffffffUL

static struct tg_error *set_aslr(bool on)
{
	unsigned long persona = (unsigned long)personality(QUERY_PERSONALITY);

	if (personality(on ? persona & ~(unsigned long)ADDR_NO_RANDOMIZE :
			     persona | ADDR_NO_RANDOMIZE) < 0)
		return tg_error_errno("cannot turn ASLR %s", on ? "on" : "off");
	return NULL;
}

static struct tg_error *check_aslr(void)
{
	if (tg_sysroot_number("", "/proc/sys/kernel/randomize_va_space") == 0)
		return tg_error(TG_ERR_HOST,
				"ASLR is off on this machine (kernel.randomize_va_space=0), so it "
				"cannot vary; try --vary env-size");
	return NULL;
}

static struct tg_error *apply_aslr(bool varied, size_t round)
{
	return set_aslr(!varied);
}

/*
 * The stack starts below the environment, aligned to 16 bytes. ASLR would move it in the control
 * runs too. A stride near the golden section spreads any number of rounds evenly over a page.
 */
static struct tg_error *apply_env_size(bool varied, size_t round)
{
	enum { ALIGNMENT = 16, PLACES = 256, STRIDE = 159 };
	char padding[ALIGNMENT * PLACES] = "";

	if (varied)
		memset(padding, 'x', (round + 1) * STRIDE % PLACES * ALIGNMENT);
	if (setenv("TRACEGAP_PADDING", padding, 1) != 0)
		return tg_error_errno("cannot pad the environment");
	return set_aslr(false);
}

static struct tg_error *check_store_bypass(void)
{
	int state = prctl(PR_GET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, 0, 0, 0);

	if (state < 0 || !((unsigned long)state & PR_SPEC_PRCTL))
		return tg_error(
			TG_ERR_HOST,
			"this machine has no switch for store bypass: the CPU lacks one, or "
			"the boot line has mitigations=off or spec_store_bypass_disable=");
	if (!((unsigned long)state & PR_SPEC_ENABLE))
		return tg_error(TG_ERR_HOST,
				"store bypass is already off for tracegap and so for COMMAND, as "
				"under some seccomp filters");
	return NULL;
}

static struct tg_error *apply_store_bypass(bool varied, size_t round)
{
	if (varied && prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_STORE_BYPASS, PR_SPEC_DISABLE, 0, 0))
		return tg_error_errno("cannot turn store bypass off");
	return NULL;
}

static const struct tg_factor factors[] = {
	{ "aslr",
	  { "with ASLR", "without ASLR" },
	  "The memory layout matters; --vary env-size tells whether it is the stack's. `setarch -R` "
	  "makes runs repeat, but on one layout that may be a lucky one. Align the hot data instead.",
	  check_aslr,
	  apply_aslr },
	{ "env-size",
	  { "with a fixed stack", "with a moving stack" },
	  "The stack's address matters. Align the hot variables, or move them off the stack to a "
	  "fixed distance from the data that they are used with.",
	  NULL,
	  apply_env_size },
	{ "store-bypass",
	  { "with store bypass", "without store bypass" },
	  "Loads that run ahead of stores matter. Find the load that follows a store to the same "
	  "address, and keep that value in a register.",
	  check_store_bypass,
	  apply_store_bypass },
};

struct tg_error *tg_factor_find(const char *name, const struct tg_factor **ret)
{
	TG_FREE char *known = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(factors); i++) {
		if (strcmp(name, factors[i].name) == 0) {
			*ret = &factors[i];
			return NULL;
		}
		tg_concat(&known, "%s%s", i ? ", " : "", factors[i].name);
	}
	return tg_error(TG_ERR_HOST, "'%s' is none of %s", name, known);
}
