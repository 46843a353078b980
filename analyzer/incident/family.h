/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Some tasks and all that they fork, by pid, in a fixed amount of memory. */
#pragma once

#include "model/recording.h"

struct tg_family;

struct tg_family *tg_family_create(void);
void tg_family_destroy(struct tg_family *family);

/* These become its only members. */
void tg_family_set(struct tg_family *family, const int32_t *pids, size_t count);
bool tg_family_has(const struct tg_family *family, int32_t pid);

void tg_family_note_fork(struct tg_family *family, int32_t parent, int32_t child);
void tg_family_note_exit(struct tg_family *family, int32_t pid, int64_t time);

/* Makes the recording's tasks its members, and the last few that left after the start. */
void tg_family_describe(const struct tg_family *family, struct tg_recording *recording);
