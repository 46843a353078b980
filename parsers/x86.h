/* SPDX-License-Identifier: GPL-2.0-or-later */
/* x86-64 machine code to instructions. */
#pragma once

#include "core/error.h"
#include "model/profile.h"

/* Fails, naming Zydis, in a build without it. Then nothing decodes. */
struct tg_error *tg_x86_check(void);

/* Fills in the instructions from the routine's bytes, up to the first that is none. */
void tg_x86_decode(struct tg_routine *routine, const uint8_t *bytes, size_t size);

/* The first instruction in AT&T syntax, and its length; or NULL. The caller frees the text. */
char *tg_x86_format(const uint8_t *bytes, size_t size, uint64_t address, size_t *length);
