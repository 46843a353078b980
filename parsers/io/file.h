/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One input, as plain bytes that can be read at any offset, again and again, from
 * several threads. Pipes and compressed files are first copied to an unnamed file.
 */
#pragma once

#include <stdint.h>

#include "core/error.h"

/* The most that a compressed file may expand to, and by how much: traces shrink 10 to 200 times. */
#define TG_MAX_EXPANDED_SIZE (UINT64_C(256) << 30)
#define TG_MAX_EXPANSION 5000
/* Up to this size, any expansion passes. */
#define TG_FREE_EXPANSION (UINT64_C(256) << 20)

/* Fails if the sizes break those limits. */
struct tg_error *tg_check_expansion(uint64_t packed, uint64_t plain);

#define TG_STDIN_NAME "standard input"

struct tg_file {
	/* For messages: the path, or TG_STDIN_NAME. */
	char *name;
	/* A regular file, for pread() and mmap(). */
	int fd;
	uint64_t size;
	/* A sentence, if it was compressed and only its first part is whole; otherwise NULL. */
	char *warning;
};

/* "-" is stdin. Errors name the file. */
struct tg_error *tg_file_open(const char *path, struct tg_file **ret);

/* A file that holds a copy of the bytes, just as they are. */
struct tg_error *tg_file_from_bytes(const char *name, const void *bytes, size_t size,
				    struct tg_file **ret);

/* An empty file in $TMPDIR or /var/tmp, for tg_file_append(). It vanishes when destroyed. */
struct tg_error *tg_file_create(const char *name, struct tg_file **ret);
struct tg_error *tg_file_append(struct tg_file *file, const void *bytes, size_t size);

/* Replaces a compressed file by its contents, and leaves any other as it is. */
struct tg_error *tg_file_decompress(struct tg_file **file);

/* Reads exactly size bytes. Errors do not name the file. */
struct tg_error *tg_file_read(const struct tg_file *file, uint64_t offset, void *buffer,
			      size_t size);

void tg_file_destroy(struct tg_file *file);
TG_DEFINE_AUTO(tg_file)
