// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/incident/family.h"

#include <string.h>

enum { WORDS = TG_MAX_PID / 64 + 1, KEPT_EXITS = 1024, MAX_LISTED = 32768 };

struct tg_family {
	uint64_t members[WORDS];
	struct {
		int32_t pid;
		int64_t time;
	} exits[KEPT_EXITS];
	size_t exit_count;
};

struct tg_family *tg_family_create(void)
{
	return tg_alloc(1, sizeof(struct tg_family));
}

void tg_family_destroy(struct tg_family *family)
{
	free(family);
}

bool tg_family_has(const struct tg_family *family, int32_t pid)
{
	return pid > 0 && pid <= TG_MAX_PID && family->members[pid / 64] >> pid % 64 & 1;
}

static void set_member(struct tg_family *family, int32_t pid, bool is_member)
{
	if (pid > 0 && pid <= TG_MAX_PID && tg_family_has(family, pid) != is_member)
		family->members[pid / 64] ^= UINT64_C(1) << pid % 64;
}

void tg_family_set(struct tg_family *family, const int32_t *pids, size_t count)
{
	memset(family->members, 0, sizeof(family->members));
	for (size_t i = 0; i < count; i++)
		set_member(family, pids[i], true);
}

void tg_family_note_fork(struct tg_family *family, int32_t parent, int32_t child)
{
	set_member(family, child, tg_family_has(family, parent));
}

void tg_family_note_exit(struct tg_family *family, int32_t pid, int64_t time)
{
	if (!tg_family_has(family, pid))
		return;
	set_member(family, pid, false);
	family->exits[family->exit_count % KEPT_EXITS].pid = pid;
	family->exits[family->exit_count++ % KEPT_EXITS].time = time;
}

void tg_family_describe(const struct tg_family *family, struct tg_recording *recording)
{
	free(tg_take(recording->tasks));
	recording->task_count = 0;
	for (size_t i = 0; i < KEPT_EXITS && i < family->exit_count; i++)
		if (family->exits[i].time >= recording->start_ns &&
		    !tg_family_has(family, family->exits[i].pid))
			*tg_append(recording->tasks, recording->task_count) = family->exits[i].pid;
	for (int32_t word = 0; word < WORDS && recording->task_count < MAX_LISTED; word++)
		for (uint64_t bits = family->members[word]; bits; bits &= bits - 1)
			*tg_append(recording->tasks, recording->task_count) =
				64 * word + __builtin_ctzll(bits);
}
