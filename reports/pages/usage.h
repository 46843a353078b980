/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report on a run that could not be traced. */
#pragma once

#include "model/usage.h"
#include "reports/render/document.h"

struct tg_usage_options {
	int64_t expected; /* or TG_UNKNOWN */
	const char *refusal; /* why there is no trace, on one line */
	/* How to get one: a sentence, and a command or NULL. */
	const char *advice, *command;
};

struct tg_doc *tg_usage_build(const struct tg_usage *usage, const struct tg_usage_options *options);
