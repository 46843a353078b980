/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives each sample of a profile back to the instruction that retired before it. */
#pragma once

#include "model/profile.h"

/* The result borrows the code's routines. */
struct tg_blame *tg_blame_create(const struct tg_profile *profile, const struct tg_code *code);
void tg_blame_destroy(struct tg_blame *blame);
TG_DEFINE_AUTO(tg_blame)
