// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/kernel/syscalls.h"

#include <string.h>

#include "config.h"

#if TG_HAVE_SECCOMP
#include <seccomp.h>

/* Where uname or a distribution spells it differently from libseccomp. */
static const struct {
	const char *prefix, *name;
} aliases[] = {
	{ "amd64", "x86_64" }, { "x86-64", "x86_64" }, { "arm64", "aarch64" },
	{ "armv", "arm" },     { "i386", "x86" },      { "i686", "x86" },
};

static uint32_t arch_token(const char *arch)
{
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (strncmp(arch, aliases[i].prefix, strlen(aliases[i].prefix)) == 0)
			return seccomp_arch_resolve_name(aliases[i].name);
	return seccomp_arch_resolve_name(arch);
}

static char *look_up(const char *arch, int32_t number)
{
	uint32_t token = arch ? arch_token(arch) : 0;

	/* libseccomp has names of its own for negative numbers. */
	return token && number >= 0 ? seccomp_syscall_resolve_num_arch(token, number) : NULL;
}

struct tg_error *tg_syscalls_check_arch(const char *arch)
{
	if (arch_token(arch))
		return NULL;
	return tg_error(TG_ERR_USAGE,
			"no syscall names for '%s': try x86_64, aarch64, x86, arm, riscv64, "
			"ppc64le or s390x",
			arch);
}
#else
static char *look_up(const char *arch, int32_t number)
{
	return NULL;
}

struct tg_error *tg_syscalls_check_arch(const char *arch)
{
	return tg_error(TG_ERR_UNSUPPORTED,
			"syscall names need libseccomp, and this build is without it");
}
#endif

static const struct tg_name *resolve(const struct tg_syscalls *syscalls, int32_t number,
				     bool is_compat)
{
	TG_FREE char *text = look_up(is_compat ? "x86" : syscalls->arch, number);

	if (!text)
		text = tg_format("NR %d", number);
	return tg_names_get(syscalls->names, text);
}

const struct tg_name *tg_syscall_name(struct tg_syscalls *syscalls, int32_t number, bool is_compat)
{
	const struct tg_name **known = syscalls->known[is_compat];

	if (number < 0 || (size_t)number >= ARRAY_SIZE(syscalls->known[0]))
		return resolve(syscalls, number, is_compat);
	if (!known[number])
		known[number] = resolve(syscalls, number, is_compat);
	return known[number];
}

/* See set_personality_64bit() and __set_personality_ia32(). */
void tg_syscalls_note_exec(const struct tg_syscalls *syscalls, int32_t number, bool *is_compat)
{
	enum { EXECVE_32 = 11, EXECVE_64 = 59 };
	TG_FREE char *execve = look_up(syscalls->arch, EXECVE_64);

	if (execve && strcmp(execve, "execve") == 0 && (number == EXECVE_32 || number == EXECVE_64))
		*is_compat = number == EXECVE_32;
}

const char *tg_syscall_alias(const char *name)
{
	static const char *const renamed[][2] = {
		{ "newstat", "stat" },	 { "newlstat", "lstat" },      { "newfstat", "fstat" },
		{ "newuname", "uname" }, { "sendfile64", "sendfile" }, { "umount", "umount2" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (strcmp(name, renamed[i][0]) == 0)
			return renamed[i][1];
	return NULL;
}
