/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files that commands write: checked before the work, and replaced only by a whole one. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "core/error.h"

/* Creates and changes nothing. Accepts NULL, which stands for a stream. */
struct tg_error *tg_check_writable(const char *path);

/* Also fails if it is one of the inputs, among which "-" is stdin. */
struct tg_error *tg_check_output(const char *path, char *const *inputs, size_t count);

/* Whether both name one file, which need not exist yet. Either may be NULL. */
bool tg_is_same_path(const char *a, const char *b);

struct tg_writer {
	/* Leaves a write error in the stream. */
	void (*write)(const void *context, FILE *out);
	const void *context;
};

/*
 * These write everything, or leave an earlier file as it was, also when a signal ends the
 * process. A NULL path is stdout.
 */
struct tg_error *tg_write_file(const char *path, struct tg_writer writer);
struct tg_error *tg_replace_file(const char *path, const char *bytes, size_t size);
