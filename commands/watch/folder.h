/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The folder of incident files. Their numbers give their order, which no clock can be trusted to.
 */
#pragma once

#include "core/time.h"

struct tg_folder {
	char *path;
	int64_t keep; /* how many files */
	int64_t max_bytes;
};

/* Creates it if it is missing, and makes the path absolute. The caller frees that. */
struct tg_error *tg_folder_open(struct tg_folder *folder);

/* The path for the next file, given seconds since the epoch. The caller frees it. */
char *tg_folder_next(const struct tg_folder *folder, int64_t seconds);

/* Removes the oldest files until the rest are within the bounds. It touches no other file. */
struct tg_error *tg_folder_prune(const struct tg_folder *folder);
