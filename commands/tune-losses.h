/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a trace lost, by the setting that would have prevented it. */
#pragma once

#include "commands/study.h"
#include "model/setting.h"

/* Borrows from the study. */
struct tg_loss {
	const struct tg_cause *cause;
	const struct tg_setting *setting; /* or NULL */
	int64_t total; /* in nanoseconds, or TG_UNKNOWN */
};

struct tg_losses {
	struct tg_study *study;
	struct tg_loss *losses;
	size_t count;
};

struct tg_error *tg_losses_read(char *path, struct tg_losses **ret);
void tg_losses_destroy(struct tg_losses *losses);
TG_DEFINE_AUTO(tg_losses)
