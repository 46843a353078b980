/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The document of `tracegap skid`. */
#pragma once

#include "model/profile.h"
#include "reports/render/document.h"

struct tg_skid_run {
	const char *command; /* quoted for a shell */
	int exit_status;
	int64_t user_ns, system_ns;
	/* How many instructions and functions the tables list. */
	size_t top;
	const struct tg_profile *profile;
	const struct tg_blame *blame;
	/* Why a file with samples could not be read. */
	const char **warnings;
	size_t warning_count;
};

/* The document borrows from the blame. */
struct tg_doc *tg_skid_build(const struct tg_skid_run *run);

/* Part of that: the members of its data. */
void tg_skid_add_data(struct tg_doc *doc, const struct tg_skid_run *run);

/* How far, at 95 % confidence, the true share may lie from part / total. */
double tg_sampling_error(int64_t part, int64_t total);
